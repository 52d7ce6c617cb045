"""Finds the objects that a description means. Every match has a score from 0 to 1, the product of its fits."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from scene_reasoning.query.grounding import attachment, conditions, events, ranking, shortlist, space, uses
from scene_reasoning.query.grounding.conditions import REACH, UNKNOWN
from scene_reasoning.query.grounding.graph import Index, Room
from scene_reasoning.query.grounding.surroundings import CARRIED, WHOLE_MAP, WITHIN, carried_by, fills_the_view
from scene_reasoning.query.lexicon import PEOPLE, PILES, SURROUNDINGS, is_room
from scene_reasoning.query.program import ATTRIBUTES, EVENTS, SIDES, VIEWER, Condition, Declined, Program, Things
from scene_reasoning.query.speech import bare, be, describe, inventory, phrase, the
from scene_reasoning.query.times import Period
from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import gap
from scene_reasoning.scene.english import plural
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import SceneObject

YES = 0.52
NO = 0.42
"""Between these two scores, the honest answer is "I am not sure"."""
WORTH_A_LOOK = 0.27
"""Someone who says "the mug" knows of one, so a poor fit will do if there is no better."""
_PLAIN = 0.8
_RIVAL = 0.85
_UNCHECKED = 0.45
"""The confidence that is left when a part of the question could not be used."""
_LAST = ("detail", "owner", "state")
"""These may fail to be checked, which matters only if something is left to check."""
OLD = 600 * SECOND
"""An answer that rests on a sighting older than this says so."""
_MOST_PAIRS = 150
_MISMATCH = {"color": 0.1, "material": 0.4, "shape": 0.5, "size": 0.5}
"""In a description taken to be true, the score of an attribute that perception disagrees with."""


class Match(NamedTuple):
    """An object, and how well it fits a description."""

    thing: SceneObject
    score: float


class Unchecked(Exception):
    """The map cannot test a condition."""

    def __init__(self, declined: Declined, slight: bool = False) -> None:
        """A `slight` one, such as "by the wall", rules out so little that an answer may leave it aside."""
        self.declined, self.slight = declined, slight


class Selector:
    """Resolves the descriptions of one question by fuzzy matching, and gathers the caveats that its answer must state."""

    def __init__(self, index: Index, room: Room, period: Period) -> None:
        self.index, self.room, self.period = index, room, period
        self.certainty = 1.0
        self.ceiling = 1.0
        """The most confidence that the answer may have."""
        self.notes: list[str] = []
        self.used_sides = False
        self.skipped: Declined | None = None
        """Why a condition was left aside."""
        self._anchors: dict[Things, list[Match]] = {}

    def caveat(self, note: str, certainty: float = 1.0) -> None:
        """Adds a sentence to the answer, and lowers its confidence by a factor."""
        if note not in self.notes:
            self.notes.append(note)
            self.certainty *= certainty

    def _named(self, things: Things, with_gone: bool) -> list[Match]:
        vocabulary, moment = self.index.vocabulary, self.room.moment
        if things.ids:
            pool = self.index.everything if with_gone and moment is None else self.room.objects
            return [Match(thing, 1.0) for thing in pool if thing.id in things.ids]
        if things.noun not in vocabulary and (area := self.index.areas.get(self.index.zone_named(things) or "")):
            return [Match(area, 1.0)]
        if things.noun in PEOPLE or vocabulary.is_a(things.noun, "person"):
            raise Declined("unsupported", "I do not keep track of people.")
        if things.noun == VIEWER:
            return [Match(self.index.robot, 1.0)]
        if is_room(things.noun) and things.noun not in vocabulary:
            raise Declined("unsupported", "My map holds objects. It cannot tell about rooms or free space.")
        fits = self.index.nouns.fits(things.noun)
        pool = self.index.everything if with_gone and moment is None else self.room.objects
        found = [Match(thing, fits[thing.id]) for thing in pool if fits.get(thing.id, 0) >= WORTH_A_LOOK]
        if any(score > _PLAIN and thing.state != "gone" for thing, score in found):
            # With a laptop in sight, "the black laptop" is not a black table that looks a little like one.
            found = [match for match in found if match.score >= NO]
        if moment is None:
            return found
        # What was first seen later, with no change to bring it, may have been there all along. Furniture nearly always was.
        return [Match(t, s if t.first_seen <= moment or max(t.size) > 0.8 else min(s, UNKNOWN)) for t, s in found]

    def matches(self, things: Things, trusting: bool = False, with_gone: bool = False) -> list[Match]:
        """Best first. `trusting` takes the description to be true of something, and so forgives what perception may have wrong."""
        with_gone |= any(c.kind in EVENTS - {"stayed", "stayed_on", "instead", "put"} for c in things.conditions)
        found = self._named(things, with_gone)
        if not things.noun and [(c.kind, [a.noun for a in c.anchors], c.negated) for c in things.conditions] == [("on", ["floor"], False)]:
            # Nobody who asks what is on the floor means the furniture.
            found = [match for match in found if space.is_loose(match.thing, self.index)]
        # Cheap tests first. Sizes and superlatives come last, since they compare what is left.
        for condition in sorted(things.conditions, key=lambda c: (c.kind in _LAST, c.is_superlative, c.kind == "size", bool(c.anchors))):
            if not found:
                break
            try:
                degrees = self._degrees(condition, found, trusting and bool(things.noun or len(things.conditions) > 1), bool(things.noun))
            except Unchecked as unchecked:
                if other_reading := attachment.raised(things, condition):
                    return self.matches(other_reading, trusting, with_gone)
                if not things.noun or not (trusting or unchecked.slight):
                    raise unchecked.declined from None
                self.skipped = self.skipped or (None if unchecked.slight else unchecked.declined)
                self.caveat(f'I could not check "{phrase(condition)}".', _UNCHECKED)
                continue
            found = [Match(match.thing, score) for match, fit in zip(found, degrees, strict=True) if (score := match.score * fit) > 0.1]
        return sorted(found, key=lambda match: -match.score)

    def test(self, condition: Condition, things: Sequence[SceneObject]) -> list[float]:
        """The degree to which each meets a condition that is being asked about."""
        try:
            return self._degrees(condition, [Match(thing, 1.0) for thing in things], False, False)
        except Unchecked as unchecked:
            raise unchecked.declined from None

    def presumed(self, things: Things, with_gone: bool = False) -> list[Match]:
        """The matches of a description that is taken to be true of something, in the reading that fits."""
        found = self.matches(things, True, with_gone)
        if found and found[0].score > YES:
            return found
        tried = [found, *(self.matches(reading, True, with_gone) for reading in attachment.others(things))]
        return max(tried, key=lambda matches: matches[0].score if matches else 0)

    def referents(self, things: Things, with_gone: bool = False) -> list[Match]:
        """What "the mug" may mean: the best match and its close rivals, present ones if there are any. Never empty."""
        found = self.presumed(things, with_gone=self.room.moment is None)
        # A poor fit that has gone is no news of the thing that is sought.
        found = [match for match in found if match.thing.state != "gone" or match.score > YES]
        if not found or found[0].score < WORTH_A_LOOK:
            raise self.unseen(things)
        present = [match for match in found if match.thing.state != "gone" and match.score >= 0.7 * found[0].score]
        if not present and not with_gone:
            raise Declined("not_seen", self.departure(found[0].thing), (found[0].thing,))
        found = present or found
        self.own_up_to(found[0].thing, things)
        self.certainty *= min(1.0, 0.3 + 0.8 * found[0].score)
        least = min(_RIVAL * found[0].score, YES) if things.plural else _RIVAL * found[0].score
        rivals = [match for match in found if match.score >= least]
        # With a table and a desk in sight, "the table" is the table.
        called = [match for match in rivals if match.thing.label.rpartition(" ")[2] == things.noun]
        return called if found[0] in called and not things.plural else rivals

    def own_up_to(self, thing: SceneObject, things: Things) -> None:
        """Says which object was taken for a noun, if its label does not show why."""
        if things.ids or thing.id < 0 or self.index.nouns.is_plainly(thing, things.noun):
            return
        self.caveat(f'I took "{things.noun}" to mean {the(thing)}.', 0.85)

    def own_up_to_strange_words(self, program: Program, said: str) -> None:
        """The parser takes any word for a noun or a detail. One that nothing bears out must be in the reply, and limits its confidence."""
        nouns = [things.noun for things in program.descriptions() if not self.index.knows(things)]
        details = [condition.value for condition in program.conditions() if condition.kind == "detail"]
        for words in filter(None, dict.fromkeys([*nouns, *details, program.aside])):
            self.ceiling = _UNCHECKED
            if not any(form in " ".join([said, *self.notes]) for form in (words, plural(words))):
                self.caveat(f'I could not use "{words}".')

    def departure(self, thing: SceneObject) -> str:
        removals = self.index.history.of(thing, kind="removed")
        return f"I no longer see {thing.name or f'the {thing.label}'}." + (f" {removals[-1].change.caption}" if removals else "")

    def unseen(self, things: Things) -> Declined:
        if things.ids:
            then = "" if self.room.moment is None else " then"
            return Declined("not_seen", f"I {'did' if then else 'do'} not see {describe(things)}{then}.")
        noun = self.index.vocabulary.get(self.index.nouns.head(things.noun) or "")
        if noun and noun.role != "object" and not self.index.nouns.fits(things.noun):
            return Declined("unsupported", f"My map holds whole objects, and does not list {plural(things.noun)}.")
        tiny = " It may be too small for me to see." * bool(noun and noun.size[0] < 0.05 and noun.size[1] < 0.2)
        return Declined(
            "not_seen", f"I {'have' if self.room.moment is None else 'had'} not seen {describe(replace(things, definite=False))}.{tiny}"
        )

    def anchors(self, things: Things) -> list[Match]:
        """What a relation's far end may mean, with the best scored 1."""
        if things not in self._anchors:
            # Parts are not mapped, so "on the burner" is on the stove.
            meant = replace(things, noun=self.index.nouns.whole_of(things.noun) or things.noun)
            if meant != things:
                # "The drawers" are the whole cabinet, but one drawer is not.
                parted = Declined("unsupported", f"My map holds the {meant.noun} whole, and cannot tell its {things.noun} from the rest.")
                self.skipped = self.skipped if things.plural else parted
                self.caveat(f"I took the whole {meant.noun} for the {bare(things, things.plural)}.", 0.75)
            if not things.definite:
                found = [match for match in self.matches(meant) if match.score >= NO]
            else:
                try:
                    best = self.referents(meant)
                except Declined as declined:
                    raise Unchecked(declined) from None
                # A poorer fit stays in, since it may be the one that the relation holds for.
                sure = {match.thing.id for match in best}
                ratios = [Match(t, 1.0 if t.id in sure else s / best[0].score) for t, s in self.presumed(meant)]
                found = [Match(thing, ratio if ratio > 0.7 else ratio**2) for thing, ratio in ratios if ratio > 0.45]
            self._anchors[things] = found
        return self._anchors[things]

    def known_anchors(self, things: Things) -> list[Match]:
        """Those already found for a description. A room, a zone or the floor has none."""
        return self._anchors.get(things, [])

    def anchors_of(self, condition: Condition) -> list[Match]:
        return [match for anchor in condition.anchors or (Things(VIEWER),) for match in self.anchors(anchor)]

    def _degrees(self, condition: Condition, found: Sequence[Match], trusting: bool, named: bool) -> list[float]:
        if condition.negated:
            return [fit if fit == UNKNOWN else 1 - fit for fit in self._degrees(replace(condition, negated=False), found, False, named)]
        kind, things = condition.kind, [match.thing for match in found]
        if kind == "detail":
            raise Unchecked(Declined("unsupported", f'My map cannot tell whether something is "{condition.value}".'))
        if kind == "owner":
            return self._owned(condition, things)
        if kind == "state":
            return self._in_state(condition, things)
        if kind == "size" and named:
            best = max(match.score for match in found)
            relative = ranking.relative_size(condition.value, things, [thing for thing, score in found if score >= 0.6 * best])
            if relative or trusting:
                return [max(fit, 0.4 * trusting) for fit in relative or [1.0] * len(things)]
        if kind in ATTRIBUTES:
            fits = [conditions.attribute(kind, condition.value, thing) for thing in things]
            return [max(fit + 0.15 * (0 < fit < 0.5), _MISMATCH[kind]) for fit in fits] if trusting else fits
        if kind == "use" and not uses.nouns_for(condition.value):
            raise Unchecked(Declined("unsupported", f'I do not know what is good for "{condition.value}".'), slight=True)
        if kind == "use" and uses.is_consumed(condition.value):
            self.caveat("I cannot tell what is inside things, or whether it is fit to consume.", 0.8)
        if kind in ("use", "is", "except"):
            scores = self.index.nouns.for_purpose(condition.value) if kind == "use" else self._members(condition)
            return [1.0 - (scores.get(t.id, 0) > YES) if kind == "except" else scores.get(t.id, 0.0) for t in things]
        if condition.is_superlative:
            return self._winners(condition, found, named)
        if kind in EVENTS:
            return [self._happened(condition, thing) for thing in things]
        if (fits_of_setting := self._surrounded(condition, things)) is not None:
            return fits_of_setting
        return self._between(condition, things) if kind == "between" else self._related(condition, things, trusting, named)

    def _owned(self, condition: Condition, things: Sequence[SceneObject]) -> list[float]:
        """Whose a thing is cannot be seen, so only a taught name tells."""
        fits = [float((thing.name or "").lower().replace("\u2019", "'").startswith(f"{condition.value} ")) for thing in things]
        if not any(fits):
            known = inventory(things, definite=False, most=3)
            raise Declined("not_seen", f"I do not know which is {condition.value[:1].upper()}{condition.value[1:]}. I know of {known}.")
        return fits

    def _in_state(self, condition: Condition, things: Sequence[SceneObject]) -> list[float]:
        fits = [space.state(condition.value, thing, self.index, self.room) for thing in things]
        if all(fit is None for fit in fits):
            raise Unchecked(
                Declined("unsupported", f"I cannot see well enough whether {the(things[0])} {be(things[0])} {condition.value}.")
            )
        return [UNKNOWN if fit is None else fit for fit in fits]

    def _members(self, condition: Condition) -> dict[int, float]:
        found = [match for anchor in condition.anchors for match in self.matches(anchor)]
        return {thing.id: score for thing, score in sorted(found, key=lambda match: match.score)}

    def standings(self, condition: Condition, things: Sequence[SceneObject]) -> list[float]:
        """For each, a number that is greatest for the one that a superlative picks."""
        self.used_sides |= condition.kind in ("leftmost", "rightmost")
        try:
            anchors = (
                [m.thing for m in self.anchors_of(condition) if m.score >= _RIVAL] if condition.kind in ("nearest", "farthest") else None
            )
        except Unchecked as unchecked:
            raise unchecked.declined from None
        return ranking.standings(condition.kind, things, [self.index.robot] if anchors is None else anchors)

    def _winners(self, condition: Condition, found: Sequence[Match], named: bool) -> list[float]:
        least = min(YES, _RIVAL * max(match.score for match in found))
        values = self.standings(condition, [thing for thing, _ in found])
        values = [value if match.score >= least else -math.inf for value, match in zip(values, found, strict=True)]
        if condition.kind == "nearest" and not named:
            # Nobody who asks what is nearest to a mug means the table under it.
            for place in sorted(range(len(found)), key=lambda i: -values[i]):
                if not any(self.room.is_stacked(found[place].thing, match.thing) for match in self.anchors_of(condition)):
                    break
                values[place] = -math.inf
        return ranking.winners(values)

    def _happened(self, condition: Condition, thing: SceneObject) -> float:
        history = self.index.history
        if condition.kind == "from":
            before = [old for event in history.of(thing, self.period) if (old := events.placed(thing, event.source))]
            return max(self._degrees(replace(condition, kind="on"), [Match(old, 1.0) for old in before], False, False), default=0.0)
        if condition.kind != "instead":
            return events.happened(condition.kind, thing, self.index, self.period)
        arrivals = history.of(thing, kind="put")
        olds = [match.thing for anchor in condition.anchors for match in self.referents(anchor, with_gone=True)] if arrivals else []
        left = [event.source for old in olds if old.id != thing.id for event in history.of(old)[-1:] if event.source]
        return max((relations.degree(0.25 - math.dist(point, thing.position), 0.1) for point in left), default=0.0)

    def _surrounded(self, condition: Condition, things: Sequence[SceneObject]) -> list[float] | None:
        """For a relation to a zone, a room, the floor, a wall or the ceiling. None for any other."""
        noun, floor = condition.anchors[0].noun if len(condition.anchors) == 1 else "", self.room.floor
        if noun and condition.kind in WITHIN:
            if noun in PILES:
                if not any(piled := [float(space.is_piled(thing, self.index, self.room)) for thing in things]):
                    raise Unchecked(Declined("not_seen", f"I see no such {noun}."))
                return piled
            if zone := self.index.zone_named(condition.anchors[0]):
                return [float(self.index.is_within(thing, zone)) for thing in things]
            if fills_the_view(condition.anchors[0], self.index):
                self.caveat(f"I see only one surface, and took it for the {noun}.", 0.8)
                return [1.0] * len(things)
            if is_room(noun) and noun not in self.index.vocabulary:
                if noun not in WHOLE_MAP and any(is_room(zone.lower()) for zone in self.index.scene.zones):
                    raise Declined("not_seen", f"I know no place called the {noun}.")
                if noun not in WHOLE_MAP or condition.anchors[0].conditions:
                    self.caveat(f"No zone is named {bare(condition.anchors[0])}, so I took the whole map.", _UNCHECKED)
                return [1.0] * len(things)
        surface = next((kind for kind in SURROUNDINGS if self.index.vocabulary.is_a(noun, kind)), None)
        if surface is None:
            return None
        if floor is None or condition.kind not in CARRIED:
            raise Unchecked(
                Declined("unsupported", f"My map cannot tell what is {phrase(condition)}."), slight=condition.kind not in CARRIED
            )
        return [carried_by(surface, thing, self.room, floor) for thing in things]

    def _related(self, condition: Condition, things: Sequence[SceneObject], trusting: bool, named: bool) -> list[float]:
        kind, anchors = condition.kind, self.anchors_of(condition)
        self.used_sides |= kind in SIDES
        if (kind not in REACH or (not named and len(things) > 1)) and all(anchor.definite for anchor in condition.anchors):
            # A named thing's nearness picks out the anchor that was meant. But something is on, or left of, any poor fit.
            anchors = [match for match in anchors if match.score == 1]
        if kind == "blocking" and not all(self.index.knows(anchor) for anchor in condition.anchors):
            # An exit sign looks like "the fire exit", but says nothing of where the way out is.
            raise Declined("not_seen", f"I know no place called {describe(condition.anchors[0])}.")
        others, weights = [match.thing for match in anchors], [match.score for match in anchors]
        fits, relation = [0.0] * len(things), space.blocks if kind == "blocking" else partial(conditions.relation, kind)
        for place, anchor in shortlist.pairs(kind, things, others, weights, self.index.robot):
            thing, other, weight = things[place], others[anchor], weights[anchor]
            if other.id != thing.id and weight > fits[place]:
                fit = relation(thing, other, self.index, self.room)
                if trusting and fit < 0.35 and kind in REACH and gap(thing, other) < 0.4:
                    fit = 0.35
                fits[place] = max(fits[place], fit * weight)
        return fits

    def _between(self, condition: Condition, things: Sequence[SceneObject]) -> list[float]:
        ends = [self.anchors(anchor) for anchor in condition.anchors[:2]]
        if not ends:
            raise Declined("not_understood", "I did not understand between what.")
        pairs = list(product(*ends) if len(ends) == 2 else combinations(ends[0], 2))
        if len(pairs) > _MOST_PAIRS:
            raise Declined("ambiguous", f"Too many places are {phrase(condition)}. Say which you mean.")
        return [
            max(
                (
                    fit * a.score * b.score * (not self.room.is_stacked(thing, a.thing) and not self.room.is_stacked(thing, b.thing))
                    for a, b in pairs
                    if thing.id not in (a.thing.id, b.thing.id) and (fit := relations.between(thing, a.thing, b.thing))
                ),
                default=0.0,
            )
            for thing in things
        ]
