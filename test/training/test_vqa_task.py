"""From a user's store to weights that the engine loads."""

from collections import Counter
from pathlib import Path

import pytest
from accelerate.state import AcceleratorState

from scene_reasoning.config import Settings
from scene_reasoning.errors import SettingsError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.networks.vqa.network import load
from scene_reasoning.training.recipes import read_recipe
from scene_reasoning.training.vqa.sets import chosen_scans

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def own_precision():
    """Accelerate keeps one precision for a process, and the other tests train in another."""
    AcceleratorState._reset_state()
    yield
    AcceleratorState._reset_state()


def own(store):
    rooms = {"train": 8, "valid": 4, "test": 6}
    changes = {"data.stores": [str(store)], "data.plain": rooms, "fewest_answers": 2, "training.schedule.epochs": 1, "precision": None}
    return read_recipe(ROOT / "training/vqa/own-store.yaml", changes)


def test_the_shipped_weights_are_adapted_to_a_store(replayed, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    task, recipe = own(replayed.store)
    with pytest.raises(SettingsError, match="holds no finished data"):
        next(task.train(recipe, tmp_path / "data", tmp_path / "run"))
    list(task.generate(recipe, tmp_path / "data", None, 1))
    families = {}
    for question in (question for scan in chosen_scans(recipe, tmp_path / "data", "plain", "test") for question in scan.questions):
        families.setdefault(question.family, Counter())[question.answer] += 1
    assert families and all(2 * max(answers.values()) <= answers.total() for answers in families.values())

    trained, saved = task.train(recipe, tmp_path / "data", tmp_path / "run")
    weights, shipped = Path(saved["weights"]), load().card.answers
    assert trained["questions"] > 50
    assert load(weights).card.answers[: len(shipped)] == shipped
    real, shuffled = task.test(recipe, tmp_path / "data", weights)
    assert real["overall"] > 60 and shuffled["engine"].endswith("shuffled") and "triplet R@50" in real
    with SceneMemory(replayed.store, Settings(engine="transvqa3d", vqa_weights=str(weights)), create=False) as memory:
        reply = memory.ask("What color is the mug?")
    assert (reply.answer, reply.engine, [thing.color for thing in reply.objects]) == ("red", "transvqa3d", ["red"])
