"""TransVQA3D's data, training and test."""
