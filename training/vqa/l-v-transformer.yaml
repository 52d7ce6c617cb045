# Language and objects, without the scene graph aware attention. It is also model B of the paper's Table VI.
base: short.yaml
network: {twinning: 0, cross_attention: false, losses: [answer, node]}
