"""Splits a noun phrase into its noun and the attributes in front of it."""

from collections.abc import Sequence

from scene_reasoning.query.lexicon import ANY_THING, ATTRIBUTE_WORDS, IDLE, MEASURE_WORDS, NUMBERS, SHADES, STATES, VIEWER_WORDS
from scene_reasoning.query.program import VIEWER, Condition, Things
from scene_reasoning.query.words import joined
from scene_reasoning.scene.english import is_plural, singular
from scene_reasoning.scene.vocabulary import Vocabulary


def adjectives(words: Sequence[str]) -> tuple[list[Condition], list[str]]:
    """The conditions that words state, and the words that are left over."""
    stated: dict[str, list[str]] = {}
    left = []
    words = [part for word in words for part in (word.split("-") if _is_compound(word) else [word])]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in ATTRIBUTE_WORDS:
            kind = ATTRIBUTE_WORDS[word][0]
            # Two colours are parts of one object, of which only the main one is stored. Two sizes must both hold.
            stated.setdefault(f"{kind} {word}" if kind == "size" else kind, []).append(word)
        elif word in STATES:
            stated.setdefault("detail", []).append(word)
        elif word != "non" and not (
            word in IDLE or word in NUMBERS or word.isdecimal() or (word in SHADES and following in ATTRIBUTE_WORDS)
        ):
            left.append(word)
    return [Condition(key.split()[0], value=" and ".join(said), negated="non" in words) for key, said in stated.items()], left


def _is_compound(word: str) -> bool:
    return word not in ATTRIBUTE_WORDS and any(part in ATTRIBUTE_WORDS for part in word.split("-"))


def noun_phrase(words: Sequence[str], vocabulary: Vocabulary) -> Things:
    words = [word for word in words if word[0].isalnum() or word == "'s"]
    if words[-1:] == ["'s"]:
        words.pop()
    if not words or words in (["a", "place"], ["a", "spot"]):
        return Things()
    if joined(words) in VIEWER_WORDS or words == ["robot"]:
        return Things(VIEWER)
    end = words.index("of", 1, -1) if "of" in words[1:-1] else len(words)
    if end < len(words) and singular(words[end - 1]) in MEASURE_WORDS:
        inner = noun_phrase([*words[: end - 1], *words[end + 1 :]], vocabulary)
        return Things(inner.noun, inner.conditions, is_plural(words[end - 1]))
    start = next((i for i in range(end) if joined(words[i:]) in vocabulary or joined(words[i:end]) in vocabulary), end - 1)
    if words[start] in ATTRIBUTE_WORDS and start == len(words) - 1 and words[start] not in vocabulary:
        start += 1
    front = words[:start]
    # Whose it is cannot be seen.
    conditions, left = adjectives(front[len(front) - front[::-1].index("'s") :] if "'s" in front else front)
    said, head = joined([*left, *words[start:]]), singular(joined(words[start:]))
    plural = singular(said) != said or said in ("stuff", "everything")
    if head in ANY_THING or not head:
        # "Kitchen item" and "striped thing" are left for the groups and the pictures.
        return Things(joined([*left, "item"]) if left else "", tuple(conditions), plural)
    # "Glasses" are not just several of "glass".
    keeps_form = said in vocabulary and vocabulary[said] != vocabulary.get(singular(said))
    return Things(said if keeps_form else singular(said), tuple(conditions), plural)
