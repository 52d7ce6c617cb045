"""The stored keyframes, decoded and ready for geometry."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Frame
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.store.images import gray_over, pack_mask, unpack_color, unpack_depth, unpack_mask
from scene_reasoning.store.snapshots import Snapshots


class KeyframeCache:
    """A least-recently-used cache of keyframes as `View`s, with their headers and extents."""

    def __init__(
        self, snapshots: Snapshots, max_range: float, passers: Callable[[int], Sequence[bytes]] = lambda _: (), held: int = 40
    ) -> None:
        """`passers` gives the packed masks of the people in a keyframe, who are left out of its depth."""
        self._snapshots, self._max_range, self._passers = snapshots, max_range, passers
        self._at: int | None = None
        self._concealed: list[tuple[int, bytes]] = []
        self.view = lru_cache(maxsize=held)(self._load)
        self.extent = lru_cache(maxsize=4096)(lambda keyframe: self.view(keyframe).extent)
        self.header = lru_cache(maxsize=4096)(self._header)

    def advance(self, snapshot: int) -> bool:
        """Gives poses as of this snapshot from now on. True if keyframes were moved or blanked, which outdates all derived from them."""
        outdated = bool(self._concealed) or self._at is None or bool(self._snapshots.moves(self._at, snapshot))
        self._at, self._concealed = snapshot, []
        if outdated:
            self.clear()
        return outdated

    def conceal(self, people: Mapping[int, Array]) -> None:
        """Blanks these masks, and those that fusion left, in each view's `picture`. Call it before cutting pictures to store."""
        self._concealed = [*((keyframe, pack_mask(mask)) for keyframe, mask in people.items()), *self._snapshots.unblanked(self._at or 0)]
        for keyframe, mask in self._concealed:
            view = self.view(keyframe)
            view.picture = gray_over(view.picture, mask)

    def clear(self) -> None:
        for cache in (self.view, self.extent, self.header):
            cache.cache_clear()

    def around(self, points: Array, at: int) -> list[Keyframe]:
        """The past of the snapshot after `at`: the keyframes that may see some of these world points (N x 3), the latest seen first."""
        return self._snapshots.around(points.min(axis=0), points.max(axis=0), at, posed=at + 1) if len(points) else []

    def _header(self, keyframe: int) -> Keyframe:
        return self._snapshots.header(keyframe, self._at)

    def _images(self, keyframe: int) -> tuple[bytes, bytes]:
        return self._snapshots.keyframe(keyframe)[1:]

    def _load(self, keyframe: int) -> View:
        key, (color, depth) = self.header(keyframe), self._images(keyframe)
        frame = Frame(key.camera, key.stamp, unpack_color(color), unpack_depth(depth), key.intrinsics, key.map_from_camera)
        for mask in self._passers(keyframe):
            frame.depth[unpack_mask(mask, key.shape)] = 0
        view = View(frame, key.world_from_camera, self._max_range, keyframe)
        for mask in (mask for masked, mask in self._concealed if masked == keyframe):
            view.picture = gray_over(view.picture, mask)
        return view
