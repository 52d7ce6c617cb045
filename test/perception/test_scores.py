import json

import numpy as np
import pytest

from scene_reasoning.errors import SettingsError
from scene_reasoning.perception.scores import SHIPPED, Scores
from scene_reasoning.training.scores.fitting import Design, fit


@pytest.mark.parametrize("hidden", [0, 6])
def test_a_fitted_score_gives_back_the_probabilities_of_its_samples(tmp_path, hidden):
    rng = np.random.default_rng(0)
    x = rng.normal(3, 2, (4000, 2))
    outcomes = rng.random(len(x)) < 1 / (1 + np.exp(1 - x[:, 0] + 0.5 * x[:, 1]))
    model = fit([{"a": a, "b": b} for a, b in x], outcomes.astype(float), np.zeros(len(x), bool), Design(hidden, 1, 0.5))
    shipped = json.loads(SHIPPED.read_bytes())
    (path := tmp_path / "scores.json").write_text(json.dumps(shipped | {"same": model}))
    assert Scores(str(path)).log_odds("same", [{"a": 2, "b": 2}, {"a": 4, "b": 2}]) == pytest.approx([0, 2], abs=0.3)


@pytest.mark.parametrize("content", [None, "", "[]", '{"whole": 3}'])
def test_a_wrong_file_of_scores_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "mine.json").write_text(content)
    with pytest.raises(SettingsError, match=r"mine\.json is not a file that the scores recipe wrote"):
        Scores(str(tmp_path / "mine.json"))
