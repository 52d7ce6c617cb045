"""Splits a noun phrase into its noun and the attributes in front of it."""

from collections.abc import Sequence
from dataclasses import replace

from scene_reasoning.query.lexicon import ANY_THING, ATTRIBUTE_WORDS, IDLE, MEASURE_WORDS, SHADES, SHAPE_STATES, STATES, VIEWER_WORDS
from scene_reasoning.query.parse.words import joined, squeezed
from scene_reasoning.query.program import VIEWER, Condition, Things, either
from scene_reasoning.scene.english import NUMBERS, is_plural, singular
from scene_reasoning.scene.vocabulary import Vocabulary

_RANKS = {"top": "high", "upper": "high", "bottom": "low", "lower": "low", "front": "nearest", "back": "farthest"}


def _is_compound(word: str) -> bool:
    return word not in ATTRIBUTE_WORDS and any(part in ATTRIBUTE_WORDS for part in word.split("-"))


def _is_number(word: str) -> bool:
    return word in NUMBERS or word.isdecimal()


def adjectives(words: Sequence[str]) -> tuple[list[Condition], list[str]]:
    """The conditions that words state, and the words that are left over."""
    stated: dict[str, list[str]] = {}
    left = []
    words = [part for word in words for part in (word.split("-") if _is_compound(word) else [word])]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        idle = word in IDLE or _is_number(word) or (word in SHADES and following in ATTRIBUTE_WORDS)
        if word in ATTRIBUTE_WORDS:
            kind = ATTRIBUTE_WORDS[word][0]
            # Two colours are parts of one object, of which only the main one is stored. Two sizes must both hold.
            stated.setdefault(f"{kind} {word}" if kind == "size" else kind, []).append(word)
        elif word in SHAPE_STATES:
            stated[f"state {word}"] = [word]
        elif word in STATES:
            stated.setdefault("detail", []).append(word)
        elif word != "non" and not idle:
            left.append(word)
    return [Condition(key.split()[0], value=" and ".join(said), negated="non" in words) for key, said in stated.items()], left


class NounPhrases:
    """Reads noun phrases by the longest ending that the vocabulary knows."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._spellings = {squeezed(name): name for noun in vocabulary.values() for name in (*noun.synonyms, noun.name)}

    def _known(self, words: Sequence[str]) -> str | None:
        """The vocabulary's spelling of a noun, whatever the spaces and hyphens: "hairbrush" for "hair brushes"."""
        said = joined(words)
        # "Glasses" are not just several of "glass".
        forms = [self._spellings.get(squeezed(form)) for form in (said, singular(said))]
        return next(filter(None, forms), None)

    def read(self, words: Sequence[str], counted: bool = False) -> Things:
        """A number among the words is accounted for only if it is `counted` already, as in "the two mugs"."""
        things = self._read(words)
        return replace(
            things, said=tuple(word for word in words if counted or not _is_number(word) or word in (*things.noun.split(), "one"))
        )

    def _modifiers(self, front: Sequence[str], head: str) -> tuple[list[Condition], list[str]]:
        """The conditions that the words before a noun state, and the words that are left over."""
        conditions = []
        if "'s" in front:
            owner = len(front) - front[::-1].index("'s")
            start = next(at for at, word in enumerate(front) if word not in ATTRIBUTE_WORDS or at >= owner - 2)
            conditions, front = [Condition("owner", value=joined(front[start:owner]))], [*front[:start], *front[owner:]]
        # "The top box" is the highest of several, but "the top shelf" is a part of one object.
        noun = self._vocabulary.get(head)
        ranks = _RANKS if noun and noun.role == "object" and not noun.fixed and not self._vocabulary.is_a(head, "furniture") else {}
        kinds = ranks | {"new": "added"}
        stated, left = adjectives([word for word in front if word not in kinds])
        return [*conditions, *stated, *(Condition(kinds[word]) for word in front if word in kinds)], left

    def _read(self, words: Sequence[str]) -> Things:
        words = [word for word in words if word[0].isalnum() or word == "'s"]
        if words[-1:] == ["'s"]:
            words.pop()
        if not words or words in (["a", "place"], ["a", "spot"]):
            return Things()
        if joined(words) in VIEWER_WORDS or words == ["robot"]:
            return Things(VIEWER)
        for at, word in enumerate(words[1:-1], 1):
            if (
                word in ("and", "or")
                and words[at - 1] not in ATTRIBUTE_WORDS
                and not self._known(words)
                and self._known(words[at - 1 : at])
            ):
                parts = [replace(self.read(part), definite=False) for part in (words[:at], words[at + 1 :])]
                return Things("", (either(*parts),), plural=True)
        end = words.index("of", 1, -1) if "of" in words[1:-1] else len(words)
        if end < len(words) and singular(words[end - 1]) in MEASURE_WORDS:
            return replace(self.read([*words[: end - 1], *words[end + 1 :]]), plural=is_plural(words[end - 1]))
        start = next((i for i in range(end) if self._known(words[i:]) or self._known(words[i:end])), end - 1)
        if start == len(words) - 1 and words[start] in ATTRIBUTE_WORDS and not self._known(words[start:]):
            start += 1
        front, said = words[:start], joined(words[start:])
        head, plural = self._known(words[start:]) or singular(said), singular(said) != said or said in ("stuff", "everything")
        conditions, left = self._modifiers(front, head)
        if singular(said) in ANY_THING or not head:
            # "Kitchen item" and "striped thing" are left for the groups and the pictures.
            return Things(joined([*left, "item"]) if left else "", tuple(conditions), plural)
        return Things(joined([*left, head]), tuple(conditions), plural)
