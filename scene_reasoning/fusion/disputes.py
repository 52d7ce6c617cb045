"""Places that contradict the map. One that keeps doing so, while the poses are right, has been rebuilt."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scene_reasoning.scene.frame import SECOND, Intrinsics
from scene_reasoning.scene.geometry import transform
from scene_reasoning.scene.keyframe import Glance
from scene_reasoning.scene.view import View

LOOKS, LASTING = 3, 60 * SECOND
"""A place is learnt anew at this look, if the first was this long ago. Someone in the way leaves sooner."""
MOST = 16


@dataclass(eq=False)
class Dispute:
    glance: Glance
    began: int
    snapshot: int
    """The last one that had closed by then."""
    vouched: int = 0
    """The looks after which the poses proved right."""
    pending: bool = True

    def has_lasted(self, stamp: int) -> bool:
        return self.vouched + 1 >= LOOKS and stamp - self.began >= LASTING


class Disputes:
    def __init__(self, state: list[Any]) -> None:
        self._open = [
            Dispute(Glance(np.array(pose), Intrinsics(*intrinsics), np.array(depth)), *rest) for (pose, intrinsics, depth), *rest in state
        ]

    def state(self) -> list[Any]:
        return [list(vars(dispute).values()) for dispute in self._open]

    def note(self, view: View, at: int) -> Dispute:
        """The dispute that a contradicting view repeats, or else begins."""
        if not (dispute := self._repeated_by(view)):
            pose, intrinsics, depth = Glance(view.pose, view.intrinsics, view.depth).coarser(max(1, max(view.shape) // 20))
            dispute = Dispute(Glance(pose, Intrinsics(*map(float, intrinsics)), depth.astype(float).round(2)), int(view.stamp), at)
        dispute.pending = True
        self._open = [*(other for other in self._open if other is not dispute), dispute][-MOST:]
        return dispute

    def _repeated_by(self, view: View) -> Dispute | None:
        points = transform(view.pose, view.sample)
        for dispute in self._open:
            gaps = dispute.glance.gaps(points, 0.15, 0.05)
            if (np.abs(gaps) < 1).sum() > 0.75 * max(np.isfinite(gaps).sum(), 0.5 * len(points)):
                return dispute
        return None

    def vouch(self, disputes: list[Dispute] | None = None, right: bool = True) -> None:
        """The poses of the looks since the last call have proved right, or wrong."""
        for dispute in disputes or self._open:
            dispute.vouched, dispute.pending = dispute.vouched + (dispute.pending and right), False

    def end_near(self, view: View) -> None:
        """A view that is evidence has settled those that looked the same way."""
        self._open = [
            dispute
            for dispute in self._open
            if np.isfinite(dispute.glance.gaps(transform(view.pose, view.sample), 1, 0)).mean() < 0.8
            or np.linalg.norm(dispute.glance.world_from_camera[:3, 3] - view.pose[:3, 3]) > 0.5
        ]
