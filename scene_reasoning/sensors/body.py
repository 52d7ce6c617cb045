"""Self-filtering without a model of the robot: what stays in the picture while the camera moves travels with it."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from scene_reasoning.scene.frame import Array, Frame, Intrinsics, Pose
from scene_reasoning.scene.transforms import inverse, project, transform, unproject

_REACH = 1.0
"""Metres from the camera within which a part of the robot may lie."""
_SUSPECT_REACH = 0.5
"""The same before the camera has moved, when nothing but its shape speaks against a thing."""
_SAME_METRES, _SAME_COLOR = 0.02, 60
_STEP = 0.05
"""A jump in depth of this many metres parts two things."""
_PROBE = 0.1
"""Metres by which a part is moved to see whether motion would show on it."""
_WIDTH = 160
_FEWEST_PIXELS = 12


class _Small(NamedTuple):
    color: Array
    depth: Array
    intrinsics: Intrinsics
    pose: Pose


class BodyFilter:
    """Learns the robot's parts from pairs of views, and takes their depth out of frames.

    A part is near, reaches in from the image's edge, and stands before its background. Until the camera has moved, that is enough.
    """

    def __init__(self) -> None:
        self._last: _Small | None = None
        self._body: Array | None = None
        """The depth of the robot's parts in a small image, and 0 elsewhere."""
        self.proven = False
        """Whether a part has been seen to travel with the camera."""

    def learn(self, frame: Frame) -> None:
        """Takes the first frame, and then frames from which the camera has moved."""
        now, before = _small(frame), self._last
        self._last = now
        if before is None or before.depth.shape != now.depth.shape:
            self._keep(now, list(_protrusions(now.depth, (now.depth > 0) & (now.depth < _SUSPECT_REACH))))
            return
        same = (now.depth > 0) & (now.depth < _REACH) & (np.abs(now.depth - before.depth) < _SAME_METRES)
        same &= cv2.absdiff(now.color, before.color).max(axis=2) < _SAME_COLOR
        motion = inverse(now.pose) @ before.pose
        parts = [part for part in _protrusions(now.depth, same) if _would_show(part, now, motion)]
        if self.proven and self._body is not None:
            # A part that touches the furniture for now is still a part.
            parts.append((self._body > 0) & (np.abs(now.depth - self._body) < _SAME_METRES))
        self._keep(now, parts)
        self.proven = self._body is not None

    @property
    def note(self) -> str:
        if self._body is None:
            return ""
        if self.proven:
            return "a part of the robot is in view, and is left out"
        return f"something within {_SUSPECT_REACH} m reaches into the view. It is left out as a part of the robot until the camera moves"

    def filtered(self, depth: Array) -> Array:
        """Without the readings on the robot. Where a part has moved away, what lies behind it stays."""
        if self._body is None:
            return depth
        body = cv2.resize(self._body, depth.shape[::-1], interpolation=cv2.INTER_NEAREST)
        return np.where(depth < body + _STEP * (body > 0), np.float32(0), depth)

    def _keep(self, view: _Small, parts: list[Array]) -> None:
        mask = np.logical_or.reduce(parts) if parts else np.zeros(1, bool)
        # Grown a little, for the readings at a part's edge.
        self._body = cv2.dilate(view.depth * mask, np.ones((5, 5), np.uint8)) if mask.sum() >= _FEWEST_PIXELS else None


def _small(frame: Frame) -> _Small:
    height, width = frame.depth.shape
    size = max(1, round(_WIDTH * width / max(height, width))), max(1, round(_WIDTH * height / max(height, width)))
    color = cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA)
    depth = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return _Small(color, depth, frame.intrinsics.scaled(size[0] / width, size[1] / height), frame.map_from_camera)


def _protrusions(depth: Array, candidates: Array) -> Iterator[Array]:
    """Masks of the groups of candidate pixels that reach in from the image's edge, and that stand before what surrounds them."""
    if candidates.sum() < _FEWEST_PIXELS:
        return
    cross, around = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)), np.ones((5, 5), np.uint8)
    # The far side of each jump is cut away, so that nothing is joined to its background.
    smooth = candidates & (depth - cv2.erode(np.where(depth > 0, depth, np.inf), cross) < _STEP)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(smooth.view(np.uint8), connectivity=4)
    parts = np.zeros(depth.shape, bool)
    for label in (label for label in range(1, count) if boxes[label, cv2.CC_STAT_AREA] >= _FEWEST_PIXELS):
        part = labels == label
        beside = cv2.dilate(depth * part, around)
        behind = (depth - beside)[(beside > 0) & (depth > 0) & ~part & ~(candidates & (depth < beside - _STEP))]
        if len(behind) >= _FEWEST_PIXELS and np.mean(behind > _STEP) > 0.6:
            parts |= part
    # What is too near for depth has no reading, so the way to the edge may lead through such pixels.
    joined = cv2.dilate(parts.view(np.uint8), around)
    _, reach = cv2.connectedComponents(np.pad(joined | (depth == 0), 1, constant_values=1))
    count, groups = cv2.connectedComponents(joined * (reach[1:-1, 1:-1] == reach[0, 0]))
    yield from (parts & (groups == group) for group in range(1, count))


def _would_show(part: Array, view: _Small, motion: Pose) -> bool:
    """Whether a part would leave its place if it stood in the room. A counter looks the same all along a drive beside it."""
    points = unproject(view.depth, view.intrinsics)[part].astype(float)
    centre = points.mean(axis=0)
    turn, shift = cv2.Rodrigues(motion[:3, :3])[0].ravel(), transform(motion, centre) - centre
    travel = np.linalg.norm(transform(motion, points) - points, axis=1).mean()
    if travel < _PROBE / 2:
        return False
    left = []
    for share in np.array([-1, 1]) * min(1, _PROBE / travel):
        moved = (points - centre) @ cv2.Rodrigues(share * turn)[0].T + centre + share * shift
        rows, columns, inside = project(moved, view.intrinsics, view.depth.shape)
        left.append(np.mean(inside & (view.depth[rows, columns] > moved[:, 2] + _STEP)))
    return bool(max(left) > 0.25)
