"""The true poses of still cameras. Such a camera reports the same pose for every frame, so a bump shows only in its pictures."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from scene_reasoning.scene.frame import Frame, Pose
from scene_reasoning.scene.transforms import separation

BUMP_SHIFT, BUMP_TURN = 0.03, 1.5
"""The metres and degrees at which a camera counts as moved. Registration is uncertain by less."""


def has_moved(before: Pose, after: Pose) -> bool:
    distance, angle = separation(before, after)
    return distance >= BUMP_SHIFT or angle >= BUMP_TURN


class Extrinsic(NamedTuple):
    """Where one camera was last placed."""

    map_from_camera: Pose
    """As reported."""
    world_from_camera: Pose
    bumped: bool
    keyframe: int
    """The keyframe that it moves with when the pose graph is optimised, or 0."""


class Extrinsics:
    """Each camera's last pose, which holds for as long as the camera reports the same one."""

    def __init__(self, stored: dict[str, Any], all_fixed: bool) -> None:
        """With `all_fixed`, reported poses say only which way is up, and differ from run to run."""
        self._cameras = {
            camera: Extrinsic(np.array(one["map_from_camera"]), np.array(one["world_from_camera"]), one["bumped"], one["keyframe"])
            for camera, one in stored.items()
        }
        self._all_fixed = all_fixed

    def stored(self) -> dict[str, Any]:
        return {
            camera: {
                "map_from_camera": one.map_from_camera,
                "world_from_camera": one.world_from_camera,
                "bumped": one.bumped,
                "keyframe": one.keyframe,
            }
            for camera, one in self._cameras.items()
        }

    def of(self, frame: Frame) -> Extrinsic | None:
        """None if the camera is new, or reports that it moved."""
        known = self._cameras.get(frame.camera)
        return known if known and (self._all_fixed or np.allclose(known.map_from_camera, frame.map_from_camera, 0, 1e-6)) else None

    def is_unplaced(self, frame: Frame) -> bool:
        """Whether the camera has no transform, and has yet to be registered to the other cameras."""
        return self._all_fixed and bool(self._cameras) and frame.camera not in self._cameras

    def put(self, frame: Frame, world_from_camera: Pose, keyframe: int) -> None:
        self._cameras[frame.camera] = Extrinsic(frame.map_from_camera, world_from_camera, False, keyframe)

    def correct(self, frame: Frame, world_from_camera: Pose) -> str:
        """Takes in a registered pose of a still camera. Returns a warning if it has moved, or nothing."""
        known = self._cameras[frame.camera]
        if not has_moved(known.world_from_camera, world_from_camera):
            return ""
        distance, angle = separation(known.world_from_camera, world_from_camera)
        self._cameras[frame.camera] = known._replace(world_from_camera=world_from_camera, bumped=True)
        return (
            f'The camera "{frame.camera}" has moved by {100 * distance:.0f} cm and {angle:.0f} degrees without saying so. '
            "Its pose now comes from its pictures; correct its transform if it has one."
        )

    def release(self, camera: str) -> None:
        """After its localisation has jumped. A robot that starts from its last saved pose reports that pose wherever it stands."""
        if camera in self._cameras and not self._cameras[camera].bumped:
            del self._cameras[camera]

    def move(self, corrections: Mapping[int, Pose]) -> None:
        """Applies the `new_world_from_old_world` of each camera's keyframe."""
        for camera, one in self._cameras.items():
            if one.keyframe in corrections:
                self._cameras[camera] = one._replace(world_from_camera=corrections[one.keyframe] @ one.world_from_camera)
