"""From an object's embedding and size to its noun, material and shape."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.perception.text import Attribute, TextEncoder
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.vocabulary import ROOT, Noun, Role, load_vocabulary

PRIORS = {"common": 1.2, "normal": 0.0, "rare": -1.5}
NO_SURFACE = 5.0
"""What it costs a noun, as a logit, that a wide level plane is no thing of its kind."""
RIM = 0.015
"""What a measured length lacks, in metres, since readings at an outline are not used."""
SURE = 0.4
"""The probability that a word needs, with those of its kinds, before a broader one is taken."""
VAGUE = 0.12
"""A guess this likely says more than a word as broad as "container"."""


@dataclass(frozen=True)
class Name:
    """What the pictures of a thing say that it is."""

    noun: Noun
    """What it is, if it is an object at all."""
    confidence: float
    roles: dict[Role, float]
    """Their probabilities. A part whose whole is known counts as that object."""
    partial: float
    """The probability that only a part was seen."""
    floor: float
    """The probability that it is a floor."""
    worn: float
    """The probability that it is a garment or a shoe."""
    fit: float
    """How well the likeliest noun matches the pictures, as a logit, whatever the other nouns do."""
    alternatives: tuple[tuple[str, float], ...]


class Classifier:
    """Zero-shot classification over the vocabulary, with priors for size and frequency. A doubtful noun gives way to a broader one."""

    def __init__(self, settings: Settings) -> None:
        self.vocabulary, self._text = load_vocabulary(settings.vocabulary), TextEncoder(settings)
        self._attributes, self._family, self._ancestors = (
            cache(self._text.attributes),
            cache(self._find_family),
            cache(self.vocabulary.ancestors),
        )
        self._nouns = [noun for noun in self.vocabulary.values() if not noun.abstract]
        self._vectors = self._text.embed([noun.name for noun in self._nouns])
        self._shortest, self._longest = np.log([noun.size for noun in self._nouns]).T
        self._priors = np.array([PRIORS[noun.frequency] for noun in self._nouns])
        self._meanings = [self.vocabulary.get(noun.whole or noun.name, noun) for noun in self._nouns]
        self._roles: dict[Role, Array] = {role: np.array([noun.role == role for noun in self._meanings]) for role in get_args(Role)}
        self._parts = np.array([noun.role == "part" for noun in self._nouns])
        self._ground, self._worn = (np.array([trait in noun.traits for noun in self._meanings]) for trait in ("ground", "worn"))
        self._surfaces = np.array([noun.fixed or bool({"furniture", "ground"} & set(noun.traits)) for noun in self._meanings])

    def agreement(self, first: Name, second: Name) -> float:
        """From 0 to 1: how far two names' guesses fall on the same kinds of thing."""
        mine, theirs = self._families(first), self._families(second)
        return sum(math.sqrt(chance * theirs[family]) for family, chance in mine.items())

    def _families(self, name: Name) -> dict[str, float]:
        chances: dict[str, float] = defaultdict(float)
        for word, chance in name.alternatives:
            chances[self._family(word)] += chance
        return chances

    def _find_family(self, word: str) -> str:
        """The broadest concrete word for it."""
        return [word, *filter(self._is_concrete, self._ancestors(word))][-1]

    def _is_concrete(self, word: str) -> bool:
        return word not in self.vocabulary or not self.vocabulary[word].abstract

    def name(self, embedding: Array, length: float, truncated: bool, surface: Literal["level", "raised"] | None = None) -> Name:
        """`length` is the longest side seen. A thing that is `truncated` by the image's edge may be much longer.

        A wide, level `surface` is furniture, or the ground unless it is raised, however much the things on it catch the eye.
        """
        size = np.log(length + RIM)
        short, long = np.maximum(0, self._shortest - size) / (0.9 if truncated else 0.3), np.maximum(0, size - self._longest) / 0.15
        logits = self._vectors @ embedding * self._text.scale + self._text.bias - np.minimum(8, (short**2 + long**2) / 2)
        if surface:
            logits -= NO_SURFACE * ~(self._surfaces if surface == "level" else self._surfaces & self._roles["object"])
        chances = _softmax(logits + self._priors)
        roles: dict[Role, float] = {role: float(chances[which].sum()) for role, which in self._roles.items()}
        nouns: dict[str, float] = defaultdict(float)
        as_object = _softmax(np.where(self._roles["object"], logits + self._priors, -np.inf))
        for index in np.argsort(-as_object)[:60]:
            nouns[self._meanings[index].name] += float(as_object[index])
        ranked = sorted(((name, chance) for name, chance in nouns.items() if chance > 0), key=lambda pair: -pair[1])
        noun, confidence = self._safest(ranked)
        alternatives = tuple((name, round(chance, 4)) for name, chance in ranked[:10])
        partial, floor, worn = (float(chances[which].sum()) for which in (self._parts, self._ground, self._worn))
        return Name(noun, confidence * roles["object"], roles, partial, floor, worn, float(logits[as_object.argmax()]), alternatives)

    def _mass(self, guesses: Sequence[tuple[str, float]]) -> dict[str, float]:
        """The probability of each word, with those of its kinds."""
        mass: dict[str, float] = defaultdict(float)
        for name, chance in guesses:
            for word in (name, *self._ancestors(name)):
                mass[word] += chance
        return mass

    def broadened(self, word: str, guesses: Sequence[tuple[str, float]]) -> tuple[str, float]:
        """The nearest broader word that is likelier than not, with its probability."""
        mass = self._mass(guesses)
        return next(((broader, min(1.0, mass[broader])) for broader in self._ancestors(word) if mass[broader] > 0.5), (ROOT, 1.0))

    def _safest(self, ranked: list[tuple[str, float]]) -> tuple[Noun, float]:
        """Walks down the tree by the heaviest branch for as long as it is likely enough."""
        mass = self._mass(ranked)
        concrete = [word for word in mass if self._is_concrete(word)]
        heaviest = max(concrete, key=lambda word: mass[word])
        path = (heaviest, *self._ancestors(heaviest))
        if mass[heaviest] >= SURE:
            kinds = [word for word in concrete if mass[word] >= max(SURE, 0.6 * mass[heaviest]) and self.vocabulary.is_a(word, heaviest)]
            word = min(kinds, key=lambda word: (mass[word], -len(self._ancestors(word))))
        else:
            word = next((word for word in path if mass[word] >= max(SURE, 2.5 * mass[heaviest])), ROOT)
            word = heaviest if mass[heaviest] >= (VAGUE if word == ROOT else 2 * VAGUE) else word
        return self.vocabulary[word], mass[word] if word != ROOT else mass[heaviest]

    def opinion(self, embedding: Array, kind: Attribute) -> Array:
        """The probability of each word for an attribute."""
        return _softmax(self._attributes(kind) @ embedding * self._text.scale)


def _softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max())
    chances: Array = powers / powers.sum()
    return chances
