"""What one camera saw at one moment."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Pose: TypeAlias = Array
"""A 4x4 float64 rigid transform, named for its direction: `map_from_camera`."""

SECOND = 1_000_000_000
"""Times are integer nanoseconds of header time."""


class Intrinsics(NamedTuple):
    """A pinhole camera in pixels, with pixel centres at whole numbers."""

    fx: float
    fy: float
    cx: float
    cy: float

    def scaled(self, x: float, y: float) -> "Intrinsics":
        """The same view in an image resized by these factors."""
        return Intrinsics(self.fx * x, self.fy * y, (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5)


@dataclass(frozen=True, eq=False)
class Frame:
    """Undistorted colour and depth of one size, seen from one optical frame (z forward, x right, y down)."""

    camera: str
    stamp: int
    color: Array
    """Height x width x 3, uint8, RGB."""
    depth: Array
    """Height x width, float32 metres along z. 0 is no reading."""
    intrinsics: Intrinsics
    map_from_camera: Pose
    map_from_odom: Pose | None = None
    """The first link below the map frame, if the camera hangs further down. A jump in it is a jump of the map."""
    up: Array | None = None
    """A unit vector in the map frame, for a map whose z axis is not up."""
