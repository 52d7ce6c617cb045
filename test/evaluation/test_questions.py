from collections import Counter

import pytest

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.evaluation.question_engine import TYPES, drawn
from scene_reasoning.evaluation.questions import figures, questions_about, score
from scene_reasoning.query import Answerer
from scene_reasoning.scene.records import Answer


@pytest.fixture(scope="module")
def room():
    return questions_about(sim.random_room(0).scene(), 0)


def hops(things):
    return max((1 + hops(anchor) for condition in things.conditions for anchor in condition.anchors), default=0)


def test_every_type_is_asked_and_no_answer_is_more_than_half(room):
    assert {question.type for question in room[1]} == set(TYPES)
    for type in TYPES:
        answers = Counter(question.answer for question in room[1] if question.type == type)
        assert max(answers.values()) <= answers.total() / 2


def test_descriptions_reach_three_hops(room):
    assert {hops(question.program.operands[0]) for question in drawn(room[0], "query_color", 0, 400)} == {0, 1, 2, 3}


def test_the_true_graph_answers_them_and_a_guess_does_not(room):
    scene, questions = room
    answerer = Answerer(Settings())
    assert figures(score(questions, lambda text: answerer.ask(text, scene), print))["qa_right"] >= 0.98
    assert figures(score(questions, lambda text: Answer(text, "answered", "yes", "Yes."), print))["qa_right"] < 0.35
