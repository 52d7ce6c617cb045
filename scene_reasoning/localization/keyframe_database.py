"""The keyframes as fusion sees them in an open time step, and the search for a view among them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from scene_reasoning.geometry.keypoints import Keypoints, corners, likeness, pose_among
from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.store.keyframe_cache import KeyframeCache
from scene_reasoning.store.snapshots import Snapshots

RECENT = 4
TRIED = 4
"""How many of the keyframes that look most like a view are tried for a pose."""


class KeyframeDatabase:
    def __init__(self, snapshots: Snapshots, max_range: float) -> None:
        self._snapshots, self.cache = snapshots, KeyframeCache(snapshots, max_range, held=20)
        self.withdrawn: set[int] = set()
        """The stored keyframes that the open step has found to be misplaced."""
        self._corners = lru_cache(maxsize=512)(self._corners_of)

    @property
    def last(self) -> int:
        """The id of the last keyframe, stored or not."""
        return max(self.cache.unsaved, default=0) or self._snapshots.latest_keyframe()

    @property
    def unsaved(self) -> list[Keyframe]:
        """The open step's keyframes that are evidence."""
        return [one.keyframe for one in self.cache.unsaved.values() if one.keyframe.alignment != "failed"]

    def around(self, points: Array, at: int) -> list[Keyframe]:
        """Of a viewpoint with a long history, only the two ends and the last difference, so that a step's work does not grow with it."""
        keys = [key for key in self.cache.around(points, at) if key.id not in self.withdrawn]
        viewpoints = defaultdict[tuple[int, ...], list[Keyframe]](list)
        for key in keys:
            viewpoints[key.viewpoint].append(key)
        useful: set[Keyframe] = set()
        for group in viewpoints.values():
            by_age = sorted(group, key=lambda key: key.id)
            useful.update(group[:RECENT], by_age[:2], [key for key in by_age if key.differs][-1:])
        return [key for key in keys if key in useful]

    def older(self, keyframe: int, most: int) -> list[int]:
        """The stored keyframes from one back."""
        return [one for one in self._snapshots.standing(0, keyframe, most) if one not in self.withdrawn]

    def withdraw(self, anchor: int) -> None:
        """Gives up every keyframe after one."""
        self.withdrawn.update(self._snapshots.standing(anchor, self.last))
        for key in self.unsaved:
            if key.id > anchor:
                self.cache.unsaved[key.id] = self.cache.unsaved[key.id]._replace(keyframe=replace(key, alignment="failed"))

    def guesses(self, view: View, keyframes: Sequence[int]) -> Iterator[tuple[Pose, int]]:
        """Poses that the view's corners suggest, the likeliest first, each with the keyframe that it comes from."""
        for keyframe in sorted(keyframes, key=lambda one: -likeness(corners(view), self._corners(one)[0]))[:TRIED]:
            theirs, world_from_camera = self._corners(keyframe)
            if (pose := pose_among(corners(view), theirs)) is not None:
                yield world_from_camera @ pose, keyframe

    def _corners_of(self, keyframe: int) -> tuple[Keypoints, Pose]:
        view = self.cache.view(keyframe)
        return corners(view), view.pose
