"""Boxes, pairs of boxes, clouds and top views as the network's numbers."""

from collections.abc import Sequence

import numpy as np

from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.boxes import bulk
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import Point, SceneObject

_TOP_PIXELS, _TOP_METRES = 64, 10.0


def spread(points: Array, count: int) -> Array:
    """So many, evenly through the list. Too few are repeated."""
    chosen: Array = points[np.linspace(0, len(points) - 1, count).round().astype(int)]
    return chosen


def cloud(body: Body, count: int) -> Array:
    """So many of its points, in the unit ball. The box keeps the place and the size that this loses."""
    points = spread(body.points, count).astype(np.float32)
    points[:, :3] -= (points[:, :3].min(axis=0) + points[:, :3].max(axis=0)) / 2
    points[:, :3] /= max(np.linalg.norm(points[:, :3], axis=1).max(), 1e-3)
    return points


def _measures(things: Sequence[SceneObject], viewer: Point, floor: float | None) -> tuple[Array, Array, Array]:
    """Centres from the floor under the viewer, sizes and headings."""
    centres, sizes = np.array([thing.position for thing in things], float), np.array([thing.size for thing in things], float)
    level = (centres[:, 2] - sizes[:, 2] / 2).min() if floor is None else floor
    return centres - (*viewer[:2], level), sizes, np.array([thing.yaw for thing in things])


def boxes(things: Sequence[SceneObject], viewer: Point, floor: float | None) -> Array:
    """Centre, size and heading, with the sides in order of length, and the heights of the bottom and the top."""
    centres, sizes, yaws = _measures(things, viewer, floor)
    turned = 2 * yaws + np.pi * (sizes[:, 1] > sizes[:, 0])
    sides = np.column_stack([sizes[:, :2].max(axis=1), sizes[:, :2].min(axis=1), sizes[:, 2], sizes.max(axis=1), list(map(bulk, things))])
    heights = centres[:, 2:] + sizes[:, 2:] * (-0.5, 0.5)
    parts = [
        np.tanh(centres / (4, 4, 2)),
        np.log(sides + 0.01) + 1,
        np.cos(turned),
        np.sin(turned),
        np.tanh(heights),
        sizes.max(axis=1) > 0.5,
    ]
    return np.column_stack(parts).astype(np.float32)


def pairs(things: Sequence[SceneObject], viewer: Point, floor: float | None) -> Array:
    """How the thing of each row stands to that of each column. All is bounded, so that a larger room brings no new numbers."""
    centres, sizes, yaws = _measures(things, viewer, floor)
    flat = centres[:, 0] + 1j * centres[:, 1]
    offsets, rise = flat[:, None] - flat, centres[:, None, 2] - centres[:, 2]
    seen, local = offsets * np.exp(-1j * np.angle(flat)), offsets * np.exp(-1j * yaws)
    cos, sin = np.abs(np.cos(yaws[:, None] - yaws)), np.abs(np.sin(yaws[:, None] - yaws))
    length, width, height = sizes.T / 2
    along, across = np.abs(local.real) - length, np.abs(local.imag) - width
    outside = np.maximum(along, across)
    apart = np.hypot(
        np.maximum(along - cos * length[:, None] - sin * width[:, None], 0),
        np.maximum(across - sin * length[:, None] - cos * width[:, None], 0),
    )
    step = rise - height[:, None] - height
    gap = np.hypot(np.maximum(apart, apart.T), np.maximum(np.maximum(step, step.T), 0))
    bulks, longest = np.log([bulk(thing) for thing in things]), sizes.max(axis=1)
    ratio, bearing = bulks[:, None] - bulks, seen / (np.abs(seen) + 0.03)
    one_way = [np.tanh(step / 0.15), np.exp(-((step / 0.07) ** 2)), np.tanh(outside / 0.08)]
    parts = [bearing.real, bearing.imag, np.tanh(4 * bearing.real), np.tanh(4 * bearing.imag), np.tanh(rise / 0.06), np.tanh(rise)]
    parts += [np.tanh(ratio), np.tanh(6 * ratio), np.exp(-((ratio / 0.2) ** 2)), np.tanh((longest[:, None] + longest) / 2)]
    parts += [*(np.exp(-gap / scale) for scale in (0.1, 0.4, 1.2)), np.exp(-np.abs(offsets)), *one_way, *(part.T for part in one_way)]
    return np.stack(parts, axis=-1).astype(np.float32)


def top_view(bodies: Sequence[Body], viewer: Point, floor: float | None) -> Array:
    """The colour and the height of the highest point in each cell around the viewer."""
    points = np.concatenate([body.points for body in bodies])
    points = points[np.argsort(points[:, 2])]
    cells = np.floor(((points[:, :2] - viewer[:2]) / _TOP_METRES + 0.5) * _TOP_PIXELS).astype(int)
    inside = ((cells >= 0) & (cells < _TOP_PIXELS)).all(axis=1)
    picture = np.zeros((4, _TOP_PIXELS, _TOP_PIXELS), np.float32)
    heights = points[:, 2] - (points[0, 2] if floor is None else floor)
    picture[:, cells[inside, 1], cells[inside, 0]] = np.column_stack([points[:, 3:], 0.2 + heights / 2])[inside].T
    return picture
