"""Whether a camera moves as its poses say, by comparing its views: ORB matches with RANSAC, and NCC for a camera that should be still."""

from collections import deque
from functools import cached_property

import cv2
import numpy as np

from scene_reasoning.geometry.keypoints import Keypoints, corners, pose_among
from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Frame, Pose
from scene_reasoning.scene.transforms import inverse, project, separation, transform, unproject

_STILL = 0.03, 1.5
_BUMP = 0.15, 15.0
"""Metres and degrees. A fixed camera that is knocked by less is corrected later."""
_LEAST_TRAVEL = 0.25
"""Metres that the scene must move before the camera for a comparison to tell anything."""
_POSE_ERROR = 0.2
"""Metres by which good localisation may still differ between two views."""
_SETTLED = 5
"""Views in a row after which a camera counts as still again."""
_PROOFS = 3
"""Comparisons that must agree, with none against, before the poses count as right."""
_BLOCK = 10


class _Look:
    """A frame, with its features worked out on demand."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        size = 8 * _BLOCK, 6 * _BLOCK
        self.depth = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
        self.gray = cv2.resize(cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA).astype(np.float32)
        self.intrinsics = frame.intrinsics.scaled(size[0] / frame.depth.shape[1], size[1] / frame.depth.shape[0])

    @cached_property
    def keypoints(self) -> Keypoints:
        return corners(View(self.frame, np.eye(4), 10.0))

    @cached_property
    def blocks(self) -> Array:
        """48 x 100: the detail in each block of a small image, less its mean."""
        blocks = self.detail.reshape(6, _BLOCK, 8, _BLOCK).swapaxes(1, 2).reshape(48, -1)
        centred: Array = blocks - blocks.mean(axis=1, keepdims=True)
        return centred

    @cached_property
    def detail(self) -> Array:
        """The small image without its broad shading."""
        return self.gray - cv2.GaussianBlur(self.gray, (0, 0), 3)


class Egomotion:
    """Compares each view with an earlier one. One disagreement proves nothing, since things move and patterns repeat."""

    def __init__(self) -> None:
        self._last: _Look | None = None
        self.unreported = 0
        """How often the view has changed wholly while the pose stood still, since it last settled."""
        self._calm = 0
        self._comparisons: deque[tuple[bool, float | None]] = deque(maxlen=_SETTLED)
        """Whether each agreed, and if only the distance was wrong, the pictures' over the poses'."""

    def observe(self, frame: Frame) -> None:
        now, last = _Look(frame), self._last
        if last is None:
            self._last = now
        elif not within(last.frame.map_from_camera, frame.map_from_camera, _STILL):
            self.unreported = 0
            self._compare(last, now)
        elif _has_left(last, now):
            self._last, self._calm, self.unreported = now, 0, self.unreported + 1
        else:
            self._calm += 1
            self.unreported *= self._calm < _SETTLED

    @property
    def roams(self) -> bool:
        """Whether it keeps moving while its pose stands still. Once may be a knock."""
        return self.unreported >= 2

    @property
    def is_suspect(self) -> bool:
        """Whether any recent comparison has failed."""
        return not all(agreed for agreed, _ in self._comparisons)

    @property
    def disagrees(self) -> bool:
        wrong = sum(not agreed for agreed, _ in self._comparisons)
        return wrong >= 3 and wrong >= len(self._comparisons) - 1

    @property
    def scales(self) -> list[float]:
        """How many times as far it moved by its depth as by its poses, if every comparison was wrong in just that way."""
        ratios = [ratio for _, ratio in self._comparisons if ratio]
        return ratios if ratios and len(ratios) == len(self._comparisons) and max(ratios) < 1.5 * min(ratios) else []

    def _compare(self, last: _Look, now: _Look) -> None:
        if len(self._comparisons) >= _PROOFS and not self.is_suspect:
            self._last = now
            return
        reported, seen = _reported_motion(last.frame, now.frame), pose_among(now.keypoints, last.keypoints)
        if seen is None and max(_seen_through(last, now, reported), _seen_through(now, last, inverse(reported))) > 0.6:
            self._comparisons.append((False, None))
        # What travels with the camera, or moves ahead of it, matches without any motion.
        if seen is None or within(seen, np.eye(4), _STILL):
            self._last = last if seen is not None and within(reported, np.eye(4), _BUMP) else now
            return
        points = now.keypoints.points
        by_pose, by_sight = transform(reported, points), transform(seen, points)
        travel = max(_typical(by_pose - points), _typical(by_sight - points))
        if travel < _LEAST_TRAVEL:
            return
        self._last, ratio = now, None
        a, b = seen[:3, 3], reported[:3, 3]
        lengths = np.linalg.norm([a, b], axis=1)
        # A wrong scale shows only in the shift, which a turn would drown.
        agreed = _typical(by_pose - by_sight) < max(_POSE_ERROR, 0.35 * travel) and np.ptp(lengths) < max(_POSE_ERROR, lengths.max() / 2)
        # Corners also match between like things, such as two hotplates, but then the rest of the picture does not.
        if not agreed and _fit(last, now, seen) < max(0.6, _fit(last, now, reported) + 0.3):
            return
        if not agreed and separation(seen, reported)[1] < 5 and lengths.min() > 0.05 and a @ b > 0.97 * lengths.prod():
            ratio = float(lengths[0] / lengths[1])
        self._comparisons.append((agreed, ratio))


def within(a: Pose, b: Pose, limits: tuple[float, float]) -> bool:
    """Whether two poses are no more than so many metres and degrees apart."""
    metres, degrees = separation(a, b)
    return metres <= limits[0] and degrees <= limits[1]


def _reported_motion(last: Frame, now: Frame) -> Pose:
    """`last_from_now`, without any jump of the map in between."""
    if last.map_from_odom is None or now.map_from_odom is None or within(last.map_from_odom, now.map_from_odom, _STILL):
        return inverse(last.map_from_camera) @ now.map_from_camera
    return inverse(last.map_from_camera) @ last.map_from_odom @ inverse(now.map_from_odom) @ now.map_from_camera


def _overlap(last: _Look, now: _Look, last_from_now: Pose) -> tuple[tuple[Array, Array], tuple[Array, Array], Array]:
    """The pixels of each view that show the same direction, and how far that is from `last`. Empty if they are under a tenth."""
    own = np.nonzero(now.depth)
    points = transform(last_from_now, unproject(now.depth, now.intrinsics)[own])
    rows, columns, inside = project(points, last.intrinsics, last.depth.shape)
    inside &= inside.sum() > 0.1 * now.depth.size
    return (rows[inside], columns[inside]), (own[0][inside], own[1][inside]), points[inside, 2]


def _fit(last: _Look, now: _Look, last_from_now: Pose) -> float:
    """The NCC of two pictures where one is reprojected into the other."""
    there, here, _ = _overlap(last, now, last_from_now)
    mine, theirs = now.detail[here], last.detail[there]
    return float(mine @ theirs / (np.linalg.norm(mine) * np.linalg.norm(theirs) + 1e-6))


def _seen_through(last: _Look, now: _Look, last_from_now: Pose) -> float:
    """The share of the overlap in which one view has surfaces well inside the other's free space."""
    there, _, ranges = _overlap(last, now, last_from_now)
    return float(np.sum(last.depth[there] > 1.1 * ranges + _POSE_ERROR) / max(1, len(ranges)))


def _typical(offsets: Array) -> float:
    return float(np.median(np.linalg.norm(offsets, axis=1)))


def _has_left(last: _Look, now: _Look) -> bool:
    """Whether almost nothing in the picture has stayed in place, and neither a bump nor something before the lens explains it."""
    contrasts = np.linalg.norm([last.blocks, now.blocks], axis=2)
    textured = contrasts.min(axis=0) > 4 * _BLOCK
    if textured.sum() < 6:
        return False
    correlations = np.sum(last.blocks * now.blocks, axis=1)[textured] / contrasts.prod(axis=0)[textured]
    if np.mean(correlations > 0.8) > 0.15:
        return False
    if (seen := pose_among(now.keypoints, last.keypoints)) is not None:
        return not within(seen, np.eye(4), _BUMP)
    both = (last.depth > 0) & (now.depth > 0)
    if both.mean() < 0.1:
        return False
    ratios = now.depth[both] / last.depth[both]
    covered = max(np.mean(ratios < 0.5), np.mean(ratios > 2)) > 0.6
    return bool(np.mean(np.abs(ratios - 1) > 0.04) > 0.4 and not covered)
