"""Which keyframes see a place, and from how similar a viewpoint. Points are N x 3, in the world."""

from collections.abc import Iterable

import numpy as np

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import inverse, project, transform


def in_sight(points: Array, keyframe: Keyframe) -> Array:
    """Which world points lie in a keyframe's field of view, hidden or not."""
    return project(transform(inverse(keyframe.world_from_camera), points), keyframe.intrinsics, keyframe.shape)[2]


def viewpoint_similarity(points: Array, pose: Pose, other: Pose) -> Array:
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
    worth = np.array([in_sight(points, key) * (0.1 + viewpoint_similarity(points, pose, key.world_from_camera)) for key in candidates])
    worth *= np.linspace(1, 0.85, len(candidates))[:, None]
    chosen, covered = [], np.zeros(len(points))
    for _ in range(most):
        gains = np.maximum(worth - covered, 0).mean(axis=1)
        if gains[best := int(gains.argmax())] < 0.005:
            break
        chosen.append(candidates[best])
        covered = np.maximum(covered, worth[best])
    return chosen
