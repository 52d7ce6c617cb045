"""Which way is up in a depth image: the normal of the floor or table that it shows."""

from typing import NamedTuple

import numpy as np

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Array, Intrinsics, Pose

_TRIALS, _JURY = 400, 250
"""Planes that are tried, and the points that each is scored on."""
_FEWEST_READINGS = 500
_LEAST_SHARE = 0.03
_MOST_ROLL = 0.5
"""The sine of the camera's greatest lean to one side."""


class Plane(NamedTuple):
    """A flat surface in the optical frame."""

    normal: Array
    """A unit vector, towards the camera's side."""
    distance: float
    share: float
    """Of the image's readings."""


def planes_in(depth: Array, intrinsics: Intrinsics) -> list[Plane]:
    """The largest few, by sequential RANSAC."""
    random = np.random.default_rng(0)
    readings = np.flatnonzero(depth > 0)
    if len(readings) < _FEWEST_READINGS:
        return []
    rows, columns = np.divmod(random.choice(readings, 4000), depth.shape[1])
    fx, fy, cx, cy = intrinsics
    points = np.c_[(columns - cx) / fx, (rows - cy) / fy, np.ones(len(rows))] * depth[rows, columns, None]
    tolerance = 0.005 + 0.005 * points[:, 2]
    planes: list[Plane] = []
    rest = np.ones(len(points), bool)
    while len(planes) < 5 and rest.mean() > _LEAST_SHARE:
        left = np.flatnonzero(rest)
        a, b, c = points[random.choice(left, (3, _TRIALS))]
        normals = np.cross(b - a, c - a)
        lengths = np.linalg.norm(normals, axis=1)
        normals, a = normals[lengths > 0] / lengths[lengths > 0, None], a[lengths > 0]
        if not len(normals):
            break
        offsets, jury = np.sum(normals * a, axis=1), left[:_JURY]
        best = np.count_nonzero(np.abs(normals @ points[jury].T - offsets[:, None]) < tolerance[jury], axis=1).argmax()
        inliers = (np.abs(points @ normals[best] - offsets[best]) < tolerance) & rest
        if inliers.mean() < _LEAST_SHARE:
            break
        centre = points[inliers].mean(axis=0)
        normal = np.linalg.svd(points[inliers] - centre, full_matrices=False)[2][2]
        planes.append(Plane(-np.sign(normal @ centre) * normal, abs(normal @ centre), inliers.mean()))
        rest &= ~inliers
    return planes


def floor_among(planes: list[Plane]) -> Plane | None:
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
    if (floor := floor_among(planes_in(depth, intrinsics))) is None:
        raise SensorError("the fixed camera sees no floor or table to tell which way is up; tilt it down, or publish its transform")
    up, height, _ = floor
    forward = np.cross(up, [1.0, 0.0, 0.0])
    forward /= np.linalg.norm(forward)
    pose = np.eye(4)
    pose[:3, :3], pose[2, 3] = [forward, np.cross(up, forward), up], height
    return pose
