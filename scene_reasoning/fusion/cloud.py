"""The coloured point cloud of all that has been seen, as it last looked."""

import numpy as np

from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.geometry import inverse, project, transform, voxel_keys
from scene_reasoning.scene.view import View


class Cloud:
    """Views go in from oldest to newest. Each adds its surfaces, and clears the points that it sees through."""

    def __init__(self, voxel: float) -> None:
        self._voxel = voxel
        self._keys = np.empty(0, np.int64)
        self.points, self.colors = np.empty((0, 3), np.float32), np.empty((0, 3), np.uint8)

    def add(self, view: View, left_out: Array | None = None) -> None:
        local = transform(inverse(view.pose), self.points)
        rows, columns, inside = project(local, view.intrinsics, view.shape)
        gap = view.depth[rows, columns] - local[:, 2]
        keep = ~(inside & ~view.edges[rows, columns] & (gap > self._voxel + 0.01 * local[:, 2] + 2 * view.noise[rows, columns]))

        shown = view.solid & ~view.edges if left_out is None else view.solid & ~view.edges & ~left_out
        points = view.world_points(shown)
        keys, cells, counts = np.unique(voxel_keys(points, self._voxel), return_inverse=True, return_counts=True)
        means = np.stack([np.bincount(cells, column, len(keys)) / counts for column in (*points.T, *view.color[shown].T)], axis=1)
        keep &= ~np.isin(self._keys, keys, assume_unique=True)
        self._keys = np.concatenate([self._keys[keep], keys])
        self.points = np.concatenate([self.points[keep], means[:, :3].astype(np.float32)])
        self.colors = np.concatenate([self.colors[keep], means[:, 3:].astype(np.uint8)])
