"""One link of the TF tree over time. It interpolates, and never passes off an old pose as a current one."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import SECOND, Pose

_KEEP = 30 * SECOND
_KEEP_SAMPLES = 200
_RESTART = 5 * SECOND
"""A sample this much older than the newest means that time began again, as in a looping bag."""
LONGEST_GAP = SECOND
"""Across a longer silence a link is trusted only beside a sample, or if it has all but stood still."""
_BESIDE = SECOND // 200
_STILL_METRES = 0.03
_STILL_RADIANS = math.radians(1.5)
_FLIP_METRES, _FLIP_TIME = 0.05, SECOND // 5
"""No robot goes this far and straight back, again and again, with so little time between samples."""
CLOCKS = "give the camera and the transforms one clock (chrony between computers, use_sim_time in every node or in none)"


class NoTransformYetError(SensorError):
    """The transform may still arrive."""


class ImplausibleError(SensorError):
    """The set-up is wrong, and not only one frame."""


@dataclass(eq=False)
class Link:
    """The samples of `parent_from_child` from one topic, in time order."""

    parent: str
    child: str
    topic: str
    static: bool
    stamps: list[int] = field(default_factory=list)
    values: list[tuple[float, ...]] = field(default_factory=list)
    """A translation and an xyzw quaternion."""
    _travelled: bool = False

    def __str__(self) -> str:
        return f"the transform from '{self.parent}' to '{self.child}'"

    def add(self, stamp: int, value: tuple[float, ...]) -> None:
        if self.stamps and (self.static or stamp < self.stamps[-1] - _RESTART):
            self.stamps.clear()
            self.values.clear()
        index = bisect_left(self.stamps, stamp)
        self.stamps.insert(index, stamp)
        self.values.insert(index, value)
        if len(self.stamps) > _KEEP_SAMPLES and (self.stamps[0] < stamp - _KEEP or len(self.stamps) > 200 * _KEEP_SAMPLES):
            del self.stamps[0], self.values[0]

    def gap(self, stamp: int) -> int:
        """How far a time lies outside those of the samples."""
        return 0 if self.static else max(0, self.stamps[0] - stamp, stamp - self.stamps[-1])

    def has_travelled(self) -> bool:
        """Whether it has ever gone farther along the ground than a joint does."""
        self._travelled |= math.dist(self.values[0][:2], self.values[-1][:2]) > 0.5
        return self._travelled

    def has_moved(self, metres: float, radians: float) -> bool:
        """Between its oldest and its newest sample."""
        first, last = self.values[0], self.values[-1]
        cosine = abs(np.dot(first[3:], last[3:])) / math.hypot(*first[3:]) / math.hypot(*last[3:])
        return math.dist(first[:3], last[:3]) > metres or bool(cosine < math.cos(radians / 2))

    def at(self, stamp: int) -> Pose:
        index = 0 if self.static else bisect_left(self.stamps, stamp)
        if index == len(self.stamps):
            behind = (stamp - self.stamps[-1]) / SECOND
            raise NoTransformYetError(f"{self} is {behind:.2f} s behind the images; check that its publisher runs, and {CLOCKS}")
        if not self.static:
            self._refuse_flips(index)
        if self.static or self.stamps[index] == stamp:
            return _pose(self.values[index][:3], Rotation.from_quat(self.values[index][3:]))
        if index == 0:
            raise SensorError(f"{self} begins {(self.stamps[0] - stamp) / SECOND:.2f} s after the images; {CLOCKS}")
        (start, end), (before, after) = self.stamps[index - 1 : index + 1], np.array(self.values[index - 1 : index + 1])
        shift, first = after[:3] - before[:3], Rotation.from_quat(before[3:])
        turn = (first.inv() * Rotation.from_quat(after[3:])).as_rotvec()
        moved = np.linalg.norm(shift) > _STILL_METRES or np.linalg.norm(turn) > _STILL_RADIANS
        if moved and end - start > LONGEST_GAP and min(stamp - start, end - stamp) > _BESIDE:
            raise SensorError(f"{self} was silent for {(end - start) / SECOND:.1f} s while it moved; publish it at least once a second")
        part = (stamp - start) / (end - start)
        return _pose(before[:3] + part * shift, first * Rotation.from_rotvec(part * turn))

    def _refuse_flips(self, index: int) -> None:
        """Two publishers of one link show as jumps that the next jump undoes."""
        around = slice(*(bisect_left(self.stamps, self.stamps[index] + side * 2 * SECOND) for side in (-1, 1)))
        values = np.array(self.values[around])
        if len(values) < 4 or np.ptp(values, axis=0).max() < _FLIP_METRES / 4:
            return
        # A point a metre along x shows turns about the vertical as well as shifts.
        places = np.c_[values[:, :3], Rotation.from_quat(values[:, 3:]).apply([1, 0, 0])]
        steps = np.diff(places, axis=0)[np.diff(self.stamps[around]) <= _FLIP_TIME]
        lengths = np.linalg.norm(steps, axis=1)
        jumps, lengths = steps[lengths > _FLIP_METRES], lengths[lengths > _FLIP_METRES]
        undone = np.linalg.norm(jumps[1:] + jumps[:-1], axis=1) < 0.3 * lengths[1:]
        if undone.sum() >= 2 and undone.mean() > 0.6:
            metres, chord = np.median(np.linalg.norm(jumps.reshape(-1, 2, 3), axis=2), axis=0)
            raise ImplausibleError(
                f"{self} flips between two values, {metres:.2f} m and {math.degrees(2 * math.asin(min(1, chord / 2))):.0f} degrees apart: "
                f"two nodes publish it on {self.topic}. Turn it off in one of them"
            )


def _pose(translation: ArrayLike, rotation: Rotation) -> Pose:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation.as_matrix(), translation
    return pose
