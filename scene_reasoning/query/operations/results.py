"""What an operation returns, and the steps that several operations share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scene_reasoning.query.grounding.pieces import Match, distinct
from scene_reasoning.query.grounding.selection import NO, YES, Selector
from scene_reasoning.query.program import Declined, Things
from scene_reasoning.query.speech import MOST_NAMED, bare, be, name, the
from scene_reasoning.scene import relations
from scene_reasoning.scene.english import listed
from scene_reasoning.scene.records import SceneObject


class Result(NamedTuple):
    answer: str
    sentence: str
    objects: Sequence[SceneObject] = ()
    confidence: float = 1.0


def verdict(score: float, yes: str, no: str, doubt: str, objects: Sequence[SceneObject]) -> Result:
    if NO <= score <= YES:
        raise Declined("ambiguous", f"I am not sure {doubt}.", tuple(objects))
    return Result("yes", f"Yes, {yes}", objects, score) if score > YES else Result("no", f"No, {no}", objects, 1 - score)


def place(selector: Selector, thing: SceneObject) -> str | None:
    """Named by something large enough to go to: a cup on a coaster is on the table."""
    room = selector.room
    carriers = room.supports(thing)
    if below := next(
        (below for below in carriers if below.word == "in" or max(below.base.size[:2]) > 0.45), carriers[-1] if carriers else None
    ):
        return f"{below.word} the {below.base.label}"
    return relations.place_of(thing, room.neighbours(thing), room.floor)


def located(selector: Selector, thing: SceneObject) -> str:
    """As in "the red mug is on the desk"."""
    where = " ".join(filter(None, [place(selector, thing), thing.zone and f"in the {thing.zone}"]))
    return f"{the(thing)} {be(thing, selector.room.moment is not None)} {where or coordinates(thing)}"


def coordinates(thing: SceneObject) -> str:
    return f"at x {thing.position[0]:.1f}, y {thing.position[1]:.1f}"


def which_one(selector: Selector, things: Things, found: Sequence[Match]) -> Declined:
    choices = [" ".join(filter(None, [f"the {name(thing)}", place(selector, thing)])) for thing, _ in found[:MOST_NAMED]]
    more = f", or one of {len(found) - MOST_NAMED} more" * (len(found) > MOST_NAMED)
    return Declined("ambiguous", f"Which {bare(things)} do you mean: {listed(choices, 'or')}{more}?", tuple(thing for thing, _ in found))


def grouped(found: Sequence[Match], value_of: Callable[[SceneObject], str | None]) -> dict[str, list[SceneObject]]:
    """The commonest value first. Those with no value are left out."""
    groups = defaultdict(list)
    for thing, _ in found:
        if value := value_of(thing):
            groups[value].append(thing)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def candidates(selector: Selector, things: Things, with_gone: bool = False) -> list[Match]:
    return distinct(selector.room, selector.referents(things, with_gone), single=not things.plural)


def one(selector: Selector, things: Things, with_gone: bool = False) -> SceneObject:
    found = candidates(selector, things, with_gone)
    if len(found) > 1:
        raise which_one(selector, things, found)
    return found[0].thing
