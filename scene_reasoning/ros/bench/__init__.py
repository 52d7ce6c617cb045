"""The rows of the benchmark that run the three nodes."""
