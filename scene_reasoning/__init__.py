"""Onboard scene reasoning: what is where, what changed, and answers about both."""

import os

# ONNX Runtime's own builds report to Microsoft, under a lasting device id, unless this is set before it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
