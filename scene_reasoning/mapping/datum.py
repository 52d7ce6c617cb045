"""A local frame in place of the robot's map. Geometry takes z for up and keeps points as float32, which a map need not allow."""

from dataclasses import replace
from typing import Any

import numpy as np

from scene_reasoning.scene.frame import Array, Frame, Pose

_GRID = 1000.0
"""The local origin lies on a grid of this many metres, so an ordinary map keeps its own."""
_SAME_UP = np.cos(np.radians(8))
"""Smaller tilts are corrected in each view, by gravity alignment."""
_LATE = (
    "The map's z axis is not up, which showed only after the first views were stored, so heights and places may be wrong. "
    "Start a new store with a floor or a table in view."
)


class Datum:
    """`local_from_map`: z is up, and the origin is near the first camera. For most maps it is the identity."""

    def __init__(self, state: list[Any] | None) -> None:
        self.local_from_map: Pose = np.eye(4) if state is None else np.array(state)

    def follow(self, frame: Frame, is_empty: bool) -> str:
        """Takes in a frame's position and its up, given whether the store has no keyframe yet. Returns a warning, or nothing."""
        pose = self.local_from_map.copy()
        if frame.up is not None and frame.up @ pose[2, :3] < _SAME_UP:
            if not is_empty and pose[2, 2] == 1:
                return _LATE
            # Visual SLAM starts each map at the camera's tilt of the moment. To the localiser, that is then a jump like any other.
            pose[:3, :3] = _levelling(frame.up)
        if is_empty:
            pose[:3, 3] = 0.0 - _GRID * np.round(pose[:3, :3] @ frame.map_from_camera[:3, 3] / _GRID)
        self.local_from_map = pose
        return ""

    def local(self, frame: Frame) -> Frame:
        """The frame, with the local frame for its map."""
        if np.array_equal(link := self.local_from_map, np.eye(4)):
            return frame
        odom = None if frame.map_from_odom is None else link @ frame.map_from_odom
        return replace(frame, map_from_camera=link @ frame.map_from_camera, map_from_odom=odom, up=None)


def _levelling(up: Array) -> Array:
    """A rotation that takes `up` to z, and keeps the heading of the most level axis."""
    x = np.eye(3)[np.argmin(np.abs(up).round(1))]
    y = np.cross(up, x) / np.linalg.norm(np.cross(up, x))
    return np.array([np.cross(y, up), y, up])
