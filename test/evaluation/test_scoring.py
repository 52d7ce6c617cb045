import json
import runpy
from collections import Counter
from itertools import count, product
from pathlib import Path

import numpy as np
import pytest

from scene_reasoning.evaluation.names import is_right
from scene_reasoning.evaluation.scoring import score_detection
from scene_reasoning.evaluation.timeline import Span, Timeline, elapsed, misfits
from scene_reasoning.evaluation.truth import Truth
from scene_reasoning.evaluation.truth_file import read_truth
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Change, Snapshot, Step

BEGAN, HERE, THERE = 1_750_000_000 * SECOND, (0, 0, 0), (1, 0, 0)


def steps_of(*told):
    """Steps of ten seconds. Each change is a type, a label, its two ends, and perhaps other fields."""
    ids, steps = count(1), []
    for number, changes in enumerate(told, 1):
        start, stamp = BEGAN + (number - 1) * 10 * SECOND, BEGAN + number * 10 * SECOND - SECOND
        made = []
        for kind, label, source, target, *more in changes:
            fields = {"color": "red", "caption": f"A red {label} was added.", "earliest": start, "latest": stamp} | dict(*more)
            made.append(Change(next(ids), number, kind, 1, label, source=source, target=target, confidence=1, **fields))
        steps.append(Step(Snapshot(number, start, stamp, np.eye(4), np.eye(4)), tuple(made)))
    return steps


def scored(labels, steps, processing=(), **more):
    truth = Truth.model_validate({"changes": labels, **more})
    score = score_detection(truth, Timeline(steps, [], truth), dict(processing))
    return score.figures(), [(mistake["kind"], mistake["snapshot"]) for mistake in score.mistakes]


def mug(time, kind="add", **more):
    return {"time": time, "type": kind, "name": "mug", **more}


ADD, REMOVE = ("add", "mug", None, HERE), ("remove", "mug", HERE, None)


@pytest.mark.parametrize(("time", "found"), [(24, True), (16, True), (33, True), (14, False), (35, False), (1_750_000_024, True)])
def test_a_label_takes_what_is_told_about_its_time(time, found):
    result, mistakes = scored([mug(time)], steps_of([], [], [ADD], []))
    assert (result["f1"], len(mistakes)) == ((1, 0) if found else (0, 2))


def test_a_thing_that_comes_and_goes_is_matched_in_order():
    steps = steps_of([ADD], [REMOVE], [ADD], [REMOVE])
    result, mistakes = scored([mug(21), mug(12, "remove"), mug(2), mug(33, "remove")], steps, tolerance=30)
    assert (result["wait_s"], mistakes) == (7, [])


def test_a_change_that_is_noticed_late_counts_with_its_delay():
    steps = steps_of([], [], [], [(*ADD, {"earliest": BEGAN})])
    result, _ = scored([mug(4)], steps, {4: 1.5})
    assert (result["recall"], result["wait_s"], result["delay_s"]) == (1, 35, 36.5)
    assert "delay_s" not in scored([mug(4)], steps)[0]


def test_without_a_position_the_name_decides_and_is_not_scored():
    steps = steps_of([ADD, ("add", "bowl", None, THERE)])
    result, mistakes = scored([mug(5), mug(5, name="vase")], steps)
    assert (result["f1"], "name" in result, sorted(mistakes)) == (0.5, False, [("false alarm", 1), ("missed", 1)])
    result, mistakes = scored([mug(5), mug(5, name="vase", to=list(THERE))], steps)
    assert (result["f1"], result["name"], mistakes) == (1, 0, [("wrong name", 1)])


def test_an_add_that_a_move_explains_is_no_false_alarm():
    move = ("move", "mug", HERE, THERE, {"earliest": BEGAN, "supersedes": 1})
    assert scored([mug(5, "move")], steps_of([("add", "mug", None, THERE)], [], [move]))[1] == []


def test_false_alarms_count_captions_over_the_time_recorded():
    steps = steps_of([("move", "mug", HERE, THERE)], [], [], [ADD])
    result, _ = scored([], [steps[0], steps[1], steps[3]])
    assert (result["false_ends"], result["false_alarms_per_hour"]) == (3, pytest.approx(2 * 3600 / 28))


def test_until_leaves_out_what_is_later():
    result, mistakes = scored([mug(5), mug(25, "move")], steps_of([ADD], [], [REMOVE]), until="0:15")
    assert (result["changes"], mistakes) == (1, [])


def test_captions_are_compared_with_those_written():
    pytest.importorskip("pycocoevalcap")
    steps = steps_of([ADD])
    assert scored([mug(5, color="red")], steps)[0]["bleu4"] == pytest.approx(1)
    perfect = steps_of([(*ADD, {"caption": "The red mug has been added."})])
    assert scored([mug(5, color="red")], perfect)[0]["bleu4"] == pytest.approx(1)
    assert scored([mug(5, caption="Someone left a cup here.")], steps)[0]["rouge_l"] == pytest.approx(0.2)


def test_labels_that_do_not_fit_the_bags_are_placed():
    truth = Truth.model_validate({"changes": [mug(5), mug("14:05"), mug(None, visit="monday"), mug(None, visit="mondya")]})
    (late, too_late), (unknown, no_bag) = misfits(truth, [Path("monday.mcap")], BEGAN, BEGAN + 75 * SECOND)
    assert (late, unknown) == (("changes", 1, "time"), ("changes", 3, "visit"))
    assert "lasts 1:15.0" in too_late
    assert "'mondya' is not one of the bags, monday.mcap" in no_bag
    assert elapsed(3_599_990_000_000) == "59:59.9"


@pytest.mark.parametrize(("until", "fits"), [("0:30", True), ("9:00", True), ("2020-05-01", False)])
def test_until_may_follow_the_recording_but_not_precede_it(until, fits):
    truth = Truth.model_validate({"changes": [mug(5)], "until": until})
    assert [place for place, _ in misfits(truth, [], BEGAN, BEGAN + 75 * SECOND)] == ([] if fits else [("until",)])


def test_visits_need_no_positions_and_may_be_called_by_numbers():
    steps = steps_of([], [("move", "mug", HERE, THERE), ADD], [REMOVE])
    spans = [Span(Path(str(step.snapshot.id)), step.snapshot.start, step.snapshot.stamp) for step in steps]
    truth = Truth.model_validate({"changes": [mug(None, visit="2"), mug(None, "move", visit="2")], "until": "2"})
    score = score_detection(truth, Timeline(steps, spans, truth), {})
    assert (score.tally["right_types"], score.mistakes) == (2, [])


@pytest.mark.parametrize("name", ["kitchen", "small_room"])
def test_real_labels_score_as_with_the_shared_scorer(recordings, name):
    """The reports are the labels themselves, disturbed."""
    theirs, rng = runpy.run_path(str(recordings.parent / "score.py")), np.random.default_rng(0)
    raw = json.loads((recordings / name / "truth.json").read_text())

    def disturbed(label):
        ends = [label[side] and tuple(np.round(label[side] + rng.normal(0, 0.1, 3), 3).tolist()) for side in ("from", "to")]
        return label["type"], str(rng.choice([*label["names"], "sock"])), *ends

    steps = steps_of(*([disturbed(c) for c in raw["changes"] if c["visit"] == visit and rng.random() < 0.9] for visit in raw["visits"]))
    spans = [Span(Path(visit), step.snapshot.start, step.snapshot.stamp) for visit, step in zip(raw["visits"], steps, strict=True)]
    expected, truth = Counter(), read_truth(recordings / name / "truth.json")
    for visit, step in zip(raw["visits"], steps, strict=True):
        theirs["score_changes"]([c for c in raw["changes"] if c["visit"] == visit], step.to_json()["changes"], 0.15, expected, len)
    tally = score_detection(truth, Timeline(steps, spans, truth), {}).tally
    assert {key: tally[key] for key in expected} == expected
    assert 0 < expected["right_captions"] < expected["found_changes"] < expected["changes"]


@pytest.mark.parametrize(
    ("answer", "accepted", "right"),
    [("On top of the desks, near the lamp", "desk", True), ("under the desk", "desk", False), ("under the desk", "Under the desk", True)],
)
def test_a_place_is_judged_by_its_core(answer, accepted, right):
    assert is_right(answer, [accepted]) is right


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("the vase, a coffee mug and 2 bowls", True),
        ("mug and bowl", False),
        ("mug, bowl and sock", False),
        ("mug, bowl, vase and sock", False),
    ],
)
def test_a_list_must_be_whole(answer, right):
    assert is_right(answer, ["a mug, a bowl and a vase"]) is right


def test_a_long_answer_is_right_for_itself():
    assert is_right("between the desk and the sofa", ["Between the desk and the sofa."])
    assert is_right("big blue mug from home", ["big blue mug from home"])


def test_answers_are_judged_as_by_the_shared_scorer(recordings):
    theirs = runpy.run_path(str(recordings.parent / "score.py"))
    labels = [label for file in recordings.glob("*/truth.json") for label in json.loads(file.read_text())["questions"]]
    said = {answer for label in labels for answer in label["answers"]} | {"two", "none", "under the desk", "the", ""}
    rights = 0
    for accepted in {tuple(label["answers"]) for label in labels}:
        for answer, form in product(
            sorted({*accepted, *sorted(said)[::12]}), ("{}", "On top of the {}s, next to it", "maybe {}", "{} or 3")
        ):
            tally, reply = Counter(), {"status": "answered", "answer": form.format(answer)}
            theirs["score_answer"]({"question": "", "answers": accepted}, reply, tally, len)
            assert is_right(reply["answer"], accepted) == tally["right_answers"], (reply, accepted)
            rights += tally["right_answers"]
    assert rights > 100


@pytest.mark.parametrize(
    ("answer", "accepted", "right"), [("1.2 m", "2 m", False), ("0.5 m", "5 m", False), ("1.20 m", "1.2 m", True), ("2.0 m", "2 m", True)]
)
def test_decimals_are_compared_by_value(answer, accepted, right):
    assert is_right(answer, [accepted]) is right


def test_a_replace_is_one_caption_however_it_is_told():
    truth = Truth.model_validate({"changes": [mug(5, "replace", old_name="vase")]})
    steps = steps_of([("remove", "vase", HERE, None, {"caption": "It went."}), ADD])
    assert [said for said, _ in score_detection(truth, Timeline(steps, [], truth), {}).captions] == ["It went. A red mug was added."]


def test_the_manuals_examples_of_answers_hold():
    manual = (Path(__file__).parents[2] / "docs/evaluation.md").read_text(encoding="utf-8")
    rows = manual.partition("| Accepted | Right | Wrong |\n|---|---|---|\n")[2].partition("\n\n")[0].splitlines()
    assert rows
    for accepted, right, wrong in (row.strip("| ").split(" | ") for row in rows):
        assert all(is_right(answer, [accepted]) for answer in right.split("; ")), accepted
        assert not any(is_right(answer, [accepted]) for answer in wrong.split("; ")), accepted
