"""What the stored keyframes show of a place: whether it was seen to be free, and the best pictures of an object."""

from itertools import product
from typing import NamedTuple

import numpy as np

from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Glance, Keyframe
from scene_reasoning.scene.records import Scene, SceneObject
from scene_reasoning.scene.transforms import inverse, project, transform

_MOST_VIEWS = 8
"""Depth images that are decoded for one place."""
_NOISE = (0.03, 0.02)
"""A depth reading's tolerance: metres, plus a share of the range."""
_LONGEST_SIDE = 512


class Sight(NamedTuple):
    """How well a set of points was seen."""

    share: float
    """Of the points, those that a camera saw or saw through."""
    stamp: int
    """Half of what was seen was seen at this time or later."""


class Picture(NamedTuple):
    jpeg: bytes
    stamp: int


def box_points(thing: SceneObject, shares: Array) -> Array:
    """(n, 3) points in the map frame, from (n, 3) shares of a box's sides, each from -0.5 to 0.5."""
    cos, sin = np.cos(thing.yaw), np.sin(thing.yaw)
    points: Array = (shares * thing.size) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + thing.position
    return points


def _pixels(scene: Scene, key: Keyframe, points: Array) -> tuple[Array, Array, Array]:
    return project(transform(inverse(scene.snapshot.map_from_world @ key.world_from_camera), points), key.intrinsics, key.shape)


def _visible(scene: Scene, key: Keyframe, points: Array, slack: float = 0.0) -> Array:
    """Which of (n, 3) map points have nothing more than `slack` metres in front of them: the visibility test."""
    from scene_reasoning.store.images import unpack_depth

    glance = Glance(scene.snapshot.map_from_world @ key.world_from_camera, key.intrinsics, unpack_depth(scene.images(key.id)[1]))
    visible: Array = glance.gaps(points, _NOISE[0] + slack, _NOISE[1]) > -1
    return visible


def _seen_at(scene: Scene, key: Keyframe) -> int:
    return scene.steps[key.seen - 1][1]


def _facing(scene: Scene, points: Array) -> list[Keyframe]:
    """The keyframes with any of (n, 3) map points in their picture, the most recently seen first."""
    keys = scene.views(points) if scene.views else []
    return [key for key in keys if _pixels(scene, key, points)[2].any()][:_MOST_VIEWS]


def sight_of(points: Array, scene: Scene) -> Sight:
    """For (n, 3) points in the map frame. A scene that was not made from pictures is known everywhere."""
    if scene.views is None:
        return Sight(1.0, scene.snapshot.stamp)
    stamps = np.zeros(len(points), np.int64)
    for key in _facing(scene, points):
        stamps[_visible(scene, key, points) & (stamps == 0)] = max(_seen_at(scene, key), 1)
        if (stamps > 0).mean() > 0.9:
            break
    seen = np.sort(stamps[stamps > 0])
    return Sight(len(seen) / len(points), int(seen[len(seen) // 2])) if len(seen) else Sight(0.0, scene.snapshot.stamp)


def _picture(scene: Scene, key: Keyframe, window: tuple[slice, slice] = (slice(None), slice(None))) -> Picture:
    import cv2

    from scene_reasoning.store.images import pack_color, unpack_color

    color = unpack_color(scene.images(key.id)[0])[window]
    scale = _LONGEST_SIDE / max(color.shape)
    return Picture(
        pack_color(cv2.resize(color, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 1 else color), _seen_at(scene, key)
    )


def pictures_of(thing: SceneObject, scene: Scene, most: int) -> list[Picture]:
    """Crops from the latest snapshot that showed the object where it is, the largest and least occluded first."""
    points = box_points(thing, np.array(list(product((-0.5, 0, 0.5), repeat=3))))
    arrived = max((change.snapshot for change in scene.changes if change.object == thing.id), default=0)
    ranked = []
    for key in _facing(scene, points):
        rows, columns, inside = _pixels(scene, key, points)
        shown = float(_visible(scene, key, points, slack=max(thing.size[:2])).mean())
        if key.seen >= arrived and shown > 0.3:
            spans = [(int(along[inside].min()), int(along[inside].max())) for along in (rows, columns)]
            margin = max(16, max(high - low for low, high in spans) // 5)
            window = slice(max(spans[0][0] - margin, 0), spans[0][1] + margin), slice(max(spans[1][0] - margin, 0), spans[1][1] + margin)
            ranked.append((key.seen, shown**2 * margin, key, window))
    ranked.sort(key=lambda view: view[:2], reverse=True)
    return [_picture(scene, key, window) for seen, _, key, window in ranked[:most] if seen == ranked[0][0]]


def latest_pictures(scene: Scene, most: int) -> list[Picture]:
    """Whole views from about where the robot last stood."""
    keys = scene.views(scene.snapshot.map_from_camera[None, :3, 3]) if scene.views else []
    return [_picture(scene, key) for key in keys[:most]]
