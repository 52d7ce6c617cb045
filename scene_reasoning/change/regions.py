"""The places that may have changed, and what the captioning network is shown of them."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from scene_reasoning.geometry.cloud import Cloud
from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import FREE, RECOLORED, VisibilityTest, patches
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import inverse, project, thin, transform

RADII = (0.06, 0.6)
"""Smaller regions are grown to the first, and larger ones are not objects."""
_LINK = 0.05
"""Changed points this near are one region."""
_MARGIN = 1.2
_VOXEL = 0.01


class Region(NamedTuple):
    centre: Array
    radius: float


class Feed(NamedTuple):
    """How much of a place the network is shown."""

    size: int
    views: int
    points: int


def find_regions(pairs: Iterable[VisibilityTest]) -> list[Region]:
    """Where either view of any pair shows a surface that the other contradicts. Those with the most evidence come first."""
    points = np.concatenate([np.empty((0, 3)), *(found for pair in pairs for side in (pair, pair.back) for found in _contradicted(side))])
    if not len(points):
        return []
    links = KDTree(points).query_pairs(_LINK, output_type="ndarray")
    _, groups = connected_components(coo_array((np.ones(len(links)), links.T), shape=(len(points),) * 2), directed=False)
    regions: list[Region] = []
    for group in np.argsort(-np.bincount(groups), kind="stable"):
        region = around(points[groups == group])
        if region.radius <= RADII[1] and all(np.linalg.norm(region.centre - one.centre) > one.radius for one in regions):
            regions.append(region)
    return regions


def around(points: Array) -> Region:
    low, high = np.percentile(points, [2, 98], axis=0)
    return Region((low + high) / 2, max(RADII[0], float(np.linalg.norm(high - low)) / 2))


def _contradicted(pair: VisibilityTest) -> Iterator[Array]:
    marked = patches(pair.view, (pair.verdicts == FREE) | (pair.verdicts == RECOLORED))
    if marked.any():
        points = pair.view.world_points(marked)
        yield points[thin(points, _LINK / 2)]


class Observation:
    """The views of one time. Each method gives the network's input for that time."""

    def __init__(self, views: Sequence[View], feed: Feed) -> None:
        self.views, self._feed = views, feed

    @cached_property
    def _cloud(self) -> Array:
        """Position and colour, in the order of x."""
        cloud = Cloud(_VOXEL)
        for view in self.views:
            cloud.add(view)
        return np.hstack([cloud.points, cloud.colors / np.float32(255)])[np.argsort(cloud.points[:, 0], kind="stable")]

    def of_region(self, region: Region) -> dict[str, Array] | None:
        """From the views that show it largest, repeated if they are too few. None if it is hidden from all."""
        if not (windows := self._windows(region)):
            return None
        reach = _MARGIN * region.radius
        near = self._cloud[slice(*(bisect(self._cloud[:, 0], region.centre[0] + side) for side in (-reach, reach)))]
        near = near[np.abs(near[:, 1] - region.centre[1]) < reach] - np.array([*region.centre, 0, 0, 0])
        near = near[np.linalg.norm(near[:, :3], axis=1) < reach]
        return self._input([window.images(region, self._feed.size) for window in windows[: self._feed.views]], near, np.ones(len(near)))

    def shows(self, region: Region) -> bool:
        return bool(self._windows(region))

    def picture(self, region: Region, width: int, height: int) -> Array:
        """Of a region that it shows, with its surroundings."""
        window = self._windows(region)[0]
        return window._replace(reach=2.5 * window.reach).color(width)[(width - height) // 2 :][:height]

    def _windows(self, region: Region) -> list["_Window"]:
        windows = [window for view in self.views if (window := _window(view, region))]
        return sorted(windows, key=lambda window: -window.reach * (1 - window.hidden))

    def of_room(self) -> dict[str, Array]:
        size, points = (self._feed.size,) * 2, self._cloud[:, :3]
        images = [
            (cv2.resize(view.picture, size, interpolation=cv2.INTER_AREA), _levels(view.depth, 0, 6, size), _viewpoint(view, np.zeros(3)))
            for view in self.views
        ]
        # The paper's points are the vertices of meshes, which are dense on objects and sparse on floors and walls.
        low, high = np.percentile(points, [3, 97], axis=0)
        bare = (points < low + np.array([0.12, 0.12, 0.04])).any(axis=1) | (points[:, :2] > high[:2] - 0.12).any(axis=1)
        return self._input(images, self._cloud, np.where(bare, 0.01, 1))

    def _input(self, images: Sequence[tuple[Array, Array, Array]], points: Array, weights: Array) -> dict[str, Array]:
        colors, depths, viewpoints = map(np.stack, zip(*(images[k % len(images)] for k in range(self._feed.views)), strict=True))
        order = np.argsort(np.random.default_rng(0).exponential(size=len(points)) / weights)
        chosen = np.resize(points[order[: self._feed.points]], (self._feed.points, 6))
        return {"colors": colors, "depths": depths, "viewpoints": viewpoints, "points": chosen.astype(np.float16)}


class _Window(NamedTuple):
    """Where a view shows a region, in the pixels of its working size."""

    view: View
    row: float
    column: float
    reach: float
    distance: float
    hidden: float
    """The share of its middle that something nearer covers."""

    def color(self, size: int) -> Array:
        scale = self.view.picture.shape[1] / self.view.shape[1]
        square = _square(self.view.picture, self.row * scale, self.column * scale, self.reach * scale)
        return cv2.resize(square, (size, size), interpolation=cv2.INTER_AREA if len(square) > size else cv2.INTER_LINEAR)

    def images(self, region: Region, size: int) -> tuple[Array, Array, Array]:
        square, span = _square(self.view.depth, self.row, self.column, self.reach), 2 * region.radius
        depth = _levels(square, self.distance - span, self.distance + span, (size, size))
        return self.color(size), depth, _viewpoint(self.view, region.centre)


def _window(view: View, region: Region) -> _Window | None:
    centre = transform(inverse(view.pose), region.centre[None])
    (row,), (column,), (inside,) = project(centre, view.intrinsics, view.shape)
    distance = centre[0, 2]
    if not inside or distance < 1.5 * region.radius:
        return None
    reach = _MARGIN * region.radius * view.intrinsics.fx / distance
    half = int(reach / 2)
    core = view.depth[max(0, row - half) : row + half + 1, max(0, column - half) : column + half + 1]
    hidden = ((core > 0) & (core < distance - _MARGIN * region.radius - 0.1)).mean()
    return _Window(view, row + 0.5, column + 0.5, reach, distance, hidden) if hidden <= 0.5 else None


def _square(image: Array, row: float, column: float, reach: float) -> Array:
    """Zero beyond the image."""
    side = max(2, round(2 * reach))
    shift = np.array([[1, 0, round(side / 2 - column)], [0, 1, round(side / 2 - row)]], float)
    return cv2.warpAffine(image, shift, (side, side), flags=cv2.INTER_NEAREST)


def _levels(depth: Array, near: float, far: float, size: tuple[int, int]) -> Array:
    """From 1 at `near` to 255 at `far`, and 0 without a reading."""
    depth = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.where(depth > 0, 1 + 254 * np.clip((depth - near) / (far - near), 0, 1), 0).astype(np.uint8)


def _viewpoint(view: View, origin: Array) -> Array:
    """The camera's position, and the cosine and sine of its yaw and pitch."""
    x, y, z = view.pose[:3, 2]
    yaw = np.arctan2(y, x)
    return np.array([*(view.pose[:3, 3] - origin), np.cos(yaw), np.sin(yaw), np.hypot(x, y), z], np.float32)
