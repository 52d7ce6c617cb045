"""The changes that a perfect memory reports, given what each visit saw."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.sight import Seen


class TrueChange(NamedTuple):
    """A change that is due in one visit. A replace is a remove and an add."""

    visit: int
    source: Thing | None
    target: Thing | None
    optional: bool = False
    """Seen too poorly to be demanded, or to say in which visit it is due."""

    @property
    def type(self) -> Literal["add", "remove", "move"]:
        return "add" if self.source is None else "remove" if self.target is None else "move"

    @property
    def thing(self) -> Thing:
        return next(thing for thing in (self.target, self.source) if thing)


class _End(NamedTuple):
    """The visits that may show that a thing came or went. It is `sure` if the first of them shows that clearly."""

    visits: list[int]
    sure: bool


def due_changes(states: Sequence[Sequence[Thing]], seen: Callable[[Thing, int], Seen]) -> list[TrueChange]:
    """`states` holds what is there in each visit, and `seen` says how well a visit saw a thing's place."""
    stays: dict[int, dict[Thing, list[int]]] = {}
    for visit, things in enumerate(states):
        for thing in things:
            stays.setdefault(thing.id, {}).setdefault(thing, []).append(visit)

    def revealed(thing: Thing, before: Sequence[int], after: Sequence[int]) -> _End:
        known, visits = max((seen(thing, visit) for visit in before), default=Seen.NOT), []
        for visit in after if known else ():
            if seen(thing, visit):
                visits.append(visit)
            if seen(thing, visit) == Seen.CLEARLY:
                return _End(visits, known == Seen.CLEARLY and len(visits) == 1)
        return _End(visits, False)

    changes: list[TrueChange] = []
    for places in stays.values():
        known = {thing: stay for thing, stay in places.items() if any(seen(thing, visit) for visit in stay)}
        for old, new in pairwise([None, *known, None]):
            left = revealed(old, known[old], range(known[old][-1] + 1, len(states))) if old else None
            came = revealed(new, range(known[new][0]), known[new]) if new else None
            changes += _told(old, left, new, came)
    return sorted(changes, key=lambda change: change.visit)


def _is_slight(old: Thing, new: Thing) -> bool:
    """Whether a move is so short that a person might or might not mention it."""
    return math.dist(old.centre, new.centre) < min(0.3, 0.08 + 0.4 * float(old.model.size.max()))


def _told(old: Thing | None, left: _End | None, new: Thing | None, came: _End | None) -> Iterator[TrueChange]:
    if left and came and left.sure and came.sure and came.visits <= left.visits:
        if came.visits < left.visits:
            yield TrueChange(came.visits[0], None, new)
        yield TrueChange(left.visits[0], old, new, optional=bool(old and new and _is_slight(old, new)))
        return
    # Even a clearly seen end is optional if the other end might be seen too, since the two could then be told as one move.
    if left:
        plain = not came or came.sure or left.visits < came.visits[:1]
        yield from (TrueChange(visit, old, None, not (left.sure and plain)) for visit in left.visits)
    if came:
        plain = not left or left.sure or not left.visits or came.visits < left.visits[:1]
        yield from (TrueChange(visit, None, new, not (came.sure and plain)) for visit in came.visits)
    if left and came and not (left.sure and came.sure):
        yield from (TrueChange(visit, None, new, optional=True) for visit in left.visits if visit not in came.visits)
