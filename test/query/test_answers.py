"""Whole questions, from English to the answer."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from study import VISITS, box, scene_of, study

from scene_reasoning.config import Settings
from scene_reasoning.query import Answerer

CASES = [line.split(" | ") for line in (Path(__file__).parent / "cases.txt").read_text(encoding="utf-8").splitlines()[1:]]
STUDY = study()
ANSWERER = Answerer(Settings())


def ask(question, scene=STUDY):
    return ANSWERER.ask(question, scene)


@pytest.mark.parametrize(("question", "expected"), CASES, ids=[str(line) for line in range(2, len(CASES) + 2)])
def test_the_study(question, expected):
    reply = ask(question)
    assert (reply.answer or reply.status) == expected, f"{question} {reply.sentence}"


def test_an_answer_names_its_evidence():
    reply = json.loads(json.dumps(ask("Where is the teapot?").to_json()))
    assert (reply["question"], reply["engine"], reply["as_of"]) == ("Where is the teapot?", "program", 4)
    assert (reply["objects"], reply["positions"]) == ([13], [[1.75, 3, 0.98]])
    assert 0.8 < reply["confidence"] <= 1


def test_which_one_lists_the_candidates():
    reply = ask("Where is the mug?")
    assert {thing.id for thing in reply.objects} == {5, 6}
    assert reply.sentence == "Which mug do you mean: the red mug on the cabinet or the white mug on the desk?"


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Is there a bike?", "I have not seen a bike."),
        ("Where is the paper clip?", "It may be too small for me to see."),
        ("Where is the chair?", "I last saw the chair 2 hours ago."),
        ("What is left of the laptop?", "as seen from where I last stood"),
        ("Where is the backpack?", "The orange backpack was removed from the floor."),
        ("We have a meeting soon. Where is the teapot?", 'cabinet near the desk. I could not use "we have a meeting soon".'),
        ("Is there a laptop in the garage?", "No zone is named garage"),
        ("What color is the bowl next to the piano?", 'I could not check "next to the piano".'),
    ],
)
def test_a_sentence_admits_what_it_rests_on(question, said):
    assert said in ask(question).sentence


def test_sides_follow_the_robot():
    opposite = STUDY.snapshot.map_from_camera.copy()
    opposite[:2] *= -1
    opposite[1, 3] = 6
    turned = replace(STUDY, snapshot=replace(STUDY.snapshot, map_from_camera=opposite))
    assert ask("What is to the left of the laptop?", turned).answer == "bowl"
    assert ask("Is the cabinet on your right?", turned).answer == "no"


def test_two_tables_make_a_count_ambiguous_only_if_both_have_some():
    tables = [box(n, "table", "brown", 3 * n, 2, 0, (1, 1, 0.7)) for n in (1, 2)]
    cups = [box(n + 2, "cup", "red", 3 * n, 2, 0.7, (0.1, 0.1, 0.1)) for n in (1, 2)]
    assert ask("How many cups are on the table?", scene_of(tables + cups)).status == "ambiguous"
    assert ask("How many cups are on the tables?", scene_of(tables + cups)).answer == "2"
    assert ask("How many cups are on the table?", scene_of(tables + cups[:1])).answer == "1"


def test_a_comparison_with_one_of_two_asks_which():
    cups = [box(1, "cup", "red", 0, 2, 0, (0.05, 0.05, 0.05)), box(2, "cup", "blue", 1, 2, 0, (0.2, 0.2, 0.2))]
    assert (
        ask("Is the apple bigger than the cup?", scene_of([*cups, box(3, "apple", "red", 2, 2, 0, (0.1, 0.1, 0.1))])).status == "ambiguous"
    )


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("", "no question"),
        (" ?\n", "no question"),
        ("mug " * 251, "1,000 characters"),
        ("a b " * 200, "too long"),
        ("Где кружка?", "English"),
    ],
)
def test_what_is_no_question_is_refused_with_the_reason(question, said):
    reply = ask(question)
    assert (reply.status, reply.answer) == ("not_understood", None)
    assert said in reply.sentence


def test_a_question_before_any_snapshot():
    reply = ask("Where is the mug?", None)
    assert (reply.status, reply.as_of) == ("not_seen", None)


def test_text_as_people_paste_it():
    assert ask("\ufeffWHERE\u2019S  THE \u201cTEAPOT\u201d?\u00a0\U0001f642\r\n").answer == "on the cabinet"


def test_threads_share_an_answerer():
    answerer, scene = Answerer(Settings()), study()
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda case: answerer.ask(case[0], scene), CASES[:40]))
    assert [reply.answer or reply.status for reply in replies] == [expected for _, expected in CASES[:40]]


def test_a_users_own_noun(tmp_path):
    (tmp_path / "nouns.yaml").write_text("flux gauge: {broader: instrument, synonyms: [wobbler]}\n")
    scene = scene_of([box(1, "flux gauge", "red", 0, 2, 0, (0.2, 0.2, 0.2))])
    assert Answerer(Settings(vocabulary=str(tmp_path / "nouns.yaml"))).ask("What color is the wobbler?", scene).answer == "red"


def test_plain_questions_import_neither_torch_nor_ros():
    code = (
        "import sys, study; from scene_reasoning.config import Settings; from scene_reasoning.query import Answerer;"
        "print(Answerer(Settings()).ask('Where is the teapot?', study.study()).answer, {'torch', 'rclpy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent.parent, capture_output=True, text=True, check=True)
    assert done.stdout == "on the cabinet set()\n"


def test_not_judged_is_not_unchanged():
    quiet = replace(STUDY, changes=STUDY.changes[:3])
    dark = replace(quiet, snapshot=replace(quiet.snapshot, warnings=("A view is too dark.",)))
    assert ask("Did anything change?", quiet).answer == "no"
    assert ask("Did anything change?", dark).sentence == "I saw no change. I could not judge everything. A view is too dark."
    assert ask("Has the chair moved since last time?").status == "not_seen"


def test_a_summary_is_the_net_change_by_place():
    summary = ANSWERER.summary(STUDY, VISITS[1][1])
    assert (summary.added, summary.removed, summary.moved) == ((13,), (20, 21), (5,))
    assert summary.sentence == (
        "On the cabinet, a blue teapot appeared, the red mug came from the desk, and the yellow vase is gone. "
        "On the floor, the orange backpack is gone."
    )


def test_what_went_without_a_caption_was_there_before():
    silent = replace(STUDY, changes=[change for change in STUDY.changes if change.label != "backpack"])
    assert [ask(f"Was there a backpack {when}?", silent).answer for when in ("at 12:45", "at 14:00", "before")] == ["yes", "no", "yes"]


def test_the_recorded_support_wins_over_the_boxes():
    tray, mug = box(1, "tray", "gray", 0, 2, 0.7, (0.4, 0.3, 0.02)), box(2, "mug", "red", 0.3, 2, 0.72, (0.1, 0.1, 0.1), support=1)
    assert ask("Where is the mug?", scene_of([tray, mug])).answer == "on the tray"


def test_a_camera_that_sees_only_a_tabletop_takes_it_for_the_table():
    mugs = [box(n, "mug", "red", n / 4, 1, 0.7, (0.1, 0.1, 0.1)) for n in (1, 2)]
    assert ask("How many mugs are on the table?", scene_of(mugs, floor=None)).answer == "2"
    assert ask("How many mugs are on the table?", scene_of(mugs)).status == "not_seen"


def test_a_laptop_on_what_may_be_the_desk_is_not_denied():
    table = box(1, "table", "brown", 0, 3, 0, (1.6, 0.8, 0.75), confidence=0.5, alternatives=(("table", 0.5), ("desk", 0.3)))
    scene = scene_of([table, box(2, "desk", "white", 4, 3, 0, (1.2, 0.6, 0.75)), box(3, "laptop", "gray", 0, 3, 0.75, (0.3, 0.2, 0.2))])
    assert ask("Is there a laptop on the desk?", scene).answer != "no"
