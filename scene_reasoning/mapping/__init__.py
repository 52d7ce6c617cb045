"""Frames become keyframes and snapshots: keyframe selection, motion detection and privacy."""
