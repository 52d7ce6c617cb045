"""An object as the network is given it."""

from dataclasses import dataclass

from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import SceneObject


@dataclass(frozen=True, eq=False)
class Body:
    record: SceneObject
    points: Array
    """Rows of x, y and z in the record's frame, then red, green and blue from 0 to 1. There is at least one."""
    palette: Array
    """The share of its pixels that has each of COLORS."""
