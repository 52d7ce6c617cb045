"""The network's captions: five templates for each type of change, and a parser from a caption back to its change."""

import re
from typing import NamedTuple

TEMPLATES = {
    "add": (
        "the {new} has been added",
        "the {new} has appeared",
        "someone has put down the {new}",
        "the {new} was not there before",
        "there is a new {new}",
    ),
    "remove": (
        "the {old} has been removed",
        "the {old} has disappeared",
        "someone has taken away the {old}",
        "the {old} is no longer there",
        "there is no sign of the {old}",
    ),
    "move": (
        "the {new} has been moved",
        "the {new} has changed places",
        "someone has shifted the {new}",
        "the {new} is somewhere else now",
        "there is a new place for the {new}",
    ),
    "replace": (
        "the {old} has been replaced by the {new}",
        "the {old} has given way to the {new}",
        "someone has swapped the {old} for the {new}",
        "the {old} was exchanged for the {new}",
        "there is now the {new} instead of the {old}",
    ),
    "none": (
        "the scene has not changed",
        "the scene is as it was",
        "nothing has been changed",
        "everything is still in its place",
        "there is no change to report",
    ),
}
_PATTERNS = sorted(
    (
        (kind, re.compile(template.format(old=r"(?P<old>\S+ .+)", new=r"(?P<new>\S+ .+)")), len(template))
        for kind, templates in TEMPLATES.items()
        for template in templates
    ),
    key=lambda entry: -entry[2],
)


class Statement(NamedTuple):
    """What a caption says. Each object is a colour and a class, such as "red toy car", or empty."""

    type: str
    old: str = ""
    new: str = ""

    def captions(self) -> list[str]:
        return [template.format(old=self.old, new=self.new) for template in TEMPLATES[self.type]]

    def reversed(self) -> "Statement":
        return Statement({"add": "remove", "remove": "add"}.get(self.type, self.type), self.new, self.old)


def parse(caption: str) -> Statement | None:
    """None for words that follow no template."""
    for kind, pattern, _ in _PATTERNS:
        if match := pattern.fullmatch(caption):
            things = match.groupdict()
            return Statement(kind, things.get("new" if kind == "move" else "old", ""), things.get("new", ""))
    return None


def color_and_label(thing: str) -> tuple[str, str]:
    color, _, label = thing.partition(" ")
    return color, label
