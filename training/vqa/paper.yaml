# The paper's own settings, for its best model: with the top view, and pre-trained on manipulated scenes. It needs a GPU.
task: vqa
data:
  plain: {train: 1176, valid: 100, test: 157}
  manipulated: {train: 651, valid: 10, test: 93}
  partial: false
  points: 4000
network:
  encoder: google-bert/bert-base-uncased
  encoder_layers: 12
  width: 256
  layers: 3
  heads: 4
  dropout: 0.1
  points: 4000
  twinning: 2
  edge_width: 256
  top_view: true
fewest_answers: 100
pretraining:
  sets: [manipulated]
  schedule: &schedule {epochs: 20, batch: 32, rate: 1.0e-4, decay: step, step: [10, 0.9]}
training:
  sets: [plain]
  schedule: *schedule
