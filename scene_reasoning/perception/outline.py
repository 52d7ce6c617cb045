"""What a mask's outline says: whether it is a thing before a background, or the background between things."""

from typing import NamedTuple

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import pixels_of

STEP = 4
"""Depth is compared this many pixels inside and outside the outline, since colour and depth never line up exactly."""


class Outline(NamedTuple):
    solidity: float = 1.0
    """The share of its convex hull that the mask fills."""
    ahead: float = 0.0
    """The share of the outline along which it stands before its surroundings."""
    behind: float = 0.0
    floats: bool = False
    """Nothing touches it from below."""
    recessed: bool = False
    """It is a plane with much in front of it and nothing behind."""

    @property
    def prominence(self) -> float:
        """From 0 to 1: how surely a picture of it is about it, and not about something before it."""
        return float(np.clip((self.solidity - 0.5) / 0.35, 0.2, 1) * np.clip(1 - 2 * (self.behind - self.ahead), 0, 1))


def solidity(mask: Array) -> float:
    hull = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))
    return min(1.0, float(np.count_nonzero(mask)) / max(1.0, cv2.contourArea(hull)))


def outline_of(view: View, mask: Array) -> Outline:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    rim: Array = np.concatenate(contours)[:, 0]
    soft = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1.5)
    inward: Array = np.stack([cv2.Sobel(soft, cv2.CV_32F, *axis)[rim[:, 1], rim[:, 0]] for axis in ((1, 0), (0, 1))], axis=1)
    inward /= np.linalg.norm(inward, axis=1, keepdims=True) + 1e-6
    spots = np.rint(rim + inward * np.array([STEP, STEP / 2, -STEP])[:, None, None]).astype(np.intp)
    valid = ((spots >= 0) & (spots < view.shape[::-1])).all(axis=(0, 2))
    deep, near, outside = view.depth[spots[:, valid, 1], spots[:, valid, 0]]
    known = (near > 0) & (outside > 0)
    if known.sum() < 10:
        return Outline(solidity(mask))
    # A slanted surface goes on past the outline without any step.
    slant = np.where(deep > 0, np.minimum(3 * np.abs(deep - near), 0.04 * near), 0)
    steps = ((outside - near) / (0.015 + 0.012 * near + slant))[known]
    lower = (inward[valid] @ view.pose[2, :2] > 0.4)[known]
    floats = lower.sum() >= 8 and (steps[lower] > 1).mean() > 0.85
    return Outline(solidity(mask), float((steps > 1).mean()), float((steps < -1).mean()), bool(floats), _is_recessed(view, mask))


def _is_recessed(view: View, mask: Array) -> bool:
    def grown(steps: int) -> Array:
        return cv2.dilate(mask.view(np.uint8), np.ones((2 * steps + 1, 2 * steps + 1), np.uint8)) > 0

    inside, ring = (view.points[pixels_of(part & view.solid)] for part in (mask & ~view.edges, grown(3 * STEP) & ~grown(STEP)))
    if len(inside) < 100 or len(ring) < 30:
        return False
    inside = inside[:: 1 + len(inside) // 500]
    centre = inside.mean(axis=0)
    normal = np.linalg.eigh(np.cov(inside.T))[1][:, 0]
    normal, tolerance = -normal * np.sign(normal @ centre), 0.012 + 0.008 * centre[2]
    if np.percentile(np.abs((inside - centre) @ normal), 80) > tolerance:
        return False
    heights = (ring - centre) @ normal
    return bool((heights < -2 * tolerance).mean() < 0.06 and (heights > tolerance).mean() > 0.4)
