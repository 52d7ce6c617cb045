"""Which sentences are watches, which teach, and which are left to the question engines."""

import time
from contextlib import suppress

import pytest

from scene_reasoning.actions.rules import read_rule
from scene_reasoning.actions.teaching import read_statement
from scene_reasoning.query.program import Declined
from scene_reasoning.scene.vocabulary import load_vocabulary

RULES = {
    "Tell me if the laptop leaves the desk": "the laptop|leaves||the desk|0",
    "alert me if anything is left in the fire exit for ten minutes": "anything|arrives|in|the fire exit|600",
    "Let me know when the pear is back.": "the pear|arrives|||0",
    "let me know when the pear\u2019s back": "the pear|arrives|||0",
    "Could you please tell me when someone takes my keys?": "my keys|leaves|||0",
    "If somebody puts a bag on the table, warn me": "a bag|arrives|on|the table|0",
    "notify me whenever the chair is moved or removed": "the chair|moves leaves|||0",
    "Tell me when the mug is on the desk": "the mug|arrives|on|the desk|0",
    "warn me if the mug is moved off the desk": "the mug|leaves||the desk|0",
    "alert me when the mug is moved to the sink": "the mug|arrives||the sink|0",
    "alert me if the extinguisher is missing for more than half an hour": "the extinguisher|leaves|||1800",
    "tell me if a box stays for 2 hours in the corridor": "a box|arrives|in|the corridor|7200",
    "Alert me if the fire exit is blocked": "anything|arrives||the fire exit|0",
    "Let me know if there's something new on the floor": "anything|arrives|on|the floor|0",
    "ping me if the mug that is on the desk moves": "the mug that is on the desk|moves|||0",
    "let me know if the vase is no longer on the shelf": "the vase|leaves|on|the shelf|0",
    "tell me if anything changes on the desk": "anything|changes|on|the desk|0",
    "tell me if anything happens to the vase": "the vase|changes|||0",
    "Keep an eye on the laptop": "the laptop|changes|||0",
    "Watch the laptop and tell me if it disappears": "the laptop|leaves|||0",
    "tell me if it moves": "it|moves|||0",
    "alert me if someone leaves a bag next to the door": "a bag|arrives|next to|the door|0",
}
QUESTIONS = [
    "Tell me if there is a mug on the desk",
    "Can you tell me if the mug is on the desk?",
    "Tell me if the pear is back",
    "Tell me if the mug is red",
    "Tell me if the laptop moved",
    "Tell me if the laptop has been moved",
    "tell me if the laptop's been moved",
    "Tell me if the mug is left of the laptop",
    "Tell me when the mug was moved",
    "Tell me when you last saw the mug",
    "tell me if anything changed",
    "Tell me if you see a mug",
    "Watch is on the desk?",
    "Is that Anna's mug?",
    "That is a mug?",
    "The mug is on the desk",
    "The mug is red",
    "The mug is a red one, right",
    "That's a shame",
    "That is a good idea",
    "That is a nice mug",
    "That's the end",
    "It is Monday",
    "Name the objects on the desk",
    "Name the thing next to the TV",
    "name the color of Mr Bear",
    "Name that thing on the desk",
    "The thing on the desk is a what",
    "What changed?",
]
REFUSED = [
    "Tell me if the laptop explodes",
    "Alert me if the oven is hot",
    "alert me if the oven is not off",
    "Alert me if the laptop leaves the desk after 6 pm",
    "alert me if the mug moves from the desk to the shelf",
    "alert me if the mug moves for ten minutes",
    "alert me if a box is left in the hall for a while",
    "alert me if the laptop does not move",
    "alert me if the mug moves and the laptop leaves",
    "alert me if " + "the mug " * 100 + "moves",
]
STATEMENTS = {
    "That is Anna's mug": "|Anna's mug|name|mug",
    "that\u2019s not a bucket, it\u2019s a jug": "|a jug|kind|bucket",
    "No, that is a jug, not a bucket.": "|a jug|kind|bucket",
    "The bucket is actually a jug": "the bucket|a jug|kind|",
    "This is a spectrometer": "|a spectrometer|kind|",
    "The teddy bear is called Mr Bear.": "the teddy bear|Mr Bear|name|",
    "Call the teddy bear on the sofa Mr Bear": "the teddy bear on the sofa|Mr Bear|name|",
    "call it fluffy": "|fluffy|name|",
    "Remember that the red mug belongs to Anna": "the red mug|Anna's|name|",
    "The red mug is Anna's": "the red mug|Anna's|name|",
    "the mug on the desk is my mug": "the mug on the desk|my mug|name|mug",
    "Object 7 is a defibrillator": "object 7|a defibrillator|kind|",
}


@pytest.mark.parametrize(("text", "expected"), RULES.items())
def test_rules(text, expected):
    rule = read_rule(text, required=False)
    assert f"{rule.subject}|{' '.join(rule.events)}|{rule.relation}|{rule.place}|{rule.seconds:g}" == expected


@pytest.mark.parametrize("text", QUESTIONS)
def test_questions_and_remarks_change_nothing(text):
    assert read_rule(text, required=False) is None
    assert read_statement(text, load_vocabulary()) is None


@pytest.mark.parametrize("text", REFUSED)
def test_a_watch_is_refused_rather_than_kept_in_part(text):
    with pytest.raises(Declined):
        read_rule(text, required=False)


@pytest.mark.parametrize(("text", "expected"), STATEMENTS.items())
def test_statements(text, expected):
    subject, word, is_kind, hint = read_statement(text, load_vocabulary())
    assert f"{subject}|{word}|{'kind' if is_kind else 'name'}|{hint if hint != 'bear' else ''}" == expected


def test_repetitive_sentences_are_read_quickly():
    start = time.process_time()
    for word in ("please ", "is moved ", "not ", "the a ", "for ", "no, ", "on "):
        for text in (
            word * (240 // len(word)),
            "alert me if " + word * (220 // len(word)),
            "that is " + word * (220 // len(word)),
            word * 10**5,
        ):
            read_statement(text, load_vocabulary())
            with suppress(Declined):
                read_rule(text, required=True)
    assert time.process_time() - start < 2
