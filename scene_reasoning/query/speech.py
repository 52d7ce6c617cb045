"""The robot's words for objects, descriptions, lengths and times."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from scene_reasoning.query.program import ATTRIBUTES, DEGREES, RANKS, SAMES, VIEWER, Condition, Things
from scene_reasoning.scene.english import counted, is_mass, is_plural, listed, plural, with_article
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import MATERIALS, SceneObject

MOST_NAMED = 8
MOST_OFFERED = 4
"""Choices in a "Which one?"."""
_LINKS = {
    "held": "on or in", "beside": "next to", "far": "far from", "left": "to the left of", "right": "to the right of",
    "front": "in front of", "hanging": "hanging on", "except": "other than", "instead": "in place of", "nearest": "nearest to",
    "farthest": "farthest from", "big": "bigger than", "small": "smaller than", "tall": "taller than", "short": "shorter than",
    "wide": "wider than", "narrow": "narrower than", "long": "longer than", "high": "higher than", "low": "lower than",
    "same_color": "the same color as", "same_material": "of the same material as", "same_shape": "the same shape as",
    "same_size": "the same size as", "same_height": "the same height as", "same_kind": "the same kind of thing as",
    "same_place": "on the same surface as", "stayed": "in the same place", "stayed_on": "on the same surface", "put": "put down",
}  # fmt: skip
_SUPERLATIVES = {"big": "biggest", "wide": "widest"} | {kind: kind for kind in RANKS}


def name(thing: SceneObject) -> str:
    return f"{thing.color} {thing.label}" if thing.color and thing.color not in thing.label.split() else thing.label


def the(thing: SceneObject) -> str:
    return thing.name or f"the {name(thing)}"


def be(thing: SceneObject, past: bool = False) -> str:
    return (("is", "are"), ("was", "were"))[past or thing.state == "gone"][is_plural(thing.label)]


def sentence(text: str) -> str:
    """With its capital and its full stop, and with lengths as they are spoken."""
    text = re.sub(r"\b(\d+\.\d+) m\b", lambda length: _spoken(float(length[1])), text)
    return text[:1].upper() + text[1:] + "." * (not text.endswith((".", "?")))


def _spoken(length: float) -> str:
    return counted(round(100 * length), "centimeter") if length < 1 else f"{length:g} meter{'s' * (length != 1)}"


def inventory(things: Sequence[SceneObject], definite: bool = False, most: int = MOST_NAMED) -> str:
    """As in "a red mug and 2 books", or "the red mug and 2 books" if `definite`. It names at most `most` kinds."""
    groups = Counter(thing.label for thing in things)
    first = {thing.label: thing for thing in reversed(things)}
    said = [
        counted(count, label) if count > 1 else the(first[label]) if definite else with_article(name(first[label]))
        for label, count in groups.items()
    ]
    rest = sum(list(groups.values())[most:])
    return listed(said[:most] + [counted(rest, "other thing")] * bool(rest))


def phrase(condition: Condition) -> str:
    """As it follows "is": "on the desk", "not red", "the tallest"."""
    kind = condition.kind
    if kind == "is":
        said = listed([describe(a) if a.noun else listed(map(phrase, a.conditions)) for a in condition.anchors], "or")
    elif condition.value:
        said = {"use": "to ", "material": "made of " * (condition.value in MATERIALS)}.get(kind, "") + condition.value
    elif condition.is_superlative and not condition.anchors:
        said = "the " + _SUPERLATIVES.get(kind, f"{kind}est")
    elif not condition.anchors:
        said = _LINKS.get(kind, kind).removesuffix(" of").removesuffix(" as")
    else:
        said = f"{_LINKS.get(kind, kind)} {listed(map(describe, condition.anchors), 'and' if kind == 'between' else 'or')}"
    return "not " * condition.negated + said


def comparative(condition: Condition) -> str:
    """As `phrase`, for the winner of two: "taller", "nearer to the door"."""
    said = phrase(condition)
    return re.sub(r"^(?:the )?(\w+)est\b", r"\1er", said) if condition.is_superlative and "most" not in condition.kind else said


def _is_adjective(condition: Condition) -> bool:
    return (
        condition.kind in ATTRIBUTES or condition.kind == "owner" or (condition.kind in ("state", "detail") and " " not in condition.value)
    )


def bare(things: Things, several: bool = False) -> str:
    """Without an article: "red mug on the desk"."""
    front = [c for c in things.conditions if not c.negated and (_is_adjective(c) or (c.is_superlative and not c.anchors))]
    after = [c for c in things.conditions if c not in front]
    noun = plural(things.noun or "thing") if several else things.noun or "thing"
    if not things.noun and after and after[0].kind == "is" and any(anchor.noun for anchor in after[0].anchors):
        noun = listed([bare(anchor, several) for anchor in after.pop(0).anchors], "or")
    before = [{"wood": "wooden"}.get(c.value, c.value) or phrase(c).removeprefix("the ") for c in front]
    that = "that are " if several else "that is "
    return " ".join([*before, noun, *(that * (c.negated or c.kind in DEGREES | SAMES | {"state"}) + phrase(c) for c in after)])


def describe(things: Things) -> str:
    if things.noun == VIEWER:
        return "me"
    if things.name and not things.conditions:
        return things.name
    if any(condition.kind == "owner" for condition in things.conditions):
        return bare(things, things.plural)
    if things.definite or things.ids:
        return f"the {bare(things, things.plural)}"
    if not things.noun and bare(things).startswith("thing"):
        return f"any{bare(things)}"
    if things.plural or is_mass(things.noun):
        return f"any {bare(things, True)}"
    # The article goes by the noun, not by what follows it.
    head = bare(replace(things, conditions=tuple(c for c in things.conditions if _is_adjective(c) and not c.negated)))
    return with_article(head).removesuffix(head) + bare(things)


def metres(length: float) -> str:
    return f"{length:.2f} m" if length < 1 else f"{length:.1f} m"


def duration(nanoseconds: float) -> str:
    seconds = max(nanoseconds / SECOND, 0)
    unit, size = next((u, s) for u, s in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)) if seconds >= 0.92 * s or s == 1)
    return counted(round(seconds / size), unit)


def ago(nanoseconds: float) -> str:
    return f"{duration(nanoseconds)} ago" if nanoseconds >= SECOND else "just now"


def day(stamp: int) -> str:
    then = datetime.fromtimestamp(stamp / SECOND)
    return f"{then.day} {then:%B}"


def clock(stamp: int, now: int) -> str:
    return f"{datetime.fromtimestamp(stamp / SECOND):%H:%M}" + f" on {day(stamp)}" * (day(stamp) != day(now))
