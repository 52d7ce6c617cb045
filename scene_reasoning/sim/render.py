"""Colour, depth and instance ids of posed meshes, without noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from scene_reasoning.scene.frame import Array, Intrinsics, Pose
from scene_reasoning.sim.bvh import trace
from scene_reasoning.sim.mesh import Mesh, Vector, moved, unit
from scene_reasoning.sim.shading import shade

STRUCTURE = 0
"""The id of floors, walls and empty space."""
FAR = 100.0
_NEAR = 0.02
_SHADOW_STEP = 4
"""Shadows are soft, so one ray serves this many pixels each way."""
_CORNERS = np.array(list(product((0, 1), repeat=3)))
_EDGES = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])


class Lens(NamedTuple):
    """A pinhole camera with square pixels. The default is a Kinect's."""

    width: int = 640
    height: int = 480
    focal: float = 525.0

    @property
    def intrinsics(self) -> Intrinsics:
        return Intrinsics(self.focal, self.focal, (self.width - 1) / 2, (self.height - 1) / 2)


class Instance(NamedTuple):
    """A mesh at a pose, with the id that its pixels get."""

    mesh: Mesh
    world_from_model: Pose
    id: int = STRUCTURE


@dataclass(frozen=True, eq=False)
class View:
    """A rendering without noise. Each array is height x width, and `color` has three channels."""

    color: Array
    """Float32 sRGB, 255 for white at normal exposure."""
    depth: Array
    """Metres along z, and 0 where nothing is."""
    ids: Array
    facing: Array
    """The cosine between each ray and its surface's normal."""


class Hits:
    """The nearest hit of each of a grid of rays from one origin."""

    def __init__(self, rays: Array, reach: Array | float = FAR) -> None:
        shape = rays.shape[:2]
        self.rays = rays
        self.reach: Array = np.full(shape, reach, np.float32)
        self.owner: Array = np.full(shape, -1, np.int32)
        self.face: Array = np.empty(shape, np.int32)
        self.weights: Array = np.empty((*shape, 2), np.float32)

    def add(self, mesh: Mesh, rays_from_model: Pose, window: Array, index: int) -> None:
        trace(*mesh.tree, np.linalg.inv(rays_from_model), self.rays, window, index, self.reach, self.owner, self.face, self.weights)


def look_at(eye: Vector, target: Vector) -> Pose:
    """`world_from_camera` of an upright camera, which must not look straight up or down."""
    forward = unit(np.subtract(target, eye, dtype=float))
    right = unit(np.cross(forward, (0, 0, 1)))
    return np.vstack([np.column_stack([right, np.cross(forward, right), forward, eye]), (0, 0, 0, 1)])


@lru_cache(maxsize=4)
def pixel_rays(lens: Lens) -> Array:
    """A ray for each pixel, in the camera's frame. Each has z = 1, so the distance along it is the depth."""
    rows, columns = np.indices((lens.height, lens.width))
    fx, fy, cx, cy = lens.intrinsics
    return np.dstack([(columns - cx) / fx, (rows - cy) / fy, np.ones(rows.shape)]).astype(np.float32)


def outline(mesh: Mesh, camera_from_model: Pose, lens: Lens) -> Array:
    """Top, bottom, left and right of a mesh's box in pixels. They may lie outside the image."""
    corners = moved(camera_from_model, mesh.bounds[_CORNERS, (0, 1, 2)])
    ahead = corners[:, 2] > _NEAR
    if not ahead.any():
        return np.zeros(4, np.int64)
    a, b = corners[_EDGES[ahead[_EDGES[:, 0]] != ahead[_EDGES[:, 1]]].T]
    points = np.vstack([corners[ahead], a + (b - a) * (_NEAR - a[:, 2:]) / (b[:, 2:] - a[:, 2:])])
    x, y = (points[:, :2] / points[:, 2:] * lens.focal + lens.intrinsics[2:]).T
    return np.ceil([y.min(), y.max(), x.min(), x.max()]).astype(np.int64)


def in_image(window: Array, lens: Lens) -> Array:
    return np.clip(window, 0, (lens.height, lens.height, lens.width, lens.width))


def cast(instances: Sequence[Instance], world_from_camera: Pose, lens: Lens) -> tuple[Hits, list[tuple[int, Pose, Array]]]:
    """The hits, whose owners index `instances`; and the index, `camera_from_model` and window of each instance in view."""
    camera_from_world, hits, shown = np.linalg.inv(world_from_camera), Hits(pixel_rays(lens)), []
    # Walls and floors are cast last, so that nearer hits end their rays early.
    for index, instance in sorted(enumerate(instances), key=lambda pair: pair[1].id == STRUCTURE):
        camera_from_model = camera_from_world @ instance.world_from_model
        window = in_image(outline(instance.mesh, camera_from_model, lens), lens)
        if window[0] < window[1] and window[2] < window[3]:
            hits.add(instance.mesh, camera_from_model, window, index)
            shown.append((index, camera_from_model, window))
    return hits, shown


def render(
    instances: Sequence[Instance], lamps: Sequence[Vector] | Array, world_from_camera: Pose, lens: Lens, sway: Vector = (0, 0, 0)
) -> View:
    """Each point is lit by its nearest lamp. `sway` shifts the lamps, and so the shadows, but not which lamp lights what."""
    hits, shown = cast(instances, world_from_camera, lens)
    camera_from_world = np.linalg.inv(world_from_camera)
    lights, shift = moved(camera_from_world, np.array(lamps, float)), camera_from_world[:3, :3] @ np.asarray(sway)
    sunlit = _sunlit(instances, lights, shift, camera_from_world, hits)
    color, facing = np.zeros((lens.height, lens.width, 3), np.float32), np.zeros_like(hits.reach)
    up = camera_from_world[:3, 2].copy()
    for index, camera_from_model, window in shown:
        found = (hits.rays, window, index, hits.reach, hits.owner, hits.face, hits.weights)
        arguments = (*instances[index].mesh.surface, camera_from_model, *found, lights, shift, up, sunlit, color, facing)
        shade(*arguments)
    ids = np.array([*(instance.id for instance in instances), STRUCTURE], np.int32)[hits.owner]
    return View(color, hits.reach * (hits.owner >= 0), ids, facing)


def _sunlit(instances: Sequence[Instance], lamps: Array, sway: Array, camera_from_world: Pose, hits: Hits) -> Array:
    """For each pixel, from 0 in the shadow of its nearest lamp to 1. Structure casts none."""
    sparse = np.s_[_SHADOW_STEP // 2 :: _SHADOW_STEP, _SHADOW_STEP // 2 :: _SHADOW_STEP]
    points = hits.rays[sparse] * hits.reach[sparse][..., None]
    nearest = np.linalg.norm(points - lamps[:, None, None], axis=-1).argmin(axis=0)
    lit = np.ones(points.shape[:2], np.float32)
    for k in np.unique(nearest):
        # Rays stop short, so that no surface shadows itself.
        rays = (points - lamps[k] - sway).astype(np.float32)
        shadows = Hits(rays, (nearest == k) * (1 - 0.015 / np.linalg.norm(rays, axis=-1)))
        window = np.array([0, rays.shape[0], 0, rays.shape[1]])
        for mesh, world_from_model, id in instances:
            lamp_from_model = camera_from_world @ world_from_model
            distances = np.linalg.norm(lamp_from_model[:3, 3] - lamps, axis=1)
            if id != STRUCTURE and distances[k] < distances.min() + 1:
                lamp_from_model[:3, 3] -= lamps[k] + sway
                shadows.add(mesh, lamp_from_model, window, 0)
        lit[shadows.owner >= 0] = 0
    return cv2.resize(cv2.GaussianBlur(lit, (0, 0), 1.1), hits.reach.shape[::-1])
