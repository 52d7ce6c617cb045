"""English in, a program out. The idioms and the tagger propose programs, and one is taken only if it accounts for every word."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from scene_reasoning.query.lexicon import ATTRIBUTE_WORDS, STATES
from scene_reasoning.query.parse import coverage
from scene_reasoning.query.parse.clock import take_time
from scene_reasoning.query.parse.grammar import NOT_UNDERSTOOD, compose, mentioned
from scene_reasoning.query.parse.idioms import idiom
from scene_reasoning.query.parse.normalize import plain
from scene_reasoning.query.parse.phrases import NounPhrases
from scene_reasoning.query.parse.repairs import repaired
from scene_reasoning.query.parse.tagger import Reading, Tagger
from scene_reasoning.query.parse.words import Speller, joined, split
from scene_reasoning.query.program import VIEWER, Condition, Declined, Program, Things, Time
from scene_reasoning.scene.english import listed, plural
from scene_reasoning.scene.vocabulary import Vocabulary

MOST_CHARACTERS = 1000
TOO_LONG = "That question is too long. Ask one thing at a time, in a sentence or two."
_MOST_WORDS = 100
_LEAST_CHANCE = 0.05
"""Of an operation that is tried after the likeliest one has failed."""
_BY_RULE = 0.96
"""The confidence in an idiom, which is about the tagger's in a plain question."""
_STAND_INS = ("trombone", "xylophone", "harmonica", "bassoon")
"""The tagger knows no pronouns and no names, so it is shown these nouns in their place."""
_CANNOT_TELL = "It knows what objects there are, where they are and when they moved."

Known = Mapping[str, Things]
"""Phrases whose meaning is settled already, in lower case with a space between words: taught names, zones and pronouns."""


def words_of(question: str) -> list[str]:
    """A question's words, if it is worth parsing. It needs no model, so a refusal is quick."""
    if len(question) > MOST_CHARACTERS:
        raise Declined("not_understood", f"That question is too long. Keep it to {MOST_CHARACTERS:,} characters.")
    letters = [letter for letter in question if letter.isalpha()]
    if not letters:
        raise Declined("not_understood", 'I heard no question. Try "Where is the mug?" or "What has changed?".')
    if sum(letter.isascii() for letter in letters) < 0.7 * len(letters):
        raise Declined("not_understood", "I only understand English.")
    # Emoji and other symbols carry nothing that the network knows.
    return [word for word in split(question.encode(errors="replace").decode()) if word[0].isalnum() or word.isascii()]


def _with_stand_ins(text: str, known: Known) -> tuple[str, dict[str, Things]]:
    """The text with a stand-in noun for the first use of each known phrase, and what each stand-in means."""
    meanings: dict[str, Things] = {}
    spare = [noun for noun in _STAND_INS if noun not in text]
    for phrase in sorted((phrase for phrase in known if f" {phrase} " in f" {text} "), key=len, reverse=True)[: len(spare)]:
        noun = spare[len(meanings)]
        text, found = re.subn(rf"(?<![^ ])(?:(?:the|my|our|a) )?{re.escape(phrase)}(?![^ ])", f"the {noun}", text, count=1)
        meanings |= {noun: known[phrase]} if found else {}
    return text, meanings


def _restored(things: Things, meanings: Known) -> Things:
    """With what its stand-in means. Any word that the tagger joined to the stand-in becomes a detail."""
    words = things.noun.split()
    if not (stand_in := next((word for word in words if word in meanings), None)):
        return things
    return meanings[stand_in].that(*things.conditions, *(Condition("detail", value=word) for word in words if word != stand_in))


def _quoted(words: Sequence[str], unused: Sequence[str], meanings: Known) -> str:
    """The stretches of a question that hold unused words."""
    runs = [list(run) for missed, run in groupby(words, set(unused).__contains__) if missed]
    return listed([f'"{joined(meanings[word].noun if word in meanings else word for word in run)}"' for run in runs[:3]])


class Parser:
    """A semantic parser. Any thread may use it."""

    def __init__(self, vocabulary: Vocabulary, tagger: Tagger | None = None) -> None:
        self._vocabulary, self._phrases, self._tagger = vocabulary, NounPhrases(vocabulary), tagger or Tagger()
        nouns = [word for noun in vocabulary.values() for name in (noun.name, *noun.synonyms) for word in name.split()]
        expected = [*self._tagger.words, *ATTRIBUTE_WORDS, *nouns, *map(plural, dict.fromkeys(nouns))]
        self._speller = Speller(expected, self._tagger.pieces.ids.__contains__)

    def _prepared(self, question: str, known: Known | None) -> tuple[str, dict[str, Things]]:
        words = words_of(question)
        if len(words) > _MOST_WORDS:
            raise Declined("not_understood", TOO_LONG)
        text, meanings = _with_stand_ins(plain(" ".join(words)), known or {})
        return plain(" ".join(word if word in meanings else self._speller(word) for word in text.split())), meanings

    def parse(self, question: str, known: Known | None = None) -> tuple[Program, float]:
        """The program and the confidence in it. Raises Declined, which says what was not understood, if there is none."""
        text, meanings = self._prepared(question, known)
        text, time = take_time(text)
        program, confidence = (by_rule, _BY_RULE) if (by_rule := idiom(text, self._description)) else self._tagged(text, meanings)
        program = program.rewritten(lambda things: _restored(things, meanings))
        return (_timed(program, time, text) if time else program), confidence

    def description(self, text: str, known: Known | None = None) -> Things:
        """A noun phrase such as "the red mug on the desk". Raises Declined, which says what was not understood."""
        text, meanings = self._prepared(text, known)
        return self._description(text).rewritten(lambda things: _restored(things, meanings))

    def mentions(self, question: str, known: Known | None = None) -> list[Things]:
        """The things that any sentence names, whatever it asks about them."""
        text, meanings = self._prepared(question, known)
        return [one.rewritten(lambda things: _restored(things, meanings)) for one in mentioned(self._read(text), self._phrases)]

    def _read(self, text: str) -> Reading:
        if not text:
            raise Declined("not_understood", NOT_UNDERSTOOD)
        if (reading := self._tagger.read(text.split())) is None:
            raise Declined("not_understood", TOO_LONG)
        return replace(reading, spans=repaired(reading.spans, reading.words))

    def _description(self, text: str) -> Things:
        if text in ("i", "we", "you", "me"):
            return Things(VIEWER)
        if text in ("anything", "something", "everything"):
            return Things(plural=text == "everything", definite=False)
        if re.match(r"(to|for|of|about) ", text):
            raise Declined("not_understood", NOT_UNDERSTOOD)
        reading = self._read(f"where is {text}")
        program = compose(reading, "where", self._phrases)
        things = program.operands[0]
        if unused := coverage.unused(text.split(), Program("find", (things,))):
            raise Declined("not_understood", f"I did not understand {_quoted(text.split(), unused, {})}.")
        return things

    def _proposals(self, reading: Reading) -> Iterator[tuple[Program, float]]:
        """The tagger's programs with their chances, likeliest first. Two operations that come to one program add up."""
        chances: dict[Program, float] = {}
        for operation, chance in reading.operations:
            if operation not in ("unsupported", "other") and chance >= _LEAST_CHANCE and coverage.is_asked(operation, reading.words):
                with suppress(Declined):
                    program = compose(reading, operation, self._phrases)
                    chances[program] = chances.get(program, 0) + chance
        yield from chances.items()

    def _tagged(self, text: str, meanings: Known) -> tuple[Program, float]:
        reading, missed = self._read(text), []
        for program, chance in self._proposals(reading):
            unused = coverage.unused(reading.words, program)
            if not unused:
                # The check has borne the program out, so the tagger's doubt counts by half.
                return program, min((1 + chance) / 2, chance + 0.4, reading.confidence)
            missed.append(unused)
        likeliest = reading.operations[0][0]
        if likeliest == "unsupported" or (missed and not STATES.isdisjoint(missed[0])):
            raise Declined("unsupported", f"My map cannot tell that. {_CANNOT_TELL}")
        if missed and likeliest != "other":
            raise Declined("not_understood", f"I did not understand {_quoted(reading.words, missed[0], meanings)}. Try it another way.")
        raise Declined("not_understood", NOT_UNDERSTOOD)


def _timed(program: Program, time: Time, text: str) -> Program:
    """The program with the clock time that was taken out of its question."""
    if program.time and program.time.kind not in ("was", "seen", "ever", "always"):
        raise Declined("not_understood", f'I can use only one time, and heard both "{time.words}" and "{program.time.words}".')
    # "Where is the mug today?" is about now.
    present = re.match(r"today|tonight|this ", time.words) and not re.search(r"\b(was|were|did|had|has|have|been)\b", text)
    return program if present and not program.is_about_changes else replace(program, time=time)
