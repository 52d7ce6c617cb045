zones:
  work corner: {x: [0.00, 1.60], y: [0.70, 2.30]}
ignore:
  safe: {x: [-1.76, -1.56], y: [-0.60, -0.40]}
