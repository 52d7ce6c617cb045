"""The front door for questions: it keeps the conversations, and picks the engine."""

import logging
import threading
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.query.dialogue import Context, Conversations, small_talk
from scene_reasoning.query.engines import ProgramEngine
from scene_reasoning.query.network.terms import Terms
from scene_reasoning.query.parse import coverage
from scene_reasoning.query.parse.parser import Parser, words_of
from scene_reasoning.query.program import Declined, Things, refusal
from scene_reasoning.query.visual import VisualEngine, is_about_looks
from scene_reasoning.scene.level import answer_in_map, levelled
from scene_reasoning.scene.records import Answer, Scene, Summary
from scene_reasoning.scene.vocabulary import load_vocabulary

if TYPE_CHECKING:
    from scene_reasoning.query.network.engine import NetworkEngine

_log = logging.getLogger(__name__)
_NOTHING_YET = "I have not seen anything yet. Ask again after the first snapshot."


def _addressed(answer: Answer, question: str, scene: Scene | None, conversation: str) -> Answer:
    return replace(answer_in_map(answer, scene), question=question, as_of=scene.snapshot.id if scene else None, conversation=conversation)


class Answerer:
    """Answers questions with the engine that the settings name. Any thread may ask."""

    def __init__(self, settings: Settings) -> None:
        vocabulary = load_vocabulary(settings.vocabulary)
        self._settings, self._terms, self._conversations = settings, Terms(vocabulary), Conversations()
        self._program = ProgramEngine(settings, vocabulary)
        self._visual = VisualEngine(settings)
        self._network: NetworkEngine | None = None
        self._loading_network = threading.Lock()
        self._may_stand_in = True

    def load(self) -> Parser:
        """Loads the parser now, so that the first question does not wait for it."""
        return self._program.parser()

    def ask(self, question: str, scene: Scene | None, engine: str | None = None, conversation: str = "") -> Answer:
        """Questions with the same `conversation` may refer to each other. With none, a question stands alone."""
        return self.submit(question, scene, engine, conversation).result()

    def submit(self, question: str, scene: Scene | None, engine: str | None = None, conversation: str = "") -> Future[Answer]:
        """As `ask`, but it does not wait for the visual model."""
        engine, context = engine or self._settings.engine, self._conversations.context(conversation)
        first = "program" if engine == "auto" else engine
        reply: Future[Answer] = Future()

        def deliver(answer: Answer, remembered: bool = True) -> None:
            context.answer = answer if remembered else context.answer
            reply.set_result(_addressed(answer, question, scene, conversation))

        try:
            if first == "program" and (chat := small_talk(question, context)):
                deliver(chat, remembered=False)
            elif isinstance(answer := self._ask(question, scene and levelled(scene), engine, context), Future):
                answer.add_done_callback(lambda done: deliver(done.result()))
            else:
                deliver(answer)
        except Declined as declined:
            deliver(refusal(question, declined, first))
        return reply

    def overhear(self, answer: Answer) -> Future[Answer]:
        """Notes a reply that was given without it, such as to a lesson, so that "it" means that reply's object. Returns that reply."""
        named = [Things(thing.label, ids=(thing.id,)) for thing in answer.objects]
        self._conversations.context(answer.conversation).forget(answer, named[0] if len(named) == 1 else None)
        reply: Future[Answer] = Future()
        reply.set_result(answer)
        return reply

    def resolve(self, description: str, scene: Scene | None, conversation: str = "") -> Answer:
        """The objects that a description means, best first."""
        try:
            if scene is None:
                raise Declined("not_seen", _NOTHING_YET)
            answer = self._program.resolve(description, levelled(scene), self._conversations.context(conversation))
        except Declined as declined:
            answer = refusal(description, declined)
        return _addressed(answer, description, scene, conversation)

    def summary(self, scene: Scene | None, since: int | None) -> Summary:
        return self._program.executor.summary(levelled(scene), since) if scene else Summary(_NOTHING_YET)

    def _ask(self, question: str, scene: Scene | None, engine: str, context: Context) -> Answer | Future[Answer]:
        words_of(question)
        if scene is None:
            raise Declined("not_seen", _NOTHING_YET)
        if engine == "transvqa3d":
            return self._loaded_network().ask(question, scene)
        if engine == "vlm":
            return self._visual.submit(question, scene, self._program.subject(question, scene, context))
        before = replace(context)
        try:
            answer = self._program.ask(question, scene, context)
        except Declined as declined:
            answer = refusal(question, declined)
            context.forget(answer, self._program.topic_of(question, scene, before))
        if engine != "auto" or answer.status not in ("unsupported", "not_understood"):
            return answer
        if self._settings.vlm_url and is_about_looks(question):
            about = self._program.subject(question, scene, before)
            # A sentence that was not understood may not be about the room at all, unless it names an object of the map.
            if answer.status == "unsupported" or (about and about.objects):
                return self._visual.submit(question, scene, about)
        return (self.is_for_network(answer) and self._stand_in(question, scene)) or answer

    def _loaded_network(self) -> "NetworkEngine":
        with self._loading_network:
            if self._network is None:
                from scene_reasoning.query.network.engine import NetworkEngine

                self._network = NetworkEngine(self._settings, self._terms)
            return self._network

    def is_for_network(self, reply: Answer) -> bool:
        """Whether the program engine did not understand a question that has only words which TransVQA3D was trained on.

        The network answers whatever it is given, so an unknown word would be passed over in silence.
        """
        if reply.status != "not_understood" or not self._terms.find(reply.question):
            return False
        try:
            words = [word for word in words_of(reply.question) if word[0].isalnum()]
        except Declined:
            return False
        return not coverage.ends_open(words) and coverage.is_about_the_present([word for word in words if not self._terms.find(word)])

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
