"""Votes on a camera's pose, one for each cell of the image, so that a richly textured thing that moved cannot outvote its background.

ICP and keypoints weigh pixels. Over a plain table, a printed box holds nearly all of their evidence, but few of the cells.
"""

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.transforms import inverse, transform, unproject

ACROSS, DOWN = 16, 12
"""The grid of cells."""
GRAIN = 0.008
"""The contrast that sensor noise gives a plain surface, as a difference of log brightness."""
CLEAR = 0.35
"""The difference in agreement that makes a vote."""
FITS = 0.5
"""The agreement of a cell that shows the same as before."""
ONE_THING = 0.15
"""The share of the image that a moved chair or box may span."""


def cell_agreement(view: View, pose: Pose, other: View) -> Array:
    """DOWN x ACROSS, from -1 to 1: how well each cell fits another view, if the view was taken at `pose`. NaN outside it.

    It is the NCC of the two pictures, less the share of depths that conflict. Pixels without depth count as far away.
    """
    depth = np.where(view.depth > 0, view.depth, view.depth.max(initial=1))
    points = transform(inverse(other.pose) @ pose, unproject(depth, view.intrinsics))
    ranges, (fx, fy, cx, cy) = np.maximum(points[..., 2], 1e-3), other.intrinsics
    columns, rows = (points[..., 0] / ranges * fx + cx).astype(np.float32), (points[..., 1] / ranges * fy + cy).astype(np.float32)
    inside = cv2.remap(np.ones(other.shape, np.float32), columns, rows, cv2.INTER_NEAREST)
    mine, theirs = view.bands[2] * inside, cv2.remap(other.bands[2], columns, rows, cv2.INTER_LINEAR)
    readings = cv2.remap(other.depth, columns, rows, cv2.INTER_NEAREST)
    conflict = (readings > 0) & view.solid & (np.abs(readings - ranges) > 0.01 * ranges + 4 * view.noise)
    correlation = _by_cell(mine * theirs) / np.sqrt((_by_cell(mine**2) + GRAIN**2) * (_by_cell(theirs**2) + GRAIN**2))
    return np.where(_by_cell(inside) > 0.5, np.clip(correlation - _by_cell(conflict), -1, 1), np.nan)


def stands(view: View, pose: Pose, other: View) -> bool:
    """Whether the cells that fit at a pose surround those that do not, as a still background surrounds the things that moved."""
    agreement = cell_agreement(view, pose, other)
    return _spread(agreement > FITS) > _spread(agreement < -CLEAR)


def is_outvoted(view: View, pose: Pose, rival: Pose, other: View) -> bool:
    """Whether the cells that favour a rival pose span more of the image than those that favour this one."""
    gain = cell_agreement(view, pose, other) - cell_agreement(view, rival, other)
    return _spread(gain < -CLEAR) > _spread(gain > CLEAR)


def shows_bump(view: View, pose: Pose, mounted: Pose, other: View) -> bool:
    """Whether a still camera has moved to `pose`: the evidence spans more than one moved thing would, and more than what fits as it was."""
    before = cell_agreement(view, mounted, other)
    return _spread(cell_agreement(view, pose, other) - before > CLEAR) > max(ONE_THING, _spread(before > FITS))


def _spread(cells: Array) -> float:
    """The share of the image within the convex hull of some cells, but for the outermost tenth, which may be chance."""
    places = np.argwhere(cells)
    if len(places) < 4:
        return 0.0
    nearest = np.argsort(np.linalg.norm(places - np.median(places, axis=0), axis=1))[: round(0.9 * len(places))]
    return cv2.contourArea(cv2.convexHull(places[nearest].astype(np.int32))) / ((ACROSS - 1) * (DOWN - 1))


def _by_cell(image: Array) -> Array:
    return cv2.resize(image.astype(np.float32), (ACROSS, DOWN), interpolation=cv2.INTER_AREA)
