"""How well each object fits a noun, from 0 to 1: by its label, by the other names that it might have had, and by its pictures."""

import math
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Protocol

import numpy as np

from scene_reasoning.query.grounding import uses
from scene_reasoning.query.lexicon import ATTRIBUTE_WORDS, MEASURE_WORDS, values_of
from scene_reasoning.query.program import VIEWER
from scene_reasoning.scene.english import singular
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.vocabulary import ROOT, Vocabulary

Fits = dict[int, float]
"""By object id. Objects that do not fit at all are left out."""

_FIT_TO_CONSUME = 0.7
_PACKAGING = ("box", "carton", "can", "bottle", "jar", "tub", "tube", "bag", "packet", "package", "canister")


class Encoder(Protocol):
    """The text half of the naming model."""

    @property
    def scale(self) -> float: ...

    def embed(self, nouns: Sequence[str]) -> Array: ...


def _by_odds(odds: float) -> float:
    """For a name that is `odds` times as likely as the label: as likely is a yes, and a tenth as likely is worth a look."""
    return min(max(0.62 + 0.09 * math.log(max(odds, 1e-9)), 0.0), 0.8)


def _best(*all_fits: Fits) -> Fits:
    return {key: max(fits.get(key, 0.0) for fits in all_fits) for key in {key for fits in all_fits for key in fits}}


class Nouns:
    """Open-vocabulary matching of nouns to the objects of one scene."""

    def __init__(self, objects: Sequence[SceneObject], vocabulary: Vocabulary, encoder: Encoder | None) -> None:
        self._objects, self._vocabulary, self._encoder = objects, vocabulary, encoder
        self.fits = lru_cache(maxsize=256)(self._fits)
        self._worded = lru_cache(maxsize=256)(self._named)
        self._lineage = cache(self._lineage_of)

    def _lineage_of(self, label: str) -> tuple[str, ...]:
        """Its name and its broader words."""
        known = self.head(label)
        return (label, known, *self._vocabulary.ancestors(known)) if known else (label, ROOT)

    def head(self, phrase: str) -> str | None:
        """The vocabulary's name for the longest ending of a phrase that it knows."""
        front, _, content = phrase.partition(" of ")
        words = (content if front in MEASURE_WORDS else front).split()
        endings = (phrase, *(" ".join(words[start:]) for start in range(len(words))))
        return next((self._vocabulary[ending].name for ending in endings if ending in self._vocabulary), None)

    def whole_of(self, phrase: str) -> str | None:
        """What a part belongs to: the stove, for "back burner"."""
        if head := self.head(phrase):
            return self._vocabulary[head].whole
        last = " " + phrase.rpartition(" ")[2]
        wholes = {noun.whole for noun in self._vocabulary.values() if noun.whole and noun.name.endswith(last)}
        return wholes.pop() if len(wholes) == 1 else None

    def kinds(self, noun: str) -> set[str]:
        """The names that a noun stands for."""
        names = {self._vocabulary[form].name for form in (noun, singular(noun)) if form in self._vocabulary}
        return {noun, *names, *(kind for name in (noun, *names) for kind in uses.group(name))}

    def is_plainly(self, thing: SceneObject, noun: str) -> bool:
        """Whether its label alone shows why the noun fits it."""
        return noun in ("", VIEWER) or not self.kinds(noun).isdisjoint(self._lineage(thing.label))

    def is_known(self, noun: str) -> bool:
        """Whether it has a meaning by its words, and not by the pictures alone."""
        return noun in self._vocabulary or bool(uses.group(noun)) or max(self._worded(noun).values(), default=0) > 0.55

    def name_for(self, thing: SceneObject, noun: str) -> str:
        """Its label, or if that is no kind of the noun, its likeliest name that is."""
        kinds = self.kinds(noun)
        names = (thing.label, *(name for name, _ in thing.alternatives))
        return next((name for name in names if not kinds.isdisjoint(self._lineage(name))), thing.label)

    def _named(self, noun: str) -> Fits:
        kinds, known = self.kinds(noun), self._vocabulary.get(noun)
        name = known.name if known else noun
        broader = [kind for kind in self._vocabulary.ancestors(noun) if not self._vocabulary[kind].abstract]

        @cache
        def share(label: str) -> float:
            lineage = self._lineage(label)
            if name in lineage[:2] or (name in lineage and (label.endswith(f" {name}") or (known and known.abstract))):
                return 1.0
            if not kinds.isdisjoint(lineage):
                # Asked for "the table", a person means the coffee table sooner than the desk.
                return 0.82 if known and not known.abstract else 1.0
            synonyms = self._vocabulary[label].synonyms if label in self._vocabulary else ()
            if not known and any(word.endswith(f" {noun}") for word in (label, *synonyms)):
                # "The plane" is the toy plane.
                return 0.85
            # "Sugar" is seen as the box that it comes in.
            return 0.8 if label.startswith(f"{noun} ") and lineage[1] != noun and any(kind in lineage for kind in _PACKAGING) else 0.0

        fits = {}
        for thing in self._objects:
            mass = sum(chance for other, chance in thing.alternatives if share(other))
            if share(thing.label):
                fits[thing.id] = max(share(thing.label) * (0.65 + 0.35 * min(max(mass, thing.confidence), 1.0)), 0.56)
                continue
            fit = _by_odds(mass / max(thing.alternatives[0][1], 1e-6)) if mass else 0.0
            lineage = self._lineage(thing.label)
            if lineage[1] in broader:
                fit = max(fit + 0.12, 0.48)
            elif thing.alternatives and broader and broader[0] in lineage:
                fit = max(fit + 0.05, 0.3)
            if fit:
                fits[thing.id] = min(fit, 0.8)
        return fits

    @cached_property
    def _pictures(self) -> tuple[list[int], Array, Array] | None:
        """The ids and vectors of the objects that have pictures, and how like its own best name each looks."""
        pictured = [thing for thing in self._objects if thing.embedding is not None]
        if not pictured or not self._encoder:
            return None
        # A general label such as "container" has no shipped vector, but the alternatives have.
        names = [([name for name, _ in thing.alternatives[:2]] + [thing.label] * 2)[:2] for thing in pictured]
        labels = sorted({name for pair in names for name in pair})
        texts = dict(zip(labels, self._encoder.embed(labels), strict=True))
        vectors = np.array([thing.embedding for thing in pictured], np.float32)
        own = np.einsum("ij,ikj->ik", vectors, np.array([[texts[name] for name in pair] for pair in names])).max(axis=1)
        return [thing.id for thing in pictured], vectors, own

    def _pictured(self, phrase: str) -> Fits:
        if not self._pictures or not self._encoder:
            return {}
        ids, vectors, own = self._pictures
        leads = self._encoder.scale * (np.einsum("ij,j->i", vectors, self._encoder.embed([phrase])[0]) - own)
        return {key: _by_odds(math.exp(min(lead, 10))) for key, lead in zip(ids, leads.tolist(), strict=True) if lead > -2}

    def _fits(self, noun: str) -> Fits:
        taught = {thing.id: 1.0 for thing in self._objects if thing.name and thing.name.lower().removeprefix("the ") == noun}
        return self._meant(noun) | taught

    def _meant(self, noun: str) -> Fits:
        if not noun:
            return {thing.id: 1.0 for thing in self._objects}
        head = self.head(noun)
        front, of, content = noun.partition(" of ")
        first, _, rest = noun.partition(" ")
        if noun in self._vocabulary or uses.group(noun):
            if first not in ATTRIBUTE_WORDS or rest not in self._vocabulary:
                return self._named(noun)
            # A "paper cup" is also a cup that is made of paper.
            alike = {thing.id for thing in self._objects if {thing.color, thing.material, thing.shape} & values_of(first)}
            return _best(self._named(noun), {key: 0.9 * fit for key, fit in self._meant(rest).items() if key in alike})
        if head and (turned := f"{singular(content)} {head}" if of else noun.rpartition(" ")[0] + f" {head}") in self._vocabulary:
            return self._meant(turned)
        named = self._named(noun)
        if max(named.values(), default=0) > 0.55:
            return named
        if not head:
            return _best(named, self._pictured(noun))
        # The head is known, so the other words only choose among its kinds: by label if they can, or else by the pictures.
        heads, extra = self._meant(head), singular(content) if of else " ".join(front.split()[:-1])
        labels = {thing.id: f" {thing.label} " for thing in self._objects}
        said = self._named(extra) | {key: 1.0 for key in heads if f" {extra} " in labels[key]}
        labelled = {key: fit for key, fit in heads.items() if said.get(key, 0) > 0.5}
        if max(labelled.values(), default=0) > 0.55:
            return _best(labelled, {key: 0.45 * fit for key, fit in heads.items()})
        pictured = self._pictured(noun)
        return _best({key: 0.9 * fit for key, fit in pictured.items()}, {k: f * (0.5 + 0.6 * pictured.get(k, 0)) for k, f in heads.items()})

    def for_purpose(self, purpose: str) -> Fits:
        nouns = uses.nouns_for(purpose)
        fits = _best(*({key: fit * max(1 - 0.03 * rank, 0.85) for key, fit in self.fits(noun).items()} for rank, noun in enumerate(nouns)))
        if not uses.is_consumed(purpose):
            return fits
        # A bottle of detergent looks much like one of juice, so most of the naming model's belief must be in what is fit to consume.
        kinds = {kind for noun in nouns for kind in self.kinds(noun)}

        def belief(thing: SceneObject) -> float:
            return sum(chance for name, chance in thing.alternatives or [(thing.label, 1.0)] if not kinds.isdisjoint(self._lineage(name)))

        sure = [thing for thing in self._objects if not kinds.isdisjoint(self._lineage(thing.label)) and belief(thing) >= _FIT_TO_CONSUME]
        return {thing.id: fits[thing.id] for thing in sure if thing.id in fits}
