"""Data, training and tests for the change captioning network."""
