"""The seam for whatever answers questions, and the engine that does so by running a program."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Protocol

from scene_reasoning.config import Settings
from scene_reasoning.perception.text import TextEncoder
from scene_reasoning.query.dialogue import Context, Interpreter, parts_of
from scene_reasoning.query.executor import Executor
from scene_reasoning.query.parse.normalize import plain
from scene_reasoning.query.parse.parser import Known, Parser, words_of
from scene_reasoning.query.parse.words import split
from scene_reasoning.query.program import VIEWER, Declined, Program, Things
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import Answer, Scene
from scene_reasoning.scene.vocabulary import Vocabulary


class AnswerEngine(Protocol):
    """Answers a question about a scene. ProgramEngine, NetworkEngine and VisualEngine implement it, each for any thread."""

    def ask(self, question: str, scene: Scene) -> Answer:
        """Raises Declined, or returns another status than `answered`, if it has no answer."""
        ...


class _LazyEncoder:
    """Loads the naming model's text half on first use, since most questions never need it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _encoder(self) -> TextEncoder:
        return TextEncoder(self._settings)

    @property
    def scale(self) -> float:
        return self._encoder.scale

    def embed(self, nouns: Sequence[str]) -> Array:
        return self._encoder.embed(nouns)


class ProgramEngine:
    """Neuro-symbolic question answering: a parser turns the question into a program, which runs on the scene graph and its history."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        self._vocabulary, self.executor = vocabulary, Executor(vocabulary, _LazyEncoder(settings))
        self._parser: Parser | None = None
        self._loading = threading.Lock()
        self._names = lru_cache(maxsize=4)(self._names_in)

    def parser(self) -> Parser:
        with self._loading:
            self._parser = self._parser or Parser(self._vocabulary)
            return self._parser

    def ask(self, question: str, scene: Scene, context: Context | None = None) -> Answer:
        """`context` is the conversation so far, and is brought up to date."""
        context = context or Context()
        interpreter = self._interpreter(scene, context)
        try:
            return self._run(*interpreter.program(question), scene, context)
        except Declined as declined:
            parts = parts_of(question)
            if len(parts) == 1:
                raise
            try:
                answers = [self._run(*interpreter.program(part), scene, context) for part in parts]
            except Declined:
                raise declined from None
        return _joined(answers)

    def resolve(self, description: str, scene: Scene, context: Context) -> Answer:
        """The objects that a description means, best first."""
        return self.executor.run(Program("find", (self._interpreter(scene, context).description(description),)), scene)

    def subject(self, question: str, scene: Scene, context: Context) -> Answer | None:
        """The objects that any sentence is about: those of the first noun that the map holds. None if it names no kind of object."""
        wholes = [replace(things, noun=self._whole(things.noun)) for things in self._mentions(question, scene, context)]
        answers = [self.executor.run(Program("find", (things,)), scene) for things in wholes]
        answers = [answer for answer in answers if answer.status != "unsupported"]
        return next((answer for answer in answers if answer.status != "not_seen"), answers[0] if answers else None)

    def topic_of(self, question: str, scene: Scene, context: Context) -> Things | None:
        """The first thing that any sentence names."""
        found = (things for things in self._mentions(question, scene, context) if things.ids or things.noun in self._vocabulary)
        return next(found, None)

    def _mentions(self, question: str, scene: Scene, context: Context) -> list[Things]:
        text, known = self._interpreter(scene, context).referring(plain(" ".join(words_of(question))))
        try:
            found = self.parser().mentions(text, known)
        except Declined:
            return []
        return [replace(things, noun=self._core(things.noun)) for things in found if things.ids or things.noun not in ("", VIEWER)]

    def _core(self, noun: str) -> str:
        """The longest part of a phrase that the vocabulary knows, since the tagger may take "mug clean" for a noun."""
        words = noun.split()
        parts = (" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2))
        return max((part for part in parts if part in self._vocabulary), key=len, default=noun)

    def _whole(self, noun: str) -> str:
        """The cabinet, for its drawer."""
        return (noun in self._vocabulary and self._vocabulary[noun].whole) or noun

    def _interpreter(self, scene: Scene, context: Context) -> Interpreter:
        return Interpreter(self.parser(), self._vocabulary, context, self._names(scene))

    def _run(self, program: Program, confidence: float, scene: Scene, context: Context) -> Answer:
        answer, unclear = self.executor.attempt(program, scene)
        answer = replace(answer, confidence=answer.confidence * confidence)
        context.remember(program, answer, unclear)
        return answer

    def _names_in(self, scene: Scene) -> Known:
        """The user's names for zones and objects. One that is also an ordinary noun is left to the ordinary matching."""
        names = {zone: Things(zone.lower()) for zone in scene.zones}
        for thing in (*scene.objects, *scene.gone):
            if thing.name:
                names[thing.name] = Things(thing.label, ids=(*names.get(thing.name, Things()).ids, thing.id), name=thing.name)
        known: dict[str, Things] = {}
        for name, things in names.items():
            phrase = " ".join(split(name.replace("_", " "))).removeprefix("the ")
            if phrase not in self._vocabulary:
                known |= dict.fromkeys((phrase, phrase.replace(" 's", "s"), phrase.replace(" .", ""), phrase.replace("-", " ")), things)
        return known


def _joined(answers: Sequence[Answer]) -> Answer:
    """One reply to several questions. It is answered only if they all are."""
    status = next((answer.status for answer in answers if answer.status != "answered"), answers[0].status)
    objects = {thing.id: thing for answer in answers for thing in answer.objects}
    return replace(
        answers[0],
        status=status,
        answer="; ".join(str(answer.answer) for answer in answers) if status == "answered" else None,
        sentence=" ".join(dict.fromkeys(answer.sentence for answer in answers)),
        objects=tuple(objects.values()),
        confidence=min(answer.confidence for answer in answers),
    )
