"""The point cloud of any snapshot, rebuilt from the stored keyframes."""

import threading
from collections.abc import Container
from functools import partial

from scene_reasoning.config import Settings
from scene_reasoning.geometry.cloud import Cloud
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.scene.transforms import transform
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.keyframe_cache import KeyframeCache
from scene_reasoning.store.snapshots import Snapshots


class Clouds:
    """Fuses keyframes into a voxel cloud. A later snapshot costs only its new keyframes, unless older ones were moved or withdrawn."""

    def __init__(self, snapshots: Snapshots, findings: Findings, settings: Settings, only: Container[int] | None = None) -> None:
        """`only` keeps it to these keyframes."""
        self._only = only
        self._snapshots, self._findings, self._settings = snapshots, findings, settings
        self._cloud, self._done = Cloud(settings.voxel), 0
        self._turn = threading.Lock()

    def at(self, snapshot: Snapshot | None) -> tuple[Array, Array]:
        """Points (N x 3, in the snapshot's map frame) and their RGB colours (N x 3)."""
        with self._turn:
            if snapshot is None or snapshot.id < self._done or self._is_outdated(snapshot.id):
                self._cloud, self._done = Cloud(self._settings.voxel), 0
            if snapshot is None:
                return self._cloud.points, self._cloud.colors
            cache = KeyframeCache(self._snapshots, self._settings.max_range, partial(self._findings.passers, at=snapshot.id), held=0)
            cache.advance(snapshot.id)
            for keyframe in self._snapshots.stored(self._done, snapshot.id):
                if self._only is None or keyframe in self._only:
                    self._cloud.add(cache.view(keyframe))
            self._done = snapshot.id
            return transform(snapshot.map_from_world, self._cloud.points), self._cloud.colors.copy()

    def _is_outdated(self, at: int) -> bool:
        return bool(self._snapshots.withdrawn(self._done, at)) or self._snapshots.last_move(at) > self._done
