"""From an object's embedding and size to its noun, material and shape."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import get_args

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.perception.text import Attribute, TextEncoder
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.vocabulary import ROOT, Noun, Role, load_vocabulary

PRIORS = {"common": 1.2, "normal": 0.0, "rare": -1.5}
RIM = 0.015
"""What a measured length lacks, in metres, since readings at an outline are not used."""
SURE = 0.4
"""The probability that a word needs, with those of its kinds, before a broader one is taken."""
VAGUE = 0.12
"""A guess this likely says more than a word as broad as "container"."""


@dataclass(frozen=True)
class Name:
    noun: Noun
    """What it is, if it is an object at all."""
    confidence: float
    roles: dict[Role, float]
    """Their probabilities. A part whose whole is known counts as that object."""
    partial: float
    """The probability that only a part was seen."""
    floor: float
    """The probability that it is a floor."""
    fit: float
    """How well the likeliest noun matches the pictures, as a logit, whatever the other nouns do."""
    alternatives: tuple[tuple[str, float], ...]


class Classifier:
    def __init__(self, settings: Settings) -> None:
        self.vocabulary, self._text = load_vocabulary(settings.vocabulary), TextEncoder(settings)
        self._nouns = [noun for noun in self.vocabulary.values() if not noun.abstract]
        self._vectors = self._text.embed([noun.name for noun in self._nouns])
        self._shortest, self._longest = np.log([noun.size for noun in self._nouns]).T
        self._priors = np.array([PRIORS[noun.frequency] for noun in self._nouns])
        self._meanings = [self.vocabulary.get(noun.whole or noun.name, noun) for noun in self._nouns]
        self._roles: dict[Role, Array] = {role: np.array([noun.role == role for noun in self._meanings]) for role in get_args(Role)}
        self._parts = np.array([noun.role == "part" for noun in self._nouns])
        self._floors = np.array(
            [self.vocabulary.is_a(noun.name, "floor") or self.vocabulary.is_a(noun.name, "rug") for noun in self._nouns]
        )

    def related(self, first: str, second: str) -> bool:
        """Whether two labels may be one thing's: one is a kind of the other, or both are kinds of one everyday word."""
        lines = [{word for word in (label, *self.vocabulary.ancestors(label)) if self._is_concrete(word)} for label in (first, second)]
        return bool(lines[0] & lines[1])

    def stands(self, label: str) -> bool:
        """Whether such things stand on the floor, on legs that are often hidden or too thin to measure."""
        return any(self.vocabulary.is_a(label, kind) for kind in ("seat", "table", "bed"))

    def agreement(self, first: Name, second: Name) -> float:
        """From 0 to 1: how far two names' guesses fall on the same kinds of thing."""
        mine, theirs = self._families(first), self._families(second)
        return sum(math.sqrt(chance * theirs[family]) for family, chance in mine.items())

    def _families(self, name: Name) -> dict[str, float]:
        chances: dict[str, float] = defaultdict(float)
        for word, chance in name.alternatives:
            chances[[word, *filter(self._is_concrete, self.vocabulary.ancestors(word))][-1]] += chance
        return chances

    def _is_concrete(self, word: str) -> bool:
        return word not in self.vocabulary or not self.vocabulary[word].abstract

    def name(self, embedding: Array, length: float, cut: bool) -> Name:
        """`length` is the longest side seen. A thing that is `cut` by the image's edge may be much longer."""
        size = np.log(length + RIM)
        short, long = np.maximum(0, self._shortest - size) / (0.9 if cut else 0.3), np.maximum(0, size - self._longest) / 0.15
        logits = self._vectors @ embedding * self._text.scale + self._text.bias - np.minimum(8, (short**2 + long**2) / 2)
        chances = _softmax(logits + self._priors)
        roles: dict[Role, float] = {role: float(chances[which].sum()) for role, which in self._roles.items()}
        nouns: dict[str, float] = defaultdict(float)
        as_object = _softmax(np.where(self._roles["object"], logits + self._priors, -np.inf))
        for index in np.argsort(-as_object)[:60]:
            nouns[self._meanings[index].name] += float(as_object[index])
        ranked = sorted(((name, chance) for name, chance in nouns.items() if chance > 0), key=lambda pair: -pair[1])
        noun, confidence = self._safest(ranked)
        alternatives = tuple((name, round(chance, 4)) for name, chance in ranked[:10])
        partial, floor = float(chances[self._parts].sum()), float(chances[self._floors].sum())
        return Name(noun, confidence * roles["object"], roles, partial, floor, float(logits[as_object.argmax()]), alternatives)

    def _safest(self, ranked: list[tuple[str, float]]) -> tuple[Noun, float]:
        """Walks down the tree by the heaviest branch for as long as it is likely enough."""
        mass: dict[str, float] = defaultdict(float)
        for name, chance in ranked:
            for word in (name, *self.vocabulary.ancestors(name)):
                mass[word] += chance
        concrete = [word for word in mass if self._is_concrete(word)]
        heaviest = max(concrete, key=lambda word: mass[word])
        path = (heaviest, *self.vocabulary.ancestors(heaviest))
        if mass[heaviest] >= SURE:
            kinds = [word for word in concrete if mass[word] >= max(SURE, 0.6 * mass[heaviest]) and self.vocabulary.is_a(word, heaviest)]
            word = min(kinds, key=lambda word: (mass[word], -len(self.vocabulary.ancestors(word))))
        else:
            word = next((word for word in path if mass[word] >= max(SURE, 2.5 * mass[heaviest])), ROOT)
            word = heaviest if mass[heaviest] >= (VAGUE if word == ROOT else 2 * VAGUE) else word
        return self.vocabulary[word], mass[word] if word != ROOT else mass[heaviest]

    def opinion(self, embedding: Array, kind: Attribute) -> Array:
        """The probability of each word for an attribute."""
        return _softmax(self._text.attributes(kind) @ embedding * self._text.scale)


def _softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max())
    chances: Array = powers / powers.sum()
    return chances
