"""The solids that procedural models are made of. Their front faces -y."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scene_reasoning.scene.frame import Array
from scene_reasoning.sim.mesh import Mesh, Paint, Vector, join, unit

_QUAD = np.array([[0, 1, 2], [0, 2, 3]])
_SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


def _quad(corner: Array, right: Array, up: Array, paint: Paint) -> Mesh:
    repeats = np.linalg.norm([right, up], axis=1) / paint.tile if paint.tile else 1
    return Mesh.of(corner + _SQUARE @ np.stack([right, up]), _QUAD, (_SQUARE * repeats)[_QUAD], paint)


def panel(width: float, height: float, paint: Paint) -> Mesh:
    """Upright, with the middle of its lower edge at the origin."""
    return _quad(np.array([-width / 2, 0, 0]), np.array([width, 0, 0]), np.array([0, 0, height]), paint)


def sheet(width: float, depth: float, paint: Paint) -> Mesh:
    """Level, with its centre at the origin."""
    return _quad(np.array([-width / 2, -depth / 2, 0]), np.array([width, 0, 0]), np.array([0, depth, 0]), paint)


def box(width: float, depth: float, height: float, paint: Paint) -> Mesh:
    """With the centre of its underside at the origin."""
    x, y, z = np.diag([width, depth, height])
    low = -(x + y) / 2
    sides = [(low, x, z), (low + x, y, z), (low + x + y, -x, z), (low + y, -y, z), (low + z, x, y), (low, x, y)]
    return join(*(_quad(*side, paint) for side in sides))


def _skin(grid: Array, paint: Paint) -> Mesh:
    """The surface through rings of points. The texture goes once around, and evenly along."""
    rings, around = grid.shape[:2]
    along = np.cumsum([0, *np.linalg.norm(np.diff(grid[:, 0], axis=0), axis=1)])
    uv = np.dstack(np.meshgrid(np.linspace(0, 1, around), along / along[-1])).reshape(-1, 2)
    first = np.arange(rings * around).reshape(rings, around)[:-1, :-1].reshape(-1, 1, 1)
    faces = (first + np.array([0, 1, around + 1, around])[_QUAD]).reshape(-1, 3)
    return Mesh.of(grid.reshape(-1, 3), faces, uv[faces], paint)


def lathe(profile: Sequence[Vector] | Array, paint: Paint, sides: int = 24) -> Mesh:
    """Points (radius, z) turned about the z axis."""
    points = np.array(profile, float)
    steps = unit(np.diff(points, axis=0))
    # A doubled point makes a sharp rim, since the rings on its two sides then share no vertex.
    sharp = (steps[1:] * steps[:-1]).sum(axis=1) < 0.6
    radius, z = np.repeat(points, [1, *(1 + sharp), 1], axis=0).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    return _skin(np.dstack([-radius * np.sin(angle), radius * np.cos(angle), z + 0 * angle]), paint)


def cylinder(radius: float, height: float, paint: Paint) -> Mesh:
    return lathe([(0, 0), (radius, 0), (radius, height), (0, height)], paint)


def ball(radius: float, paint: Paint, sides: int = 20) -> Mesh:
    """With its centre at the origin."""
    angle = np.linspace(0, np.pi, sides // 2 + 3)
    return lathe(radius * np.column_stack([np.sin(angle), -np.cos(angle)]), paint, sides)


def egg(x: float, y: float, z: float, paint: Paint) -> Mesh:
    """An ellipsoid with these radii and its centre at the origin."""
    return ball(1, paint, 14).scaled(x, y, z)


def cushion(width: float, depth: float, height: float, radius: float, paint: Paint) -> Mesh:
    """A box with rounded edges."""
    quarter = np.linspace(1e-6, np.pi / 2 - 1e-6, 4)
    around = np.concatenate([*(quarter + k * np.pi / 2 for k in range(4)), quarter[:1]])
    rise = np.concatenate([quarter - np.pi / 2, quarter])[:, None]
    outwards = np.dstack([np.cos(rise) * np.cos(around), np.cos(rise) * np.sin(around), np.sin(rise) + 0 * around])
    grid = radius * outwards + np.sign(outwards) * (np.array([width, depth, height]) / 2 - radius)
    return _skin(np.concatenate([grid[:1] * (0, 0, 1), grid, grid[-1:] * (0, 0, 1)]), paint).at(z=height / 2)


def tube(path: Sequence[Vector] | Array, radius: float | Vector, paint: Paint) -> Mesh:
    """Closed at both ends. The radius is one number, or one for each point."""
    points = np.array(path, float)
    ahead = unit(np.gradient(points, axis=0))
    side, sides = np.eye(3)[np.abs(ahead[0]).argmin()], []
    for direction in ahead:
        side = unit(side - direction * (side @ direction))
        sides.append(side)
    angle = np.linspace(0, 2 * np.pi, 11)[:, None]
    outwards = np.array(sides)[:, None] * np.cos(angle) + np.cross(ahead, sides)[:, None] * np.sin(angle)
    grid = points[:, None] + np.reshape(radius, (-1, 1, 1)) * outwards
    ends = points[[0, -1], None] + 0 * angle
    return _skin(np.concatenate([ends[:1], grid[:1], grid, grid[-1:], ends[1:]]), paint)


def arc(width: float, height: float, start: float, end: float) -> Array:
    """Points on an upright ellipse with these radii, between two angles in degrees from +x towards +z."""
    angle = np.radians(np.linspace(start, end, 13))
    return np.column_stack([width * np.cos(angle), 0 * angle, height * np.sin(angle)])


def mirrored(mesh: Mesh) -> Mesh:
    """A mesh together with its mirror image in x."""
    return join(mesh, mesh.scaled(-1, 1, 1))


def fourfold(mesh: Mesh, x: float, y: float) -> Mesh:
    """A copy at each corner of a rectangle, as for legs."""
    return mirrored(join(mesh.at(x, y), mesh.at(x, -y)))


def disc(radius: float, paint: Paint) -> Mesh:
    """Upright, with its centre at the origin, showing the circle that fits in the texture."""
    flat = lathe([(0, 0), (radius, 0)], paint).turned("x", 90)
    return replace(flat, uv=flat.corners[..., ::2] / (2 * radius) + 0.5)
