"""Answers by TransVQA3D. The program engine imports `terms`, which must not need torch."""
