"""The stored keyframes, ready for geometry, and which of them see a given place."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Frame
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.store.images import unpack_color, unpack_depth, unpack_mask
from scene_reasoning.store.snapshots import NewKeyframe, Snapshots


class KeyframeCache:
    def __init__(
        self, snapshots: Snapshots, max_range: float, passers: Callable[[int], Sequence[bytes]] = lambda _: (), held: int = 40
    ) -> None:
        """`passers` gives the packed masks of the people in a keyframe, who are left out of its depth."""
        self._snapshots, self._max_range, self._passers = snapshots, max_range, passers
        self.unsaved: dict[int, NewKeyframe] = {}
        """The keyframes of the open time step."""
        self.view = lru_cache(maxsize=held)(self._load)
        self.extent = lru_cache(maxsize=4096)(lambda keyframe: self.view(keyframe).extent)
        self.header = lru_cache(maxsize=4096)(snapshots.header)

    def _load(self, keyframe: int) -> View:
        key, color, depth = self.unsaved[keyframe][:3] if keyframe in self.unsaved else self._snapshots.keyframe(keyframe)
        frame = Frame(key.camera, key.stamp, unpack_color(color), unpack_depth(depth), key.intrinsics, key.map_from_camera)
        for mask in self._passers(keyframe):
            frame.depth[unpack_mask(mask, key.shape)] = 0
        return View(frame, key.world_from_camera, self._max_range, keyframe)

    def around(self, points: Array, at: int) -> list[Keyframe]:
        """The keyframes that may see some of these points, the most recently seen first."""
        return self._snapshots.around(points.min(axis=0), points.max(axis=0), at) if len(points) else []
