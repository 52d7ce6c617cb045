"""The program engine: a question is parsed, and its program is run on the scene."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from scene_reasoning.config import Settings
from scene_reasoning.perception.text import TextEncoder
from scene_reasoning.query.executor import Executor
from scene_reasoning.query.parser import Parser, words_of
from scene_reasoning.query.program import Declined
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import Answer, Scene
from scene_reasoning.scene.vocabulary import load_vocabulary


class _LazyEncoder:
    """Most questions never need the pictures."""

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


class Answerer:
    """Any thread may ask."""

    def __init__(self, settings: Settings) -> None:
        self._vocabulary = load_vocabulary(settings.vocabulary)
        self._executor = Executor(self._vocabulary, _LazyEncoder(settings))
        self._parser: Parser | None = None
        self._loading = threading.Lock()

    def load(self) -> Parser:
        """Loads the parser now, so that the first question does not wait for it."""
        with self._loading:
            self._parser = self._parser or Parser(self._vocabulary)
            return self._parser

    def ask(self, question: str, scene: Scene | None) -> Answer:
        try:
            words_of(question)
            if scene is None:
                raise Declined("not_seen", "I have not seen anything yet. Ask again after the first snapshot.")
            program, confidence = self.load().parse(question)
        except Declined as declined:
            return Answer(question, declined.status, None, declined.sentence, as_of=scene.snapshot.id if scene else None)
        answer = self._executor.run(program, scene)
        return replace(answer, question=question, confidence=answer.confidence * confidence)
