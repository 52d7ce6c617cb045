"""Scenes in a map whose z axis is not up. Relations, questions and drawings take z for up, so they work on a levelled copy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.places import moved_point
from scene_reasoning.scene.records import Answer, Change, Found, Scene, SceneObject, Snapshot
from scene_reasoning.scene.transforms import heading


def is_level(snapshot: Snapshot) -> bool:
    """The world always is."""
    return bool(snapshot.map_from_world[2, 2] > 1 - 1e-9)


def level_from_map(snapshot: Snapshot) -> Pose:
    """A rotation about the map's origin."""
    pose = np.eye(4)
    if not is_level(snapshot):
        pose[:3, :3] = snapshot.map_from_world[:3, :3].T
    return pose


def levelled_snapshot(snapshot: Snapshot) -> Snapshot:
    pose = level_from_map(snapshot)
    return replace(snapshot, map_from_camera=pose @ snapshot.map_from_camera, map_from_world=pose @ snapshot.map_from_world)


def levelled(scene: Scene) -> Scene:
    """The scene with z up, which is usually the scene itself."""
    return scene if is_level(scene.snapshot) else _turned(scene)


def answer_in_map(answer: Answer, scene: Scene | None) -> Answer:
    """An answer that was worked out in the levelled scene, with its objects back in the map frame."""
    return answer if scene is None or is_level(scene.snapshot) else replace(answer, objects=_in_map(answer.objects, scene.snapshot))


def found_in_map(found: Found, snapshot: Snapshot) -> Found:
    """What was found in the levelled scene, back in the map frame. It has no stances, since a yaw about that z axis is no heading."""
    return Found(_in_map([found.object], snapshot)[0], None, None)


@lru_cache(maxsize=4)
def _turned(scene: Scene) -> Scene:
    pose, yaw = level_from_map(scene.snapshot), -heading(scene.snapshot.map_from_world)

    def moved(change: Change) -> Change:
        source, target = (place and moved_point(pose, place) for place in (change.source, change.target))
        return replace(change, source=source, target=target)

    def views(in_map: Callable[[Array], Sequence[Keyframe]], points: Array) -> Sequence[Keyframe]:
        return in_map(points @ pose[:3, :3])

    return replace(
        scene,
        snapshot=levelled_snapshot(scene.snapshot),
        objects=_moved(scene.objects, pose, yaw),
        gone=_moved(scene.gone, pose, yaw),
        changes=[moved(change) for change in scene.changes],
        earlier=lambda stamp: (before := scene.earlier(stamp)) and levelled(before),
        outlines={},
        views=scene.views and partial(views, scene.views),
    )


def _in_map(things: Sequence[SceneObject], snapshot: Snapshot) -> tuple[SceneObject, ...]:
    return _moved(things, level_from_map(snapshot).T, heading(snapshot.map_from_world))


def _moved(things: Sequence[SceneObject], pose: Pose, yaw: float) -> tuple[SceneObject, ...]:
    return tuple(replace(thing, position=moved_point(pose, thing.position), yaw=thing.yaw + yaw) for thing in things)
