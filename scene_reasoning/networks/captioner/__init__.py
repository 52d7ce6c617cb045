"""The multimodal change captioner of Qiu et al. (Sensors, 2020)."""
