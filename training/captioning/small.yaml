# The shipped network at a smaller scale, on ten objects. The comparisons of modalities change its `network` with --set.
task: captioning
data:
  feed: region
  train: {s15_o10: 15}
  valid: {s15_o10: 1}
  test: {s15_o10: 15}
network: {color: mvcnn, depth: true, points: true, attention: false}
pretraining: {epochs: 1, batch: 32, rate: 0.002}
schedule: {epochs: 4, batch: 32, rate: 0.003, weight_decay: 0.05, clip: 5}
