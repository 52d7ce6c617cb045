"""Cameras that report one and the same pose, and where they really are. A bump shows only in the pictures."""

from typing import Any, NamedTuple

import numpy as np

from scene_reasoning.scene.frame import Frame, Pose
from scene_reasoning.scene.transforms import separation

BUMP_SHIFT, BUMP_TURN = 0.03, 1.5
"""Metres and degrees, beyond what alignment is unsure by."""


def has_moved(before: Pose, after: Pose) -> bool:
    distance, angle = separation(before, after)
    return distance >= BUMP_SHIFT or angle >= BUMP_TURN


class Mount(NamedTuple):
    map_from_camera: Pose
    """As reported."""
    world_from_camera: Pose
    bumped: bool


class Extrinsics:
    def __init__(self, state: dict[str, Any], all_fixed: bool) -> None:
        """With `all_fixed`, reported poses say only which way is up, and differ from run to run."""
        self._extrinsics = {camera: Mount(np.array(told), np.array(true), bumped) for camera, (told, true, bumped) in state.items()}
        self._all_fixed = all_fixed

    def state(self) -> dict[str, Any]:
        return self._extrinsics

    def of(self, frame: Frame) -> Mount | None:
        """None if the camera is new, or has said that it moved."""
        mount = self._extrinsics.get(frame.camera)
        return mount if mount and (self._all_fixed or np.allclose(mount.map_from_camera, frame.map_from_camera, 0, 1e-6)) else None

    def is_stranger(self, frame: Frame) -> bool:
        """Whether only its pictures can tell where it is among the other cameras."""
        return self._all_fixed and bool(self._extrinsics) and frame.camera not in self._extrinsics

    def put(self, frame: Frame, world_from_camera: Pose) -> None:
        self._extrinsics[frame.camera] = Mount(frame.map_from_camera, world_from_camera, False)

    def correct(self, frame: Frame, world_from_camera: Pose) -> str:
        """Takes in a sure pose of a mounted camera. Returns the news that it has moved, or nothing."""
        mount = self._extrinsics[frame.camera]
        if not has_moved(mount.world_from_camera, world_from_camera):
            return ""
        distance, angle = separation(mount.world_from_camera, world_from_camera)
        self._extrinsics[frame.camera] = Mount(mount.map_from_camera, world_from_camera, True)
        return (
            f'The camera "{frame.camera}" has moved by {100 * distance:.0f} cm and {angle:.0f} degrees without saying so. '
            "Its pose now comes from its pictures; correct its transform if it has one."
        )

    def unmount(self, camera: str) -> None:
        """After its localisation has jumped. A robot that starts from its last saved pose reports that pose wherever it stands."""
        if camera in self._extrinsics and not self._extrinsics[camera].bumped:
            del self._extrinsics[camera]

    def forget(self) -> None:
        """After the link to the map has proved wrong, and with it the poses that came through it."""
        self._extrinsics = {camera: mount for camera, mount in self._extrinsics.items() if mount.bumped}
