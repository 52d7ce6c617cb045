import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from scene_reasoning.evaluation.figures import counted
from scene_reasoning.evaluation.metrics import RADIUS, judge_changes, judge_objects, match
from scene_reasoning.evaluation.names import named

SCORE = Path(__file__).parents[3] / "shared/score.py"
HERE, THERE, FAR = [0, 0, 0], [1, 0, 0], [3, 0, 0]


def truth(kind, source, target, name="mug", optional=False, colors=("red",), size=0.1):
    return {"type": kind, "from": source, "to": target, "names": [name], "colors": colors, "size": size, "optional": optional}


def report(kind, source, target, label="mug", old_label=None, color="red", caption=None):
    names = {"label": label, "old_label": old_label, "color": color, "old_color": "red"}
    return {"type": kind, "from": source, "to": target, "caption": caption or f"{label} {old_label}", **names}


def score_changes(truths, reports, note):
    return judge_changes(truths, *match(truths, reports), note, RADIUS)


def figures(truths, reports):
    return counted(score_changes(truths, reports, print))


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
    assert figures(truths, [report("add", None, HERE)]) == figures(truths, []) | {"truthful": 1}
    assert figures(truths, [report("add", None, THERE)] * 2)["precision"] == 0.5


@pytest.mark.parametrize(("more", "false_ends"), [({}, 0), ({"size": 0.5}, 0), ({"size": 0.6}, 1), ({"optional": True}, 1)])
def test_a_large_or_optional_label_takes_only_its_name(more, false_ends):
    labels = [truth("remove", HERE, None, "chair", **more)]
    assert figures(labels, [report("remove", HERE, None, "television")])["false_ends"] == false_ends
    assert figures(labels, [report("remove", HERE, None, "office chair")])["false_ends"] == 0


@pytest.mark.parametrize(
    ("name", "said", "true"),
    [("mug", "mug", 1), ("book", "red object", 1), ("tea mug", "container", 1), ("book", "container", 0), ("mug", "bowl", 0)],
)
def test_a_true_caption_has_a_right_or_vague_noun(name, said, true):
    assert figures([truth("add", None, HERE, name)], [report("add", None, HERE, said)])["truthful"] == true


@pytest.mark.parametrize(
    ("labels", "told", "true"),
    [
        ([("move", HERE, THERE)], [("move", HERE, THERE)], 1),
        ([("move", HERE, THERE)], [("remove", HERE, None), ("add", None, THERE)], 0),
        ([("move", HERE, THERE)], [("move", HERE, FAR)], 0),
        ([("remove", HERE, None), ("add", None, THERE)], [("move", HERE, THERE)], 0),
        ([("move", HERE, FAR), ("move", FAR, THERE)], [("move", HERE, THERE)], 0),
        ([("add", None, HERE)], [("add", None, HERE)] * 2, 0.5),
    ],
)
def test_a_true_caption_tells_one_move_as_a_move_and_nothing_else(labels, told, true):
    assert figures([truth(*label) for label in labels], [report(*one) for one in told])["truthful"] == true


def test_an_untrue_caption_of_an_optional_change_is_listed():
    said = []
    score_changes([truth("move", HERE, THERE, optional=True)], [report("add", None, THERE, caption="A mug came.")], said.append)
    assert [mistake.text for mistake in said] == ["untrue: A mug came."]


def thing(names, position=HERE, size=0.1, **more):
    return {"names": names, "position": position, "size": size, **more}


@pytest.mark.parametrize(
    ("labels", "listed", "expected", "mistakes"),
    [
        ([thing(["mug"])], ["bowl"], [1, 0, 1], ["object misnamed"]),
        ([thing(["mug"])], ["bowl", "mug"], [1, 1, 0.5], ["false object"]),
        ([thing(["sofa"], size=2)], ["cushion"], [0, 0, 0], ["object not listed", "false object"]),
        ([thing([]), thing([])], ["mug"], [0.5, None, 1], ["object not listed"]),
        ([thing(["mug"], optional=True), thing(["pen"], THERE, optional=True)], ["bowl"], [None, None, 1], []),
        ([thing(["mug"], None), thing(["mug"]), thing(["pen"], None)], ["mug", "bowl"], [1 / 3, 1 / 3, 0.5], None),
    ],
)
def test_objects_are_matched_one_to_one(labels, listed, expected, mistakes):
    reports, noted = [{"label": label, "position": HERE} for label in listed] + [{"label": "lamp", "position": FAR}], []
    scored = counted(judge_objects(labels, reports, noted.append, complete={"low": [-1] * 3, "high": [1] * 3}))
    assert [scored.get(name) for name in ("object_found", "object_recall", "object_precision")] == expected
    assert mistakes in (None, [mistake.kind for mistake in noted])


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
        return pick("mug", "coffee mugs", "bowl", "grey box", "gray box", "two cups", "2 cup", "object", "container", "book")

    for _ in range(100):
        truths = [
            truth(*ends("add", "remove", "move"), name(), rng.random() < 0.2, pick([], ["red"]), pick(0.1, 0.1, 0.6))
            for _ in range(rng.integers(5))
        ]
        reports = [
            report(*ends("add", "remove", "move", "replace"), name(), name(), pick("red", "blue", None), pick(None, None, "A mug."))
            for _ in range(rng.integers(6))
        ]
        labelled = [thing(pick([], [name()], [name()]), place(), pick(0.1, 0.1, 0.6), optional=rng.random() < 0.2) for _ in range(3)]
        listed = [{"label": name(), "position": place()} for _ in range(4)]
        box = {"low": [0, 0, 0], "high": [0.4, 0.3, 0.1]}
        mine.update(score_changes(truths, reports, len) + judge_objects(labelled, listed, len, 0.1, box))
        theirs["score_changes"](truths, reports, 0.15, expected, len)
        theirs["score_objects"]({"objects": labelled, "object_radius": 0.1, "complete": box}, listed, expected, len)
    assert {key: mine[key] for key in expected} == expected
    assert mine["right_captions"] > 0
    shared = {name: value for name, value in theirs["figures"](expected).items() if name not in ("questions", "replay_s")}
    assert counted(mine) == pytest.approx(shared, abs=6e-4)
