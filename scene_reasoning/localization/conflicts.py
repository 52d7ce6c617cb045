"""Map conflicts: views that contradict the stored map. A place that keeps doing so while the poses are right has been rebuilt."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import SECOND, Intrinsics
from scene_reasoning.scene.keyframe import Glance
from scene_reasoning.scene.transforms import transform

LOOKS, LASTING = 3, 60 * SECOND
"""A place is mapped again once so many similar views have contradicted it over this long. Someone in the way leaves sooner."""
MOST = 16


@dataclass(eq=False)
class MapConflict:
    """One place that contradicts the map."""

    glance: Glance
    """The coarse depth of the first view, by which later ones are recognised."""
    began: int
    snapshot: int
    """The last one that had closed by then."""
    verified: int = 0
    """The number of its views whose poses were verified afterwards."""
    pending: bool = True
    """Whether the pose of its latest view has yet to be verified."""

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "MapConflict":
        glance = Glance(np.array(stored["world_from_camera"]), Intrinsics(**stored["intrinsics"]), np.array(stored["depth"]))
        return cls(glance, stored["began"], stored["snapshot"], stored["verified"], stored["pending"])

    def stored(self) -> dict[str, Any]:
        lens = self.glance.intrinsics
        return {
            "world_from_camera": self.glance.world_from_camera,
            "intrinsics": {"fx": float(lens.fx), "fy": float(lens.fy), "cx": float(lens.cx), "cy": float(lens.cy)},
            "depth": self.glance.depth,
            "began": self.began,
            "snapshot": self.snapshot,
            "verified": self.verified,
            "pending": self.pending,
        }

    def has_lasted(self, stamp: int) -> bool:
        return self.verified + 1 >= LOOKS and stamp - self.began >= LASTING


class MapConflicts:
    """The latest open conflicts."""

    def __init__(self, stored: list[Any]) -> None:
        self._open = [MapConflict.restored(one) for one in stored]

    def stored(self) -> list[Any]:
        return [conflict.stored() for conflict in self._open]

    def note(self, view: View, at: int) -> MapConflict:
        """The conflict that a contradicting view repeats, or else a new one."""
        if not (conflict := self._repeated_by(view)):
            pose, intrinsics, depth = Glance(view.pose, view.intrinsics, view.depth).coarser(max(1, max(view.shape) // 20))
            conflict = MapConflict(Glance(pose, Intrinsics(*map(float, intrinsics)), depth.astype(float).round(2)), int(view.stamp), at)
        conflict.pending = True
        self._open = [*(other for other in self._open if other is not conflict), conflict][-MOST:]
        return conflict

    def verify(self, only: MapConflict | None = None, right: bool = True) -> None:
        """Notes that the poses of the pending views have proved right, or wrong."""
        for conflict in [only] if only else self._open:
            conflict.verified, conflict.pending = conflict.verified + (conflict.pending and right), False

    def end_near(self, view: View) -> None:
        """Closes the conflicts at a viewpoint from which a view has now been accepted."""
        self._open = [
            conflict
            for conflict in self._open
            if np.isfinite(conflict.glance.gaps(transform(view.pose, view.sample), 1, 0)).mean() < 0.8
            or np.linalg.norm(conflict.glance.world_from_camera[:3, 3] - view.pose[:3, 3]) > 0.5
        ]

    def _repeated_by(self, view: View) -> MapConflict | None:
        points = transform(view.pose, view.sample)
        for conflict in self._open:
            gaps = conflict.glance.gaps(points, 0.15, 0.05)
            if (np.abs(gaps) < 1).sum() > 0.75 * max(np.isfinite(gaps).sum(), 0.5 * len(points)):
                return conflict
        return None
