"""Re-identification: whether two instances, at different places and times, are one object."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.perception.scores import Features
from scene_reasoning.scene.frame import Array


def appearance_features(first: Instance, second: Instance, perceiver: Perceiver) -> Features:
    """Of the `match` score. Both have been named."""
    mine, theirs = (one.embedding / np.linalg.norm(one.embedding, axis=1, keepdims=True) for one in (first, second))
    smaller, larger = sorted((first, second), key=lambda one: one.length)
    colors = [perceiver.classifier.opinion(vectors[1], "color") for vectors in (mine, theirs)]
    return {
        "whole": float(mine[0] @ theirs[0]),
        "focused": float(mine[1] @ theirs[1]),
        "names": perceiver.classifier.agreement(perceiver.name(first), perceiver.name(second)),
        "palette": math.log(np.sqrt(first.palette) @ np.sqrt(second.palette) + 0.1),
        "color": math.log(np.sqrt(colors[0]) @ np.sqrt(colors[1]) + 0.1),
        "size": math.log((larger.length + 0.03) / (smaller.length + 0.03)) * (0.5 if smaller.truncated else 1),
    }


def match_odds(first: Instance, second: Instance, perceiver: Perceiver) -> float:
    """The log odds that a thing which left is one that came, by their appearance alone."""
    return perceiver.scores.of("match", appearance_features(first, second, perceiver))


def hungarian(gains: Array) -> Sequence[tuple[int, int]]:
    """The pairs of a row and a column, each used once, with the best total of positive gains."""
    rows, columns = linear_sum_assignment(-np.maximum(gains, 0))
    return [(int(row), int(column)) for row, column in zip(rows, columns, strict=True) if gains[row, column] > 0]
