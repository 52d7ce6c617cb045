"""Level transforms: a shift and a turn about the vertical. Gravity fixes roll and pitch, so the map is corrected only by these."""

import math

import numpy as np

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.transforms import heading, inverse, transform, turn

ARMS = 1.5 * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)], float)
"""Points round a pose that stand for it in a fit, at about the range of what a camera sees. In metres."""


def level_pose(position: Array, yaw: float) -> Pose:
    pose = turn(yaw)
    pose[:3, 3] = position
    return pose


def footprint(camera: Pose) -> Pose:
    """The level frame at a camera's position that turns with it. It follows the image's x axis, or y if that is nearly vertical."""
    x, y, _ = camera[:3, 0 if abs(camera[2, 0]) < 0.8 else 1]
    return level_pose(camera[:3, 3], math.atan2(y, x))


def implied(map_from_camera: Pose, world_from_camera: Pose) -> Pose:
    """The level `world_from_map` that best explains one camera's pose in both frames."""
    turned = world_from_camera[:3, :3] @ map_from_camera[:3, :3].T
    pose = turn(math.atan2(turned[1, 0] - turned[0, 1], turned[0, 0] + turned[1, 1]))
    return level_pose(world_from_camera[:3, 3] - transform(pose, map_from_camera[:3, 3]), heading(pose))


def blended(first: Pose, second: Pose, share: float) -> Pose:
    """The level pose that lies a share of the way from the first to the second."""
    step = inverse(first) @ second
    return level_pose((1 - share) * first[:3, 3] + share * second[:3, 3], heading(first) + share * heading(step))


def level_fit(source: Array, target: Array, weights: Array) -> Pose:
    """The weighted least-squares level transform from one set of points (N x 3) to another (Kabsch in the plane)."""
    start, end = np.average(source, axis=0, weights=weights), np.average(target, axis=0, weights=weights)
    moments = (weights[:, None] * (source - start)).T @ (target - end)
    yaw = math.atan2(moments[0, 1] - moments[1, 0], moments[0, 0] + moments[1, 1])
    return level_pose(end - transform(turn(yaw), start), yaw)
