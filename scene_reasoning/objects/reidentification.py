"""Whether two instances, at different places or times, are one object."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import COLORS

_NEIGHBOURS = (
    *(
        ("black", "gray"),
        ("gray", "white"),
        ("white", "beige"),
        ("beige", "brown"),
        ("beige", "yellow"),
        ("brown", "orange"),
        ("brown", "red"),
    ),
    *(
        ("red", "pink"),
        ("red", "orange"),
        ("orange", "yellow"),
        ("yellow", "green"),
        ("blue", "purple"),
        ("purple", "pink"),
        ("black", "brown"),
    ),
)
"""Colour words that a change of light turns into each other."""
_KERNEL = np.eye(len(COLORS))
for _first, _second in _NEIGHBOURS:
    _KERNEL[COLORS.index(_first), COLORS.index(_second)] = _KERNEL[COLORS.index(_second), COLORS.index(_first)] = 0.3


def resemblance(first: Instance, second: Instance, perceiver: Perceiver) -> float:
    """The log odds that they are one object, from appearance, names, colours and size."""
    names = perceiver.namer.agreement(perceiver.name(first), perceiver.name(second))
    a, b = np.sqrt(first.palette), np.sqrt(second.palette)
    colors = float(a @ _KERNEL @ b / np.sqrt((a @ _KERNEL @ a) * (b @ _KERNEL @ b)))
    smaller, larger = sorted((first, second), key=lambda one: one.length)
    sizes = float(np.log((larger.length + 0.03) / (smaller.length + 0.03))) * (0.4 if smaller.cut else 1)
    return 20 * (_cosine(first.vector, second.vector) - 0.83) + 3 * (names - 0.5) + 12 * (colors - 0.87) - 6 * max(0.0, sizes - 0.25)


def pair_up(odds: Array) -> Sequence[tuple[int, int]]:
    """The pairs of a row and a column, each used once, with the best total of positive odds."""
    return [
        (int(row), int(column)) for row, column in zip(*linear_sum_assignment(-np.maximum(odds, 0)), strict=True) if odds[row, column] > 0
    ]


def _cosine(first: Array, second: Array) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second)))
