"""The visibility test: each surface that one view saw is projected into another, and found there, occluded, or in free space."""

from functools import cached_property, lru_cache
from typing import Any

import cv2
import numba
import numpy as np
from numba.extending import register_jitable

from scene_reasoning.geometry.view import View, tones
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.transforms import inverse, pixels_of, project, transform

UNSEEN, OCCLUDED, SAME, RECOLORED, FREE = range(5)
"""The other view has no reading there, has something in front, agrees, has another colour, or sees past it."""
ROUGHLY = 4
"""So many depth tolerances allow for the errors of pose between views that are not registered to each other."""
SMALLEST_CHANGE = 0.025
"""The side of the smallest patch that may be an object, in metres."""
COLOR_GAP = 0.2
"""The distance between tones that makes another colour. A shadow may halve the brightness without reaching it."""


@register_jitable
def depth_tolerance(depth: Any, noise: Any) -> Any:
    """The one rule for "same depth": by how many metres two readings of one surface may differ, at a range and with their noise."""
    return 0.006 + 0.006 * depth + noise


class VisibilityTest:
    """The surfaces of `view`, as `other` sees them."""

    def __init__(self, view: View, other: View, other_from_view: Pose | None = None) -> None:
        self.view, self.other = view, other
        self.other_from_view = inverse(other.pose) @ view.pose if other_from_view is None else other_from_view

    @cached_property
    def back(self) -> "VisibilityTest":
        return VisibilityTest(self.other, self.view, inverse(self.other_from_view))

    @cached_property
    def _shared(self) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        """A sample of the pixels at which both see one surface: in the view, and in the other."""
        rows, columns = pixels_of(self.view.solid[::3, ::3])
        return self._landing(rows * 3, columns * 3)

    def _landing(self, rows: Array, columns: Array) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        points = transform(self.other_from_view, _at(self.view.points, rows, columns))
        down, across, inside = project(points, self.other.intrinsics, self.other.shape)
        shared = inside & (np.abs(_at(self.other.depth, down, across) - points[:, 2]) < ROUGHLY * depth_tolerance(points[:, 2], 0))
        return (rows[shared], columns[shared]), (down[shared], across[shared])

    @cached_property
    def _tones(self) -> tuple[Array, Array]:
        """Both images at one exposure and white balance. The darker is raised, since clipped highlights cannot be lowered."""
        here, there = self._shared
        mine, theirs = _at(self.view.color, *here) + 5.0, _at(self.other.color, *there) + 5.0
        usable = np.maximum(mine, theirs).max(axis=1, initial=0) < 255
        gain = np.median(theirs[usable] / mine[usable], axis=0) if usable.sum() >= 50 else np.ones(3)
        mine, theirs = _raised(self.view, gain), _raised(self.other, 1 / gain)
        # When most of what they share differs, or one has no colour at all, the light or the camera's mode has changed.
        unlike = np.linalg.norm(_at(mine, *here) - _at(theirs, *there), axis=1) > COLOR_GAP
        if 2 * unlike.sum() > max(len(unlike), 100) or _is_gray(self.view) != _is_gray(self.other):
            return _blank(self.view.shape), _blank(self.other.shape)
        return mine, theirs

    @cached_property
    def likeness(self) -> float:
        """The correlation of the two images' contrast over their shared surfaces."""
        here, there = self._shared
        return _correlation(self.view.bands[1][here], self.other.bands[1][there])

    def judge(
        self, rows: Array, columns: Array, shifts: Array | None = None, slack: int = 1, colors: bool = True, margin: float = 0.0
    ) -> Array:
        """A verdict on each pixel for each shift in the world: shifts x pixels. `slack` is the doubt about position, in pixels."""
        offsets = np.zeros((1, 3)) if shifts is None else shifts @ self.other.pose[:3, :3]
        points = transform(self.other_from_view, _at(self.view.points, rows, columns))
        mine, theirs = self._tones if colors else (_blank(self.view.shape), _blank(self.other.shape))
        images = self.other.depth, self.other.noise, theirs
        verdicts: Array = _judge(
            points,
            _at(mine, rows, columns),
            _at(self.view.noise, rows, columns) + np.float32(margin),
            offsets,
            np.array(self.other.intrinsics),
            *images,
            slack,
        )
        # A pixel whose depth was blanked or lost has no place to test.
        verdicts[:, _at(self.view.depth, rows, columns) == 0] = UNSEEN
        return verdicts

    @cached_property
    def verdicts(self) -> Array:
        """An image of the view's size."""
        image = np.zeros(self.view.shape, np.uint8)
        rows, columns = pixels_of(self.view.solid)
        image[rows, columns] = self.judge(rows, columns, slack=2)[0]
        return image

    def contrast(self, surround: Array, pixels: tuple[Array, Array]) -> tuple[float, float]:
        """The median difference in hue at some pixels, and the correlation of fine contrast over the mask around them."""
        here, there = self._landing(*pixels)
        tints = np.linalg.norm(self._tones[0][here][:, 1:] - self._tones[1][there][:, 1:], axis=1)
        here, there = self._landing(*pixels_of(surround & self.view.solid))
        return float(np.median(tints)) if len(tints) else 0.0, _correlation(self.view.bands[2][here], self.other.bands[2][there])

    def count(self, margin: float = 0.0) -> Array:
        """How many of a sample of the view's pixels get each verdict, by depth alone, with `margin` metres more tolerance."""
        rows, columns = (axis * 4 for axis in pixels_of(self.view.solid[::4, ::4]))
        return np.bincount(self.judge(rows, columns, slack=2, colors=False, margin=margin)[0], minlength=5)


def _at(image: Array, rows: Array, columns: Array) -> Array:
    """`image[rows, columns]`, several times faster. Stored rows have 16 bits, which their product would overflow."""
    return image.reshape(-1, *image.shape[2:]).take(rows.astype(np.intp, copy=False) * image.shape[1] + columns, axis=0)


@lru_cache(maxsize=8)
def _blank(shape: tuple[int, int]) -> Array:
    """Tones that never differ."""
    return np.zeros((*shape, 3), np.float32)


def _is_gray(view: View) -> bool:
    return bool(np.abs(view.tones[::8, ::8, 1:]).max() < 0.02)


def _raised(view: View, gain: Array) -> Array:
    if gain.max() < 1.02:
        return view.tones
    table = np.minimum(np.arange(256)[:, None] * np.maximum(gain, 1) + 0.5, 255).astype(np.uint8)
    return tones(cv2.LUT(view.color, table[None]))


def _correlation(mine: Array, theirs: Array) -> float:
    return float(mine @ theirs / np.sqrt((mine @ mine + 0.05) * (theirs @ theirs + 0.05)))


def patches(view: View, marked: Array) -> Array:
    """The marked pixels, without the slivers and specks that noise makes."""
    opened = cv2.morphologyEx(marked.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    count, labels = cv2.connectedComponents(opened)
    areas = np.bincount(labels.ravel(), ((view.depth / view.intrinsics.fx) ** 2).ravel(), count)
    keep = (areas >= SMALLEST_CHANGE**2) & (np.bincount(labels.ravel(), minlength=count) >= 12)
    keep[0] = False
    kept: Array = keep[labels.astype(np.intp)]
    return kept


@numba.njit(cache=True, fastmath=True)
def _judge(
    points: Array,
    tones: Array,
    noise: Array,
    offsets: Array,
    intrinsics: Array,
    depth: Array,
    their_noise: Array,
    their_tones: Array,
    slack: int,
) -> Array:
    fx, fy, cx, cy = intrinsics
    height, width = depth.shape
    verdicts = np.zeros((len(offsets), len(points)), np.uint8)
    for s in range(len(offsets)):
        for i in range(len(points)):
            z = points[i, 2] + offsets[s, 2]
            if z < 0.1:
                continue
            u, v = (points[i, 0] + offsets[s, 0]) / z * fx + cx + 0.5, (points[i, 1] + offsets[s, 1]) / z * fy + cy + 0.5
            if not (slack <= u < width - slack and slack <= v < height - slack):
                continue
            column, row = int(u), int(v)
            tolerance = depth_tolerance(z, noise[i] + their_noise[row, column])
            nearer, gap = 0, 1e9
            for r in range(row - slack, row + slack + 1):
                for c in range(column - slack, column + slack + 1):
                    reading = depth[r, c]
                    if reading > z + tolerance:
                        continue
                    if reading >= z - tolerance:
                        l, a, b = tones[i, 0] - their_tones[r, c, 0], tones[i, 1] - their_tones[r, c, 1], tones[i, 2] - their_tones[r, c, 2]  # noqa: E741
                        gap = min(gap, l * l + a * a + b * b)
                    elif reading > 0:
                        nearer += 1
            if gap < COLOR_GAP * COLOR_GAP:
                verdicts[s, i] = SAME
            elif depth[row, column] == 0:
                continue
            elif depth[row, column] < z - tolerance or (nearer and gap == 1e9):
                verdicts[s, i] = OCCLUDED
            else:
                verdicts[s, i] = RECOLORED if gap < 1e9 else FREE
    return verdicts
