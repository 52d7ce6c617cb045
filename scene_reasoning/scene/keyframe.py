"""A stored frame's place in the world, and the little that is kept of a frame that is not stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from scene_reasoning.scene.frame import Array, Intrinsics, Pose
from scene_reasoning.scene.transforms import inverse, project, transform

Alignment: TypeAlias = Literal["fresh", "aligned", "failed", "relearned"]
"""`fresh` overlaps nothing seen before and is only levelled. `failed` contradicts what was seen, and is no evidence.
`relearned` has contradicted it for so long that the place itself must have changed."""


@dataclass(frozen=True, eq=False)
class Keyframe:
    id: int
    camera: str
    stamp: int
    intrinsics: Intrinsics
    shape: tuple[int, int]
    map_from_camera: Pose
    """As reported."""
    world_from_camera: Pose
    """As corrected."""
    alignment: Alignment
    quality: float
    """The share of the overlap with earlier keyframes that agrees after the correction."""
    differs: bool
    """Whether it shows something other than earlier keyframes did."""
    snapshot: int
    """The snapshot that stored it."""
    seen: int
    """The last snapshot that stored or confirmed it, as of the snapshot asked about."""

    @property
    def viewpoint(self) -> tuple[int, ...]:
        """Equal for cameras in one cell of 25 cm that face the same way to about 9 degrees."""
        return self.cell(1.0)

    def cell(self, coarseness: float) -> tuple[int, ...]:
        """A `viewpoint` that is so many times as coarse. Headings some 45 degrees apart always differ."""
        metres, radians = 0.25 * coarseness, min(0.15 * coarseness, 0.8)
        return tuple(round(one) for *_, facing, place in self.world_from_camera[:3].tolist() for one in (place / metres, facing / radians))


def newest_views(keys: Iterable[Keyframe], coarseness: float = 1.0) -> list[Keyframe]:
    """The most recently seen keyframe of each viewpoint, the oldest first."""
    ordered = sorted(keys, key=lambda key: (key.seen, key.id))
    newest = set({key.cell(coarseness): key for key in ordered}.values())
    return [key for key in ordered if key in newest]


def spread_views(keys: Sequence[Keyframe], most: int) -> Sequence[Keyframe]:
    """At most so many recent keyframes, spread over all the places and headings of the rest."""
    for step in range(40):
        if len(keys) > most:
            keys = newest_views(keys, 1.25**step)
    return keys[-most:]


class Glance(NamedTuple):
    """Where a view found surfaces, without its picture."""

    world_from_camera: Pose
    intrinsics: Intrinsics
    depth: Array

    def coarser(self, step: int) -> "Glance":
        return Glance(self.world_from_camera, Intrinsics(*(value / step for value in self.intrinsics)), self.depth[::step, ::step].copy())

    def gaps(self, points: Array, metres: float, share: float) -> Array:
        """How far behind each world point its reading lies, in tolerances of `metres` plus a `share` of the range. NaN without one."""
        readings, ranges = self._read(points)
        return np.where(readings > 0, (readings - ranges) / (metres + share * np.abs(ranges)), np.nan)

    def blind(self, points: Array) -> Array:
        """Which world points are in the picture, but have no reading."""
        found: Array = self._read(points)[0] == 0
        return found

    def _read(self, points: Array) -> tuple[Array, Array]:
        """The reading towards each point, or -1 outside the picture, and the point's own depth."""
        local = transform(inverse(self.world_from_camera), points)
        rows, columns, inside = project(local, self.intrinsics, self.depth.shape)
        return np.where(inside, self.depth[rows, columns], -1), local[:, 2]
