"""Keyframes become masks, 3D instances, names and attributes."""
