# Language and objects, without the scene graph aware attention. Unlike the paper's, it keeps the messages of `guided`.
base: short.yaml
network: {twinning: 0, cross_attention: false, losses: [answer, node]}
