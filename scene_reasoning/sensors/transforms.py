"""A buffer of the TF tree that interpolates, and never passes off an old pose as a current one."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import SECOND, Pose
from scene_reasoning.sensors.messages import Message, frame_of, stamp_of

_KEEP = 30 * SECOND
_KEEP_SAMPLES = 200
_RESTART = 5 * SECOND
"""A sample this much older than the newest means that time began again, as in a looping bag."""
_LONGEST_GAP = SECOND
"""Across a longer silence a link is trusted only beside a sample, or if it has all but stood still."""
_BESIDE = SECOND // 200
_STILL_METRES = 0.03
_STILL_RADIANS = math.radians(1.5)
CLOCKS = "give the camera and the transforms one clock (chrony between computers, use_sim_time in every node or in none)"


class NoTransformYetError(SensorError):
    """The transform may still arrive."""


class NoPathError(NoTransformYetError):
    """No transforms join the two frames, at any time."""


@dataclass
class _Link:
    parent: str
    static: bool
    stamps: list[int] = field(default_factory=list)
    values: list[tuple[float, ...]] = field(default_factory=list)
    """A translation and an xyzw quaternion."""


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, message: Message, static: bool) -> None:
        """Takes a TFMessage. Like tf2, it ignores transforms that are not numbers or not rotations."""
        for item in message.transforms:
            t, q = item.transform.translation, item.transform.rotation
            value = (t.x, t.y, t.z, q.x, q.y, q.z, q.w)
            parent, child, stamp = frame_of(item), item.child_frame_id.lstrip("/"), stamp_of(item)
            if not parent or parent == child or not math.isfinite(sum(value)) or abs(math.hypot(*value[3:]) - 1) > 0.1:
                continue
            link = self._links.get(child)
            if link is None or static or link.static or link.parent != parent or stamp < link.stamps[-1] - _RESTART:
                link = self._links[child] = _Link(parent, static)
            index = bisect_left(link.stamps, stamp)
            link.stamps.insert(index, stamp)
            link.values.insert(index, value)
            if len(link.stamps) > _KEEP_SAMPLES and (link.stamps[0] < stamp - _KEEP or len(link.stamps) > 200 * _KEEP_SAMPLES):
                del link.stamps[0], link.values[0]

    def lookup(self, target: str, source: str, stamp: int) -> Pose:
        """`target_from_source` at a time."""
        above_source, above_target = self._ancestors(source), self._ancestors(target)
        common = next((frame for frame in above_source if frame in above_target), None)
        if common is None:
            raise NoPathError(self._describe_break(target, source, above_source[-1]))
        common_from_target = self._chain(above_target[: above_target.index(common)], stamp)
        return np.linalg.inv(common_from_target) @ self._chain(above_source[: above_source.index(common)], stamp)

    def first_link(self, target: str, source: str, stamp: int) -> Pose | None:
        """The link just below `target` on the way to `source`, unless that link itself carries the body.

        So map -> odom is one only if something below odom moves too: a jump in map -> base_link may be plain motion.
        """
        above = self._ancestors(source)
        below = above[: above.index(target)] if target in above else []
        return self._at(below[-1], stamp) if any(not self._links[frame].static for frame in below[:-1]) else None

    def newest(self, frame: str) -> int | None:
        """The last time for which every moving link above a frame is known. None if none moves."""
        links = [self._links[child] for child in self._ancestors(frame)[:-1]]
        return min((link.stamps[-1] for link in links if not link.static), default=None)

    def _ancestors(self, frame: str) -> list[str]:
        frames = [frame]
        while frames[-1] in self._links and self._links[frames[-1]].parent not in frames:
            frames.append(self._links[frames[-1]].parent)
        return frames

    def _chain(self, frames: list[str], stamp: int) -> Pose:
        pose = np.eye(4)
        for frame in frames:
            pose = self._at(frame, stamp) @ pose
        return pose

    def _at(self, child: str, stamp: int) -> Pose:
        link = self._links[child]
        name = f"the transform from '{link.parent}' to '{child}'"
        index = 0 if link.static else bisect_left(link.stamps, stamp)
        if index == len(link.stamps):
            behind = (stamp - link.stamps[-1]) / SECOND
            raise NoTransformYetError(f"{name} is {behind:.2f} s behind the images; check that its publisher runs, and {CLOCKS}")
        if link.static or link.stamps[index] == stamp:
            return _pose(link.values[index][:3], Rotation.from_quat(link.values[index][3:]))
        if index == 0:
            raise SensorError(f"{name} begins {(link.stamps[0] - stamp) / SECOND:.2f} s after the images; {CLOCKS}")
        (start, end), (before, after) = link.stamps[index - 1 : index + 1], np.array(link.values[index - 1 : index + 1])
        shift, first = after[:3] - before[:3], Rotation.from_quat(before[3:])
        turn = (first.inv() * Rotation.from_quat(after[3:])).as_rotvec()
        moved = np.linalg.norm(shift) > _STILL_METRES or np.linalg.norm(turn) > _STILL_RADIANS
        if moved and end - start > _LONGEST_GAP and min(stamp - start, end - stamp) > _BESIDE:
            raise SensorError(f"{name} was silent for {(end - start) / SECOND:.1f} s while it moved; publish it at least once a second")
        part = (stamp - start) / (end - start)
        return _pose(before[:3] + part * shift, first * Rotation.from_rotvec(part * turn))

    def _describe_break(self, target: str, source: str, root: str) -> str:
        if not self._links:
            found = "nothing has arrived on /tf or /tf_static"
        elif root == source:
            found = f"nothing publishes a parent of '{source}', which usually comes on /tf_static"
        else:
            found = f"the tree of '{source}' ends at '{root}'"
        return f"there is no transform from '{target}' to '{source}': {found}"


def _pose(translation: ArrayLike, rotation: Rotation) -> Pose:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation.as_matrix(), translation
    return pose
