"""States that the boxes show: clear, blocked, upright or lying, and room for a thing."""

import math

import numpy as np

from scene_reasoning.query.grounding import uses
from scene_reasoning.query.grounding.graph import Index, Room
from scene_reasoning.query.grounding.sight import box_points
from scene_reasoning.query.lexicon import SHAPE_STATES
from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import bottom, plan_gap, radius, reach, top
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.relations import degree

WELL_SEEN = 0.7
"""The share of a place that must have been seen before it is called clear."""
_ACCESS = 0.6
"""Metres in front of a door or a cupboard that must be free to use it."""
_CELL = 0.02


def is_one_of(thing: SceneObject, index: Index, kinds: str) -> bool:
    """Whether it is among a list of kinds in data/uses.yaml."""
    return any(index.vocabulary.is_a(thing.label, kind) for kind in uses.table("kinds")[kinds])


def is_loose(thing: SceneObject, index: Index) -> bool:
    """Neither furniture, nor built in, nor a floor covering."""
    noun = index.vocabulary.get(thing.label)
    return not (noun and (noun.fixed or noun.role != "object")) and not is_one_of(thing, index, "furnishing")


def is_piled(thing: SceneObject, index: Index, room: Room) -> bool:
    """Whether it carries, or is carried by, another loose thing."""
    others = (other for other in room.around(thing, radius(thing)) if other.id != thing.id and is_loose(other, index))
    return is_loose(thing, index) and any(room.is_stacked(thing, other) for other in others)


def blocks(thing: SceneObject, other: SceneObject, index: Index, room: Room) -> float:
    """The degree to which a thing stands in a zone, or just before an object's face. The face is the side that the robot sees."""
    noun = index.vocabulary.get(thing.label)
    if (noun and noun.fixed) or thing.size[2] < 0.03 or thing.label == other.label:
        return 0.0
    if zone := index.zone_of(other):
        return float(index.is_within(thing, zone, touching=True) and not room.support(thing))
    if room.is_stacked(thing, other) or bottom(thing) > top(other) - 0.05 or top(thing) < bottom(other) + 0.02:
        return 0.0
    toward = np.subtract(index.robot.position[:2], other.position[:2])
    along = np.array([math.cos(other.yaw), math.sin(other.yaw)])
    across = np.array([-along[1], along[0]])
    # A door or a cupboard faces along its shorter side.
    squarish = max(other.size[:2]) < 1.2 * min(other.size[:2])
    normal = max((along, across), key=lambda axis: abs(axis @ toward)) if squarish else along if other.size[0] < other.size[1] else across
    x, y = (normal * np.sign(normal @ toward)).tolist()
    dx, dy = thing.position[0] - other.position[0], thing.position[1] - other.position[1]
    ahead, aside = dx * x + dy * y - reach(other, x, y), abs(dx * y - dy * x) - reach(other, y, -x) - reach(thing, y, -x) / 2
    return min(degree(ahead, 0.03), degree(-aside, 0.05), degree(min(_ACCESS, 0.7 * max(other.size)) - plan_gap(thing, other), 0.08))


def is_passage(place: SceneObject, index: Index) -> bool:
    """Whether "clear" means that nothing blocks it, and not that nothing is on it."""
    return bool(index.zone_of(place)) or is_one_of(place, index, "passage")


def occupants(place: SceneObject, index: Index, room: Room, blocking: bool = False) -> list[SceneObject]:
    """What keeps a place from being clear."""
    near = [thing for thing in room.around(place, radius(place) + _ACCESS) if thing.id != place.id]
    if blocking or is_passage(place, index):
        return [thing for thing in near if blocks(thing, place, index, room) > 0.5]
    carried = [thing for thing in near if any(below.base.id == place.id for below in room.supports(thing))]
    return [thing for thing in carried if not ((noun := index.vocabulary.get(thing.label)) and noun.fixed)]


def _posture(thing: SceneObject, index: Index) -> float | None:
    """1 for upright and 0 for lying. Only a kind that stands on its shorter end shows this in its box."""
    (narrow, wide), height = sorted(thing.size[:2]), thing.size[2]
    if not is_one_of(thing, index, "tall") or is_one_of(thing, index, "squat"):
        return None
    return 0.9 if height > 1.1 * wide else 0.1 if height < 0.75 * wide and height < 1.3 * narrow else None


def state(words: str, thing: SceneObject, index: Index, room: Room) -> float | None:
    """The degree to which an object is in a state of SHAPE_STATES, or None if the map cannot tell."""
    kind = SHAPE_STATES[words]
    if kind == "loose":
        return float(is_loose(thing, index))
    if kind == "occupied":
        return None if (clear := state("clear", thing, index, room)) is None else 1 - clear
    if kind in ("upright", "lying"):
        upright = _posture(thing, index)
        return upright if upright is None or kind == "upright" else 1 - upright
    if occupants(thing, index, room, kind == "blocked"):
        return {"clear": 0.1, "blocked": 0.85}.get(kind)
    # What holds things out of sight, or holds a liquid, may be full although nothing is listed in it.
    open_to_view = kind == "blocked" or is_passage(thing, index) or is_one_of(thing, index, "open")
    open_to_view |= words == "clear" and not is_loose(thing, index)
    if not open_to_view or thing.state == "unconfirmed" or index.sight(thing).share < WELL_SEEN:
        return None
    return 0.85 if kind == "clear" else 0.15


def has_room(surface: SceneObject, footprint: tuple[float, float], index: Index, room: Room, moving: int | None = None) -> bool:
    """Whether a rectangle fits on a surface, along or across it, between what is there. It erodes an occupancy grid."""
    from scipy.ndimage import minimum_filter

    cells = [min(max(round(side / _CELL), 1), 300) for side in surface.size[:2]]
    shares = np.stack(np.meshgrid(*((np.arange(count) + 0.5) / count - 0.5 for count in cells), [0.5], indexing="ij"), -1)
    points, free = box_points(surface, shares.reshape(-1, 3))[:, :2], np.ones(cells[0] * cells[1], bool)
    for thing in room.around(surface, radius(surface)):
        if thing.id not in (surface.id, moving) and (
            top(thing) > top(surface) > bottom(thing) - relations.HIDDEN_BASE or room.is_stacked(thing, surface)
        ):
            cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
            free &= (np.abs((points - thing.position[:2]) @ [[cos, -sin], [sin, cos]]) > np.divide(thing.size[:2], 2)).any(axis=1)
    windows = (
        [math.ceil(side * count / max(whole, _CELL)) or 1 for side, count, whole in zip(sides, cells, surface.size, strict=False)]
        for sides in (footprint, footprint[::-1])
    )
    return any(minimum_filter(free.reshape(cells), window, mode="constant").any() for window in windows)
