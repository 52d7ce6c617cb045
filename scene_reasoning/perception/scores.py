"""The small fitted models that decide what is whole, the same, still there and worth telling. `training.scores` refits them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from scene_reasoning.config import expanded
from scene_reasoning.errors import SettingsError
from scene_reasoning.scene.frame import Array

Score: TypeAlias = Literal["whole", "same", "real", "gone", "match", "change", "noun", "color"]
Features: TypeAlias = Mapping[str, float]

SHIPPED = Path(__file__).parent.parent / "data" / "scores.json"


class Scores:
    """Each score is a logistic regression, or a perceptron with one hidden layer, over named features."""

    def __init__(self, path: str = "") -> None:
        """By default, the shipped ones."""
        try:
            stored = json.loads(expanded(path or SHIPPED).read_bytes())
            self._models = {name: _model(**stored[name]) for name in get_args(Score)}
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise SettingsError(f"scores: {path} is not a file that the scores recipe wrote ({error}).") from None

    def log_odds(self, score: Score, rows: Sequence[Features]) -> Array:
        """One for each row. Features are clipped to the range that the fit saw, so that nothing is extrapolated."""
        names, limits, (*hidden, (weights, bias)) = self._models[score]
        x = np.array([[row[name] for name in names] for row in rows], float).reshape(len(rows), len(names)).clip(*limits)
        for inner, offset in hidden:
            x = np.tanh(x @ inner + offset)
        result: Array = (x @ weights + bias)[:, 0]
        return result

    def of(self, score: Score, features: Features) -> float:
        return float(self.log_odds(score, [features])[0])


def _model(features: list[str], limits: list[list[float]], layers: list[Any]) -> tuple[list[str], Array, list[tuple[Array, Array]]]:
    return features, np.array(limits), [(np.reshape(weights, (-1, len(bias))), np.array(bias)) for weights, bias in layers]


def logit(probability: float) -> float:
    """Finite at 0 and 1."""
    return float(np.log((probability + 0.01) / (1.01 - probability)))
