"""Which way is up in a depth image: the normal of the floor or table that it shows."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Array, Intrinsics, Pose
from scene_reasoning.scene.transforms import unproject

_TRIALS = 400
_FEWEST_READINGS = 500
_LEAST_SHARE = 0.03
_MOST_ROLL = 0.5
"""The sine of the camera's greatest lean to one side."""
_SIDE, _BLUR = 96, 1.5
"""Normals come from an image with this longer side, blurred by so many pixels, which evens out noise and coarse steps of depth."""
_ALIKE, _APART = np.cos(np.radians([8, 15]))


class Plane(NamedTuple):
    """A flat surface in the optical frame, or all that face one way."""

    normal: Array
    """A unit vector, towards the camera's side."""
    share: float
    """Of the image's readings."""
    distance: float = 0.0


def facings_in(depth: Array, intrinsics: Intrinsics) -> list[Plane]:
    """The few ways that most surfaces face: the modes of their normals. RANSAC would also find planes that only cut through clutter."""
    normals = _normals(depth, intrinsics)
    facings, rest = list[Plane](), normals
    while len(facings) < 5 and len(rest) > max(20, _LEAST_SHARE * len(normals)):
        seeds = rest[:: len(rest) // 100 + 1]
        normal = seeds[np.count_nonzero(seeds @ rest.T > _ALIKE, axis=1).argmax()]
        for _ in range(4):
            total = (near := rest[rest @ normal > _ALIKE]).sum(axis=0, dtype=float)
            normal = total / np.linalg.norm(total)
        if len(near) < _LEAST_SHARE * len(normals):
            break
        facings.append(Plane(normal, len(near) / len(normals)))
        rest = rest[rest @ normal < _APART]
    return facings


def _normals(depth: Array, intrinsics: Intrinsics) -> Array:
    """N x 3, away from holes and from jumps in depth."""
    size = [max(1, round(side * _SIDE / max(depth.shape))) for side in depth.shape[::-1]]
    total, weight = (cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in (depth, (depth > 0).astype(np.float32)))
    small = np.where(weight > 0.3, total / np.maximum(weight, 0.3), 0)
    kernel = np.ones((3, 3), np.uint8)
    smooth = (cv2.dilate(small, kernel) - cv2.erode(small, kernel) < 0.04 + 0.15 * small) & (cv2.erode(small, kernel) > 0)
    points = unproject(small, intrinsics.scaled(size[0] / depth.shape[1], size[1] / depth.shape[0]))
    across, down = (cv2.GaussianBlur(cv2.Sobel(points, -1, *order) * smooth[..., None], (0, 0), _BLUR) for order in ((1, 0), (0, 1)))
    normals = np.cross(down[smooth], across[smooth])
    units: Array = normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20)
    return units[normals.any(axis=1)]


def _planes(depth: Array, intrinsics: Intrinsics) -> list[Plane]:
    """The largest few, by sequential RANSAC."""
    random = np.random.default_rng(0)
    rows, columns = np.nonzero(depth)
    chosen = random.choice(len(rows), 4000)
    rows, columns = rows[chosen], columns[chosen]
    fx, fy, cx, cy = intrinsics
    points = np.c_[(columns - cx) / fx, (rows - cy) / fy, np.ones(len(rows))] * depth[rows, columns, None]
    tolerance = 0.005 + 0.005 * points[:, 2]
    planes: list[Plane] = []
    rest = np.ones(len(points), bool)
    while len(planes) < 5 and rest.mean() > _LEAST_SHARE:
        a, b, c = points[random.choice(np.flatnonzero(rest), (3, _TRIALS))]
        normals = np.cross(b - a, c - a)
        lengths = np.linalg.norm(normals, axis=1)
        offsets = np.abs(normals @ points.T - np.sum(normals * a, axis=1)[:, None])
        near = (offsets < tolerance * lengths[:, None]) & rest
        inliers = near[near.sum(axis=1).argmax()]
        if inliers.mean() < _LEAST_SHARE:
            break
        centre = points[inliers].mean(axis=0)
        normal = np.linalg.svd(points[inliers] - centre, full_matrices=False)[2][2]
        planes.append(Plane(-np.sign(normal @ centre) * normal, inliers.mean(), abs(normal @ centre)))
        rest &= ~inliers
    return planes


def floor_among(planes: Sequence[Plane]) -> Plane | None:
    """The likeliest level surface, if the picture is upright."""
    # A camera that looks level or down sees the floor's normal point up its image or back at itself. A wall ahead leans the other way.
    level = [plane for plane in planes if abs(plane.normal[0]) < _MOST_ROLL and plane.normal[2] < 0.25 and plane.normal[1] < 0.1]
    if not level:
        return None
    up = min((plane.normal for plane in level), key=lambda normal: normal[1])
    return next(plane for plane in level if plane.normal @ up > 0.98)


def upright_pose(depth: Array, intrinsics: Intrinsics) -> Pose:
    """`map_from_camera` for a fixed camera that has no transform: the origin is on the floor or table below it, and x the way it faces."""
    if np.count_nonzero(depth) < _FEWEST_READINGS:
        raise SensorError("the fixed camera has too few depth readings to find the floor")
    if (floor := floor_among(_planes(depth, intrinsics))) is None:
        raise SensorError("the fixed camera sees no floor or table to tell which way is up; tilt it down, or publish its transform")
    up, _, height = floor
    forward = np.cross(up, [1.0, 0.0, 0.0])
    forward /= np.linalg.norm(forward)
    pose = np.eye(4)
    pose[:3, :3], pose[2, 3] = [forward, np.cross(up, forward), up], height
    return pose
