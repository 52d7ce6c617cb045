"""The pictures of a page: those stored with changes, and cuts from keyframes. Each is known by its index."""

import base64
import math
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

import cv2
import numpy as np

from scene_reasoning.errors import StoreError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.level import levelled_snapshot
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.scene.transforms import inverse, transform
from scene_reasoning.store.images import unpack_color, unpack_depth

_SIZE, _THUMBNAIL = (320, 240), 180
_QUALITY = 75
_TRIES = 6
"""Of the keyframes that face a place, this many are tried for a clear view."""
_OUTLINE = (255, 200, 0)


class Album:
    """Reads only the keyframes and snapshots that its pictures need, so its cost does not grow with the history."""

    def __init__(self, memory: SceneMemory, at: int) -> None:
        self.pictures: list[str] = []
        """JPEG files in base 64."""
        self.keyframes = memory.keyframes(at)
        self._memory, self._at = memory, at
        self._images = lru_cache(maxsize=64)(self._load)
        self._snapshot = cache(self._read_snapshot)
        self.of_change, self.of_step = cache(self._of_change), cache(self._of_step)

    def _read_snapshot(self, number: int) -> Snapshot:
        scene = self._memory.scene(number)
        assert scene
        return levelled_snapshot(scene.snapshot)

    @cached_property
    def _cameras_from_world(self) -> Array:
        return np.array([inverse(key.world_from_camera) for key in self.keyframes]).reshape(-1, 4, 4)

    @cached_property
    def _lenses(self) -> Array:
        return np.array([(*key.intrinsics, *key.shape[::-1]) for key in self.keyframes]).reshape(-1, 3, 2)

    def world_from_map(self, snapshot: int) -> Pose:
        return inverse(self._snapshot(snapshot).map_from_world)

    def _load(self, keyframe: int) -> tuple[Array, Array]:
        try:
            color, depth = self._memory.images(keyframe)
        except StoreError:  # The nodes have pruned it since it was listed.
            shape = next(key.shape for key in self.keyframes if key.id == keyframe)
            return np.zeros((*shape, 3), np.uint8), np.zeros(shape, np.float32)
        return unpack_color(color), unpack_depth(depth)

    def _add(self, picture: Array) -> int:
        packed = cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, _QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1]
        self.pictures.append(base64.b64encode(packed.tobytes()).decode())
        return len(self.pictures) - 1

    def _of_change(self, change: int) -> list[int]:
        """Before and after, or none if they were pruned."""
        try:
            return [self._add(picture) for picture in self._memory.pictures(change)]
        except StoreError:
            return []

    def _of_step(self, snapshot: int) -> int | None:
        """A sheet of up to nine of its views."""
        listed = set(self._snapshot(snapshot).keyframes)
        if not (keys := [key for key in self.keyframes if key.id in listed]):
            return None
        keys = keys[:: math.ceil(len(keys) / 9)]
        side, (width, height) = math.ceil(math.sqrt(len(keys))), _SIZE
        sheet = np.zeros((math.ceil(len(keys) / side) * height, side * width, 3), np.uint8)
        for index, key in enumerate(keys):
            top, left = index // side * height, index % side * width
            sheet[top : top + height, left : left + width] = _cut(self._images(key.id)[0], np.array(key.shape[::-1]) / 2, math.inf, _SIZE)
        return self._add(sheet)

    def of_object(self, identity: int) -> int | None:
        """Its best view, or none if that was pruned."""
        try:
            picture = self._memory.picture(identity, self._at)
        except StoreError:
            return None
        scale = min(_THUMBNAIL / max(picture.shape), 1)
        return self._add(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))

    def of_place(self, position: Sequence[float], size: float, frame: int, snapshot: int, onward: bool = False) -> int | None:
        """A place in the map of the snapshot `frame`, as last seen at another snapshot, or as first seen from that one onward."""
        if not (found := self._best_view(position, size, frame, snapshot, onward)):
            return None
        key, centre, radius = found
        picture, height = self._images(key.id)[0].copy(), min(max(4 * radius, 144), key.shape[0])
        cv2.circle(picture, np.rint(centre).astype(int).tolist(), round(radius) + 8, _OUTLINE, math.ceil(height / 100), cv2.LINE_AA)
        return self._add(_cut(picture, centre, height, _SIZE))

    def _best_view(
        self, position: Sequence[float], size: float, frame: int, snapshot: int, onward: bool
    ) -> tuple[Keyframe, Array, float] | None:
        """A keyframe, with the place's centre and radius in pixels."""
        local = self._cameras_from_world @ np.append(transform(self.world_from_map(frame), np.array(position, float)), 1)
        focal, middle, shape = self._lenses.transpose(1, 0, 2)
        ranges = np.maximum(local[:, 2], 1e-3)
        pixels = local[:, :2] / ranges[:, None] * focal + middle
        off_centre = np.abs(2 * pixels / (shape - 1) - 1).max(axis=1)
        listed, ranked = set(self._snapshot(snapshot).keyframes), []
        for index in np.flatnonzero((ranges > 0.1) & (off_centre < 1)):
            key = self.keyframes[index]
            if key.id in listed or (key.snapshot > snapshot) == onward:
                age = 0 if key.id in listed else abs(snapshot - (key.seen if key.seen < snapshot else key.snapshot))
                # Near is best, but not so near or so far aside that a part is cut off.
                ranked.append((age, max(ranges[index], 1.2 * size) * (1 + 2 * off_centre[index] ** 4), index))
        tried = [index for _, _, index in sorted(ranked)[:_TRIES]]
        for index in tried:
            key, (column, row) = self.keyframes[index], np.rint(pixels[index]).astype(int)
            if not 0 < self._images(key.id)[1][row, column] < ranges[index] - size / 2 - 0.15:
                return key, pixels[index], float(size / 2 * focal[index, 0] / ranges[index])
        return None


def _cut(picture: Array, centre: Array, height: float, size: tuple[int, int]) -> Array:
    """The part around a centre, of about that height, scaled to a size."""
    rows, columns = picture.shape[:2]
    height = min(max(height, 48), rows, columns * size[1] / size[0])
    extent = np.maximum(np.array([height * size[0] / size[1], height]).astype(int), 1)
    left, top = np.clip(np.rint(centre - extent / 2).astype(int), 0, (columns, rows) - extent)
    part = picture[top : top + extent[1], left : left + extent[0]]
    return cv2.resize(part, size, interpolation=cv2.INTER_AREA if height > size[1] else cv2.INTER_CUBIC)
