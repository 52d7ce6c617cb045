"""Measures of objects' upright boxes, in metres."""

import math

from scene_reasoning.scene.records import SceneObject

_SAMPLES = tuple((along, across) for along in (-0.375, -0.125, 0.125, 0.375) for across in (-0.375, -0.125, 0.125, 0.375))
_CORNERS = ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5))


def bottom(thing: SceneObject) -> float:
    return thing.position[2] - thing.size[2] / 2


def top(thing: SceneObject) -> float:
    return thing.position[2] + thing.size[2] / 2


def area(thing: SceneObject) -> float:
    return thing.size[0] * thing.size[1]


def bulk(thing: SceneObject) -> float:
    """The side of a cube of its volume. Each side is padded, so that a sheet or a box seen from one side still has some."""
    (length, width, height), pad = thing.size, 0.02 + 0.05 * max(thing.size)
    return math.pow((length + pad) * (width + pad) * (height + pad), 1 / 3)


def radius(thing: SceneObject) -> float:
    """Of the circle around its footprint."""
    return math.hypot(thing.size[0], thing.size[1]) / 2


def _footprint(thing: SceneObject, shares: tuple[tuple[float, float], ...]) -> list[tuple[float, float]]:
    cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
    (x, y, _), (length, width, _) = thing.position, thing.size
    return [(x + a * length * cos - b * width * sin, y + a * length * sin + b * width * cos) for a, b in shares]


def _local(points: list[tuple[float, float]], thing: SceneObject) -> list[tuple[float, float]]:
    cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
    x, y, _ = thing.position
    return [((px - x) * cos + (py - y) * sin, (py - y) * cos - (px - x) * sin) for px, py in points]


def cover(thing: SceneObject, other: SceneObject, margin: float = 0.0) -> float:
    """The share of a thing's footprint that lies within `margin` of another's."""
    length, width = other.size[0] / 2 + margin, other.size[1] / 2 + margin
    return sum(abs(a) <= length and abs(b) <= width for a, b in _local(_footprint(thing, _SAMPLES), other)) / len(_SAMPLES)


def plan_gap(first: SceneObject, second: SceneObject) -> float:
    """The distance between two footprints, 0 where they overlap."""
    nearest, apart = math.inf, False
    for one, other in ((first, second), (second, first)):
        corners = _local(_footprint(one, _CORNERS), other)
        length, width = other.size[0] / 2, other.size[1] / 2
        along, across = zip(*corners, strict=True)
        apart |= min(along) > length or max(along) < -length or min(across) > width or max(across) < -width
        nearest = min(nearest, *(math.hypot(max(abs(a) - length, 0), max(abs(b) - width, 0)) for a, b in corners))
    return nearest if apart else 0.0


def gap(first: SceneObject, second: SceneObject) -> float:
    """The distance between two boxes, 0 where they touch."""
    return math.hypot(plan_gap(first, second), max(bottom(first) - top(second), bottom(second) - top(first), 0))


def reach(thing: SceneObject, x: float, y: float) -> float:
    """Half its footprint's extent along a unit direction."""
    cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
    return (thing.size[0] * abs(x * cos + y * sin) + thing.size[1] * abs(y * cos - x * sin)) / 2
