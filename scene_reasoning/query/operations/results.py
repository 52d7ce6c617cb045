"""What an operation returns, and the steps that several operations share."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scene_reasoning.query.grounding import conditions
from scene_reasoning.query.grounding.events import SAME_SPOT
from scene_reasoning.query.grounding.selection import NO, YES, Match, Selector
from scene_reasoning.query.program import Declined, Things
from scene_reasoning.query.speech import MOST_OFFERED, bare, be, metres, the
from scene_reasoning.scene import relations
from scene_reasoning.scene.english import listed
from scene_reasoning.scene.records import SceneObject

_NAMED = 0.5


class Result(NamedTuple):
    """A short answer, the sentence that says it, and the objects that it is about."""

    answer: str
    sentence: str
    objects: Sequence[SceneObject] = ()
    confidence: float = 1.0
    landmarks: Sequence[SceneObject] = ()
    """Objects that only say where the others are."""


def verdict(score: float, yes: str, no: str, doubt: str, objects: Sequence[SceneObject]) -> Result:
    if NO <= score <= YES:
        raise Declined("ambiguous", f"I am not sure {doubt}.", tuple(objects))
    return Result("yes", f"Yes, {yes}", objects, score) if score > YES else Result("no", f"No, {no}", objects, 1 - score)


def place(selector: Selector, thing: SceneObject) -> str | None:
    """Named by something large enough to go to: a cup on a coaster is on the table."""
    room = selector.room
    # What stands there today says nothing about a thing that has gone.
    last = selector.index.history.of(thing)[-1:] if thing.state == "gone" else []
    if last and last[0].source and math.dist(last[0].source, thing.position) < SAME_SPOT and last[0].change.source_place:
        return last[0].change.source_place
    carriers = room.supports(thing)
    # A doubtful name is no help in finding a place, if what is under it has a surer one.
    carriers = [below for below in carriers if below.base.confidence >= _NAMED] or carriers
    if below := next(
        (below for below in carriers if below.word == "in" or max(below.base.size[:2]) > 0.45), carriers[-1] if carriers else None
    ):
        return f"{below.word} {below.base.name or f'the {below.base.label}'}"
    return relations.place_of(thing, room.neighbours(thing), room.floor)


def located(selector: Selector, thing: SceneObject) -> str:
    """As in "the red mug is on the desk"."""
    where = " ".join(filter(None, [place(selector, thing), thing.zone and f"in the {thing.zone}"]))
    return f"{the(thing)} {be(thing, selector.room.moment is not None)} {where or coordinates(thing)}"


def coordinates(thing: SceneObject) -> str:
    return f"at x {thing.position[0]:.1f}, y {thing.position[1]:.1f}"


def which_one(selector: Selector, things: Things, found: Sequence[Match]) -> Declined:
    choices = [" ".join(filter(None, [the(thing), place(selector, thing)])) for thing, _ in found[:MOST_OFFERED]]
    if len(set(choices)) < len(choices):
        choices = [f"{said} {_side_or_distance(selector, thing)}" for said, (thing, _) in zip(choices, found, strict=False)]
    more = f", or one of {len(found) - MOST_OFFERED} more" * (len(found) > MOST_OFFERED)
    said = f"Which {bare(things)} do you mean: {listed(choices, 'or')}{more}?"
    return Declined("ambiguous", said, tuple(thing for thing, _ in found), things)


def _side_or_distance(selector: Selector, thing: SceneObject) -> str:
    """Tells apart things that look alike and share a place."""
    right, _ = conditions.offset(thing, selector.index.robot, selector.index.robot)
    return f"{metres(math.dist(thing.position[:2], selector.index.robot.position[:2]))} away to my {'right' if right > 0 else 'left'}"


def grouped(found: Sequence[Match], value_of: Callable[[SceneObject], str | None]) -> dict[str, list[SceneObject]]:
    """The commonest value first. Those with no value are left out."""
    groups = defaultdict(list)
    for thing, _ in found:
        if value := value_of(thing):
            groups[value].append(thing)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def one(selector: Selector, things: Things, with_gone: bool = False) -> SceneObject:
    found = selector.referents(things, with_gone)
    if len(found) > 1:
        raise which_one(selector, things, found)
    return found[0].thing
