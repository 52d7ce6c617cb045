"""Which true thing an instance is: by its masks where a scene has true ones, and otherwise by its place and size."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scene_reasoning.objects.instances import Instance
from scene_reasoning.scene.frame import Array
from scene_reasoning.training.scores.scenes import Label

PURE = 0.6
"""The share of its masks that one thing must fill for an instance to be of it."""


class Overlap(NamedTuple):
    identity: int
    """Of the thing that fills most of a mask."""
    pixels: int
    """How many it fills."""
    iou: float


class Target(NamedTuple):
    identity: int | None
    """0 for the background, and None for a mixture or where the labels cannot tell."""
    fit: float
    """How much of that thing it is, up to 1."""


def overlap(mask: Array, ids: Array) -> Overlap:
    values, counts = np.unique(ids[mask], return_counts=True)
    if not len(values):
        return Overlap(0, 0, 0.0)
    identity, shared = int(values[counts.argmax()]), int(counts.max())
    return Overlap(identity, shared, shared / np.count_nonzero(mask | (ids == identity)))


def by_masks(instance: Instance, overlaps: Sequence[Overlap]) -> Target:
    """`overlaps` has one for each of its detections. The fit is their best IoU."""
    votes = defaultdict[int, int](int)
    for identity, pixels, _ in overlaps:
        votes[identity] += pixels
    best = max(votes, key=lambda identity: votes[identity])
    pure = votes[best] > PURE * sum(one.area for one in instance.detections)
    return Target(best if pure else None, max(one.iou for one in overlaps if one.identity == best))


def by_place(instance: Instance, labels: Sequence[Label]) -> Target:
    """A recording's labels leave out little, so what is near none that could hold it is a wall, a floor or a group."""

    def offset(label: Label) -> float:
        """Below 1 at about the label's place, given errors of pose and that only one side of a thing is seen."""
        return math.dist(label.centre, instance.centre.tolist()) / (0.07 + 0.3 * label.size)

    def misfit(label: Label) -> float:
        return max(offset(label), abs(math.log((instance.length + 0.02) / label.size)) / 0.5)

    if fitting := sorted((one for one in labels if misfit(one) < 1), key=misfit):
        clear = len(fitting) == 1 or misfit(fitting[1]) > 2 * misfit(fitting[0])
        return Target(fitting[0].identity if clear else None, 1 - misfit(fitting[0]) / 2)
    return Target(None if any(offset(one) < 1.7 and one.size / 4 < instance.length < 2 * one.size for one in labels) else 0, 0.0)
