"""Motion detection by depth differencing, while a camera stands still."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from scene_reasoning.scene.frame import SECOND, Array, Frame
from scene_reasoning.scene.transforms import separation

STILL_SHIFT, STILL_TURN = 0.02, 1.0
"""A camera within this many metres and degrees of where it stopped is still there."""
WIDTH = 160
BUSY = 60 * SECOND
"""A view counts as busy for this long after something moved in it."""
_KERNEL = np.ones((3, 3), np.uint8)


class Candidate(NamedTuple):
    """A frame that may become a keyframe. It has no depth where something is moving."""

    frame: Frame
    moving: Array | None
    """The mask of that, at a small size."""
    busy: bool


class MotionDetector:
    """Follows one camera for as long as it keeps one viewpoint. A moving camera needs a new one for every frame."""

    def __init__(self, frame: Frame, settle: float) -> None:
        self._first, self._settle = frame, round(settle * SECOND)
        self._recent: deque[tuple[int, Array]] = deque()
        self._moving: Array | None = None
        self._disturbed = False
        self._busy_until = 0
        self.latest = frame
        self.used = False
        """Whether the latest frame has been taken."""

    def continues(self, frame: Frame) -> bool:
        distance, angle = separation(frame.map_from_camera, self._first.map_from_camera)
        return distance <= STILL_SHIFT and angle <= STILL_TURN and frame.depth.shape == self._first.depth.shape

    @property
    def lingered(self) -> bool:
        """Whether the camera has stood here for the settling time."""
        return self.latest.stamp - self._first.stamp >= self._settle

    def add(self, frame: Frame) -> bool:
        """Takes the next frame. True if motion has just settled."""
        if frame.stamp - self.latest.stamp > 2 * self._settle:
            # Two looks far apart in time show a change, not motion.
            self._recent.clear()
            self._disturbed = False
        elif not self._recent:
            self._recent.append((self.latest.stamp, _small(self.latest.depth)))
        while len(self._recent) > 1 and frame.stamp - self._recent[1][0] >= self._settle:
            self._recent.popleft()
        depth = _small(frame.depth)
        moving = np.zeros(depth.shape, bool)
        for _, earlier in self._recent:
            moving |= _moved(depth, earlier)
        self._recent.append((frame.stamp, depth))
        self.latest, self.used, self._moving = frame, False, moving if moving.any() else None
        settled = self._disturbed and self._moving is None
        self._disturbed = self._moving is not None
        self._busy_until = frame.stamp + BUSY if self._disturbed else self._busy_until
        return settled

    def take(self) -> Candidate:
        """The latest frame."""
        self.used, busy = True, self.latest.stamp < self._busy_until
        if self._moving is None:
            return Candidate(self.latest, None, busy)
        grown = cv2.dilate(self._moving.view(np.uint8), _KERNEL, iterations=3)
        moving = cv2.resize(grown, self.latest.depth.shape[::-1], interpolation=cv2.INTER_NEAREST)
        return Candidate(replace(self.latest, depth=self.latest.depth * (moving == 0)), grown > 0, busy)


def _small(depth: Array) -> Array:
    step = max(1, max(depth.shape) // WIDTH)
    return np.ascontiguousarray(depth[::step, ::step])


def _moved(depth: Array, earlier: Array) -> Array:
    tolerance = 0.045 + 0.008 * depth**2
    nearest, farthest = cv2.erode(np.where(earlier > 0, earlier, np.inf), _KERNEL), cv2.dilate(earlier, _KERNEL)
    differs = (depth > 0) & (earlier > 0) & ((depth < nearest - tolerance) | (depth > farthest + tolerance))
    return cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_OPEN, _KERNEL) > 0
