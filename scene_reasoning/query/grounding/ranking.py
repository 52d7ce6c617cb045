"""Superlatives, and sizes relative to others of a kind."""

import math
from collections.abc import Sequence

import numpy as np

from scene_reasoning.query.grounding import conditions
from scene_reasoning.query.grounding.conditions import MEASURES, OPPOSITES
from scene_reasoning.query.grounding.graph import clearances
from scene_reasoning.query.lexicon import values_of
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.relations import degree, exceeds

_SHORTLIST = 4
"""Of many anchors, only the few whose circles come closest are measured exactly."""


def standings(kind: str, things: Sequence[SceneObject], anchors: Sequence[SceneObject]) -> list[float]:
    """For each thing, a number that is greatest for the one that a superlative picks. Sides take the robot as their anchor."""
    if kind in ("leftmost", "rightmost"):
        offsets = (conditions.offset(thing, anchors[0], anchors[0]) for thing in things)
        return [math.atan2(right, -behind) * (1 if kind == "rightmost" else -1) for right, behind in offsets]
    if kind not in ("nearest", "farthest"):
        return [-MEASURES[OPPOSITES[kind]](thing) if kind in OPPOSITES else MEASURES[kind](thing) for thing in things]
    found = []
    for thing, closest in zip(things, np.argsort(clearances(things, anchors), axis=1)[:, :_SHORTLIST].tolist(), strict=True):
        gaps = [conditions.distance(thing, anchors[i]) for i in closest if anchors[i].id != thing.id]
        found.append(min(gaps) * (1 if kind == "farthest" else -1) if gaps else -math.inf)
    return found


def winners(values: Sequence[float]) -> list[float]:
    """1 for the greatest, and nearly that for any that the boxes cannot tell from it."""
    best = max(values)
    return [0.0 if value == -math.inf else max(1 - (best - value) / (0.01 + 0.03 * abs(best)), 0.0) for value in values]


def leads(values: Sequence[float]) -> list[float]:
    """The degree to which each is ahead of all the others."""
    rivals = [max(other for j, other in enumerate(values) if j != i) for i in range(len(values))]
    return [
        0.0 if own == -math.inf else 1.0 if rival == -math.inf else degree(own - rival, 0.01 + 0.05 * abs(own))
        for own, rival in zip(values, rivals, strict=True)
    ]


def relative_size(word: str, things: Sequence[SceneObject], peers: Sequence[SceneObject]) -> list[float] | None:
    """Among things of one kind, "the big one" is the bigger. None if the peers are all alike."""
    kind = {"large": "big"}.get(value := values_of(word).pop(), value)
    measure = MEASURES[OPPOSITES.get(kind, kind)]
    least, most = min(map(measure, peers)), max(map(measure, peers))
    if most <= 1.25 * least:
        return None
    over = [exceeds(measure(thing), math.sqrt(least * most)) for thing in things]
    return [1 - fit for fit in over] if kind in OPPOSITES else over
