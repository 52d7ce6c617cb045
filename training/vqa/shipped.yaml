# The shipped weights. README.md is their model card.
task: vqa
data:
  plain: {train: 1500, valid: 60, test: 120}
  manipulated: {train: 130, valid: 5, test: 15}
  points: 32
network:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  encoder_layers: 1
  width: 64
  word_layers: 1
  layers: 3
  dropout: 0.0
  points: 32
  point_width: 16
  point_colors: false   # the store keeps a palette for each object, not a colour for each point
  edge_width: 16
  perception: true
  guided: true
fewest_answers: 20
declined: 0.15
wordings: [training/parser/phrases.txt, training/parser/questions.txt]
# On a CPU, bfloat16 is slower than float32 when the batches' shapes vary.
pretraining:
  sets: [plain, manipulated]
  schedule: {epochs: 1, batch: 64, rate: 2.0e-3, weight_decay: 0.02, mixed: false}
training:
  sets: [plain, manipulated]
  schedule: {epochs: 4, batch: 64, rate: 1.5e-3, weight_decay: 0.02, mixed: false, seed: 1}
precision: 0.8
