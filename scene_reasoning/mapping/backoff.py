"""Exponential back-off for spots that keep changing, such as a playing screen or someone at work, so that they cost few keyframes."""

from statistics import median_low
from typing import Any, NamedTuple

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import SECOND, Array
from scene_reasoning.scene.transforms import voxel_keys

AT_ONCE = 3
"""So many changes at one spot are always stored at once."""
SMALL_SHARE = 0.125
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float32)


class Limits(NamedTuple):
    """A spot's size in metres, and the range over which its wait doubles. After three longest waits without a change, it is forgotten."""

    cell: float
    first_wait: int
    longest_wait: int
    least: float = 0.0
    """A patch shorter than this many metres is more likely a thing than a person, and counts for `SMALL_SHARE` of a change."""


FLICKER = Limits(0.08, 20 * SECOND, 3600 * SECOND)
"""For surfaces that change in colour alone."""
ACTIVITY = Limits(0.25, 120 * SECOND, 300 * SECOND, least=0.4)
"""For what keeps moving before a still camera."""


class Backoff:
    """Counts the keyframes that each voxel of the world has caused."""

    def __init__(self, limits: Limits, stored: list[Any]) -> None:
        self._limits = limits
        self._cells: dict[int, tuple[float, int]] = {cell: (group["count"], group["stamp"]) for group in stored for cell in group["cells"]}
        """Each voxel's count, and the stamp of its last keyframe."""

    def stored(self) -> list[Any]:
        groups: dict[tuple[float, int], list[int]] = {}
        for cell, history in sorted(self._cells.items()):
            groups.setdefault(history, []).append(cell)
        return [{"count": count, "stamp": stamp, "cells": cells} for (count, stamp), cells in groups.items()]

    def waiting(self, view: View, marked: Array, stamp: int) -> Array:
        """Those of the marked pixels whose change is not worth a keyframe yet."""
        cells = [
            cell
            for cell, (count, last) in self._cells.items()
            if count >= AT_ONCE and stamp - last < min(self._limits.first_wait << min(int(count) - AT_ONCE, 16), self._limits.longest_wait)
        ]
        found = np.zeros(view.shape, bool)
        if cells:
            found[marked] = np.isin(voxel_keys(view.world_points(marked), self._limits.cell), cells)
        return found

    def note(self, stamp: int, sides: list[tuple[View, Array]]) -> None:
        """Takes in the changed patches that caused a keyframe, as masks of the views that show them."""
        size = self._limits.cell
        self._cells = {cell: history for cell, history in self._cells.items() if stamp - history[1] < 3 * self._limits.longest_wait}
        news: dict[int, tuple[float, int]] = {}
        for view, changed in sides:
            count, labels = cv2.connectedComponents(changed.view(np.uint8))
            for points in (view.world_points(labels == label) for label in range(1, count)):
                # One picture changes other parts of a screen than the next, so a patch counts as a whole.
                before = median_low(self._cells.get(cell, (0, 0))[0] for cell in np.unique(voxel_keys(points, size)).tolist())
                share = 1 if np.ptp(np.percentile(points, [5, 95], axis=0), axis=0).max() >= self._limits.least else SMALL_SHARE
                for cell in np.unique(voxel_keys((points[:, None] + size / 4 * _CORNERS).reshape(-1, 3), size)).tolist():
                    news[cell] = max(before + share, self._cells.get(cell, (0, 0))[0], news.get(cell, (0, 0))[0]), int(stamp)
        self._cells |= news
