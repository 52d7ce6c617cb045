"""How objects stand to each other. Boxes are a few centimetres wrong, and hold only what was seen.

A relation is a degree from 0 to 1: it holds above a half, and near a half the boxes cannot tell.
"""

import math
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from scene_reasoning.scene.boxes import area, bottom, bulk, cover, gap, plan_gap, radius, reach, top
from scene_reasoning.scene.records import Point, SceneObject
from scene_reasoning.scene.vocabulary import ROOT, Trait, load_vocabulary

CONTACT = 0.08
"""Surfaces this close in height may touch."""
HIDDEN_BASE = 0.3
"""This much of an object's foot may be missing from its box: a monitor's stand, or what another object hides."""
UNSEEN_EDGE = 0.3
"""A worktop may reach this far past its box."""


class Support(NamedTuple):
    word: Literal["on", "in"]
    base: SceneObject


def degree(margin: float, doubt: float) -> float:
    """1 for a margin of `doubt` or more, and 0 for its negative or less."""
    return min(max(0.5 + margin / (2 * doubt), 0.0), 1.0)


def _has(thing: SceneObject, trait: Trait) -> bool:
    noun = load_vocabulary().get(thing.label)
    return noun is not None and trait in noun.traits


def _is_container(thing: SceneObject) -> bool:
    noun = load_vocabulary().get(thing.label)
    return noun is not None and noun.holds and "flat" not in noun.traits


class _Evidence(IntEnum):
    """That one thing carries another, strongest first."""

    TOUCH = 0
    WITHIN_FURNITURE = 1
    PAST_THE_SEEN_EDGE = 2
    HIDDEN_FOOT = 3


def _carries(base: SceneObject, thing: SceneObject) -> tuple[_Evidence, Literal["on", "in"]] | None:
    """How a base would carry a thing that is over its footprint."""
    step, lift = bottom(thing) - top(base), bottom(thing) - bottom(base)
    broad = area(base) > max(1.5 * area(thing), 0.1)
    if step > CONTACT:
        return (_Evidence.HIDDEN_FOOT, "on") if step <= HIDDEN_BASE and broad else None
    smaller, furniture = bulk(thing) < bulk(base), _has(base, "furniture")
    heaped = step < 0.02 and _has(base, "open")
    sunk = step < -min(CONTACT, base.size[2] / 3)
    if _is_container(base) and smaller and (heaped or sunk) and lift > -0.03 and cover(thing, base, margin=0.02) >= 0.5:
        if not furniture:
            return _Evidence.TOUCH, "in"
        # Furniture's box may take in its raised back or what stands on it, and nothing sticks out through its top.
        return _Evidence.WITHIN_FURNITURE, "on" if top(thing) > top(base) - 0.02 else "in"
    if step >= -(CONTACT if broad else min(CONTACT, max(base.size[2] / 2, 0.03))):
        return (_Evidence.TOUCH, "on") if thing.position[2] > base.position[2] and top(thing) > top(base) - 0.03 else None
    # A seat, a bed or shelves carry things well below their top. Below a table's top is under it.
    if not smaller or lift < min(CONTACT, base.size[2] / 4) or not (area(base) > 0.3 or furniture):
        return None
    return None if _has(base, "worktop") and step < -0.2 and top(thing) < top(base) else (_Evidence.WITHIN_FURNITURE, "on")


def _is_just_past(base: SceneObject, thing: SceneObject, floor: float | None) -> bool:
    """Nothing floats: what is level with a worktop and just past the part that was seen stands on the rest of it."""
    level = abs(bottom(thing) - top(base)) < CONTACT / 2 and area(base) > 2 * area(thing)
    return level and _has(base, "worktop") and plan_gap(thing, base) < UNSEEN_EDGE and not hangs(thing, floor)


def support_of(thing: SceneObject, others: Iterable[SceneObject], floor: float | None) -> Support | None:
    """What directly carries a thing: the plate, not the table under the plate."""
    found = []
    for base in others:
        if base.id == thing.id or math.dist(thing.position[:2], base.position[:2]) > radius(base) + UNSEEN_EDGE:
            continue
        # A large thing seen in two pieces does not carry itself.
        if not (carried := _carries(base, thing)) or (base.label == thing.label and max(base.size) > 0.8):
            continue
        evidence, word = carried
        if cover(thing, base, margin=CONTACT if max(base.size[:2]) > 1 else 0.08 * max(base.size[:2])) < 0.5:
            if not _is_just_past(base, thing, floor):
                continue
            evidence = _Evidence.PAST_THE_SEEN_EDGE
        # A chair whose back alone shows over a table is not on it.
        if _has(thing, "furniture") and (evidence or cover(thing, base) < 1 or max(thing.size) < load_vocabulary()[thing.label].size[0]):
            continue
        if not on_floor(thing, floor) or (on_floor(base, floor) and (word == "in" or bottom(thing) > top(base) - 0.03)):
            found.append((evidence, area(base), base.id, Support(word, base)))
    return min(found)[-1] if found else None


def on_floor(thing: SceneObject, floor: float | None) -> bool:
    return floor is not None and bottom(thing) - floor <= CONTACT


def stands_on_floor(thing: SceneObject, floor: float | None) -> bool:
    """For a thing that nothing else carries: whether the floor does, allowing for legs and feet that were not seen."""
    hidden = 0.8 if _has(thing, "legs") else HIDDEN_BASE
    return floor is not None and bottom(thing) - floor <= hidden


def hangs(thing: SceneObject, floor: float | None) -> bool:
    """For a thing that nothing else carries: whether it is a flat, upright thing well above the floor, as on a wall."""
    depth, width = sorted(thing.size[:2])
    raised = floor is not None and bottom(thing) - floor > 0.6 and not stands_on_floor(thing, floor)
    return raised and width > 0.1 and depth < 0.15 and min(width, thing.size[2]) > 2.5 * depth


def above(thing: SceneObject, other: SceneObject) -> float:
    """Over it or on it. A picture on the wall behind a sofa is above the sofa."""
    clear = bottom(thing) - top(other)
    if clear < -2 * CONTACT or thing.position[2] <= other.position[2]:
        return 0.0
    return min(degree(clear + CONTACT, CONTACT / 2), degree(0.02 + min(0.4 * max(clear, 0), 0.25) - plan_gap(thing, other), 0.02))


def under(thing: SceneObject, other: SceneObject) -> float:
    """Below it, or between its legs."""
    sheltered = 0.0
    if (_has(other, "worktop") or _has(other, "legs")) and bulk(thing) < bulk(other) and thing.position[2] < top(other) - CONTACT:
        low = _has(other, "worktop") or top(thing) < bottom(other) + other.size[2] / 2
        sheltered = low * degree(cover(thing, other, margin=0.05) - 0.35, 0.15)
    return max(sheltered, above(other, thing))


def _mean_length(thing: SceneObject, other: SceneObject) -> float:
    return (max(thing.size) + max(other.size)) / 2


def beside(thing: SceneObject, other: SceneObject) -> float:
    """Next to it. Larger things are neighbours across a wider gap."""
    limit = min(0.2 + 0.3 * _mean_length(thing, other), 0.65)
    return degree(limit - gap(thing, other), 0.3 * limit)


def near(thing: SceneObject, other: SceneObject) -> float:
    limit = min(0.55 + 0.35 * _mean_length(thing, other), 1.1)
    return degree(limit - gap(thing, other), 0.3 * limit)


def between(thing: SceneObject, first: SceneObject, second: SceneObject) -> float:
    """In the lane that joins two others, seen from above, and at about their height."""
    (x, y, _), (ax, ay, _), (bx, by, _) = thing.position, first.position, second.position
    span = math.hypot(bx - ax, by - ay)
    if span < 0.01:
        return 0.0
    ux, uy = (bx - ax) / span, (by - ay) / span
    along, across = (x - ax) * ux + (y - ay) * uy, abs((y - ay) * ux - (x - ax) * uy)
    inside = min(along - reach(first, ux, uy) / 2, span - along - reach(second, ux, uy) / 2)
    lane = max(reach(first, -uy, ux), reach(second, -uy, ux), 0.2 * span) + reach(thing, -uy, ux) / 2
    level = min(top(thing) - min(bottom(first), bottom(second)), max(top(first), top(second)) - bottom(thing)) + HIDDEN_BASE
    return min(degree(inside, 0.03), degree(lane - across, 0.25 * lane), degree(level, CONTACT))


def offset(thing: SceneObject, other: SceneObject, viewer: Point) -> tuple[float, float]:
    """How far a thing is to the right of another and how far behind it, for a viewer who turns to look at the other."""
    sight = math.atan2(other.position[1] - viewer[1], other.position[0] - viewer[0])
    dx, dy = thing.position[0] - other.position[0], thing.position[1] - other.position[1]
    return dx * math.sin(sight) - dy * math.cos(sight), dx * math.cos(sight) + dy * math.sin(sight)


def toward(side: str, right: float, behind: float) -> float:
    """Whether an offset is to the `left`, `right`, `front` or `behind`. It must lean that way by more than a few degrees."""
    ahead, aside = {"left": (-right, behind), "right": (right, behind), "front": (-behind, right), "behind": (behind, right)}[side]
    return degree(ahead - 0.15 * abs(aside), 0.03 + 0.1 * abs(aside))


def exceeds(first: float, second: float) -> float:
    """Whether one length is greater than another."""
    return degree(first - second - 1e-4, 0.005 + 0.05 * max(first, second))


def equals(first: float, second: float) -> float:
    """Whether two lengths are about the same."""
    limit = 0.01 + 0.15 * max(first, second)
    return degree(limit - abs(first - second), limit / 3)


def higher(thing: SceneObject, other: SceneObject) -> float:
    return degree(thing.position[2] - other.position[2] - 1e-4, 0.03)


def landmark_for(thing: SceneObject, others: Iterable[SceneObject]) -> SceneObject | None:
    """The best thing to find it by: close, and no smaller than itself."""
    close = [
        other
        for other in others
        if other.id != thing.id
        and math.dist(thing.position[:2], other.position[:2]) < radius(thing) + radius(other) + 1.5
        and other.label not in (thing.label, ROOT)
        and bulk(other) > 0.7 * bulk(thing)
        and near(thing, other) > 0.5
    ]
    return min(close, key=lambda other: gap(thing, other) - 0.3 * min(bulk(other), 1) - 0.2 * other.confidence, default=None)


def place_of(thing: SceneObject, others: Sequence[SceneObject], floor: float | None) -> str | None:
    """Where a thing is, in words: "on the desk", "in the bowl", "on the floor", "near the sofa"."""
    if support := support_of(thing, others, floor):
        return f"{support.word} the {support.base.label}"
    if stands_on_floor(thing, floor):
        return "on the floor"
    if hangs(thing, floor):
        return "on the wall"
    landmark = landmark_for(thing, others)
    return f"near the {landmark.label}" if landmark else None
