import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from scene_reasoning.evaluation.metrics import change_figures, named, score_changes, score_objects

SCORE = Path(__file__).parents[3] / "shared/score.py"
HERE, THERE = [0, 0, 0], [1, 0, 0]


def truth(kind, source, target, name="mug", optional=False, colors=("red",)):
    return {"type": kind, "from": source, "to": target, "names": [name], "colors": colors, "size": 0.1, "optional": optional}


def report(kind, source, target, label="mug", old_label=None, color="red", caption=None):
    names = {"label": label, "old_label": old_label, "color": color, "old_color": "red"}
    return {"type": kind, "from": source, "to": target, "caption": caption or f"{label} {old_label}", **names}


def figures(truths, reports):
    return change_figures(score_changes(truths, reports, print))


@pytest.mark.parametrize(
    ("label", "right"), [("Coffee Mugs", True), ("mug tree", False), ("smug", False), ("a b c d mug", False), ("", False)]
)
def test_a_label_must_end_in_a_name(label, right):
    assert named(label, ["mug"]) is right


def test_a_move_told_as_two_changes_is_found_but_mistyped():
    scored = figures([truth("move", HERE, THERE)], [report("remove", HERE, None), report("add", None, THERE, "bowl")])
    assert [scored[name] for name in ("f1", "type", "name", "color", "caption")] == [1, 0, 0.5, 1, 0]


def test_a_replace_stands_for_a_remove_and_an_add():
    scored = figures([truth("remove", HERE, None), truth("add", None, HERE, "vase")], [report("replace", HERE, HERE, "vase", "mug")])
    assert (scored["caption"], scored["false_ends"]) == (1, 0)


def test_an_optional_change_is_neither_rewarded_nor_punished():
    truths = [truth("add", None, HERE, optional=True), truth("add", None, THERE)]
    assert figures(truths, [report("add", None, HERE)]) == figures(truths, [])
    assert figures(truths, [report("add", None, THERE)] * 2)["precision"] == 0.5


@pytest.mark.skipif(not SCORE.exists(), reason="../shared/score.py is absent")
@pytest.mark.parametrize("seed", range(5))
def test_the_counts_equal_those_of_the_shared_scorer(seed):
    theirs, rng = runpy.run_path(str(SCORE)), np.random.default_rng(seed)
    mine, expected = Counter(), Counter()

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def place():
        return rng.uniform(0, (0.6, 0.3, 0.1)).tolist()

    def ends(*kinds):
        kind = pick(*kinds)
        return kind, None if kind == "add" else place(), None if kind == "remove" else place()

    def name():
        return pick("mug", "coffee mugs", "bowl", "grey box", "gray box", "two cups", "2 cup")

    for _ in range(100):
        truths = [truth(*ends("add", "remove", "move"), name(), rng.random() < 0.2, pick([], ["red"])) for _ in range(rng.integers(5))]
        reports = [
            report(*ends("add", "remove", "move", "replace"), name(), name(), pick("red", "blue", None), pick(None, None, "A mug."))
            for _ in range(rng.integers(6))
        ]
        labelled = [{"names": [name()], "position": place(), "size": 0.1} for _ in range(3)]
        listed = [{"label": name(), "position": place()} for _ in range(4)]
        mine.update(score_changes(truths, reports, len) + score_objects(labelled, listed, len))
        theirs["score_changes"](truths, reports, 0.15, expected, len)
        theirs["score_objects"](labelled, listed, expected, len)
    assert +mine == +expected
    assert mine["right_captions"] > 0
    shared = {name: value for name, value in theirs["figures"](expected).items() if name not in ("questions", "replay_s")}
    assert change_figures(mine) == pytest.approx(shared, abs=6e-4)
