from collections import Counter
from dataclasses import replace

import pytest

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.evaluation.question_engine import questions_about, score
from scene_reasoning.query import Answerer
from scene_reasoning.query.executor import Executor
from scene_reasoning.scene.records import Answer, SceneObject
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.sim.questions.families import FAMILIES, HOPS, TYPES, Family
from scene_reasoning.sim.questions.generator import Question, balanced, drawn
from scene_reasoning.sim.questions.graph import Graph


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
    for count, form in enumerate(HOPS):
        questions = drawn(Graph(room[0]), [Family("query_color", (form,))] * 40, 0)
        assert {hops(question.program.operands[0]) for question in questions} == {count}


@pytest.fixture(scope="module")
def asked(room):
    floor = SceneObject(99, "floor", "brown", (0, 0, -0.01), (5, 5, 0.02))
    scene = replace(room[0], objects=[*room[0].objects, floor])
    return scene, list(drawn(Graph(scene), FAMILIES * 6, 0, free=True))


def test_there_are_over_ninety_families_and_the_executor_agrees_with_their_answers(room, asked):
    assert len(set(FAMILIES)) >= 90 and len({question.family for question in asked[1]}) >= 70
    executor = Executor(load_vocabulary())
    assert [q.text for q in asked[1] if executor.run(q.program, room[0]).answer != q.answer] == []


def test_the_floor_is_left_out(asked):
    assert not [question for question in asked[1] if 99 in sum(question.roles, ())]


def test_no_relation_is_idle(asked):
    graph = Graph(asked[0])
    linked = [things for q in asked[1] for things in q.program.operands if any(c.anchors and c.kind != "is" for c in things.conditions)]
    assert linked
    for things in linked:
        assert graph.members(things) != graph.members(replace(things, conditions=things.conditions[:-1]))


@pytest.mark.parametrize(
    ("given", "kept"), [({"yes": 9, "no": 2}, [2, 2]), ({"yes": 5}, []), ({"0": 9, "1": 7, "2": 3, "3": 2, "4": 1}, [3, 3, 3, 2, 1])]
)
def test_balancing(given, kept):
    questions = [Question("count", "?", answer) for answer, count in given.items() for _ in range(count)]
    assert list(Counter(question.answer for question in balanced(questions)).values()) == kept


def test_the_true_graph_answers_them_and_a_guess_does_not(room):
    scene, questions = room
    answerer = Answerer(Settings(engine="program"))
    assert score(questions, lambda text: answerer.ask(text, scene)).figures()["qa_right"] >= 0.98
    assert score(questions, lambda text: Answer(text, "answered", "yes", "Yes.")).figures()["qa_right"] < 0.35
