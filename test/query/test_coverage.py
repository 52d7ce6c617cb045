"""No word is passed over: a question that gains a phrase which cannot be used does not keep its confident answer."""

import random
from pathlib import Path

from study import study

from scene_reasoning.config import Settings
from scene_reasoning.query import Answerer

CONFIDENT = 0.5
QUESTIONS = [line.split(" | ")[0] for line in (Path(__file__).parent / "cases.txt").read_text(encoding="utf-8").splitlines()[1:]]
PHRASES = """
    that Priya borrowed, for the night shift, with the chipped handle, during the fire drill, before the delivery, according to the rota,
    by mistake, without permission, in the basement, upstairs, tomorrow, next week, at Christmas, if it rains, unless it is wet, safely,
    sterile, expensive, fake, secretly, twice, on purpose, apart from Tom's, labelled urgent, within reach of children, never,
    since the audit, behind the curtain, because of the leak, in Spanish, worth keeping, from IKEA, after the party, almost, reserved
"""


def test_a_phrase_that_cannot_be_used_changes_the_reply():
    answerer, scene, rng = Answerer(Settings(engine="program")), study(), random.Random(0)
    phrases = [phrase.strip() for phrase in PHRASES.split(",")]
    plain = {question: answerer.ask(question, scene) for question in QUESTIONS}
    confident = [question for question, reply in plain.items() if reply.confidence >= CONFIDENT]
    unchanged = []
    for _ in range(300):
        question, phrase = rng.choice(confident), rng.choice(phrases)
        words = question.rstrip("?.").split()
        words.insert(rng.choice([len(words), rng.randrange(len(words) + 1)]), phrase)
        reply = answerer.ask(" ".join(words), scene)
        if reply.confidence >= CONFIDENT and reply.sentence == plain[question].sentence:
            unchanged.append(reply.question)
    assert len(confident) > 100
    assert not unchanged
