"""Dense alignment of one view to others, by their surfaces and their contrast together.

Surfaces alone let a view of a table top slide along it; contrast alone fails on plain walls.
"""

from collections.abc import Sequence

import cv2
import numba
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.transforms import inverse

REACH = (0.06, 0.025, 0.008)
"""How far a surface may be off and still pull, at each level, in metres."""
PRIOR = np.diag([1 / np.radians(3) ** 2] * 3 + [1 / 0.1**2] * 3)
"""Keeps the directions that the images leave open at the starting pose."""
POINT_WEIGHT = 0.1
"""Neighbouring pixels err together, so each counts as a fraction of a measurement."""


def icp(view: View, start: Pose, others: Sequence[View], first_level: int = 0) -> Pose:
    """The `world_from_camera` near `start` at which the view best fits the others."""
    pose, total = start, np.zeros(6)
    for level in range(first_level, len(REACH)):
        rows, columns = _telling_pixels(view, level)
        points, normals, tones = view.points[rows, columns], view.normals[rows, columns], view.bands[level, rows, columns]
        for _ in range(8):
            hessian, gradient = PRIOR.copy(), PRIOR @ total
            for other in others:
                images = other.points, other.normals, other.noise, other.bands[level]
                _accumulate(
                    points, normals, tones, inverse(other.pose) @ pose, np.array(other.intrinsics), *images, REACH[level], hessian, gradient
                )
            step = -np.linalg.solve(hessian, gradient)
            motion = np.eye(4)
            motion[:3, :3], motion[:3, 3] = cv2.Rodrigues(step[:3])[0], step[3:]
            pose, total = pose @ motion, total + step
            if np.abs(step).max() < REACH[level] / 30:
                break
    return pose


def gravity_aligned(view: View) -> Pose:
    """The view's pose, tilted so that what is nearly level or nearly upright becomes so. It needs no other view."""
    normals = view.normals[::4, ::4].reshape(-1, 3)
    count, pose = len(normals), view.pose.copy()
    normals = normals[normals.any(axis=1)]
    for width in np.radians([5, 3, 2, 2]):
        x, y, z = (normals @ pose[:3, :3].T).T
        flat, wall = np.exp(-(x * x + y * y) / (2 * width**2)), np.exp(-z * z / (2 * width**2))
        # How each residual changes with a turn about the world's x and y axes.
        slopes = np.concatenate([np.stack([0 * z, z], axis=1), np.stack([-z, 0 * z], axis=1), np.stack([y, -x], axis=1)])
        weighted = slopes.T * np.concatenate([flat, flat, 0.5 * wall])
        tilt = -np.linalg.solve(weighted @ slopes + 0.02 * count * np.eye(2), weighted @ np.concatenate([x, y, z]))
        pose[:3, :3] = cv2.Rodrigues(np.append(tilt, 0))[0] @ pose[:3, :3]
    return pose


def _telling_pixels(view: View, level: int) -> tuple[Array, Array]:
    """In each 6x6 cell, the pixel with the steepest contrast."""
    band = view.bands[level]
    slope = np.where(view.solid, np.abs(cv2.Sobel(band, cv2.CV_32F, 1, 0)) + np.abs(cv2.Sobel(band, cv2.CV_32F, 0, 1)), -1)
    down, across = slope.shape[0] // 6, slope.shape[1] // 6
    best = slope[: down * 6, : across * 6].reshape(down, 6, across, 6).transpose(0, 2, 1, 3).reshape(down, across, 36).argmax(axis=2)
    rows, columns = (np.arange(down)[:, None] * 6 + best // 6).ravel(), (np.arange(across) * 6 + best % 6).ravel()
    keep = view.solid[rows, columns]
    return rows[keep], columns[keep]


@numba.njit(cache=True, fastmath=True)
def _accumulate(
    points: Array, normals: Array, tones: Array, pose: Pose, intrinsics: Array,
    their_points: Array, their_normals: Array, their_noise: Array, their_band: Array, reach: float, hessian: Array, gradient: Array,
) -> None:  # fmt: skip
    """Adds the normal equations of each point's distance to the other surface and of its difference in contrast."""
    fx, fy, cx, cy = intrinsics
    height, width = their_band.shape
    jacobian = np.empty(6)
    for i in range(len(points)):
        px, py, pz = points[i]
        x = pose[0, 0] * px + pose[0, 1] * py + pose[0, 2] * pz + pose[0, 3]
        y = pose[1, 0] * px + pose[1, 1] * py + pose[1, 2] * pz + pose[1, 3]
        z = pose[2, 0] * px + pose[2, 1] * py + pose[2, 2] * pz + pose[2, 3]
        if z < 0.1:
            continue
        u, v = x / z * fx + cx, y / z * fy + cy
        if not (1 <= u < width - 2 and 1 <= v < height - 2):
            continue
        column, row = int(u + 0.5), int(v + 0.5)
        qx, qy, qz = their_points[row, column]
        sigma = reach + their_noise[row, column]
        if qz == 0 or abs(z - qz) > 5 * sigma + 0.03 * z:
            continue
        for term in range(2):
            if term == 0:
                dx, dy, dz = their_normals[row, column]
                residual, scale = dx * (x - qx) + dy * (y - qy) + dz * (z - qz), sigma
            else:
                du = (their_band[row, column + 1] - their_band[row, column - 1]) / 2
                dv = (their_band[row + 1, column] - their_band[row - 1, column]) / 2
                dx, dy, dz = du * fx / z, dv * fy / z, -(du * fx * x + dv * fy * y) / (z * z)
                residual, scale = their_band[row, column] + du * (u - column) + dv * (v - row) - tones[i], 0.06
            ax = pose[0, 0] * dx + pose[1, 0] * dy + pose[2, 0] * dz
            ay = pose[0, 1] * dx + pose[1, 1] * dy + pose[2, 1] * dz
            az = pose[0, 2] * dx + pose[1, 2] * dy + pose[2, 2] * dz
            if term == 0 and ax * normals[i, 0] + ay * normals[i, 1] + az * normals[i, 2] < 0.7:
                continue
            jacobian[0], jacobian[1], jacobian[2] = py * az - pz * ay, pz * ax - px * az, px * ay - py * ax
            jacobian[3], jacobian[4], jacobian[5] = ax, ay, az
            weight = POINT_WEIGHT / (scale * scale + residual * residual)
            for a in range(6):
                gradient[a] += weight * jacobian[a] * residual
                for b in range(6):
                    hessian[a, b] += weight * jacobian[a] * jacobian[b]
