# Language only: two LSTM layers, with the shipped model's data and schedule.
base: shipped.yaml
network: {model: l+lstm}
