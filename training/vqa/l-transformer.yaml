# Language only: the transformer without objects, with the shipped model's data and schedule.
base: shipped.yaml
network: {model: l+transformer}
