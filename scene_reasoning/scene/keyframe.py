"""A stored frame's place in the world."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from scene_reasoning.scene.frame import Intrinsics, Pose

Alignment: TypeAlias = Literal["fresh", "aligned", "failed"]
"""`fresh` overlaps nothing seen before and is only levelled. `failed` contradicts what was seen, and is no evidence."""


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
