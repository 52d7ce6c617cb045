"""The degree to which one object meets one condition."""

import math
from collections.abc import Callable

from scene_reasoning.query.grounding.graph import Index, Room
from scene_reasoning.query.lexicon import values_of
from scene_reasoning.query.program import SIDES
from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import bottom, bulk, cover, gap, top
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.relations import CONTACT, degree, equals, exceeds

UNKNOWN = 0.48
"""The degree of what was not seen well enough to tell."""
LARGE = 0.5
"""A thing is large if its longest side passes this, in metres."""
REACH = dict.fromkeys(("on", "in", "held", "of", "with", "under", "above", "hanging"), 0.4) | {
    "beside": 0.9,
    "at": 0.9,
    "near": 1.5,
    "blocking": 0.9,
}
"""These relations never hold across a wider gap."""
MEASURES: dict[str, Callable[[SceneObject], float]] = {
    "big": bulk,
    "tall": lambda thing: thing.size[2],
    "wide": lambda thing: max(thing.size[:2]),
    "long": lambda thing: max(thing.size),
    "high": lambda thing: thing.position[2],
}
OPPOSITES = {"small": "big", "short": "tall", "narrow": "wide", "low": "high"}
_ALIKE = {
    "white": ("beige", "gray"), "gray": ("black", "beige", "blue"), "beige": ("brown", "yellow"), "brown": ("orange", "red", "black"),
    "red": ("orange", "pink"), "yellow": ("orange", "green"), "blue": ("purple", "green", "black"), "purple": ("pink",),
    "round": ("cylindrical",), "square": ("rectangular",), "fabric": ("leather",), "plastic": ("rubber",), "ceramic": ("stone",),
}  # fmt: skip
"""Values that a camera, or the asker, may take for each other. Each pair is given once."""


def attribute(kind: str, words: str, thing: SceneObject) -> float:
    wanted = values_of(words)
    if kind == "size":
        (narrow, wide), height = sorted(thing.size[:2]), thing.size[2]
        large, upright = exceeds(max(thing.size), LARGE), max(exceeds(height, wide), exceeds(height, 1.2))
        slender = exceeds(max(thing.size), 2 * sorted(thing.size)[1])
        by_word = {"large": large, "small": 1 - large, "tall": upright, "short": 1 - upright, "long": slender}
        return by_word.get(wanted.pop(), exceeds(max(thing.size), 3 * narrow))
    value = getattr(thing, kind)
    if value is None:
        return UNKNOWN
    return 1.0 if value in wanted else 0.35 * any(other in _ALIKE.get(value, ()) or value in _ALIKE.get(other, ()) for other in wanted)


def outdoes(kind: str, thing: SceneObject, other: SceneObject) -> float:
    if kind in OPPOSITES:
        return outdoes(OPPOSITES[kind], other, thing)
    return relations.higher(thing, other) if kind == "high" else exceeds(MEASURES[kind](thing), MEASURES[kind](other))


def distance(thing: SceneObject, other: SceneObject) -> float:
    """For ranking. It is the gap, with the centres to tell apart things that both touch."""
    return gap(thing, other) + 0.05 * math.dist(thing.position[:2], other.position[:2])


def offset(thing: SceneObject, other: SceneObject, robot: SceneObject) -> tuple[float, float]:
    """How far to the right of another, and how far behind it. The robot's own sides go by its heading."""
    if other is not robot:
        return relations.offset(thing, other, robot.position)
    dx, dy = thing.position[0] - robot.position[0], thing.position[1] - robot.position[1]
    return dx * math.sin(robot.yaw) - dy * math.cos(robot.yaw), -dx * math.cos(robot.yaw) - dy * math.sin(robot.yaw)


def _carried(word: str, thing: SceneObject, base: SceneObject, index: Index, room: Room) -> float:
    furniture = index.vocabulary.is_a(base.label, "furniture")
    holds = (noun := index.vocabulary.get(base.label)) is not None and noun.holds
    for below in room.supports(thing):
        if below.base.id == base.id:
            if word in (below.word, "at"):
                return 1.0
            # People say "in" of shelves, beds and armchairs, and a box cannot always tell a heaped bowl from a lid.
            loose = any(index.vocabulary.is_a(base.label, kind) for kind in ("shelf", "seat", "bed"))
            return (0.9 if loose else 0.7 * (holds and not furniture)) if word == "in" else 0.6 if furniture else 0.3
    # A hob and its counter, or two parts of one table, share a top.
    level = abs(bottom(thing) - top(base)) < CONTACT and bulk(thing) < bulk(base) and max(base.size) > LARGE
    return 0.8 * (word != "in" and level and cover(thing, base, 0.03) >= 0.5 and not room.is_stacked(thing, base))


def relation(kind: str, thing: SceneObject, other: SceneObject, index: Index, room: Room) -> float:
    if kind in SIDES:
        return relations.toward(kind, *offset(thing, other, index.robot))
    if kind in MEASURES or kind in OPPOSITES:
        return outdoes(kind, thing, other)
    match kind:
        case "on" | "in":
            return _carried(kind, thing, other, index, room)
        case "held":
            return _carried("at", thing, other, index, room)
        case "with":
            return max(_carried("at", other, thing, index, room), 0.4 * (gap(thing, other) < CONTACT))
        case "at":
            return max(_carried("at", thing, other, index, room), 0.9 * relations.beside(thing, other))
        case "of" | "hanging":
            return max(_carried("at", thing, other, index, room), degree(0.1 - gap(thing, other), 0.05) * (bulk(thing) < bulk(other)))
        case "beside":
            close = relations.beside(thing, other)
            return close and close * (not room.is_stacked(thing, other))
        case "near":
            return relations.near(thing, other)
        case "far":
            return degree(gap(thing, other) - 1.5, 0.4)
        case "under":
            below = relations.under(thing, other)
            return below and below * (not any(carrier.base.id == other.id for carrier in room.supports(thing)))
        case "above":
            return relations.above(thing, other)
        case "same_size":
            return equals(bulk(thing), bulk(other))
        case "same_height":
            return equals(thing.size[2], other.size[2])
        case "same_kind":
            return float(thing.label == other.label)
        case "same_place":
            lowest = [[below.base.id for below in room.supports(one)][-1:] for one in (thing, other)]
            return float(lowest[0] == lowest[1]) if any(lowest) else UNKNOWN
    first, second = (getattr(one, kind.removeprefix("same_")) for one in (thing, other))
    return UNKNOWN if first is None or second is None else float(first == second)
