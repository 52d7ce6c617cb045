"""Objects ride on their keyframes: when the pose graph moves a keyframe, what was seen in it moves too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scene_reasoning.objects.instances import Instance
from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.places import moved_point
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.transforms import heading, transform


class Reposed:
    """The stored objects in the world of the next snapshot."""

    def __init__(self, records: Sequence[SceneObject], bodies: Mapping[int, Instance], moves: Mapping[int, Pose]) -> None:
        """`moves` has the `new_world_from_old_world` of each keyframe that the snapshot moved."""
        self.objects: list[tuple[SceneObject, Instance]] = []
        self._changed: dict[int, tuple[SceneObject, Instance] | None] = {}
        for record in records:
            if (body := bodies.get(record.id)) is None:
                # Its body is damaged, so it could never be found to have left.
                self._changed[record.id] = None
            elif moves and any(one.keyframe in moves for one in body.detections):
                self._changed[record.id] = moved = _moved(record, body, moves)
                self.objects.append(moved)
            else:
                self.objects.append((record, body))

    def versions(self) -> dict[int, tuple[SceneObject, bytes] | None]:
        """What must be stored for this, as `Results.objects` takes it."""
        return {identity: version and (version[0], version[1].pack()) for identity, version in self._changed.items()}


def _moved(record: SceneObject, body: Instance, moves: Mapping[int, Pose]) -> tuple[SceneObject, Instance]:
    """Each detection follows its own keyframe, and the object as a whole follows its best detection."""
    poses = [moves.get(one.keyframe, np.eye(4)) for one in body.detections]
    detections = tuple(replace(one, points=transform(pose, one.points)) for one, pose in zip(body.detections, poses, strict=True))
    record = replace(record, position=moved_point(poses[0], record.position), yaw=record.yaw + heading(poses[0]))
    return record, replace(body, detections=detections, points=transform(poses[0], body.points))
