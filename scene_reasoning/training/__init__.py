"""Data generation and training. It needs the `train` extra."""
