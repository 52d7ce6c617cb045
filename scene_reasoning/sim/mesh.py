"""Painted triangles, and the flat arrays that the ray caster reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.spatial.transform import Rotation

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.sim.bvh import build

Vector: TypeAlias = Sequence[float] | Array
_CREASE = 0.75
"""A corner whose smooth normal has a lower cosine to its face's lies on a sharp edge."""


@dataclass(frozen=True, eq=False)
class Paint:
    """A surface's colour, texture and gloss."""

    rgb: Vector = (255, 255, 255)
    """sRGB from 0 to 255. It tints the texture."""
    texture: Array | None = None
    """Height x width x 3, uint8. It repeats, and v counts up from its last row."""
    gloss: float = 0.0
    tile: float | None = None
    """The metres that the texture covers on a box. Without it, the texture is stretched over each face."""


def pose(position: Vector = (0, 0, 0), yaw: float = 0.0) -> Pose:
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, -sin, 0, position[0]], [sin, cos, 0, position[1]], [0, 0, 1, position[2]], [0, 0, 0, 1]], dtype=float)


def moved(transform: Pose, points: Vector | Sequence[Vector]) -> Array:
    return np.asarray(points) @ transform[:3, :3].T + transform[:3, 3]


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Double-sided triangles. Each array has a row for each triangle."""

    corners: Array
    normals: Array
    uv: Array
    paint: Array
    """Indices into `paints`."""
    paints: tuple[Paint, ...]

    @staticmethod
    def of(vertices: Array, faces: Array, uv: Array, paint: Paint) -> "Mesh":
        """Shaded smoothly across shared vertices. `uv` is given for each corner of each face."""
        corners = vertices[faces]
        areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        sums = np.zeros(vertices.shape)
        np.add.at(sums, faces, areas[:, None])
        smooth, flat = unit(sums)[faces], unit(areas)[:, None]
        normals = np.where((smooth * flat).sum(-1, keepdims=True) > _CREASE, smooth, flat)
        keep = np.linalg.norm(areas, axis=1) > 1e-12
        return Mesh(corners[keep], normals[keep], uv[keep], np.zeros(keep.sum(), np.int32), (paint,))

    def at(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Mesh":
        return replace(self, corners=self.corners + np.array([x, y, z]))

    def turned(self, axes: str, *degrees: float) -> "Mesh":
        matrix = Rotation.from_euler(axes, degrees if len(degrees) > 1 else degrees[0], degrees=True).as_matrix()
        return replace(self, corners=self.corners @ matrix.T, normals=self.normals @ matrix.T)

    def scaled(self, x: float, y: float, z: float) -> "Mesh":
        factors = np.array([x, y, z])
        return replace(self, corners=self.corners * factors, normals=unit(self.normals / factors))

    def grounded(self) -> "Mesh":
        """Centred in x and y, with its lowest point at z = 0."""
        low, high = self.bounds
        return self.at(-(low[0] + high[0]) / 2, -(low[1] + high[1]) / 2, -low[2])

    @cached_property
    def bounds(self) -> Array:
        return np.stack([self.corners.min(axis=(0, 1)), self.corners.max(axis=(0, 1))])

    @cached_property
    def tree(self) -> tuple[Array, Array, Array, Array]:
        """The BVH's boxes and links, each triangle as a corner and two edges in the leaves' order, and that order."""
        corners = np.ascontiguousarray(self.corners, np.float32)
        boxes, links, order = build(corners)
        edges = corners[order]
        edges[:, 1:] -= edges[:, :1]
        return boxes, links, edges, order

    @cached_property
    def surface(self) -> tuple[Array, Array, Array, Array, Array, Array]:
        """Normals, uv and paint indices; then for each paint its tint and gloss, and its offset, height and width in the texels."""
        textures = [np.full((1, 1, 3), 255, np.uint8) if paint.texture is None else paint.texture for paint in self.paints]
        offsets = np.cumsum([0] + [texture.size // 3 for texture in textures[:-1]])
        return (
            np.ascontiguousarray(self.normals, np.float32),
            np.ascontiguousarray(self.uv, np.float32),
            self.paint.astype(np.int32),
            np.array([[*np.divide(paint.rgb, 255), paint.gloss] for paint in self.paints], np.float32),
            np.array([[offset, *texture.shape[:2]] for offset, texture in zip(offsets, textures, strict=True)], np.int64),
            np.concatenate([texture.reshape(-1, 3) for texture in textures]),
        )


def join(*meshes: Mesh) -> Mesh:
    paints = tuple(dict.fromkeys(paint for mesh in meshes for paint in mesh.paints))
    return Mesh(
        np.concatenate([mesh.corners for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.uv for mesh in meshes]),
        np.concatenate([np.array([paints.index(paint) for paint in mesh.paints])[mesh.paint] for mesh in meshes]),
        paints,
    )
