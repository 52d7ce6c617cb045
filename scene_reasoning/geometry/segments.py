"""Convex segments of a depth image. Things that touch or are stacked have a step or a concave crease between them, and a print has none."""

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array

BASELINES = (3, 7)
"""Pixels on each side of a pixel, between which a crease is measured: the least, and the most for the noisiest depth."""
CREASE = 0.2
"""How far a crease lies behind that chord, as a share of the baseline's length. A fold of about 25 degrees."""
FEWEST_PIXELS = 20


def _baseline(view: View) -> int:
    noise = np.median((view.noise / np.maximum(view.depth, 0.1))[::4, ::4][view.solid[::4, ::4]]) * view.intrinsics.fx
    return int(np.clip(2.5 + 2 * noise, *BASELINES))


def creases(view: View) -> Array:
    """The pixels that lie behind the chord between their neighbours, across or down: concave folds, and the far side of steps."""
    reach, weights = _baseline(view), view.solid.astype(np.float32)
    # Inverse depth is linear in the image of a plane, so blurring it leaves planes as they are.
    total, count = (cv2.GaussianBlur(image, (0, 0), reach / 4) for image in (weights / np.maximum(view.depth, 0.1), weights))
    nearness = np.divide(total, count, out=np.full(view.shape, np.nan, np.float32), where=view.solid)
    padded = np.pad(nearness, reach, constant_values=np.nan)
    inner, before, after = slice(reach, -reach), slice(None, -2 * reach), slice(2 * reach, None)
    chords = 2 / np.fmax(padded[inner, before] + padded[inner, after], padded[before, inner] + padded[after, inner])
    found: Array = 1 / nearness - chords > CREASE * reach * view.depth / view.intrinsics.fx + 0.3 * view.noise
    return found


def convex_segments(view: View, creased: Array) -> Array:
    """An image of labels from 1, with 0 where there is no depth. Each crease is shared out among the segments beside it."""
    count, components, stats, _ = cv2.connectedComponentsWithStats((view.solid & ~creased & ~view.edges).view(np.uint8), connectivity=4)
    kept = (stats[:, cv2.CC_STAT_AREA] >= FEWEST_PIXELS) & (np.arange(count) > 0)
    labels = (np.cumsum(kept) * kept)[components.astype(np.intp)].astype(np.float32)
    for _ in range(_baseline(view)):
        labels = np.where((labels == 0) & view.solid, cv2.dilate(labels, np.ones((3, 3), np.uint8)), labels)
    return labels.astype(np.intp)
