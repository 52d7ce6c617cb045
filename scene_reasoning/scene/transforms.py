"""Rigid transforms, the pinhole projection and upright boxes."""

import math

import numpy as np

from scene_reasoning.scene.frame import Array, Intrinsics, Pose

_FAR = 8000.0
"""Metres from the origin at which float32 has steps of a millimetre."""


def transform(pose: Pose, points: Array) -> Array:
    """In the points' own precision, unless they go so far that float32 would blur them, as in UTM coordinates."""
    kind = points.dtype if math.hypot(*pose[:3, 3].tolist()) < _FAR else float
    moved: Array = points @ pose[:3, :3].T.astype(kind) + pose[:3, 3].astype(kind)
    return moved


def inverse(pose: Pose) -> Pose:
    result = np.eye(4)
    result[:3, :3] = pose[:3, :3].T
    result[:3, 3] = -pose[:3, :3].T @ pose[:3, 3]
    return result


def separation(a: Pose, b: Pose) -> tuple[float, float]:
    """The distance in metres and the angle in degrees between two poses."""
    cosine = (np.sum(a[:3, :3] * b[:3, :3]) - 1) / 2
    return math.dist(a[:3, 3], b[:3, 3]), math.degrees(math.acos(min(1.0, max(-1.0, cosine))))


def heading(pose: Pose) -> float:
    """The turn about the vertical, in radians."""
    return math.atan2(pose[1, 0], pose[0, 0])


def turn(yaw: float) -> Pose:
    result = np.eye(4)
    result[:2, :2] = [[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]]
    return result


def unproject(depth: Array, intrinsics: Intrinsics) -> Array:
    """Each pixel's point in the optical frame: height x width x 3."""
    rows, columns = depth.shape
    x = ((np.arange(columns) - intrinsics.cx) / intrinsics.fx).astype(np.float32)
    y = ((np.arange(rows) - intrinsics.cy) / intrinsics.fy).astype(np.float32)
    return np.stack([depth * x, depth * y[:, None], depth], axis=-1)


def project(points: Array, intrinsics: Intrinsics, shape: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """The row and column of points in the optical frame, and whether each falls in the image. Others get pixel 0, 0."""
    z = np.maximum(points[:, 2], 1e-3)
    row = np.rint(points[:, 1] / z * intrinsics.fy + intrinsics.cy)
    column = np.rint(points[:, 0] / z * intrinsics.fx + intrinsics.cx)
    inside = (points[:, 2] > 0.05) & (row >= 0) & (row < shape[0]) & (column >= 0) & (column < shape[1])
    return (row * inside).astype(np.intp), (column * inside).astype(np.intp), inside


def pixels_of(mask: Array) -> tuple[Array, Array]:
    """The rows and columns of an image's marked pixels, as `np.nonzero` gives them at several times the cost."""
    flat = np.flatnonzero(mask)
    rows = flat // mask.shape[1]
    return rows, flat - rows * mask.shape[1]


def percentiles(values: Array, *ranks: float) -> list[Array]:
    """Along the last axis. For a few hundred values, `np.percentile` spends most of its time on its options."""
    ordered, last = np.sort(values), values.shape[-1] - 1
    places = [(int(place := rank / 100 * last), place % 1) for rank in ranks]
    return [(low := ordered[..., index].astype(float)) + (ordered[..., min(index + 1, last)] - low) * share for index, share in places]


def upright_box(points: Array) -> tuple[Array, Array, float]:
    """The centre, size (length, width, height) and yaw of the tightest upright box, but for a few stray points."""
    yaws = np.radians(np.arange(0, 180, 5))
    low, high = percentiles((points[:, :2] @ np.stack([np.cos(yaws), np.sin(yaws)])).T, 1, 99)
    spans, quarter = high - low, len(yaws) // 2
    along = int(np.argmin(spans * np.roll(spans, quarter)))
    along, across = sorted((along, (along + quarter) % len(yaws)), key=lambda side: -spans[side])
    middle = sum((low[side] + high[side]) / 2 * np.array([np.cos(yaws[side]), np.sin(yaws[side])]) for side in (along, across))
    bottom, top = percentiles(points[:, 2], 1, 99)
    return np.append(middle, (bottom + top) / 2), np.array([spans[along], spans[across], top - bottom]), float(yaws[along])


def in_box(points: Array, box: tuple[Array, Array, float], margin: float) -> Array:
    centre, size, yaw = box
    inside: Array = (np.abs((points - centre) @ turn(yaw)[:3, :3]) <= size / 2 + margin).all(axis=-1)
    return inside


def voxel_keys(points: Array, size: float) -> Array:
    """One integer for each point, equal for points in one voxel."""
    cells = np.floor(points / size).astype(np.int64) + (1 << 20)
    keys: Array = (cells[:, 0] << 42) | (cells[:, 1] << 21) | cells[:, 2]
    return keys


def thin(points: Array, size: float) -> Array:
    """The indices of the first point in each voxel."""
    return np.unique(voxel_keys(points, size), return_index=True)[1]
