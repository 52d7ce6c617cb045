"""A pose from matched image corners, which needs no starting guess."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Pose

TRIALS = 300
FEWEST_MATCHES = 12
CLOSE_MATCH = 45
"""Of a descriptor's 256 bits, the most that differ between two pictures of one corner."""


class Keypoints(NamedTuple):
    points: Array
    """In the optical frame."""
    descriptors: Array


_FOUND: "WeakKeyDictionary[View, Keypoints]" = WeakKeyDictionary()


def corners(view: View) -> Keypoints:
    """Those that have depth."""
    if view not in _FOUND:
        gray = cv2.createCLAHE(2.0, (4, 4)).apply(cv2.cvtColor(view.color, cv2.COLOR_RGB2GRAY))
        detector = cv2.ORB.create(600, nlevels=4, edgeThreshold=15, patchSize=21, fastThreshold=10)
        found, descriptors = detector.detectAndCompute(gray, view.solid.view(np.uint8) * 255)
        columns, rows = np.array([corner.pt for corner in found]).reshape(-1, 2).astype(np.intp).T
        _FOUND[view] = Keypoints(view.points[rows, columns], descriptors)
    return _FOUND[view]


def _matches(mine: Keypoints, theirs: Keypoints) -> list[cv2.DMatch]:
    if min(len(mine.points), len(theirs.points)) < FEWEST_MATCHES:
        return []
    return list(cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(mine.descriptors, theirs.descriptors))


def likeness(mine: Keypoints, theirs: Keypoints) -> int:
    """How many corners match closely, wherever they are."""
    return sum(match.distance <= CLOSE_MATCH for match in _matches(mine, theirs))


def locate(view: View, other: View) -> Pose | None:
    """The view's `world_from_camera`, if enough of its corners are found in the other."""
    return None if (pose := pose_among(corners(view), corners(other))) is None else other.pose @ pose


def pose_among(mine: Keypoints, theirs: Keypoints) -> Pose | None:
    """The one camera's pose as the other sees it, if enough corners agree on it."""
    if len(matches := _matches(mine, theirs)) < FEWEST_MATCHES:
        return None
    source, target = mine.points[[match.queryIdx for match in matches]], theirs.points[[match.trainIdx for match in matches]]
    triples = np.random.default_rng(0).integers(len(source), size=(TRIALS, 3))
    guesses = _fit(source[triples], target[triples])
    errors = np.linalg.norm(source @ guesses[:, :3, :3].transpose(0, 2, 1) + guesses[:, None, :3, 3] - target, axis=2)
    agreeing = errors < 0.02 + 0.015 * source[:, 2]
    best = agreeing[agreeing.sum(axis=1).argmax()]
    if best.sum() < FEWEST_MATCHES:
        return None
    pose: Pose = _fit(source[None, best], target[None, best])[0]
    return pose


def _fit(source: Array, target: Array) -> Array:
    """The least-squares rigid transform for each of a batch of point sets (Kabsch)."""
    from_centre, to_centre = source.mean(axis=1, keepdims=True), target.mean(axis=1, keepdims=True)
    left, _, right = np.linalg.svd((target - to_centre).transpose(0, 2, 1).astype(np.float64) @ (source - from_centre))
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    poses = np.tile(np.eye(4), (len(source), 1, 1))
    poses[:, :3, :3] = left @ right
    poses[:, :3, 3] = (to_centre - from_centre @ poses[:, :3, :3].transpose(0, 2, 1))[:, 0]
    return poses
