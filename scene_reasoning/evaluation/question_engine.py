"""Scores an answer engine on questions that `sim.questions` generates."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.evaluation.driver import Run, Trial
from scene_reasoning.evaluation.names import named
from scene_reasoning.evaluation.scoring import Score, score_answer
from scene_reasoning.evaluation.simulated import watch
from scene_reasoning.evaluation.truth import QuestionLabel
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


def score(questions: Sequence[Question], ask: Callable[[str], Answer]) -> Score:
    total = Score()
    for one in questions:
        label = QuestionLabel(question=one.text, answers=[one.answer], type=one.type)
        total.add(score_answer(label, ask(one.text), None, partial(is_right, one)))
    return total


class GeneratedQuestions(NamedTuple):
    """A source that asks about one simulated room, as cameras saw it or as its true scene graph has it."""

    name: str
    seed: int
    from_images: bool

    def prepare(self, run: Run, store: Path) -> Trial:
        room = sim.random_room(self.seed)
        scene, questions = questions_about(room.scene(), self.seed)
        if self.from_images:
            feed, shots = partial(watch, room), room.visits[0].shots
            duration = shots[-1].stamp - shots[0].stamp
            return Trial(feed, lambda memory, _, engine: score(questions, partial(memory.ask, engine=engine)), self.name, duration)
        answerer = Answerer(Settings(engine="program"))
        return Trial(None, lambda *_: score(questions, lambda text: answerer.ask(text, scene)))
