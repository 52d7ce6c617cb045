# The paper's own values, for a GPU server: its best row on s15_o10. The other ten rows differ only in color, depth and points.
task: captioning
data:
  feed: room
  width: 640
  size: 64
  views: 8
  points: 5000
  train: {s15_o10: 4500} # 45,000 pairs: 9,000 scenes with five each
  valid: {s15_o10: 150}
  test: {s15_o10: 1500}
network:
  color: gqn # Or mvcnn, or none
  depth: true
  points: true
  cameras: 8
  # ResNet-101 up to its third stage, whose map is the paper's 4 x 4
  color_resnet: &resnet {embedding_size: 64, hidden_sizes: [256, 512, 1024], depths: [3, 4, 23], layer_type: bottleneck}
  depth_resnet: *resnet
  view_channels: 128
  gqn_channels: 256
  gqn_steps: 12
  point_widths: [64, 64, 64, 128, 1024]
  point_alignment: true
  features: 1024
  hidden: 512
  hints: 0
pretrained: microsoft/resnet-101
pretraining: {epochs: 10, rate: 0.0001, decay: none}
schedule: {epochs: 40, rate: 0.0001, rates: {points: 0.001}, decay: none, clip: 1000}
