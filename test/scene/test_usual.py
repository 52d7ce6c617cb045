import numpy as np
import pytest

from scene_reasoning.scene.records import MATERIALS, SHAPES
from scene_reasoning.scene.usual import table, weighed
from scene_reasoning.scene.vocabulary import load_vocabulary


@pytest.mark.parametrize(("kind", "values"), [("material", MATERIALS), ("shape", SHAPES)])
def test_the_table_holds_known_words(kind, values):
    assert not set(table(kind)) - set(load_vocabulary())
    assert {value for usual in table(kind).values() for value in usual} <= set(values)


@pytest.mark.parametrize(
    ("label", "seen", "material"),
    [
        ("stockpot", {"plastic": 0.6, "metal": 0.3}, "metal"),
        ("loveseat", {"leather": 0.95}, "leather"),
        ("zorb", {"rubber": 0.5, "plastic": 0.4}, "rubber"),
    ],
)
def test_the_kind_settles_a_doubt_but_not_a_clear_picture(label, seen, material):
    opinion = np.array([seen.get(value, 0.005) for value in MATERIALS])
    assert MATERIALS[weighed(opinion, "material", label, load_vocabulary()).argmax()] == material
