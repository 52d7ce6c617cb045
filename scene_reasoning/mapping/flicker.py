"""Surfaces whose colour keeps changing, such as a playing screen. The longer it goes on, the more seldom it is worth a keyframe."""

from typing import Any

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import SECOND, Array
from scene_reasoning.scene.transforms import voxel_keys

CELL = 0.08
_SLACK = 0.02 * np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float32)
TOLD = 3
"""So many changes of colour at one spot are always stored at once."""
FIRST_WAIT, LONGEST_WAIT = 20 * SECOND, 3600 * SECOND
"""After those, the wait doubles with each."""
FORGOTTEN = 3 * LONGEST_WAIT


class Flicker:
    def __init__(self, state: list[Any]) -> None:
        self._cells: dict[int, tuple[int, int]] = {cell: (count, stamp) for count, stamp, cells in state for cell in cells}
        """How many keyframes each has caused, and the time of the last."""

    def state(self) -> list[Any]:
        groups: dict[tuple[int, int], list[int]] = {}
        for cell, history in sorted(self._cells.items()):
            groups.setdefault(history, []).append(cell)
        return [[*history, cells] for history, cells in groups.items()]

    def excused(self, view: View, marked: Array, stamp: int) -> Array:
        """Those of the marked pixels whose colour is no news yet."""
        waiting = [
            cell
            for cell, (count, last) in self._cells.items()
            if count >= TOLD and stamp - last < min(FIRST_WAIT << min(count - TOLD, 16), LONGEST_WAIT)
        ]
        found = np.zeros(view.shape, bool)
        if waiting:
            found[marked] = np.isin(voxel_keys(view.world_points(marked), CELL), waiting)
        return found

    def note(self, view: View, recolored: Array) -> None:
        """Takes in the patches of a new keyframe that changed in colour alone."""
        self._cells = {cell: history for cell, history in self._cells.items() if view.stamp - history[1] < FORGOTTEN}
        count, labels = cv2.connectedComponents(recolored.view(np.uint8))
        news: dict[int, tuple[int, int]] = {}
        for label in range(1, count):
            points = view.world_points(labels == label)
            # One picture changes other parts of a screen than the next, so a patch counts as a whole.
            before = np.median([self._cells.get(cell, (0, 0))[0] for cell in np.unique(voxel_keys(points, CELL)).tolist()])
            for cell in np.unique(voxel_keys((points[:, None] + _SLACK).reshape(-1, 3), CELL)).tolist():
                news[cell] = max(int(before) + 1, self._cells.get(cell, (0, 0))[0], news.get(cell, (0, 0))[0]), int(view.stamp)
        self._cells |= news
