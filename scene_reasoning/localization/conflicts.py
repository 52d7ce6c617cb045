"""Places that contradict the map. One that keeps doing so, while the poses are right, has been rebuilt."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import SECOND, Intrinsics
from scene_reasoning.scene.keyframe import Glance
from scene_reasoning.scene.transforms import transform

LOOKS, LASTING = 3, 60 * SECOND
"""A place is learnt anew at this look, if the first was this long ago. Someone in the way leaves sooner."""
MOST = 16


@dataclass(eq=False)
class MapConflict:
    glance: Glance
    began: int
    snapshot: int
    """The last one that had closed by then."""
    vouched: int = 0
    """The looks after which the poses proved right."""
    pending: bool = True

    def has_lasted(self, stamp: int) -> bool:
        return self.vouched + 1 >= LOOKS and stamp - self.began >= LASTING


class MapConflicts:
    def __init__(self, state: list[Any]) -> None:
        self._open = [
            MapConflict(Glance(np.array(pose), Intrinsics(*intrinsics), np.array(depth)), *rest)
            for (pose, intrinsics, depth), *rest in state
        ]

    def state(self) -> list[Any]:
        return [list(vars(conflict).values()) for conflict in self._open]

    def note(self, view: View, at: int) -> MapConflict:
        """The dispute that a contradicting view repeats, or else begins."""
        if not (conflict := self._repeated_by(view)):
            pose, intrinsics, depth = Glance(view.pose, view.intrinsics, view.depth).coarser(max(1, max(view.shape) // 20))
            conflict = MapConflict(Glance(pose, Intrinsics(*map(float, intrinsics)), depth.astype(float).round(2)), int(view.stamp), at)
        conflict.pending = True
        self._open = [*(other for other in self._open if other is not conflict), conflict][-MOST:]
        return conflict

    def _repeated_by(self, view: View) -> MapConflict | None:
        points = transform(view.pose, view.sample)
        for conflict in self._open:
            gaps = conflict.glance.gaps(points, 0.15, 0.05)
            if (np.abs(gaps) < 1).sum() > 0.75 * max(np.isfinite(gaps).sum(), 0.5 * len(points)):
                return conflict
        return None

    def vouch(self, disputes: list[MapConflict] | None = None, right: bool = True) -> None:
        """The poses of the looks since the last call have proved right, or wrong."""
        for conflict in disputes or self._open:
            conflict.vouched, conflict.pending = conflict.vouched + (conflict.pending and right), False

    def end_near(self, view: View) -> None:
        """A view that is evidence has settled those that looked the same way."""
        self._open = [
            conflict
            for conflict in self._open
            if np.isfinite(conflict.glance.gaps(transform(view.pose, view.sample), 1, 0)).mean() < 0.8
            or np.linalg.norm(conflict.glance.world_from_camera[:3, 3] - view.pose[:3, 3]) > 0.5
        ]
