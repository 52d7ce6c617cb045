"""The degree to which an object's history meets a condition."""

import math
from dataclasses import replace
from itertools import pairwise

from scene_reasoning.query.grounding.graph import Index
from scene_reasoning.query.grounding.history import Event
from scene_reasoning.query.times import Period
from scene_reasoning.scene.records import Point, SceneObject

SAME_SPOT = 0.15
"""A thing put back within this distance, in metres, is where it was."""


def placed(thing: SceneObject, point: Point | None) -> SceneObject | None:
    """The object as it stood at another point. What carries it today says nothing about then."""
    return point and replace(thing, position=point, support=None)


def matching(kind: str, thing: SceneObject, index: Index, period: Period) -> list[Event]:
    """Its events of one kind, oldest first."""
    events = index.history.of(thing, period, kind)
    if kind != "moved":
        return events
    # Taken away and brought back somewhere else is moved too.
    every = index.history.of(thing, period)
    returns = [
        Event("move", old.source, new.target, new.change)
        for old, new in pairwise(every)
        if (old.kind, new.kind) == ("remove", "add") and old.source and new.target and math.dist(old.source, new.target) > SAME_SPOT
    ]
    return sorted(events + returns, key=lambda event: event.change.latest)


def happened(kind: str, thing: SceneObject, index: Index, period: Period) -> float:
    events = matching(kind, thing, index, period)
    if kind in ("stayed", "stayed_on"):
        if not events:
            return float(thing.state != "gone")
        # With no time given, "where it was" is before its last change.
        before = placed(thing, events[0 if period.words else -1].source)
        if before is None or thing.state == "gone":
            return 0.0
        bases = [[below.base.id for below in index.now.supports(one)][-1:] for one in (before, thing)]
        return float(math.dist(before.position, thing.position) <= SAME_SPOT or (kind == "stayed_on" and bases[0] == bases[1]))
    # Unless a closed period is asked about, what came back is not missing, and what left again is not new.
    undone = period.end == math.inf and {"removed": thing.state != "gone", "added": thing.state == "gone"}.get(kind, False)
    return float(bool(events) and not undone)
