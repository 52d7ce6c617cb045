"""Whole questions, from English to the answer."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from study import box, scene_of, study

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
