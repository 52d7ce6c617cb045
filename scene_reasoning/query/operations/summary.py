"""The net change over a period, grouped by place and told in a few sentences."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from scene_reasoning.query.grounding import events
from scene_reasoning.query.grounding.evidence import unjudged
from scene_reasoning.query.grounding.history import Event
from scene_reasoning.query.grounding.selection import Selector
from scene_reasoning.query.operations.results import place
from scene_reasoning.query.program import Condition
from scene_reasoning.query.speech import inventory, sentence
from scene_reasoning.scene.english import counted, is_plural
from scene_reasoning.scene.records import SceneObject, Summary

_MOST_PLACES = 4


class NetChange(NamedTuple):
    """How one object's state at the end of a period differs from its state at the start."""

    kind: Literal["added", "removed", "moved", "undone"]
    """`undone` is for what came and went again, or was put back."""
    thing: SceneObject
    source: str
    """Where it was, as in "on the desk". Empty if it was not there, or the place has no name."""
    target: str
    confidence: float


def _place_at(selector: Selector, thing: SceneObject, moment: int) -> str:
    return place(Selector(selector.index, selector.index.at(moment), selector.period), thing) or ""


def source_of(selector: Selector, thing: SceneObject, event: Event) -> str:
    """Where an event found the object, in words."""
    before = events.placed(thing, event.source)
    moment = selector.index.calendar.look_before(event.change.latest)
    return (event.change.source_place or _place_at(selector, before, moment)) if before else ""


def target_of(selector: Selector, thing: SceneObject, event: Event) -> str:
    """Where an event left the object, in words."""
    if event is selector.index.history.of(thing)[-1] and thing.state != "gone":
        return place(selector, thing) or ""
    after = events.placed(thing, event.target)
    return (event.change.target_place or _place_at(selector, after, event.change.latest)) if after else ""


def net_changes(selector: Selector, things: Iterable[SceneObject], asked: Iterable[Condition] = ()) -> list[NetChange]:
    """One for each of the things that changed in the selector's period. If a kind of event was `asked` about, it is the last of those."""
    found, deed = [], next((one.kind for one in asked if one.kind in ("added", "put", "removed", "moved") and not one.negated), None)
    for thing in things:
        if not (history := events.matching(deed or "changed", thing, selector.index, selector.period)):
            continue
        first, last = history[-1 if deed else 0], history[-1]
        kind: Literal["added", "removed", "moved", "undone"] = "undone"
        if first.source and last.target:
            kind = "moved" if first is last or math.dist(first.source, last.target) > events.SAME_SPOT else "undone"
        elif first.source or last.target:
            kind = "removed" if first.source else "added"
        confidence = min(first.change.confidence, last.change.confidence)
        found.append(NetChange(kind, thing, source_of(selector, thing, first), target_of(selector, thing, last), confidence))
    return found


def _clauses(changes: Sequence[NetChange]) -> list[str]:
    """For the changes at one place."""
    groups: dict[tuple[str, str], list[SceneObject]] = defaultdict(list)
    for change in changes:
        origin = change.source.partition(" ")[2] if change.kind == "moved" and change.source != change.target else ""
        groups[change.kind, origin].append(change.thing)
    said = []
    for (kind, origin), things in sorted(groups.items()):
        are, have = ("are", "have") if len(things) > 1 or is_plural(things[0].label) else ("is", "has")
        verb = {"added": "appeared", "removed": f"{are} gone", "moved": f"came from {origin}" if origin else f"{have} moved"}[kind]
        said.append(f"{inventory(things, definite=kind != 'added')} {verb}")
    return said


def _joined(clauses: Sequence[str]) -> str:
    return ", ".join([*clauses[:-1], "and " * (len(clauses) > 1) + clauses[-1]])


def told(changes: Sequence[NetChange]) -> str:
    """A sentence for each place, the busiest first. Empty if there are no changes."""
    places: dict[str, list[NetChange]] = defaultdict(list)
    for change in changes:
        if change.kind != "undone":
            places[change.source if change.kind == "removed" else change.target].append(change)
    ordered = sorted(places.items(), key=lambda item: (not item[0], -len(item[1])))
    said = [sentence(f"{where}, " * bool(where) + _joined(_clauses(here))) for where, here in ordered[:_MOST_PLACES]]
    if rest := [change.thing for _, here in ordered[_MOST_PLACES:] for change in here]:
        said.append(f"{counted(len(rest), 'other thing')} changed elsewhere.")
    if undone := [change.thing for change in changes if change.kind == "undone"]:
        said.append(sentence(f"{inventory(undone, most=3)} came and went, or ended up in the same place"))
    return " ".join(said)


def summarize(selector: Selector) -> Summary:
    changes = net_changes(selector, selector.index.everything)
    added, removed, moved = (tuple(one.thing.id for one in changes if one.kind == kind) for kind in ("added", "removed", "moved"))
    return Summary(f"{told(changes) or 'I have seen no change.'} {unjudged(selector)}".strip(), added, removed, moved)
