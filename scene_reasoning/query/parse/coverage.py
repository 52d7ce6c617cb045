"""The check between the parse and the answer: every word that carries meaning must be accounted for by the program.

The tagger forces any sentence into some program. This module does not trust its tags. It compares the question's words with the nouns and
values that the program holds, and with the words that data/cues.yaml lists for its operation, conditions and time.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from scene_reasoning.query.grounding import uses
from scene_reasoning.query.lexicon import number_in
from scene_reasoning.query.parse.words import split
from scene_reasoning.query.program import EVENTS, PLACES, Program
from scene_reasoning.scene.english import is_mass, singular
from scene_reasoning.scene.vocabulary import load_vocabulary

_PAST = frozenset({"was", "were", "did", "had", "been"})
_PARTICLES = frozenset({"with", "on", "in", "from", "out", "up", "down", "away", "off", "at", "use", "can", "could"})


@cache
def _file() -> Any:
    return yaml.load((Path(__file__).parents[2] / "data" / "cues.yaml").read_bytes(), yaml.CBaseLoader)


@cache
def _cues(section: str) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = defaultdict(frozenset)
    for keys, words in _file()[section].items():
        for key in keys.split(", "):
            found[key] |= frozenset(words.split())
    return dict(found)


@cache
def _free() -> frozenset[str]:
    return frozenset(_file()["free"].split())


@cache
def _idle() -> re.Pattern[str]:
    return re.compile(
        "|".join(rf"(?:{'' if phrase[0] == ',' else '(?<![^ ])'}(?:{phrase})(?:(?<= )|(?![^ ])))" for phrase in _file()["idle"])
    )


def _of(section: str, keys: Iterable[str]) -> set[str]:
    return {word for key in keys for word in _cues(section).get(key, ())}


def _others(words: Sequence[str], known: set[str]) -> list[str]:
    """The words that are neither known, nor free, nor part of an idle phrase."""
    rest = _idle().sub(" ", " ".join(words).rstrip(" ?.!")).split()
    return [word for word in rest if word[0].isalnum() and word not in known and word not in _free()]


def _purpose_words(purpose: str) -> list[str]:
    """A purpose accounts for its verb and one object, as in "wash the cups". More would be a demand that it cannot test."""
    words = split(purpose)
    extra = [word for word in _others(words, set(_PARTICLES)) if not uses.is_key_word(word, purpose)]
    objects = [word for word in extra if singular(word) in load_vocabulary() or is_mass(word)][:1]
    return [word for word in words if word in objects or word not in extra] if uses.nouns_for(purpose) else words


def is_asked(operation: str, words: Sequence[str]) -> bool:
    """Whether a question has a word that calls for an operation, or for a purpose."""
    return operation not in _cues("asks") or not _cues("asks")[operation].isdisjoint(words)


def unused(words: Sequence[str], program: Program) -> list[str]:
    """The words of a question that carry a meaning which the program lacks, in order."""
    conditions = list(program.conditions())
    known = _of("asks", [program.operation]) | _of("operations", [program.operation])
    known |= _of("conditions", [*(one.kind for one in conditions), *("not" for one in conditions if one.negated)])
    known |= {word for things in program.descriptions() for word in things.said}
    for condition in conditions:
        if condition.kind != "use":
            known.update(split(condition.value))
        elif is_asked("use", words):
            known.update(_purpose_words(condition.value))
    # "Is the mug there" cannot be about the past, unless it compares with it.
    present = words[0] in ("is", "are") and _PAST.isdisjoint(words) and program.operation in ("exist", "verify")
    if program.time and (program.is_about_changes or not present):
        known |= _of("times", [program.time.kind])
    if program.operation in ("identify", "list") and not (subject := program.operands[0]).noun and not subject.ids and not subject.said:
        # "Which is taller?" compares two things that it does not name.
        known -= {word for word in words[-1:] if word.endswith("er") and any(one.is_superlative for one in subject.conditions)}
    if program.number is not None or (program.time and program.time.kind == "clock"):
        known |= {word for word in words if number_in([word]) is not None and (program.number is not None or word in str(program.time))}
    return _others(words, known)


def ends_open(words: Sequence[str]) -> bool:
    """Whether it ends in a relation with no object, as "Is there a lamp on?" does."""
    return words[-1] in _of("conditions", PLACES) - {"of"}


def is_about_the_present(words: Sequence[str]) -> bool:
    """Whether the words could all belong to a question about what there is now, and name no event, time or purpose."""
    kinds = _cues("conditions").keys() - EVENTS - {"use", "except"}
    operations = ("count", "more", "fewer", "color", "material", "shape", "identify")
    return _PAST.isdisjoint(words) and not _others(
        words, _of("conditions", kinds) | _of("asks", operations) | _of("operations", operations)
    )
