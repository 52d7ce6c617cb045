"""What the stored keyframes show of one object: its points, its best view, and the space around it."""

import math
from functools import lru_cache

import cv2
import numpy as np

from scene_reasoning.actions.approach import CELL, SEARCH, Surroundings
from scene_reasoning.change.dependencies import unpacked_body
from scene_reasoning.errors import StoreError
from scene_reasoning.scene.boxes import radius
from scene_reasoning.scene.frame import Array, Intrinsics, Pose
from scene_reasoning.scene.keyframe import Glance, Keyframe, newest_views
from scene_reasoning.scene.records import Scene, SceneObject, Stance
from scene_reasoning.scene.transforms import inverse, pixels_of, thin, transform, unproject
from scene_reasoning.store.images import unpack_color, unpack_depth
from scene_reasoning.store.snapshots import Snapshots

_MOST_VIEWS = 40
_DEPTH_WIDTH = 160
"""Depth images are thinned to about this many columns."""
_RANGE = 4.0
"""Metres beyond which depth is too noisy to tell the floor from what lies on it."""
_LEAST_SIDE = 96
"""Of a picture, in pixels."""


def stance_of(map_from_camera: Pose) -> Stance:
    """A camera's position and heading. One that looks straight down heads towards the top of its image."""
    x, y, z = map_from_camera[:3, 3].tolist()
    ahead = map_from_camera[:2, 2] if math.hypot(*map_from_camera[:2, 2]) > 0.1 else -map_from_camera[:2, 1]
    return Stance((x, y, z), math.atan2(ahead[1], ahead[0]))


class Sightings:
    """Reads keyframes for one object at a time. All results are in the scene's map frame."""

    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots = snapshots
        self._depth = lru_cache(maxsize=4 * _MOST_VIEWS)(self._load_depth)

    def _body(self, scene: Scene, thing: SceneObject) -> tuple[Array, list[tuple[Keyframe, Array]]]:
        """Its points (N x 3), and the keyframes that show it with its masks, best first. If they are lost, just its centre."""
        if not (instance := unpacked_body(thing.id, scene.body(thing.id))):
            return np.array([thing.position]), []
        views = [(self._snapshots.header(detection.keyframe, scene.snapshot.id), detection.mask) for detection in instance.detections]
        return transform(scene.snapshot.map_from_world, instance.points), [view for view in views if view[0].alignment != "failed"]

    def points(self, scene: Scene, thing: SceneObject) -> Array:
        """N x 3, on the surfaces that were seen."""
        return self._body(scene, thing)[0]

    def picture(self, scene: Scene, thing: SceneObject) -> Array:
        """Its best view in RGB, with a margin of its surroundings."""
        for key, mask in self._body(scene, thing)[1]:
            try:
                color = unpack_color(self._snapshots.images(key.id)[0])
            except StoreError:
                continue
            pixels = np.array(pixels_of(mask)) * color.shape[1] / mask.shape[1]
            centre, half = (pixels.min(axis=1) + pixels.max(axis=1)) / 2, max(0.75 * np.ptp(pixels, axis=1).max(), _LEAST_SIDE / 2)
            (top, left), (bottom, right) = (np.maximum(centre + side * half, 0).astype(int) for side in (-1, 1))
            return np.ascontiguousarray(color[top:bottom, left:right])
        raise StoreError(f"The pictures of object {thing.id} are no longer in the store.")

    def surroundings(self, scene: Scene, thing: SceneObject) -> tuple[Array, Stance, Surroundings] | None:
        """Its points, the camera that saw it best, and what is around it. None if no keyframe is known to show it."""
        surface, views = self._body(scene, thing)
        if not views:
            return None
        map_from_world, best, extent = scene.snapshot.map_from_world, views[0][0], radius(thing) + SEARCH
        centre = transform(inverse(map_from_world), np.array(thing.position))
        keys = newest_views(self._snapshots.around(centre - extent, centre + extent, scene.snapshot.id))
        keys = sorted(keys, key=lambda key: math.dist(key.world_from_camera[:3, 3], centre))[:_MOST_VIEWS]
        points = np.empty((0, 3), np.float32)
        # Each view adds its surfaces, and clears the older points that it sees through.
        for key in sorted(keys, key=lambda key: (key.seen, key.id)):
            try:
                depth, intrinsics, local = self._depth(key.id, key.intrinsics)
            except StoreError:
                continue
            new = transform(key.world_from_camera, local)
            kept = ~(Glance(key.world_from_camera, intrinsics, depth).gaps(points, 2 * CELL, 0.03) > 1)
            points = np.concatenate([new[np.abs(new - centre).max(axis=1) < extent], points[kept]])
            points = points[thin(points, CELL / 2)]
        pose = map_from_world @ best.world_from_camera
        cameras = transform(map_from_world, np.array([key.world_from_camera[:3, 3] for key, _ in views]))
        others = transform(map_from_world, np.array([key.world_from_camera[:3, 3] for key in keys]).reshape(-1, 3))
        lens = math.asin(min(max(-pose[2, 2], -1), 1)), math.atan2(best.shape[0] / 2, best.intrinsics.fy)
        around = Surroundings(transform(map_from_world, points), scene.objects, scene.floor, np.vstack([cameras, others]), *lens)
        return surface, stance_of(pose), around

    def _load_depth(self, keyframe: int, intrinsics: Intrinsics) -> tuple[Array, Intrinsics, Array]:
        """A coarse image of the nearest readings, its intrinsics, and the points (N x 3, optical frame) that lie on surfaces."""
        depth = unpack_depth(self._snapshots.images(keyframe)[1])
        coarse = Glance(np.eye(4), intrinsics, depth).coarser(max(1, depth.shape[1] // _DEPTH_WIDTH))
        depth, kernel = coarse.depth, np.ones((3, 3), np.uint8)
        nearest, farthest = cv2.erode(np.where(depth > 0, depth, np.inf), kernel), cv2.dilate(depth, kernel)
        # A reading at a jump in depth may lie between the two surfaces.
        flying = np.minimum(depth - nearest, farthest - depth) > 0.05 * depth
        points = unproject(depth, coarse.intrinsics)[(depth > 0) & (depth < _RANGE) & ~flying]
        return np.where(depth > 0, nearest, 0), coarse.intrinsics, points[thin(points, CELL / 2)]
