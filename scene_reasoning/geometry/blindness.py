"""Frames from which nothing can be learnt. They must not pass for evidence that nothing has changed."""

import cv2
import numpy as np

from scene_reasoning.scene.frame import Frame

DIMMEST, WHITE = 40, 250
"""Of 255: what the brightest hundredth of a picture must reach, and what some of it must stay below."""
_NEAREST = 0.05
_FEWEST_READINGS = 0.004
"""Of an image's pixels."""


def blindness(frame: Frame, max_range: float) -> str:
    """Why nothing can be learnt from a frame, as the end of "The view is ...", or nothing."""
    color, depth = frame.color[::4, ::4], frame.depth[::4, ::4]
    red, green, blue = cv2.split(np.ascontiguousarray(color))
    # Depth cameras go on when the lights are off, and everything would seem to have turned black.
    if np.mean(np.maximum(np.maximum(red, green), blue) >= DIMMEST) < 0.01:
        return "too dark"
    if np.mean(np.minimum(np.minimum(red, green), blue) >= WHITE) > 0.97:
        return "all white (check the camera's exposure)"
    if max(np.ptp(channel) for channel in (red, green, blue)) < 4:
        return "all of one colour (check the camera's colour stream)"
    if np.mean((depth > _NEAREST) & (depth <= max_range)) < _FEWEST_READINGS:
        # No reading is quoted, since a warning that lasts must keep its wording.
        found = "it has no readings" if not depth.any() else f"its readings are {'farther' if depth.max() > max_range else 'nearer'}"
        return f"without depth between {_NEAREST} m and max_range ({found}; check what the camera faces, and depth_scale)"
    return ""
