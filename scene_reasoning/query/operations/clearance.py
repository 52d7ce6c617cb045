"""Whether there is room for a thing: on a surface, or through a gap."""

from itertools import pairwise

import numpy as np

from scene_reasoning.query.grounding import space, uses
from scene_reasoning.query.grounding.evidence import has_looked, require_a_look
from scene_reasoning.query.grounding.selection import YES, Selector
from scene_reasoning.query.grounding.sight import sight_of
from scene_reasoning.query.lexicon import PEOPLE
from scene_reasoning.query.operations.results import Result, one
from scene_reasoning.query.program import VIEWER, Declined, Program, Things
from scene_reasoning.query.speech import describe, metres, the
from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import bottom, gap, plan_gap, reach
from scene_reasoning.scene.english import listed
from scene_reasoning.scene.records import SceneObject

_DEPTH = 0.7
"""A thing of unknown size is taken to be this share of its length deep."""
_ANY_PATCH = (0.25, 0.25)
"""The length and depth in metres that count as room, if no thing is named."""
_HEADROOM = 1.5
_MARGIN = 0.05
"""Metres by which a gap may be mismeasured."""


def _footprints(selector: Selector, things: Things) -> tuple[tuple[float, float], tuple[float, float], int | None]:
    """A thing's least and its likely length and depth, and its id if it is an object of the map. Otherwise its kind gives them."""
    if not things.noun and not things.ids and not things.conditions:
        return _ANY_PATCH, _ANY_PATCH, None
    if things.ids or (things.definite and any(score > YES for _, score in selector.matches(things))):
        thing = one(selector, things)
        sides = max(thing.size[:2]), min(thing.size[:2])
        return sides, sides, thing.id
    noun = selector.index.vocabulary.get(selector.index.nouns.head(things.noun) or "")
    if not noun or noun.abstract or any(condition.kind not in ("color", "material") for condition in things.conditions):
        raise Declined("unsupported", f"I do not know how big {describe(things)} is.")
    if things.plural:
        raise Declined("unsupported", "I can judge the room for one thing at a time.")
    least, likely = noun.size[0], sum(noun.size) / 2
    return (least, least * _DEPTH / 2), (likely, likely * _DEPTH), None


def fit(selector: Selector, program: Program) -> Result:
    things, surface, index = program.operands[0], one(selector, program.operands[1]), selector.index
    least, likely, moving = _footprints(selector, things)
    if space.has_room(surface, likely, index, selector.room, moving):
        require_a_look(selector, surface)
        return Result("yes", f"Yes, {the(surface)} has a free patch of {metres(likely[0])} by {metres(likely[1])}", [surface], 0.8)
    if space.has_room(surface, least, index, selector.room, moving):
        raise Declined("ambiguous", f"It would be tight on {the(surface)}, and depends on how big {describe(things)} is.", (surface,))
    return Result("no", f"No, I see no room for {describe(things)} on {the(surface)}", [surface], 0.7)


def find_space(selector: Selector, program: Program) -> Result:
    """The nearest surfaces with room."""
    things, index = program.operands[0], selector.index
    _, likely, moving = _footprints(selector, things)
    surfaces = [thing for thing in selector.room.objects if space.is_one_of(thing, index, "worktop") and thing.id != moving]
    nearest = sorted(surfaces, key=lambda thing: gap(thing, index.robot))[:8]
    found = [thing for thing in nearest if space.has_room(thing, likely, index, selector.room, moving) and has_looked(selector, thing)][:2]
    if not found:
        raise Declined("not_seen", "I have not seen a surface with enough room.")
    return Result(f"on the {found[0].label}", f"there is room {listed(dict.fromkeys(f'on {the(thing)}' for thing in found))}", found, 0.8)


def _width_needed(selector: Selector, things: Things) -> float:
    noun = "person" if things.noun in PEOPLE or things.noun == VIEWER else things.noun
    widths = [
        float(width) for width, kinds in uses.table("widths").items() if any(selector.index.vocabulary.is_a(noun, kind) for kind in kinds)
    ]
    return widths[0] if widths and not things.conditions else _footprints(selector, things)[1][1] + 2 * _MARGIN


def _widest_opening(selector: Selector, first: SceneObject, second: SceneObject) -> tuple[SceneObject, SceneObject]:
    """The two neighbours, of the ends and all that stands between them, that are farthest apart."""
    room, floor = selector.room, min(bottom(first), bottom(second))
    obstacles = [
        thing
        for thing in room.objects
        if thing.id not in (first.id, second.id) and thing.size[2] > 0.03 and bottom(thing) - floor < _HEADROOM
        if relations.between(thing, first, second) > 0.5 and not room.is_stacked(thing, first) and not room.is_stacked(thing, second)
    ]
    row = [first, *sorted(obstacles, key=lambda thing: plan_gap(first, thing)), second]
    return max(pairwise(row), key=lambda pair: plan_gap(*pair))


def passage(selector: Selector, program: Program) -> Result:
    needed, (first, second) = _width_needed(selector, program.operands[0]), (one(selector, things) for things in program.operands[1:])
    left, right = _widest_opening(selector, first, second)
    width, objects = plan_gap(left, right), [first, second, left, right]
    said = f"the gap between {the(left)} and {the(right)} is about {metres(width)}, and it takes about {metres(needed)}"
    if width < needed - _MARGIN:
        return Result("no", f"No, {said}", objects, 0.85)
    if width < needed + _MARGIN:
        raise Declined("ambiguous", f"It would be tight: {said}.", tuple(objects))
    start, end = np.array(left.position), np.array(right.position)
    way = (end - start)[:2] / np.linalg.norm((end - start)[:2])
    ends = start[:2] + way * (reach(left, *way) + _MARGIN), end[:2] - way * (reach(right, *way) + _MARGIN)
    floor = min(bottom(left), bottom(right)) if selector.room.floor is None else selector.room.floor
    if sight_of(np.column_stack([np.linspace(*ends, 12), np.full(12, floor + 0.2)]), selector.index.scene).share < space.WELL_SEEN:
        raise Declined("not_seen", f"I have not seen enough of the floor there, but {said}.", tuple(objects))
    return Result("yes", f"Yes, {said}", objects, 0.8)
