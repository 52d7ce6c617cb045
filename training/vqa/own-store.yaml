# Adapts the shipped weights to the rooms in your own stores.
base: shipped.yaml
data:
  stores: [~/.ros/scene_reasoning/no-namespace]
  plain: {train: 300, valid: 50, test: 50}
  manipulated: {train: 0, valid: 0, test: 0}
  things: [20, 60]
start: shipped
fewest_answers: 5
pretraining: null
training:
  sets: [plain]
  schedule: {epochs: 2, rate: 5.0e-4}
