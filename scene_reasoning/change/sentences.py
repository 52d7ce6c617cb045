"""The sentence for a change."""

import re
from typing import NamedTuple

from scene_reasoning.scene.english import is_plural, with_article


class End(NamedTuple):
    """A thing at one end of a change."""

    label: str
    color: str | None
    place: str | None
    """Such as "on the desk in the office"."""

    @property
    def phrase(self) -> str:
        return f"{self.color} {self.label}" if self.color and self.color not in self.label.split() else self.label

    @property
    def at(self) -> str:
        return f" {self.place}" if self.place else ""

    def verb(self, one: str, many: str) -> str:
        return many if is_plural(self.label) else one


def within(zone: str) -> str:
    """A zone as a place: "in the kitchen", but "at bench 3" and "in Ann's office"."""
    if re.search(r"\d$| [A-Z]$", zone):
        return f"at {zone}"
    definite = zone[0].isupper() or re.match(r"(the|my|our|your|his|her|their|\S+['\u2019]s) ", zone)
    return f"in {zone}" if definite else f"in the {zone}"


def added(new: End, back: bool) -> str:
    if back:
        return f"The {new.phrase} {new.verb('is', 'are')} back{',' if new.place else ''}{new.at}."
    subject = with_article(new.phrase)
    verb = "was" if " pair of " in f" {subject}" else new.verb("was", "were")
    return f"{subject[0].upper()}{subject[1:]} {verb} {'put' if new.place else 'added'}{new.at}."


def removed(old: End) -> str:
    return f"The {old.phrase} {old.verb('was', 'were')} removed{f' from {_bare(old.place)}' if old.place else ''}."


def moved(old: End, new: End, distance: float) -> str:
    start = f"The {new.phrase} {new.verb('was', 'were')} moved"
    if old.place and new.place and _bare(old.place) != _bare(new.place):
        return f"{start} from {_bare(old.place)} to {_bare(new.place)}."
    length = f"{distance:.1f} m" if distance >= 0.975 else f"{max(5, round(distance * 20) * 5)} cm"
    if bool(old.place) == bool(new.place):
        return f"{start} about {length}{new.at}."
    direction = f"away from {_bare(old.place)}" if old.place else f"to {_bare(new.place or '')}"
    return f"{start} about {length}, {direction}."


def replaced(old: End, new: End) -> str:
    newcomer = with_article(new.phrase)
    if new.phrase == old.phrase:
        article, _, rest = newcomer.partition(" ")
        newcomer = f"{'other' if article == 'some' else 'another'} {rest}"
    return f"The {old.phrase}{old.at} {old.verb('was', 'were')} replaced by {newcomer}."


def _bare(place: str) -> str:
    """A place after "from" or "to": "on the desk" is "the desk", and "under the desk" stays."""
    preposition, _, rest = place.partition(" ")
    return rest if preposition in ("on", "in", "at") else place
