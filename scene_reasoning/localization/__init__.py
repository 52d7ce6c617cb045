"""Where each view is in the world: tracking state, relocalisation and the extrinsics of fixed cameras."""
