# The paper's whole-room feed at a scale for one processor. Its test pairs are those of shipped.yaml.
task: captioning
data:
  feed: room
  width: 192
  size: 64
  views: 8
  points: 1024
  train: {s15_o10: 500}
  valid: {s15_o10: 15}
  test: {s15_o10: 15}
network:
  cameras: 8
  color_resnet: {embedding_size: 16, hidden_sizes: [16, 32, 64], depths: [1, 1, 1]}
  depth_resnet: {embedding_size: 8, hidden_sizes: [8, 16, 32], depths: [1, 1, 1]}
  view_channels: 16
schedule: {epochs: 8, batch: 32, rate: 0.003, weight_decay: 0.05, clip: 5}
