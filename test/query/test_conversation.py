"""Pronouns, follow-ups and small talk, and the limits of a conversation."""

import pytest
from study import study

from scene_reasoning.config import Settings
from scene_reasoning.query import Answerer
from scene_reasoning.query.dialogue import EXPIRY, Conversations

STUDY = study()
ANSWERER = Answerer(Settings(engine="program"))


def talk(*questions, conversation=None):
    replies = [ANSWERER.ask(question, STUDY, conversation=conversation or str(questions)) for question in questions]
    return [reply.answer or reply.status for reply in replies]


@pytest.mark.parametrize(
    "turns",
    [
        {"Where is the teapot?": "on the cabinet", "what's next to it": "mug", "what colour is it": "blue", "and the bowl": "green"},
        {"Where is the mug?": "ambiguous", "the white one": "on the desk", "and the other one": "on the cabinet", "has it moved": "yes"},
        {"What colour is the mug?": "ambiguous", "on the cabinet": "red"},
        {"Where is the mug?": "ambiguous", "the second one": "on the desk"},
        {"Where is the mug?": "ambiguous", "where is the laptop": "on the desk"},
        {"Is there a laptop on the sofa?": "no", "what about on the desk": "yes"},
        {"What is in the bowl?": "apple", "what colour is that": "red"},
        {"How many mugs are there?": "2", "how many of them are red": "1"},
        {"Where is the red mug?": "on the cabinet", "and two hours ago": "on the desk"},
        {"Where is the teapot?": "on the cabinet", "thanks": "you are welcome", "how tall is it": "0.16 m"},
        {"Where is the teapot?": "on the cabinet", "are you sure": "quite sure", "say that again": "on the cabinet"},
        {"Where is the teapot?": "on the cabinet", "Is the laptop hot?": "unsupported", "where is it": "on the desk"},
        {"Where is the teapot?": "on the cabinet", "Where is the bike?": "not_seen", "what colour is it": "not_seen"},
        {"Where is the teapot?": "on the cabinet", "I need the laptop, is it on the desk?": "yes"},
        {"Where is the teapot?": "on the cabinet", "Is everything where it was?": "no"},
        {"hello": "hello", "what can you do?": "help", "where is it": "not_understood", "ok, bye": "goodbye"},
    ],
    ids=lambda turns: list(turns)[1],
)
def test_turns(turns):
    assert talk(*turns) == list(turns.values())


def test_context_never_crosses_between_askers():
    talk("Where is the teapot?", conversation="anna")
    talk("Where is the laptop?", conversation="bob")
    assert [talk("What colour is it?", conversation=who) for who in ("anna", "bob", "cleo")] == [["blue"], ["gray"], ["not_understood"]]


def test_a_question_with_no_conversation_stands_alone():
    ANSWERER.ask("Where is the teapot?", STUDY)
    assert ANSWERER.ask("What colour is it?", STUDY).status == "not_understood"


def test_context_expires_after_a_silence():
    times = iter([0, EXPIRY - 1, 2 * EXPIRY])
    conversations = Conversations(lambda: next(times))
    first, second, third = (conversations.context("anna") for _ in range(3))
    assert first is second is not third
