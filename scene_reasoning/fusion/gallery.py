"""The stored keyframes, ready for geometry, and which of them see a given place."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from scene_reasoning.scene.frame import Array, Frame, Pose
from scene_reasoning.scene.geometry import inverse, project, transform
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.view import View
from scene_reasoning.store.images import unpack_color, unpack_depth, unpack_mask
from scene_reasoning.store.snapshots import NewKeyframe, Snapshots


class Gallery:
    def __init__(
        self, snapshots: Snapshots, max_range: float, passers: Callable[[int], Sequence[bytes]] = lambda _: (), held: int = 40
    ) -> None:
        """`passers` gives the packed masks of the people in a keyframe, who are left out of its depth."""
        self._snapshots, self._max_range, self._passers = snapshots, max_range, passers
        self.unsaved: dict[int, NewKeyframe] = {}
        """The keyframes of the open time step."""
        self.view = lru_cache(maxsize=held)(self._load)
        self.extent = lru_cache(maxsize=4096)(lambda keyframe: self.view(keyframe).extent)
        self.header = lru_cache(maxsize=4096)(snapshots.header)

    def _load(self, keyframe: int) -> View:
        key, color, depth = self.unsaved[keyframe][:3] if keyframe in self.unsaved else self._snapshots.keyframe(keyframe)
        frame = Frame(key.camera, key.stamp, unpack_color(color), unpack_depth(depth), key.intrinsics, key.map_from_camera)
        for mask in self._passers(keyframe):
            frame.depth[unpack_mask(mask, key.shape)] = 0
        return View(frame, key.world_from_camera, self._max_range, keyframe)

    def around(self, points: Array, at: int) -> list[Keyframe]:
        """The keyframes that may see some of these points, the most recently seen first."""
        return self._snapshots.around(points.min(axis=0), points.max(axis=0), at) if len(points) else []


def in_sight(points: Array, keyframe: Keyframe) -> Array:
    """Which world points lie in a keyframe's field of view, hidden or not."""
    return project(transform(inverse(keyframe.world_from_camera), points), keyframe.intrinsics, keyframe.shape)[2]


def alike(points: Array, pose: Pose, other: Pose) -> Array:
    """How alike two cameras' sight of each point is: 1 from one place, 0 from 90 degrees apart, less at unlike ranges."""
    mine, theirs = points - pose[:3, 3], points - other[:3, 3]
    near, far = np.sort([np.linalg.norm(mine, axis=1), np.linalg.norm(theirs, axis=1)], axis=0) + 1e-6
    angle = np.arccos(np.clip(np.einsum("ij,ij->i", mine, theirs) / (near * far), -1, 1))
    likeness: Array = np.maximum(0, 1 - angle / (np.pi / 2)) * np.sqrt(near / far)
    return likeness


def best_covering(points: Array, pose: Pose, keyframes: Iterable[Keyframe], most: int) -> list[Keyframe]:
    """A few keyframes that together see the points most nearly as a camera at `pose` does. Earlier ones win near ties."""
    candidates = list(keyframes)
    if not candidates or not len(points):
        return []
    points = points[:: max(1, len(points) // 200)]
    worth = np.array([in_sight(points, key) * (0.1 + alike(points, pose, key.world_from_camera)) for key in candidates])
    worth *= np.linspace(1, 0.85, len(candidates))[:, None]
    chosen, covered = [], np.zeros(len(points))
    for _ in range(most):
        gains = np.maximum(worth - covered, 0).mean(axis=1)
        if gains[best := int(gains.argmax())] < 0.005:
            break
        chosen.append(candidates[best])
        covered = np.maximum(covered, worth[best])
    return chosen
