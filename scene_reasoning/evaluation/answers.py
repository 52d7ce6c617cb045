"""Whether a short answer is one of those that a truth file accepts."""

import re
from collections.abc import Sequence

from scene_reasoning.evaluation.metrics import named

_OPENING = re.compile(r"(?:(?:a|an|the|at|in|inside|on|top|of)\b ?)*")
_AFTERTHOUGHT = re.compile(r"\b(?:and|or|above|behind|below|beside|between|by|near|next|under)\b.*")


def _core(answer: str) -> str:
    """Of "On top of the desk, near the lamp" that is "desk"."""
    return _AFTERTHOUGHT.sub("", _OPENING.sub("", " ".join(re.findall(r"\w+", answer.lower())), count=1)).strip()


def _one_word_decimals(text: str) -> str:
    """So that 1.2 and 1.20 are the same word, and neither ends in the word 2."""
    return re.sub(r"\d*\.\d+", lambda number: f"{float(number[0]):g}".replace(".", "_"), text)


def _is_list(answer: str) -> bool:
    """Its core would be only its first part."""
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
    # "Under the desk" has no core. It is not "desk", but it is itself.
    return named(said, wanted) if said else any(named(answer, [one]) and named(one, [answer]) for one in accepted)
