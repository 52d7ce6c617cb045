"""The keyframe database: the stored keyframes with the open step's additions and moves, and place recognition by ORB keypoints."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from scene_reasoning.geometry.keypoints import corners, likeness, pose_among
from scene_reasoning.geometry.registration import within_error
from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import separation
from scene_reasoning.store.keyframe_cache import KeyframeCache
from scene_reasoning.store.snapshots import NewKeyframe, Snapshots, moved_box

RECENT = 4
"""How many of a viewpoint's most recently seen keyframes are used."""
TRIED = 4
"""How many of the keyframes that look most like a view are tried for a pose."""
DUPLICATE_SHIFT, DUPLICATE_TURN = 0.75, 30.0
"""Keyframes within this many metres and degrees of each other show the same place."""


class KeyframeDatabase(KeyframeCache):
    """What the open step has changed stays here until its snapshot is stored."""

    def __init__(self, snapshots: Snapshots, max_range: float) -> None:
        super().__init__(snapshots, max_range, held=20)
        self.new: dict[int, NewKeyframe] = {}
        self.moved: dict[int, Keyframe] = {}
        """Stored keyframes, with the poses that the open step has given them."""
        self.withdrawn: set[int] = set()
        """Stored keyframes that the open step has found to duplicate older ones."""
        self._boxes: dict[int, Array] = {}
        """Of the moved keyframes that have images, since the store's spatial index has their old places."""
        self._corners = lru_cache(maxsize=512)(lambda keyframe: corners(self.view(keyframe)))

    def saved(self) -> None:
        self.new, self.moved, self.withdrawn, self._boxes = {}, {}, set(), {}

    @property
    def last(self) -> int:
        """The id of the last keyframe, stored or not."""
        return max(self.new, default=0) or self._snapshots.latest_keyframe()

    @property
    def unsaved(self) -> list[Keyframe]:
        """The open step's keyframes that are evidence."""
        return [one.keyframe for one in self.new.values() if one.keyframe.alignment != "failed"]

    def around(self, points: Array, at: int) -> list[Keyframe]:
        """The stored keyframes that may see some of these world points (N x 3), the most recently seen first.

        Of one viewpoint it gives only the oldest, the latest and the last that differed, so that a step's work does not grow with history.
        """
        keys = self._all_around(points, at)
        viewpoints = defaultdict[tuple[int, ...], list[Keyframe]](list)
        for key in keys:
            viewpoints[key.viewpoint].append(key)
        useful: set[Keyframe] = set()
        for group in viewpoints.values():
            by_age = sorted(group, key=lambda key: key.id)
            useful.update(group[:RECENT], by_age[:2], [key for key in by_age if key.differs][-1:])
        return [key for key in keys if key in useful]

    def older(self, keyframe: int, most: int) -> list[int]:
        """The keyframes that are evidence, from this one back."""
        stored = [one for one in self._snapshots.standing(0, keyframe, most) if one not in self.withdrawn]
        return [*(key.id for key in reversed(self.unsaved) if key.id <= keyframe), *stored][:most]

    def is_evidence(self, keyframe: int) -> bool:
        return self.older(keyframe, 1) == [keyframe]

    def guesses(self, view: View, keyframes: Sequence[int]) -> Iterator[tuple[Pose, int]]:
        """Poses from RANSAC over matched keypoints, the likeliest first, each with the keyframe that it comes from."""
        for keyframe in sorted(keyframes, key=lambda one: -likeness(corners(view), self._corners(one)))[:TRIED]:
            if (pose := pose_among(corners(view), self._corners(keyframe))) is not None:
                yield self.header(keyframe).world_from_camera @ pose, keyframe

    def move(self, corrections: Mapping[int, Pose], at: int) -> None:
        """Applies each keyframe's `new_world_from_old_world`, and withdraws those that then duplicate an older one."""
        for keyframe, correction in corrections.items():
            old = self._header(keyframe)
            key = replace(old, world_from_camera=correction @ old.world_from_camera)
            if new := self.new.get(keyframe):
                low, high = moved_box(correction, np.array([new.low, new.high]))
                self.new[keyframe] = new._replace(keyframe=key, low=low, high=high)
                continue
            self.moved[keyframe] = key
            if self.is_evidence(keyframe) and (box := self._boxes.get(keyframe, self._snapshots.box(keyframe))) is not None:
                self._boxes[keyframe] = moved_box(correction, box)
        self.clear()
        for key in [*(self.moved[one] for one in self._boxes), *self.unsaved]:
            if key.id in corrections and not within_error(key.world_from_camera, corrections[key.id] @ key.world_from_camera):
                self._withdraw_duplicates(key, corrections, at)

    def _withdraw_duplicates(self, key: Keyframe, corrections: Mapping[int, Pose], at: int) -> None:
        """The newer of two keyframes that a correction has brought together was never compared with the older.

        Without it, the next look at the place is, and finds what changed in between.
        """
        pose = key.world_from_camera
        for other in [*self._all_around(pose[:3, 3] + np.array([[-DUPLICATE_SHIFT], [DUPLICATE_SHIFT]]), at), *self.unsaved]:
            distance, angle = separation(pose, other.world_from_camera)
            together = within_error(corrections[key.id] @ pose, corrections.get(other.id, np.eye(4)) @ pose)
            if distance > DUPLICATE_SHIFT or angle > DUPLICATE_TURN or together:
                continue
            if new := self.new.get(newer := max(key.id, other.id)):
                self.new[newer] = new._replace(keyframe=replace(new.keyframe, alignment="failed"))
            else:
                self.withdrawn.add(newer)

    def _all_around(self, points: Array, at: int) -> list[Keyframe]:
        keys = [key for key in super().around(points, at) if key.id not in self.moved]
        if self._boxes and len(points):
            low, high = points.min(axis=0), points.max(axis=0)
            keys += [self.moved[one] for one, box in self._boxes.items() if (box[0] <= high).all() and (box[1] >= low).all()]
            keys.sort(key=lambda key: (-key.seen, -key.id))
        return [key for key in keys if key.id not in self.withdrawn]

    def _header(self, keyframe: int) -> Keyframe:
        return self.new[keyframe].keyframe if keyframe in self.new else self.moved.get(keyframe) or super()._header(keyframe)

    def _images(self, keyframe: int) -> tuple[bytes, bytes]:
        return (new.color, new.depth) if (new := self.new.get(keyframe)) else super()._images(keyframe)
