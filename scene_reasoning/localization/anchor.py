"""The link between the map frame, which may jump, and the world in which the store keeps its geometry."""

import math
from typing import Any, NamedTuple

import numpy as np

from scene_reasoning.scene.frame import SECOND, Array, Frame, Pose
from scene_reasoning.scene.transforms import inverse, separation, transform, turn

JUMP_SHIFT, JUMP_TURN = 0.2, 4.0
"""Metres and degrees, at the camera, from one frame to the next."""
SETTLING_FITS = 50
_AXIS = np.vstack([np.zeros(3), np.eye(3)])
"""Points fixed to a camera, which stand for its pose."""


class _Fix(NamedTuple):
    """Where localisation put a camera."""

    stamp: int
    map_from_camera: Pose
    map_from_odom: Pose


class MapAnchor:
    def __init__(self) -> None:
        self.world_from_map: Pose = np.eye(4)
        self.rivals: list[Pose] = []
        """Other values that may be the right one, to try when a view does not fit."""
        self._fits: list[tuple[Array, Array]] | None = None
        self._last: dict[str, _Fix] = {}
        """For each camera, since they need not share an odometry."""
        self._jumped = 0

    def state(self) -> list[Any]:
        return [self.world_from_map, self.rivals, self._fits, self._last, self._jumped]

    @classmethod
    def of(cls, state: list[Any]) -> "MapAnchor":
        epoch = cls()
        world_from_map, rivals, fits, last, epoch._jumped = state
        epoch.world_from_map, epoch.rivals = np.array(world_from_map), [np.array(rival) for rival in rivals]
        epoch._fits = fits and [(np.array(source), np.array(target)) for source, target in fits]
        epoch._last = {camera: _Fix(stamp, np.array(pose), np.array(odom)) for camera, (stamp, pose, odom) in last.items()}
        return epoch

    def jumps_at(self, frame: Frame) -> bool:
        """Whether the map frame jumped against the odometry since the camera's last frame."""
        return self._carried(frame) is not None

    def follow(self, frame: Frame) -> bool:
        """Notes a frame. Odometry is smooth, so it carries the world across a jump, unless it may have restarted itself. True if it did."""
        smooth = False
        if (carried := self._carried(frame)) is not None:
            last = self._last[frame.camera]
            travelled = separation(carried @ frame.map_from_camera, self.world_from_map @ last.map_from_camera)[0]
            if smooth := bool(self.rivals) and not _differ(carried, self.rivals[0], frame):
                # The jump undoes the one before, as when localisation starts from a wrong guess and then corrects itself.
                self.rivals, self.world_from_map, self._fits = [self.world_from_map], self.rivals[0], None
            elif smooth := bool(frame.stamp - last.stamp < 5 * SECOND and travelled < 5):
                self.rivals, self.world_from_map, self._fits = [self.world_from_map], carried, None
            else:
                self.rivals = [carried]
            # The other cameras will see the same jump, which must count once.
            self._last, self._jumped = {}, int(frame.stamp)
        if frame.map_from_odom is not None and frame.stamp >= self._jumped:
            self._last[frame.camera] = _Fix(int(frame.stamp), frame.map_from_camera, frame.map_from_odom)
        return smooth

    def _carried(self, frame: Frame) -> Pose | None:
        if (last := self._last.get(frame.camera)) is None or frame.map_from_odom is None:
            return None
        carried: Pose = self.world_from_map @ last.map_from_odom @ inverse(frame.map_from_odom)
        return carried if _differ(carried, self.world_from_map, frame) else None

    def begin(self, world_from_map: Pose) -> None:
        """Starts from what one located view implies."""
        self.rivals, self.world_from_map, self._fits = [self.world_from_map], world_from_map, []

    def learn(self, map_from_camera: Pose, world_from_camera: Pose) -> None:
        """Takes in a view that fits the stored map well."""

        def error(world_from_map: Pose) -> float:
            return float(np.abs(transform(world_from_map @ map_from_camera - world_from_camera, _AXIS)).mean())

        # A jump that closed a loop only undid drift, and the earlier link was right.
        if self.rivals and error(self.rivals[0]) < 0.4 * error(self.world_from_map):
            self.rivals, self.world_from_map, self._fits = [self.world_from_map], self.rivals[0], None
        # One view's pose error would turn a whole epoch, so its first views are averaged.
        if self._fits is None or len(self._fits) >= SETTLING_FITS:
            return
        self._fits.append((transform(map_from_camera, _AXIS), transform(world_from_camera, _AXIS)))
        self.world_from_map = _level_fit(*(np.concatenate(side) for side in zip(*self._fits, strict=True)))


def _differ(one: Pose, other: Pose, frame: Frame) -> bool:
    """Whether two values of `world_from_map` put a frame's camera a jump apart."""
    distance, angle = separation(one @ frame.map_from_camera, other @ frame.map_from_camera)
    return distance > JUMP_SHIFT or angle > JUMP_TURN


def implied(map_from_camera: Pose, world_from_camera: Pose) -> Pose:
    """The `world_from_map` that one located view implies."""
    return _level_fit(transform(map_from_camera, _AXIS), transform(world_from_camera, _AXIS))


def _level_fit(source: Array, target: Array) -> Pose:
    """The turn about the vertical and the shift that best take one set of points to the other."""
    moments = (source - source.mean(axis=0)).T @ (target - target.mean(axis=0))
    pose = turn(math.atan2(moments[0, 1] - moments[1, 0], moments[0, 0] + moments[1, 1]))
    pose[:3, 3] = target.mean(axis=0) - pose[:3, :3] @ source.mean(axis=0)
    return pose
