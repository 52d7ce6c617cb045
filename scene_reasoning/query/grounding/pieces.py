"""Perception may list one thing twice, or a large thing in pieces. Answers count it once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scene_reasoning.query.grounding.conditions import LARGE
from scene_reasoning.query.grounding.graph import Room, clearances
from scene_reasoning.scene.boxes import bottom, bulk, cover, gap, top
from scene_reasoning.scene.records import SceneObject

_TOUCH = 0.1


class Match(NamedTuple):
    thing: SceneObject
    score: float


def _are_one(first: SceneObject, second: SceneObject, single: bool) -> bool:
    small, large = sorted((first, second), key=bulk)
    shared = min(top(small), top(large)) - max(bottom(small), bottom(large))
    if shared > 0.6 * small.size[2] and (small.label == large.label or bulk(large) < 1.5 * bulk(small)) and cover(small, large) > 0.7:
        return True
    # Only perceived objects have alternatives. In a true scene, what touches is still apart.
    if max(large.size) < LARGE or large.label not in (small.label, *(name for name, _ in small.alternatives[:3])) or not small.alternatives:
        return False
    return gap(small, large) < (_TOUCH if single else 0.03 * (bulk(small) < 0.6 * bulk(large)))


def distinct(room: Room, found: Sequence[Match], single: bool = False) -> list[Match]:
    """Each thing once, by its largest piece. If the asker means a `single` thing, all of a kind that touch are pieces of it."""
    things = [match.thing for match in sorted(found, key=lambda match: -bulk(match.thing) * match.score**2)]
    pieces: set[int] = set()
    for later, earlier in np.argwhere(np.tril(clearances(things, things) <= _TOUCH, -1)).tolist():
        thing, other = things[later], things[earlier]
        if thing.id not in pieces and other.id not in pieces and other.id in room.ids and _are_one(thing, other, single):
            pieces.add(thing.id)
    return [match for match in found if match.thing.id not in pieces]
