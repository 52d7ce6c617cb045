"""Objects ride on their keyframes: when the pose graph moves a keyframe, what was seen in it moves too."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from scene_reasoning.change.events import Track
from scene_reasoning.geometry.registration import MOST_SHIFT
from scene_reasoning.objects.instances import Instance
from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.places import moved_point
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.transforms import heading, transform

RESIDUAL = 0.1
"""The metres by which two copies of one object may still differ after a correction."""


class Reposed:
    """The stored objects in the world of the next snapshot."""

    def __init__(
        self, records: Sequence[SceneObject], bodies: Mapping[int, Instance], moves: Mapping[int, Pose], withdrawn: Collection[int]
    ) -> None:
        """`moves` has the `new_world_from_old_world` of each keyframe that the snapshot moved. It has also `withdrawn` some."""
        self._changed: dict[int, Track | None] = {}
        self.lost = [record for record in records if record.id not in bodies and record.state != "gone"]
        """Present objects that cannot be followed any longer."""
        tracks = {}
        for record in records:
            # Without a body, an object could never be found to have left.
            track = Track(record, bodies[record.id]) if record.id in bodies else None
            if not track or (
                (moves or withdrawn) and any(one.keyframe in moves or one.keyframe in withdrawn for one in track.body.detections)
            ):
                track = self._changed[record.id] = track and _moved(track, moves, withdrawn)
            if track:
                tracks[record.id] = track
        if moves:
            self._changed |= dict.fromkeys(_copies(records, tracks))
        self.tracks = [track for identity, track in tracks.items() if self._changed.get(identity, track)]

    def versions(self) -> dict[int, tuple[SceneObject, bytes] | None]:
        """What must be stored for this, as `Results.objects` takes it."""
        return {identity: (track.record, track.body.pack()) if track else None for identity, track in self._changed.items()}


def _moved(track: Track, moves: Mapping[int, Pose], withdrawn: Collection[int]) -> Track | None:
    """Each detection follows its own keyframe, and the object as a whole its best one. None if all its keyframes are withdrawn."""
    record, body = track.record, track.body
    if not (kept := [one for one in body.detections if one.keyframe not in withdrawn]):
        return None
    detections = tuple(replace(one, points=transform(moves.get(one.keyframe, np.eye(4)), one.points)) for one in kept)
    pose = moves.get(body.detections[0].keyframe, np.eye(4))
    record = replace(record, position=moved_point(pose, record.position), yaw=record.yaw + heading(pose))
    return Track(record, replace(body, detections=detections, points=transform(pose, body.points)))


def _copies(records: Sequence[SceneObject], tracks: Mapping[int, Track]) -> Iterator[int]:
    """The ids of objects that were listed a second time under drift, and that the correction has put onto the first."""
    before = {record.id: record.position for record in records}
    present = sorted((track for track in tracks.values() if track.record.state != "gone"), key=lambda track: track.record.id)
    positions = np.array([track.record.position for track in present]).reshape(-1, 3)
    for index, track in enumerate(present):
        apart = np.linalg.norm(positions[:index] - positions[index], axis=1)
        for older in np.flatnonzero(apart < RESIDUAL + track.body.length / 2):
            first = present[older]
            came_together = math.dist(before[first.record.id], before[track.record.id]) > apart[older] + MOST_SHIFT / 2
            if came_together and first.record.label == track.record.label and track.body.share_within(first.body, RESIDUAL) > 0.5:
                yield track.record.id
                break
