"""Frames into a point cloud, beside Open3D's VoxelBlockGrid."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from scene_reasoning.bench.figures import Figure, Figures, seconds
from scene_reasoning.bench.inputs import Input
from scene_reasoning.geometry.cloud import Cloud
from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Frame
from scene_reasoning.scene.transforms import inverse, transform, unproject

VOXEL, NEAR = 0.01, 0.02
MOST_FRAMES, ROUNDS = 20, 2


def integrate(given: Input) -> Figures:
    """Each builds its cloud twice, and its quicker round counts, so that neither pays for compiling or first use."""
    frames, reach = given.frames(MOST_FRAMES), given.settings.max_range
    ours, points = min((_ours(frames, reach) for _ in range(ROUNDS)), key=lambda result: result[0])
    theirs, grid = min((_open3d(frames, reach) for _ in range(ROUNDS)), key=lambda result: result[0])
    height, width = frames[0].depth.shape
    yield Figure(f"a {width}x{height} frame at 1 cm", 1000 * ours / len(frames), "ms")
    yield Figure("the same in Open3D", 1000 * theirs / len(frames), "ms")
    yield Figure("faster than Open3D", theirs / ours, "times", least=2)
    surface = grid.extract_point_cloud().point.positions.numpy()
    yield Figure("Open3D's points within 2 cm of ours", _percent(near := _near(surface, points)), "%", least=95)
    # It draws surface behind the outline of each thing, where the camera saw nothing.
    measured = near.copy()
    for frame in frames:
        readings = transform(frame.map_from_camera, unproject(frame.depth, frame.intrinsics)[frame.depth > 0])
        measured[~measured] = _near(surface[~measured], readings)
    yield Figure("the same, of those within 2 cm of any reading", _percent(near[measured]), "%")


def _near(points: Array, others: Array) -> Array:
    found: Array = np.isfinite(KDTree(others, 64, False, balanced_tree=False).query(points, distance_upper_bound=NEAR)[0])
    return found


def _percent(marked: Array) -> float | None:
    return 100 * float(marked.mean()) if len(marked) else None


def _ours(frames: Sequence[Frame], reach: float) -> tuple[float, Array]:
    cloud = Cloud(VOXEL)
    return sum(seconds(lambda frame: cloud.add(View(frame, frame.map_from_camera, reach)), frame) for frame in frames), cloud.points


def _open3d(frames: Sequence[Frame], reach: float) -> tuple[float, Any]:
    """Only its own two calls are timed: not the grid's allocation, the images' conversion or the points' extraction."""
    # Its type stubs refuse the calls that its own manual shows.
    open3d = import_module("open3d")
    core, geometry = open3d.core, open3d.t.geometry
    grid = geometry.VoxelBlockGrid(("tsdf", "weight", "color"), (core.float32, core.uint16, core.uint16), (1, 1, 3), VOXEL, 16, 10_000)

    def add(depth: object, color: object, *camera: object) -> None:
        grid.integrate(grid.compute_unique_block_coordinates(depth, *camera, 1000.0, reach), depth, color, *camera, 1000.0, reach)

    total = 0.0
    for frame in frames:
        fx, fy, cx, cy = frame.intrinsics
        images = (geometry.Image(np.ascontiguousarray(one)) for one in (np.rint(frame.depth * 1000).astype(np.uint16), frame.color))
        camera = core.Tensor(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])), core.Tensor(inverse(frame.map_from_camera))
        total += seconds(partial(add, *images, *camera))
    return total, grid
