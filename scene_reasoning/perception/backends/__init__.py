"""The pretrained models, each behind its Protocol."""
