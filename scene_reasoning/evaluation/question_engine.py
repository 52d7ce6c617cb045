"""The question suites: generated questions, answered from the true scene graph and from camera images."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.evaluation.metrics import Say, named
from scene_reasoning.evaluation.suite import Suite, Target, Trial
from scene_reasoning.query import Answerer
from scene_reasoning.query.executor import Executor
from scene_reasoning.scene.records import Answer, Scene
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.sim.names import accepted_names
from scene_reasoning.sim.questions.families import FAMILIES, TYPES
from scene_reasoning.sim.questions.generator import Question, balanced, drawn
from scene_reasoning.sim.questions.graph import Graph

_OF_EACH_TYPE = 8
_TRIES = 150


def questions_about(scene: Scene, seed: int) -> tuple[Scene, list[Question]]:
    """The part of a true scene that the cameras saw clearly, and balanced questions whose answers the rest does not alter."""
    seen = replace(scene, objects=[thing for thing in scene.objects if thing.state == "present"])
    executor, graph, questions = Executor(load_vocabulary()), Graph(seen), []
    for type in TYPES:
        families = [family for family in FAMILIES if family.type == type and family.is_basic]
        pool = drawn(graph, islice(cycle(families), _TRIES), (type, seed))
        fair = (q for q in pool if q.program and executor.run(q.program, scene).answer == executor.run(q.program, seen).answer)
        questions += balanced(fair, _OF_EACH_TYPE)
    return seen, questions


def is_right(question: Question, answer: str) -> bool:
    """A plain synonym of a label is right, and a list of labels is not."""
    if question.type == "query_label":
        return named(answer, accepted_names(question.answer)) and " and " not in answer
    return answer == question.answer


def score(questions: Sequence[Question], ask: Callable[[str], Answer], say: Say) -> Counter[str]:
    tally = Counter[str]()
    for question in questions:
        reply = ask(question.text)
        answer = reply.answer or ""
        right = is_right(question, answer)
        tally.update(
            {"questions": 1, "right": right, "wrong": bool(answer) and not right, question.type: 1, f"{question.type} right": right}
        )
        if not right:
            say(f"{question.text} -> {reply.answer or reply.status} (expected {question.answer}): {reply.sentence}")
    return tally


def _from_graph(seed: int, trial: Trial) -> Counter[str]:
    scene, questions = questions_about(sim.random_room(seed).scene(), seed)
    answerer = Answerer(Settings(engine="program"))
    return score(questions, lambda text: answerer.ask(text, scene), trial.say)


def _from_images(seed: int, trial: Trial) -> Counter[str]:
    room = sim.random_room(seed)
    with trial.memory() as memory:
        for frame in room.frames(0):
            memory.observe(frame)
        memory.close_step()
        list(memory.process())
        return score(questions_about(room.scene(), seed)[1], memory.ask, trial.say)


def figures(tally: Counter[str]) -> dict[str, float]:
    shares = {f"qa_{key}": tally[key] / max(tally["questions"], 1) for key in ("right", "wrong")}
    return shares | {type: tally[f"{type} right"] / tally[type] for type in TYPES if tally[type]} | {"questions": tally["questions"]}


GRAPH_QUESTIONS = Suite("questions-graph", range(100, 120), _from_graph, figures, (Target("qa_right", least=0.99),))
QUESTIONS = Suite("questions", range(100, 104), _from_images, figures, (Target("qa_right", least=0.75),))
