"""Whether a name or a short answer is one of those that a label accepts."""

import re
from collections.abc import Sequence

_VAGUE_NAMES = ("object", "thing", "item")
_CONTAINERS = ("bottle", "bowl", "box", "can", "cup", "jar", "jug", "mug", "pitcher", "pot", "tin", "tub")
_LONGEST_LABEL = 4
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SAME = {"grey": "gray", "none": "0", **{word: str(number) for number, word in enumerate(_NUMBER_WORDS)}}
_OPENING = re.compile(r"(?:(?:a|an|the|at|in|inside|on|top|of)\b ?)*")
_AFTERTHOUGHT = re.compile(r"\b(?:and|or|above|behind|below|beside|between|by|near|next|under)\b.*")


def _stems(text: str) -> tuple[str, ...]:
    return tuple(_SAME.get(word) or word.removesuffix("s") for word in re.findall(r"\w+", text.lower()))


def named(label: str, names: Sequence[str]) -> bool:
    """Whether a label is an accepted name, or is short and ends in one: "coffee mugs" is right for "mug"."""
    stems = _stems(label)
    endings = {stems[start:] for start in range(len(stems) if len(stems) <= _LONGEST_LABEL else 1)}
    return not endings.isdisjoint(map(_stems, names))


def fits(label: str, names: Sequence[str]) -> bool:
    """Whether a label is an accepted name, or is vague without being wrong."""
    is_container = any(named(name, _CONTAINERS) for name in names)
    return named(label, [*names, *_VAGUE_NAMES, *["container"] * is_container])


def _core(answer: str) -> str:
    """The thing that an answer names: "desk" for "On top of the desk, near the lamp"."""
    return _AFTERTHOUGHT.sub("", _OPENING.sub("", " ".join(re.findall(r"\w+", answer.lower())), count=1)).strip()


def _one_word_decimals(text: str) -> str:
    """So that 1.2 and 1.20 are the same word, and neither ends in the word 2."""
    return re.sub(r"\d*\.\d+", lambda number: f"{float(number[0]):g}".replace(".", "_"), text)


def _is_list(answer: str) -> bool:
    """Whether it joins things with "and", in which case `_core` would keep only the first."""
    return (rest := _AFTERTHOUGHT.search(answer.lower())) is not None and rest[0].startswith("and")


def _lists_the_same(answer: str, wanted: str) -> bool:
    said, due = ([core for part in re.split(r",|\band\b", text.lower()) if (core := _core(part))] for text in (answer, wanted))
    return all(named(one, due) for one in said) and all(any(named(one, [part]) for one in said) for part in due)


def is_right(answer: str, accepted: Sequence[str]) -> bool:
    """It must end in an accepted phrase, or name just the things of an accepted list. Nothing may come before a yes, a no or a count."""
    answer, accepted = _one_word_decimals(answer), list(map(_one_word_decimals, accepted))
    if any(_lists_the_same(answer, one) for one in accepted if _is_list(one)):
        return True
    accepted = [one for one in accepted if not _is_list(one)]
    said, wanted = _core(answer), [_core(one) or one for one in accepted]
    if " " in said and all(one.isdigit() or one in ("yes", "no") for one in wanted):
        return False
    # "Under the desk" has no core. It must not pass for "desk", but it is right if it is accepted word for word.
    return named(said, wanted) if said else any(named(answer, [one]) and named(one, [answer]) for one in accepted)
