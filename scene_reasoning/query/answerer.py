"""A question is parsed and its program is run on the scene, or else it goes to the network."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.perception.text import TextEncoder
from scene_reasoning.query.executor import Executor
from scene_reasoning.query.network.terms import Terms
from scene_reasoning.query.parse.parser import Parser, words_of
from scene_reasoning.query.program import Declined, Program
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import Answer, Scene, Summary
from scene_reasoning.scene.vocabulary import load_vocabulary

if TYPE_CHECKING:
    from scene_reasoning.query.network.engine import NetworkEngine

_log = logging.getLogger(__name__)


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
        self._settings, self._vocabulary = settings, load_vocabulary(settings.vocabulary)
        self._executor, self._terms = Executor(self._vocabulary, _LazyEncoder(settings)), Terms(self._vocabulary)
        self._parser: Parser | None = None
        self._network: NetworkEngine | None = None
        self._loading, self._loading_network = threading.Lock(), threading.Lock()
        self._may_stand_in = True

    def load(self) -> Parser:
        """Loads the parser now, so that the first question does not wait for it."""
        with self._loading:
            self._parser = self._parser or Parser(self._vocabulary)
            return self._parser

    def _loaded_network(self) -> "NetworkEngine":
        with self._loading_network:
            if self._network is None:
                from scene_reasoning.query.network.engine import NetworkEngine

                self._network = NetworkEngine(self._settings, self._terms)
            return self._network

    def ask(self, question: str, scene: Scene | None, engine: str | None = None, conversation: str = "") -> Answer:
        engine = engine or self._settings.engine
        answer = self._ask(question, scene, "program" if engine == "auto" else engine)
        if engine == "auto" and scene and self.is_for_network(answer):
            return self._stand_in(question, scene) or answer
        return answer

    def resolve(self, description: str, scene: Scene | None, conversation: str = "") -> Answer:
        """The objects that a description means, best first."""
        try:
            program = Program("find", self.load().parse(f"where is {description}")[0].operands)
        except Declined as declined:
            return Answer(description, declined.status, None, declined.sentence)
        return replace(self._executor.run(program, scene) if scene else self._ask(description, scene, "program"), question=description)

    def summary(self, scene: Scene | None, since: int | None) -> Summary:
        return self._executor.summary(scene, since) if scene else Summary("I have not seen anything yet.")

    def _ask(self, question: str, scene: Scene | None, engine: str) -> Answer:
        try:
            words_of(question)
            if scene is None:
                raise Declined("not_seen", "I have not seen anything yet. Ask again after the first snapshot.")
            if engine == "transvqa3d":
                return self._loaded_network().ask(question, scene)
            program, confidence = self.load().parse(question)
        except Declined as declined:
            return Answer(question, declined.status, None, declined.sentence, engine=engine, as_of=scene.snapshot.id if scene else None)
        answer = self._executor.run(program, scene)
        return replace(answer, question=question, confidence=answer.confidence * confidence)

    def is_for_network(self, reply: Answer) -> bool:
        """Whether the program engine did not understand a question that names a noun or an attribute. Small talk is not worth torch."""
        try:
            return reply.status == "not_understood" and bool(words_of(reply.question) and self._terms.find(reply.question))
        except Declined:
            return False

    def _stand_in(self, question: str, scene: Scene) -> Answer | None:
        """The network's answer, if it is confident."""
        if not self._may_stand_in:
            return None
        try:
            network = self._loaded_network()
            answer = network.ask(question, scene)
        except Declined:
            return None
        except ModelError as error:
            if self._settings.vqa_weights:
                raise
            # A robot that is offline, and never fetched the text encoder, still has the program engine.
            self._may_stand_in = False
            _log.warning("The program engine answers alone. %s", error)
            return None
        return answer if answer.confidence >= network.card.threshold else None
