"""A pose for a fixed camera that has no transform: up is the normal of the floor or table that it sees."""

import numpy as np

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Array, Intrinsics, Pose

_TRIALS = 400
_LEAST_SHARE = 0.03
_MOST_ROLL = 0.5
"""The sine of the camera's greatest lean to one side."""


def upright_pose(depth: Array, intrinsics: Intrinsics) -> Pose:
    """`map_from_camera`, with the origin on that surface below the camera and x the way that the camera faces."""
    random = np.random.default_rng(0)
    rows, columns = np.nonzero(depth)
    if len(rows) < 500:
        raise SensorError("the fixed camera has too few depth readings to find the floor")
    chosen = random.choice(len(rows), 4000)
    rows, columns = rows[chosen], columns[chosen]
    fx, fy, cx, cy = intrinsics
    points = np.c_[(columns - cx) / fx, (rows - cy) / fy, np.ones(len(rows))] * depth[rows, columns, None]
    tolerance = 0.005 + 0.005 * points[:, 2]
    planes: list[tuple[Array, float]] = []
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
        planes.append((-np.sign(normal @ centre) * normal, abs(normal @ centre)))
        rest &= ~inliers
    # A camera that looks level or down sees the floor's normal point up its image or back at itself. A wall ahead leans the other way.
    level = [plane for plane in planes if abs(plane[0][0]) < _MOST_ROLL and plane[0][2] < 0.25 and plane[0][1] < 0.1]
    if not level:
        raise SensorError("the fixed camera sees no floor or table to tell which way is up; tilt it down, or publish its transform")
    up = min((plane[0] for plane in level), key=lambda normal: normal[1])
    up, height = next(plane for plane in level if plane[0] @ up > 0.98)
    forward = np.cross(up, [1.0, 0.0, 0.0])
    forward /= np.linalg.norm(forward)
    pose = np.eye(4)
    pose[:3, :3], pose[2, 3] = [forward, np.cross(up, forward), up], height
    return pose
