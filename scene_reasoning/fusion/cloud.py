"""The coloured point cloud of all that has been seen, as it last looked."""

from functools import partial

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.fusion.gallery import Gallery
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.geometry import inverse, project, transform, voxel_keys
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.scene.view import View
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.snapshots import Snapshots


class Cloud:
    """Views go in from oldest to newest. Each adds its surfaces, and clears the points that it sees through."""

    def __init__(self, voxel: float) -> None:
        self._voxel = voxel
        self._keys = np.empty(0, np.int64)
        self.points, self.colors = np.empty((0, 3), np.float32), np.empty((0, 3), np.uint8)

    def add(self, view: View) -> None:
        local = transform(inverse(view.pose), self.points)
        rows, columns, inside = project(local, view.intrinsics, view.shape)
        gap = view.depth[rows, columns] - local[:, 2]
        keep = ~(inside & ~view.edges[rows, columns] & (gap > self._voxel + 0.01 * local[:, 2] + 2 * view.noise[rows, columns]))

        shown = view.solid & ~view.edges
        points = view.world_points(shown)
        keys, cells, counts = np.unique(voxel_keys(points, self._voxel), return_inverse=True, return_counts=True)
        means = np.stack([np.bincount(cells, column, len(keys)) / counts for column in (*points.T, *view.color[shown].T)], axis=1)
        keep &= ~np.isin(self._keys, keys, assume_unique=True)
        self._keys = np.concatenate([self._keys[keep], keys])
        self.points = np.concatenate([self.points[keep], means[:, :3].astype(np.float32)])
        self.colors = np.concatenate([self.colors[keep], means[:, 3:].astype(np.uint8)])


class Clouds:
    """The cloud of any snapshot. It follows from the keyframes, so a later snapshot only costs its new ones."""

    def __init__(self, snapshots: Snapshots, findings: Findings, settings: Settings) -> None:
        self._snapshots, self._findings, self._settings = snapshots, findings, settings
        self._cloud, self._done = Cloud(settings.voxel), 0

    def at(self, snapshot: Snapshot | None) -> tuple[Array, Array]:
        if snapshot is None or snapshot.id < self._done:
            self._cloud, self._done = Cloud(self._settings.voxel), 0
        if snapshot is None:
            return self._cloud.points, self._cloud.colors
        gallery = Gallery(self._snapshots, self._settings.max_range, partial(self._findings.passers, at=snapshot.id), held=0)
        for keyframe in self._snapshots.stored(self._done, snapshot.id):
            self._cloud.add(gallery.view(keyframe))
        self._done = snapshot.id
        return transform(snapshot.map_from_world, self._cloud.points), self._cloud.colors.copy()
