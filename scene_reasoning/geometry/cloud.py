"""The coloured point cloud of all that has been seen, as it last looked."""

import math

import numba
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.transforms import inverse

_X, _RED, _COUNT, _VIEW = 0, 3, 6, 7
"""The columns of a cell: its mean point and colour, how many readings those are of (0 once cleared), and the view that gave them."""


class Cloud:
    """Views go in from oldest to newest. Each adds its surfaces, and clears the points that it sees through."""

    def __init__(self, voxel: float) -> None:
        self._voxel, self._used = voxel, 0
        self._cells, self._keys, self._table = np.empty((0, 8), np.float32), np.empty(0, np.int64), np.empty(0, np.int32)
        self._runs, self._boxes = np.empty((0, 2), np.int64), np.empty((0, 2, 3))
        """The cells that each view began and the box around them, so that a view passes over other rooms."""

    @property
    def points(self) -> Array:
        return self._columns(_X)

    @property
    def colors(self) -> Array:
        return self._columns(_RED).astype(np.uint8)

    def add(self, view: View) -> None:
        lens, shown = np.array(view.intrinsics), view.solid & ~view.flying
        low, high = extent = view.extent
        near = ((self._boxes[:, 0] <= high + self._voxel) & (self._boxes[:, 1] >= low - self._voxel)).all(axis=1)
        _clear(self._cells, self._runs[near], inverse(view.pose), lens, np.where(view.edges, 0, view.depth - 2 * view.noise), self._voxel)

        self._reserve(self._used + int(np.count_nonzero(shown)))
        start, number = self._used, len(self._runs) + 1
        self._used = _insert(self._cells, self._keys, self._table, start, self._voxel, view.pose, view.points, view.color, shown, number)
        self._runs, self._boxes = np.append(self._runs, [(start, self._used)], axis=0), np.append(self._boxes, [extent], axis=0)

    def _columns(self, first: int) -> Array:
        cells = self._cells[: self._used]
        return cells[:, first : first + 3].compress(cells[:, _COUNT] > 0, axis=0)

    def _reserve(self, count: int) -> None:
        if count > len(self._keys):
            size = 1 << count.bit_length()
            cells, keys = np.zeros((size, 8), np.float32), np.zeros(size, np.int64)
            cells[: self._used], keys[: self._used] = self._cells[: self._used], self._keys[: self._used]
            self._cells, self._keys, self._table = cells, keys, _index(keys, self._used)


@numba.njit(cache=True)
def _probe(table: Array, keys: Array, key: int) -> int:
    """The place in a hash table that holds the key's cell, or the free one where it belongs."""
    # The 2 x 2 x 2 voxels of a block lie side by side, so that neighbouring pixels find them in the cache.
    block = (key >> 3) * 0x2545F4914F6CDD1D
    place = ((block >> 32 ^ block >> 48) << 3 | key & 7) & (len(table) - 1)
    while table[place] >= 0 and keys[table[place]] != key:
        place = (place + 9) & (len(table) - 1)
    return place


@numba.njit(cache=True)
def _index(keys: Array, used: int) -> Array:
    table = np.full(2 * len(keys), -1, np.int32)
    for cell in range(used):
        table[_probe(table, keys, keys[cell])] = cell
    return table


@numba.njit(cache=True)
def _insert(
    cells: Array, keys: Array, table: Array, used: int, voxel: float, pose: Pose, points: Array, color: Array, shown: Array, number: int
) -> int:
    """Each voxel that the view shows becomes the mean of the view's readings there. Returns how many cells are in use."""
    points, colors, pixels = points.reshape(-1, 3), color.reshape(-1, 3), np.flatnonzero(shown)
    world, new = np.empty((len(pixels), 3), np.float32), np.zeros(len(pixels), np.int64)
    for index, pixel in enumerate(pixels):
        for axis in range(3):
            world[index, axis] = (
                pose[axis, 0] * points[pixel, 0] + pose[axis, 1] * points[pixel, 1] + pose[axis, 2] * points[pixel, 2] + pose[axis, 3]
            )
            step = math.floor(world[index, axis] * (1 / voxel))
            new[index] |= (step & 1) << axis | (step >> 1 & 0xFFFFF) << 3 + 20 * axis
    for index, pixel in enumerate(pixels):
        place = _probe(table, keys, new[index])
        if table[place] < 0:
            table[place], keys[used] = used, new[index]
            used += 1
        cell = table[place]
        count = cells[cell, _COUNT] + 1 if cells[cell, _VIEW] == number else 1
        cells[cell, _COUNT], cells[cell, _VIEW] = count, number
        for axis in range(3):
            cells[cell, _X + axis] += (np.float64(world[index, axis]) - cells[cell, _X + axis]) * (1 / count)
            cells[cell, _RED + axis] += (np.float64(colors[pixel, axis]) - cells[cell, _RED + axis]) * (1 / count)
    return used


@numba.njit(cache=True, fastmath=True)
def _clear(cells: Array, runs: Array, pose: Pose, intrinsics: Array, free: Array, voxel: float) -> None:
    """`pose` is `camera_from_world`, and `free` is how far the view surely sees at each pixel."""
    fx, fy, cx, cy = intrinsics
    height, width = free.shape
    for start, end in runs:
        for cell in range(start, end):
            px, py, pz = cells[cell, _X], cells[cell, _X + 1], cells[cell, _X + 2]
            z = pose[2, 0] * px + pose[2, 1] * py + pose[2, 2] * pz + pose[2, 3]
            u = (pose[0, 0] * px + pose[0, 1] * py + pose[0, 2] * pz + pose[0, 3]) * fx + (cx + 0.5) * z
            v = (pose[1, 0] * px + pose[1, 1] * py + pose[1, 2] * pz + pose[1, 3]) * fy + (cy + 0.5) * z
            if (
                z > 0.05
                and 0 <= u < (width - 1e-3) * z
                and 0 <= v < (height - 1e-3) * z
                and free[int(v / z), int(u / z)] > 1.01 * z + voxel
            ):
                cells[cell, _COUNT] = 0
