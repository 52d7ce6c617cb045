"""Views and what is measured between them: the depth noise model, the visibility test, ICP, keypoints and the voxel cloud."""
