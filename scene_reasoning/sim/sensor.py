"""The noise of a structured-light camera, and the pose error of a robot's localisation."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.sim.mesh import Vector, unit
from scene_reasoning.sim.render import View

_RANGE = (0.35, 8.0)
_STEPS = 348.0
"""Disparity steps at 1 m: eighths of a pixel, with a 75 mm baseline and a focal length of 580 pixels."""


def noisy_color(view: View, gain: Vector, rng: Generator) -> Array:
    """Blurred by the lens, exposed with a gain for each channel, and grainy."""
    color = cv2.transform(cv2.GaussianBlur(view.color, (3, 3), 0.6), np.diag(gain))
    color += rng.integers(-3, 4, color.shape, np.int8)
    return color.clip(0, 255).astype(np.uint8)


def noisy_depth(view: View, rng: Generator) -> Array:
    """Noise that grows with the square of depth, disparity steps, ragged edges, and holes at edges, at grazing angles and at random."""
    height, width = view.depth.shape

    def field(grain: int) -> Array:
        return cv2.resize(rng.standard_normal((height // grain + 1, width // grain + 1), np.float32), (width, height))

    columns, rows = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    depth = cv2.remap(view.depth, columns + 0.7 * field(3), rows + 0.7 * field(3), cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    luck = field(4)
    edge = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0.05 * depth
    holes = (edge & (luck > 0)) | (view.facing < 0.13 + 0.04 * luck) | (field(12) > 2.2) | (depth < _RANGE[0]) | (depth > _RANGE[1])
    # Interpolating a field shrinks its deviation to two thirds.
    depth = (depth + 1.5 * field(2) * (0.001 + 0.0014 * depth**2)).clip(0.1, 2 * _RANGE[1])
    depth = np.round(_STEPS / np.round(_STEPS / depth), 3)
    depth[holes] = 0
    return depth


def pose_error(rng: Generator, metres: float, degrees: float) -> Array:
    """A shift and a rotation vector with these RMS sizes, mostly in the floor's plane as a wheeled robot's are."""
    return rng.standard_normal((2, 3)) * unit(np.array([[1, 1, 0.4], [0.3, 0.3, 1]])) * [[metres], [np.radians(degrees)]]


def mislocated(world_from_camera: Pose, error: Array) -> Pose:
    wrong = world_from_camera.copy()
    wrong[:3, 3] += error[0]
    wrong[:3, :3] = Rotation.from_rotvec(error[1]).as_matrix() @ wrong[:3, :3]
    return wrong


class Faults(NamedTuple):
    """How one real camera falls short of the ideal."""

    offset: tuple[float, float]
    """Pixels by which depth is misregistered to colour."""
    step: float
    """Metres between the values that depth is stored in."""
    darkest: float
    """Surfaces darker than this, of 255, give no depth."""
    blur: float
    smoothing: float
    """The radius in pixels over which the camera rounds off creases in depth."""

    @classmethod
    def draw(cls, rng: Generator) -> "Faults":
        x, y = rng.normal(0, 1.5, 2).tolist()
        step, darkest, smoothing = (float(rng.choice(some)) for some in ([0.001, 0.001, 0.01, 0.04], [0, 15, 30], [0.5, 2, 4]))
        return cls((x, y), step, darkest, rng.uniform(0.3, 1.3), smoothing)

    def applied(self, color: Array, depth: Array, rng: Generator) -> tuple[Array, Array]:
        """With an exposure and a white balance that differ from frame to frame."""
        gain = rng.uniform(0.7, 1.1) * (1 + rng.uniform(-0.1, 0.1) * np.array([1, 0, -1]))
        color = cv2.GaussianBlur(color, (0, 0), self.blur)
        depth = cv2.bilateralFilter(depth.astype(np.float32), -1, 0.05, self.smoothing)
        depth = np.round(depth / self.step) * self.step * (cv2.blur(color.max(axis=2), (7, 7)) >= self.darkest)
        shift = np.column_stack([np.eye(2), self.offset])
        depth = cv2.warpAffine(depth.astype(np.float32), shift, depth.shape[::-1], flags=cv2.INTER_NEAREST)
        return cv2.transform(color, np.diag(gain)), depth
