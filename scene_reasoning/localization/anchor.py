"""The map anchor: the transform between the robot's map frame, which may jump, and the world in which the store keeps geometry."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from scene_reasoning.localization.optimization import DEVIATIONS
from scene_reasoning.localization.planar import level_fit
from scene_reasoning.localization.pose_graph import LEAST_MOVE
from scene_reasoning.localization.tracking import PAUSE, Event, is_leap
from scene_reasoning.scene.frame import Array, Frame, Pose
from scene_reasoning.scene.transforms import inverse, separation, transform

JUMP_SHIFT, JUMP_TURN = 0.2, 4.0
"""A change of map -> odom is a jump if it moves the camera by this many metres or degrees from one frame to the next."""
SIGNIFICANT = 9.5
"""The chi-squared by which a new anchor must fit better than the old one: 95 % for four degrees of freedom."""


class _Fix(NamedTuple):
    """What the robot's localisation reported for one frame."""

    stamp: int
    map_from_camera: Pose
    map_from_odom: Pose


@dataclass
class MapAnchor:
    """Keeps `world_from_map`: carries it across jumps by odometry, and fits it to the pose graph's edges."""

    world_from_map: Pose = field(default_factory=lambda: np.eye(4))
    alternative: Pose | None = None
    """The other hypothesis after a jump. A loop closure, for one, only undoes drift, and then the earlier anchor was right."""
    last: dict[str, _Fix] = field(default_factory=dict)
    """For each camera, since they need not share an odometry."""
    jumped_at: int = 0

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "MapAnchor":
        last = {
            camera: _Fix(fix["stamp"], np.array(fix["map_from_camera"]), np.array(fix["map_from_odom"]))
            for camera, fix in stored["last"].items()
        }
        return cls(np.array(stored["world_from_map"]), stored["alternative"] and np.array(stored["alternative"]), last, stored["jumped_at"])

    def stored(self) -> dict[str, Any]:
        last = {
            camera: {"stamp": fix.stamp, "map_from_camera": fix.map_from_camera, "map_from_odom": fix.map_from_odom}
            for camera, fix in self.last.items()
        }
        return {"world_from_map": self.world_from_map, "alternative": self.alternative, "last": last, "jumped_at": self.jumped_at}

    def jump_at(self, frame: Frame) -> Pose | None:
        """`old_map_from_new_map`, if the map frame jumped against the odometry since the camera's last frame."""
        if (last := self.last.get(frame.camera)) is None or frame.map_from_odom is None:
            return None
        jump: Pose = last.map_from_odom @ inverse(frame.map_from_odom)
        return jump if _differ(jump, np.eye(4), frame) else None

    def follow(self, frame: Frame) -> Event | None:
        """Notes a frame. Smooth odometry carries the anchor across a jump; after a pause or a leap it may have restarted itself."""
        event = None
        if (jump := self.jump_at(frame)) is not None:
            gap = frame.stamp - (last := self.last[frame.camera]).stamp
            if self.alternative is not None and not _differ(self.world_from_map @ jump, self.alternative, frame):
                # The jump undoes the one before, as when localisation starts from a wrong guess and then corrects itself.
                event = Event.JUMP
                self.replace(self.alternative)
            elif gap < PAUSE and not is_leap(separation(jump @ frame.map_from_camera, last.map_from_camera)[0], gap):
                event = Event.JUMP
                self.replace(self.world_from_map @ jump)
            else:
                event, self.alternative = Event.RESET, self.world_from_map @ jump
            # The other cameras will see the same jump, which must count once.
            self.last, self.jumped_at = {}, int(frame.stamp)
        if frame.map_from_odom is not None and frame.stamp >= self.jumped_at:
            self.last[frame.camera] = _Fix(int(frame.stamp), frame.map_from_camera, frame.map_from_odom)
        return event

    def replace(self, world_from_map: Pose) -> None:
        self.alternative, self.world_from_map = self.world_from_map, world_from_map

    def fit(self, in_map: Array, in_world: Array, weights: Array) -> None:
        """Fits the anchor to points (N x 3) known in both frames. All positions move with it, so it needs clear evidence."""

        def suits(anchor: Pose) -> bool:
            excess = weights @ (np.square(transform(anchor, in_map) - in_world) - np.square(transform(best, in_map) - in_world)).sum(axis=1)
            return bool(excess < max(SIGNIFICANT * DEVIATIONS["map"][0] ** 2, weights.sum() * LEAST_MOVE**2))

        best = level_fit(in_map, in_world, weights)
        if suits(self.world_from_map):
            return
        if self.alternative is not None and suits(self.alternative):
            self.replace(self.alternative)
        else:
            self.world_from_map = best


def _differ(one: Pose, other: Pose, frame: Frame) -> bool:
    """Whether two transforms of the map frame put a frame's camera a jump apart."""
    distance, angle = separation(one @ frame.map_from_camera, other @ frame.map_from_camera)
    return distance > JUMP_SHIFT or angle > JUMP_TURN
