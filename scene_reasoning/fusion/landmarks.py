"""A pose from matched image corners, which needs no starting guess."""

from functools import lru_cache

import cv2
import numpy as np

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.view import View

TRIALS = 300
FEWEST_MATCHES = 12


@lru_cache(maxsize=8)
def _corners(view: View) -> tuple[Array, Array]:
    """Corners that have depth: their points in the optical frame, and their descriptors."""
    gray = cv2.createCLAHE(2.0, (4, 4)).apply(cv2.cvtColor(view.color, cv2.COLOR_RGB2GRAY))
    corners, descriptors = cv2.ORB.create(600, nlevels=4, edgeThreshold=15, patchSize=21, fastThreshold=10).detectAndCompute(
        gray, view.solid.view(np.uint8) * 255
    )
    if descriptors is None:
        return np.empty((0, 3), np.float32), np.empty((0, 32), np.uint8)
    columns, rows = np.array([corner.pt for corner in corners]).astype(np.intp).T
    return view.points[rows, columns], descriptors


def locate(view: View, other: View) -> Pose | None:
    """The view's `world_from_camera`, if enough of its corners are found in the other."""
    (mine, my_descriptors), (theirs, their_descriptors) = _corners(view), _corners(other)
    if min(len(mine), len(theirs)) < FEWEST_MATCHES:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(my_descriptors, their_descriptors)
    if len(matches) < FEWEST_MATCHES:
        return None
    source, target = mine[[match.queryIdx for match in matches]], theirs[[match.trainIdx for match in matches]]
    triples = np.random.default_rng(0).integers(len(source), size=(TRIALS, 3))
    guesses = _fit(source[triples], target[triples])
    errors = np.linalg.norm(source @ guesses[:, :3, :3].transpose(0, 2, 1) + guesses[:, None, :3, 3] - target, axis=2)
    agreeing = errors < 0.02 + 0.015 * source[:, 2]
    best = agreeing[agreeing.sum(axis=1).argmax()]
    if best.sum() < FEWEST_MATCHES:
        return None
    pose: Pose = other.pose @ _fit(source[None, best], target[None, best])[0]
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
