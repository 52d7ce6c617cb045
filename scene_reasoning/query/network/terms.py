"""The nouns and attributes in a question, and how well each object fits them by what perception read from its pictures."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from scene_reasoning.query.grounding import conditions
from scene_reasoning.query.lexicon import ANY_THING, ATTRIBUTE_WORDS
from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.records import COLORS, MATERIALS, SHAPES
from scene_reasoning.scene.vocabulary import ROOT, Vocabulary

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_LONGEST = 3
_UNKNOWN = 0.3
"""The fit of every material or shape to an object for which perception settled on none."""


class Term(NamedTuple):
    end: int
    """The place of its last letter in the question."""
    meanings: tuple[str, ...]
    """Names in the vocabulary and stored attributes. "Orange" is one word for both."""


@lru_cache(maxsize=8)
def _spoken(labels: frozenset[str]) -> dict[str, tuple[str, ...]]:
    """Labels, by their words without punctuation."""
    return {" ".join(_WORD.findall(label)): (label,) for label in sorted(labels - {ROOT})}


class Terms:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._meanings, self.lineage = lru_cache(maxsize=50_000)(self._meanings_of), lru_cache(maxsize=5000)(self._lineage_of)

    def _meanings_of(self, phrase: str) -> tuple[str, ...]:
        if phrase in ATTRIBUTE_WORDS:
            return ATTRIBUTE_WORDS[phrase][1] * (ATTRIBUTE_WORDS[phrase][0] != "size")
        noun = None if phrase in ANY_THING else self._vocabulary.get(phrase)
        return (noun.name,) if noun and noun.name != ROOT else ()

    def _lineage_of(self, label: str) -> tuple[str, ...]:
        return (self._vocabulary[label].name if label in self._vocabulary else label, *self._vocabulary.ancestors(label))

    def find(self, question: str, labels: frozenset[str] = frozenset()) -> list[Term]:
        """The longest phrases first. `labels` are further nouns, such as the names that a user gave."""
        words, found, start = list(_WORD.finditer(question)), [], 0
        lowered = [word[0].lower() for word in words]
        spoken = _spoken(labels)
        longest = max([_LONGEST, *(phrase.count(" ") + 1 for phrase in spoken)])
        while start < len(words):
            for end in range(min(start + longest, len(words)), start, -1):
                phrase = " ".join(lowered[start:end])
                if meanings := self._meanings(phrase) or spoken.get(phrase):
                    found.append(Term(words[end - 1].end() - 1, meanings))
                    break
            start = end
        return found

    def fits(self, body: Body) -> dict[str, float]:
        """Half is for perception's verdict, and half for the weight that it gave the word."""
        thing, mass = body.record, defaultdict[str, float](float)
        for name, chance in thing.alternatives or ((thing.label, 1.0),):
            for word in self.lineage(name):
                mass[word] += chance
        fits = defaultdict(float, {word: 0.5 * min(chance, 1) ** 0.5 for word, chance in mass.items()})
        for word in self.lineage(thing.label):
            fits[word] += 0.5
        for color, share in zip(COLORS, body.palette.tolist(), strict=True):
            fits[color] = max(fits[color], 0.5 * (color == thing.color) + 0.5 * share**0.5)
        for value, words in ((thing.material, MATERIALS), (thing.shape, SHAPES)):
            fits |= {word: max(fits[word], _UNKNOWN if value is None else float(word == value)) for word in words}
        return dict(fits) | {size: conditions.attribute("size", size, thing) for size in ("large", "small")}
