"""Fits one score by L-BFGS on the cross-entropy, with weight decay."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from scene_reasoning.perception.scores import Features
from scene_reasoning.scene.frame import Array


class Design(NamedTuple):
    hidden: int
    """Units in the hidden layer. With 0 it is a logistic regression."""
    decay: float
    """The weight of the squared parameters, against the summed loss of the samples."""
    real_share: float
    """The most that the recordings weigh, where they have fewer samples than the simulator."""
    balanced: bool = False
    """Whether both outcomes weigh the same, so that the score is a likelihood ratio."""


def fit(rows: Sequence[Features], outcomes: Array, real: Array, design: Design) -> dict[str, Any]:
    """As `Scores` reads it. `real` marks the rows that come from recordings."""
    names = list(rows[0])
    raw = np.array([[row[name] for name in names] for row in rows], float)
    limits = np.percentile(raw, [0.2, 99.8], axis=0)
    raw = raw.clip(*limits)
    mean, scale = raw.mean(axis=0), raw.std(axis=0) + 1e-3
    weights = np.where(real, np.clip(design.real_share / (1 - design.real_share) * (~real).sum() / max(1, real.sum()), 1, 8), 1)
    if design.balanced:
        share = np.average(outcomes, weights=weights)
        weights = weights * np.where(outcomes > 0.5, 0.5 / share, 0.5 / (1 - share))
    (first, bias), *rest = _trained((raw - mean) / scale, outcomes, weights / weights.mean(), design)
    layers = [(first / scale[:, None], bias - (mean / scale) @ first), *rest]
    return {
        "features": names,
        "limits": limits.round(4).tolist(),
        "layers": [[part.round(5).tolist() for part in layer] for layer in layers],
    }


def _trained(x: Array, outcomes: Array, weights: Array, design: Design) -> list[tuple[Array, Array]]:
    widths = [x.shape[1], *[design.hidden] * bool(design.hidden), 1]
    shapes = [shape for inner, outer in pairwise(widths) for shape in ((inner, outer), (outer,))]
    ends = np.cumsum([np.prod(shape) for shape in shapes])

    def layers(flat: Array) -> list[tuple[Array, Array]]:
        parts = [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
        return list(zip(parts[::2], parts[1::2], strict=True))

    def loss(flat: Array) -> tuple[float, Array]:
        *hidden, (last, bias) = model = layers(flat)
        inputs = [x, *(np.tanh(x @ inner + offset) for inner, offset in hidden)]
        odds = (inputs[-1] @ last + bias)[:, 0]
        total = -weights @ (outcomes * log_expit(odds) + (1 - outcomes) * log_expit(-odds))
        error, gradients = (weights * (expit(odds) - outcomes))[:, None], list[Array]()
        for given, (inner, _) in zip(reversed(inputs), reversed(model), strict=True):
            total += design.decay * (inner**2).sum() / 2
            gradients[:0] = [(given.T @ error + design.decay * inner).ravel(), error.sum(axis=0)]
            error = error @ inner.T * (1 - given**2) if given is not x else error
        return float(total), np.concatenate(gradients)

    start = np.random.default_rng(0).normal(0, 0.1, ends[-1])
    return layers(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 250}).x)
