"""English in, a program out."""

from contextlib import suppress
from dataclasses import replace

from scene_reasoning.query.lexicon import ATTRIBUTE_WORDS
from scene_reasoning.query.parse.grammar import NOT_UNDERSTOOD, compose
from scene_reasoning.query.parse.phrases import NounPhrases
from scene_reasoning.query.parse.repairs import repaired
from scene_reasoning.query.parse.tagger import Tagger
from scene_reasoning.query.parse.words import Speller, split
from scene_reasoning.query.program import Declined, Program
from scene_reasoning.scene.english import plural
from scene_reasoning.scene.vocabulary import Vocabulary

MOST_CHARACTERS = 1000
_LEAST_CONFIDENCE = 0.6
TOO_LONG = "That question is too long. Ask one thing at a time, in a sentence or two."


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


class Parser:
    def __init__(self, vocabulary: Vocabulary, tagger: Tagger | None = None) -> None:
        self._phrases, self._tagger = NounPhrases(vocabulary), tagger or Tagger()
        nouns = [word for noun in vocabulary.values() for name in (noun.name, *noun.synonyms) for word in name.split()]
        expected = [*self._tagger.words, *ATTRIBUTE_WORDS, *nouns, *map(plural, dict.fromkeys(nouns))]
        self._speller = Speller(expected, self._tagger.pieces.ids.__contains__)

    def parse(self, question: str) -> tuple[Program, float]:
        """The program and the confidence in it. Raises Declined if there is none."""
        words = [self._speller(word) for word in words_of(question)]
        reading = self._tagger.read(words)
        if reading is None:
            raise Declined("not_understood", TOO_LONG)
        reading = replace(reading, spans=repaired(reading.spans, words))
        (operation, chance), (second, second_chance) = reading.operations
        if operation == "unsupported":
            raise Declined("unsupported", "My map cannot tell that. It knows what objects there are, where they are and when they moved.")
        if operation == "other":
            raise Declined("not_understood", NOT_UNDERSTOOD)
        program = compose(reading, operation, self._phrases)
        # Two operations that come to one program are no doubt.
        with suppress(Declined):
            chance += second_chance * (compose(reading, second, self._phrases) == program)
        if chance < _LEAST_CONFIDENCE:
            raise Declined("not_understood", NOT_UNDERSTOOD)
        return program, min(chance, reading.confidence)
