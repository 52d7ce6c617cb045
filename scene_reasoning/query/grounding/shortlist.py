"""Prunes the pairs of objects for which a relation is worth evaluating, so that a large scene costs about linear time."""

from collections.abc import Sequence

import numpy as np

from scene_reasoning.query.grounding.conditions import MEASURES, OPPOSITES, REACH
from scene_reasoning.query.grounding.graph import clearances
from scene_reasoning.query.program import SIDES
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import SceneObject

_EXHAUSTIVE = 4000
"""Up to this many pairs, all are evaluated."""
_ROWS = 256
_SAME = {"same_size": MEASURES["big"], "same_height": MEASURES["tall"]}


def _promise(kind: str, things: Sequence[SceneObject], others: Sequence[SceneObject], robot: SceneObject) -> Array:
    """(things, others): a cheap stand-in for a relation that holds at any distance. It is above 1 where the relation surely holds."""
    if kind in SIDES or kind == "far":
        here, there = (np.array([complex(*one.position[:2]) for one in group], np.complex64) for group in (things, others))
        sight = np.exp(-1j * np.angle(there - complex(*robot.position[:2]))).astype(np.complex64)
        turned = (here[:, None] - there) * sight * {"behind": 1, "front": -1, "left": -1j, "right": 1j}.get(kind, 1)
        return clearances(things, others) - 1 if kind == "far" else turned.real / (0.05 + 0.3 * np.abs(turned.imag))
    if measure := MEASURES.get(OPPOSITES.get(kind, kind)) or _SAME.get(kind):
        ours, theirs = (np.array([measure(one) for one in group], np.float32) for group in (things, others))
        lead = (ours[:, None] - theirs) / (0.03 + 0.05 * np.abs(theirs))
        return np.asarray(2 - np.abs(lead) if kind in _SAME else -lead if kind in OPPOSITES else lead)
    field = {"same_kind": "label", "same_place": "support"}.get(kind, kind.removeprefix("same_"))
    codes = np.unique([str(getattr(one, field)) for one in (*things, *others)], return_inverse=True)[1]
    return np.asarray(2.0 * (codes[: len(things), None] == codes[len(things) :]))


def pairs(
    kind: str, things: Sequence[SceneObject], others: Sequence[SceneObject], weights: Sequence[float], robot: SceneObject
) -> list[tuple[int, int]]:
    """Indices into `things` and `others`. A relation with a reach gets the pairs within it, nearest first; any other the most promising."""
    found: list[tuple[int, int]] = []
    if kind not in REACH and len(things) * len(others) <= max(_EXHAUSTIVE, 3 * len(things)):
        return [(row, column) for row in range(len(things)) for column in range(len(others))]
    ids = np.array([other.id for other in others])
    for start in range(0, len(things), _ROWS):
        some = things[start : start + _ROWS]
        if kind in REACH:
            gaps = clearances(some, others)
            rows, columns = np.nonzero(gaps < REACH[kind])
            order = np.argsort(gaps[rows, columns])
            found += zip((rows[order] + start).tolist(), columns[order].tolist(), strict=True)
            continue
        promise = np.where(np.array([thing.id for thing in some])[:, None] == ids, -np.inf, _promise(kind, some, others, robot))
        for ranking in (np.clip(promise, -1, 1) * np.array(weights, np.float32), promise):
            found += enumerate(ranking.argmax(axis=1).tolist(), start)
    return found
