# The shipped model's first pass alone. The ablations are measured against this.
base: shipped.yaml
pretraining: null
training: {schedule: {epochs: 1, rate: 2.0e-3, seed: 0}}
precision: null
