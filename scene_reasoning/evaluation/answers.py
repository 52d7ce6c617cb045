"""Whether a short answer is one of those that a truth file accepts."""

import re
from collections.abc import Sequence

from scene_reasoning.evaluation.metrics import named

_OPENING = re.compile(r"(?:(?:a|an|the|at|in|inside|on|top|of)\b ?)*")
_AFTERTHOUGHT = re.compile(r"\b(?:and|or|above|behind|below|beside|between|by|near|next|under)\b.*")


def _core(answer: str) -> str:
    """Of "On top of the desk, near the lamp" that is "desk"."""
    return _AFTERTHOUGHT.sub("", _OPENING.sub("", " ".join(re.findall(r"\w+", answer.lower())), count=1)).strip()


def is_right(answer: str, accepted: Sequence[str]) -> bool:
    """It must end in an accepted phrase. Yes, no and counts must stand alone."""
    said, wanted = _core(answer), [_core(one) or one for one in accepted]
    if " " in said and all(one.isdigit() or one in ("yes", "no") for one in wanted):
        return False
    # "Under the desk" has no core. It is not "desk", but it is itself.
    return named(said, wanted) if said else any(named(answer, [one]) and named(one, [answer]) for one in accepted)
