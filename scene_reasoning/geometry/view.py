"""A frame prepared for geometry: small, smoothed, and with its own measured noise."""

from copy import copy
from functools import cached_property

import cv2
import numpy as np

from scene_reasoning.scene.frame import Array, Frame, Pose
from scene_reasoning.scene.transforms import transform, unproject

WIDTHS = (320, 480)
"""The longer side of the working images is half the frame's, within these numbers of pixels."""
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3, 40], [1, -1, 0, 0], [0.5, 0.5, -1, 0]])


class View:
    """`picture` keeps the frame's resolution; every other image has the working size."""

    def __init__(self, frame: Frame, world_from_camera: Pose, max_range: float, keyframe: int = 0) -> None:
        self.keyframe, self.stamp, self.picture, self.pose = keyframe, frame.stamp, frame.color, world_from_camera
        rows, columns = frame.depth.shape
        scale = min(1.0, float(np.clip(0.5, *np.divide(WIDTHS, max(rows, columns)))))
        self.shape = (round(rows * scale), round(columns * scale))
        self.intrinsics = frame.intrinsics.scaled(self.shape[1] / columns, self.shape[0] / rows)
        raw = cv2.resize(_fill_cracks(frame.depth), self.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        self.noise = _measure_noise(raw)
        """One standard deviation of each reading, in metres."""
        self.depth = _smooth(raw, self.noise)
        self.solid = (self.depth > 0) & (self.depth <= max_range)
        """Readings that are trusted as surfaces. Those beyond the range only show free space."""

    def at(self, world_from_camera: Pose) -> "View":
        """The same images at another pose."""
        moved = copy(self)
        moved.pose = world_from_camera
        return moved

    @cached_property
    def color(self) -> Array:
        return cv2.resize(self.picture, self.shape[::-1], interpolation=cv2.INTER_AREA)

    @cached_property
    def tones(self) -> Array:
        return tones(self.color)

    @cached_property
    def points(self) -> Array:
        """In the optical frame."""
        return unproject(self.depth, self.intrinsics)

    @property
    def heights(self) -> Array:
        """Each pixel's z in the world."""
        found: Array = self.points @ self.pose[2, :3].astype(np.float32) + np.float32(self.pose[2, 3])
        return found

    @cached_property
    def normals(self) -> Array:
        """In the optical frame, facing the camera; zero at the edges of surfaces."""
        points = cv2.blur(self.points, (5, 5))
        normals = np.cross(cv2.Sobel(points, cv2.CV_32F, 0, 1, ksize=5), cv2.Sobel(points, cv2.CV_32F, 1, 0, ksize=5))
        normals /= np.sqrt(np.einsum("ijk,ijk->ij", normals, normals))[..., None] + 1e-12
        normals[cv2.dilate((self.edges | ~self.solid).view(np.uint8), np.ones((7, 7), np.uint8)) > 0] = 0
        return normals

    @cached_property
    def edges(self) -> Array:
        """Pixels beside a jump in depth, whose colour and depth may belong to different things."""
        nearest, farthest = self._around()
        jumps: Array = farthest - nearest > 0.04 * self.depth + 3 * self.noise
        return jumps

    @property
    def flying(self) -> Array:
        """Pixels at a jump whose depth is that of neither side, as when a reading mixes the two."""
        nearest, farthest = self._around()
        between: Array = np.minimum(self.depth - nearest, farthest - self.depth) > 0.01 * self.depth + 2 * self.noise
        return between & self.edges

    def _around(self) -> tuple[Array, Array]:
        """The nearest and the farthest reading among each pixel and its neighbours."""
        kernel = np.ones((3, 3), np.uint8)
        return cv2.erode(np.where(self.depth > 0, self.depth, np.inf), kernel), cv2.dilate(self.depth, kernel)

    @cached_property
    def bands(self) -> Array:
        """Local contrast at three scales, coarse first, which exposure and white balance leave alone."""
        gray = np.log(cv2.cvtColor(self.color, cv2.COLOR_RGB2GRAY).astype(np.float32) + 25)
        blurred = [cv2.GaussianBlur(gray, (0, 0), sigma) for sigma in (14, 6, 2.5, 1)]
        return np.stack([blurred[level + 1] - blurred[level] for level in range(3)])

    @cached_property
    def sample(self) -> Array:
        """A sparse grid of its surface points, in the optical frame."""
        grid: Array = self.points[4::8, 4::8][self.solid[4::8, 4::8]]
        return grid

    @property
    def extent(self) -> Array:
        """The low and the high corner of the box around its camera and its readings, however far, in the world."""
        points = self.pose[:3, :3].astype(np.float32) @ self.points.reshape(-1, 3).T
        corners: Array = np.array([points.min(axis=1, initial=0), points.max(axis=1, initial=0)]) + self.pose[:3, 3]
        return corners

    def world_points(self, mask: Array) -> Array:
        return transform(self.pose, self.points.reshape(-1, 3).compress(mask.ravel(), axis=0))


def tones(color: Array) -> Array:
    """Brightness and two opponent colours, scaled so that shading moves a pixel little."""
    level, red, yellow = cv2.split(cv2.transform(color.astype(np.float32), _OPPONENTS))
    return cv2.merge([0.25 * cv2.log(level), cv2.divide(red, level), cv2.divide(yellow, level)])


def _fill_cracks(depth: Array) -> Array:
    """Closes the one-pixel gaps that reprojected depth has, where the readings around them agree."""
    kernel = np.ones((3, 3), np.uint8)
    closed = cv2.morphologyEx(depth, cv2.MORPH_CLOSE, kernel)
    return np.where((depth == 0) & (cv2.dilate(depth, kernel) < 1.05 * closed), closed, depth)


def _measure_noise(depth: Array) -> Array:
    """The scatter about the local plane at each range, which includes any coarse steps in the stored depth."""
    kernel = np.ones((7, 7), np.uint8)
    nearest = cv2.erode(depth, kernel)
    flat = ((nearest > 0) & (cv2.dilate(depth, kernel) - nearest < 0.06 + 0.05 * depth))[::2, ::2]
    ranges, scatter = depth[::2, ::2][flat], np.abs(depth - cv2.blur(depth, (7, 7)))[::2, ::2][flat]
    if len(ranges) < 200:
        return 0.003 + 0.002 * depth**2
    groups = np.array_split(np.argsort(ranges), 6)
    centres = np.array([ranges[group].mean() for group in groups])
    sigmas = np.maximum.accumulate([np.percentile(scatter[group], 90) / 1.64 for group in groups])
    growth = np.maximum(1, depth / centres[-1]) ** 2
    return np.asarray(np.maximum(np.interp(depth, centres, sigmas) * growth, 0.001), np.float32)


def _smooth(depth: Array, noise: Array) -> Array:
    valid = depth > 0
    if not valid.any():
        return depth
    smooth = cv2.bilateralFilter(depth, 7, float(min(0.04, 4 * np.median(noise[valid]))), 2.5)
    return np.where(valid, smooth, 0)
