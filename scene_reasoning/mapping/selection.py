"""Keyframe selection within a time step, by the share of a view that is new."""

import numpy as np

from scene_reasoning.geometry.covisibility import viewpoint_similarity
from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import SECOND, Array, Intrinsics, Pose
from scene_reasoning.scene.transforms import inverse, project, transform

MUCH, SOME = 0.4, 0.04
"""The new share that a view needs. The smaller applies after a pause, where the camera stopped, and at the end of a step."""
PAUSE = 2 * SECOND
SAME_SIGHT = 0.6
"""A surface counts as seen only from a viewpoint that is at least this similar."""


class KeyframeSelector:
    """Remembers the depth of the views that one step has admitted."""

    def __init__(self) -> None:
        self._seen: list[tuple[Pose, Intrinsics, Array]] = []
        self._last: dict[str, int] = {}

    def admits(self, view: View, camera: str, eager: bool) -> bool:
        """Whether the view is worth a keyframe. If so, it counts as seen from now on."""
        points = transform(view.pose, view.sample)
        new = np.ones(len(points), bool)
        for pose, intrinsics, depth in self._seen:
            local = transform(inverse(pose), points)
            rows, columns, inside = project(local, intrinsics, depth.shape)
            if inside.any():
                agrees = np.abs(depth[rows, columns] - local[:, 2]) < 0.08 + 0.05 * local[:, 2]
                new &= ~(inside & agrees & (viewpoint_similarity(points, view.pose, pose) > SAME_SIGHT))
        paused = view.stamp - self._last.get(camera, view.stamp - PAUSE) >= PAUSE
        if new.mean() < (SOME if eager or paused else MUCH):
            return False
        self._seen.append((view.pose, view.intrinsics, view.depth.astype(np.float16)))
        self._last[camera] = view.stamp
        return True
