# The shipped weights: all three modalities, fed one region at a time.
task: captioning
data:
  feed: region
  train: {s15_o10: 15, s15_o85: 30, robot: 40}
  valid: {s15_o10: 1, s15_o85: 2, robot: 3}
  test: {s15_o10: 15, s15_o85: 15}
schedule: {epochs: 10, batch: 32, rate: 0.003, weight_decay: 0.05, clip: 5}
