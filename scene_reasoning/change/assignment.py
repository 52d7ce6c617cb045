"""From what may have left and what came, to the likeliest story: moves by Hungarian assignment, then returns, swaps, adds and removes."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from statistics import fmean
from typing import TypeVar

import numpy as np
from scipy.special import expit, log_expit

from scene_reasoning.change.events import LIKELY, POSSIBLE, Event, Sighting, Track, Update
from scene_reasoning.change.presence import Evidence
from scene_reasoning.objects.association import Association
from scene_reasoning.objects.instances import Instance, distance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.reidentification import hungarian, match_odds

NUDGE = 0.06, 0.25
"""A shift of less than so many metres, plus this share of the length, is not told: the centre of what is seen moves as much."""
LONGEST_NUDGE = 0.25
PERSISTENCE, STAYING, RETURNING = -0.5, 2.5, -3.0
"""Priors in log odds: that a thing which left is one that came, that it is the one now at its own place, and that a removed one is back."""
COHORT = (-2, 2), (0, 2)
"""How a thing's best match among its neighbours lowers the odds of a move."""
PORTABLE = 0.3
"""Things longer than this, in metres, are more often seen in part."""
PLAINLY_GONE = 3.0
"""The log odds of absence at which a thing leaves the map, even if that is not worth a caption."""
TOUCH = 0.03
SEEN_THROUGH = 0.15
"""The share of a thing that must be seen through for its shape to have changed. A screen needs that, since its picture may change."""
_Row = TypeVar("_Row")
_Column = TypeVar("_Column")


def nudged(first: Instance, second: Instance) -> bool:
    return distance(first, second) < min(LONGEST_NUDGE, NUDGE[0] + NUDGE[1] * max(first.length, second.length))


def displaces(new: Instance, old: Instance) -> bool:
    """Whether the two could not both be there, and are of a size to stand in for each other."""
    offset, (small, large) = new.centre - old.centre, sorted((new.length, old.length))
    widths, heights = (new.box[1] + old.box[1])[[0, 2]]
    return bool(np.hypot(*offset[:2]) < 0.02 + 0.3 * widths and abs(offset[2]) < 0.02 + 0.3 * heights and large < 3 * small)


def _paired(rows: Sequence[_Row], columns: Sequence[_Column], gain: Callable[[_Row, _Column], float]) -> dict[_Column, _Row]:
    gains = np.array([[gain(row, column) for column in columns] for row in rows]).reshape(len(rows), len(columns))
    return {columns[column]: rows[row] for row, column in hungarian(gains)}


class Assignment:
    """Writes one snapshot's events into an `Update`."""

    def __init__(self, association: Association, perceiver: Perceiver, update: Update) -> None:
        self._association, self._perceiver, self._update = association, perceiver, update
        self._commonness = cache(self._find_commonness)
        self._before: dict[Instance, bool] = {}
        """All that was there at the earlier time, and whether each has changed."""
        self._after: dict[Instance, bool] = {}
        self._rival = defaultdict[Instance, float](float)
        """For an end that is in no move: how like it the likest such end on the other side is."""

    def explain(self, olds: Sequence[Sighting], came: Sequence[Sighting], tracks: Sequence[Track]) -> None:
        """`olds` are all that was there, with the evidence that it has left. `came` has the evidence that it was not there before."""
        self._before = {old.body: old.evidence.verdict == "absent" for old in olds}
        self._after = {one: False for one, left in self._before.items() if not left}
        self._after |= {new.body: new.evidence.verdict == "absent" for new in came}
        movable = self._without_pieces([old for old in olds if self._is_movable(old)])
        moves = _paired(movable, [*came, *_turned_up(movable, tracks)], self._move_odds)
        for new, old in moves.items():
            self._move(old, new)
        left = [old for old in movable if old not in moves.values()]
        # A newcomer that is the same object as something else is a sliver of it, laid bare by a nudge.
        stayed = [old.body for old in left if old.evidence.verdict != "absent"] + [new.body for new in moves]
        came = [new for new in came if new not in moves and not self._is_sliver(new, stayed, left)]

        for old, new in product(left, came):
            if old.evidence.verdict == new.evidence.verdict == "absent":
                chance = float(expit(match_odds(old.body, new.body, self._perceiver)))
                self._rival |= {one.body: max(self._rival[one.body], chance) for one in (old, new)}

        gone = [track for track in tracks if track.record.state == "gone"]
        returning = _paired(gone, came, lambda track, new: match_odds(track.body, new.body, self._perceiver) + RETURNING + _doubt(new))
        swaps = {
            new: self._judged(Event("replace", old, new, returning.get(new))) for new, old in _paired(left, came, self._swap_gain).items()
        }
        swaps = {new: event for new, event in swaps.items() if event.probability >= LIKELY}
        for new in came:
            if new in swaps:
                self._update.events.append(swaps[new])
            else:
                self._add(new, returning.get(new))
        for old in left:
            if old.evidence.verdict == "absent" and all(old is not event.old for event in swaps.values()):
                self._remove(old)

    def _without_pieces(self, olds: Sequence[Sighting]) -> list[Sighting]:
        """A thing that was listed in pieces shows that it was one by leaving as one. The lesser pieces go without a caption."""
        absent = sorted((old for old in olds if old.evidence.verdict == "absent"), key=lambda old: -old.body.quality)
        changed, pieces = {old.body.detections[0] for old in absent}, []
        for index, old in enumerate(absent):
            if self._association.best(old.body, [one.body for one in absent[:index]], changed) is not None:
                pieces.append(old)
        self._update.events += [Event("remove", old, None, probability=0.0) for old in pieces if old.track]
        return [old for old in olds if old not in pieces]

    def _add(self, new: Sighting, returning: Track | None) -> None:
        real = self._perceiver.is_worth_listing(new.body)
        if returning or (new.evidence.verdict == "absent" and self._is_movable(new)):
            if (event := self._judged(Event("add", None, new, returning))).probability >= LIKELY or (
                real and event.probability >= POSSIBLE and not event.features["satellite"]
            ):
                self._update.events.append(event)
        elif real:
            self._update.listed.append(new.body)

    def _remove(self, old: Sighting) -> None:
        """A known thing whose absence is in doubt stays, unconfirmed, until the next look."""
        if (event := self._judged(Event("remove", old, None))).probability >= LIKELY or (
            old.track and old.evidence.log_odds > PLAINLY_GONE
        ):
            self._update.events.append(event)

    def _is_movable(self, sighting: Sighting) -> bool:
        vocabulary = self._perceiver.classifier.vocabulary
        noun = (sighting.track and vocabulary.get(sighting.track.record.label)) or self._perceiver.name(sighting.body).noun
        return not noun.fixed and not (noun.display and sighting.evidence.free < SEEN_THROUGH)

    def _move_odds(self, old: Sighting, new: Sighting) -> float:
        if new.track and (old.track is None or new.track.record.first_seen <= old.track.record.last_seen):
            return -math.inf
        if old.evidence.verdict == new.evidence.verdict == "absent" and max(old.evidence.free, new.evidence.free) < SEEN_THROUGH:
            # The same shape in other colours has not moved at all.
            prior = -STAYING * nudged(old.body, new.body)
        elif nudged(old.body, new.body):
            # What partly still shows at its place has stayed. So has furniture, which looks different from each side.
            shows = 1 - float(expit(min(old.evidence.log_odds, new.evidence.log_odds) - 2))
            prior = STAYING * min(1, shows + max(0, min(old.body.length, new.body.length) / PORTABLE - 1))
        elif old.evidence.log_odds > 0:
            real = min(self._perceiver.real(old.body), self._perceiver.real(new.body))
            # Of identical things, the nearer is the likelier.
            prior = _doubt(old) + _doubt(new) + min(0, real - 1) - 0.01 * distance(old.body, new.body)
        else:
            # Not seen is not gone.
            return -math.inf
        odds = match_odds(old.body, new.body, self._perceiver) + PERSISTENCE + prior
        return odds - self._commonness(old.body) if odds > 0 else odds

    def _find_commonness(self, body: Instance) -> float:
        """Cohort normalisation: among things that look alike, a likeness says less. In log odds."""
        rival = max((match_odds(body, other, self._perceiver) for other in self._before if other is not body), default=-math.inf)
        return float(np.interp(rival, *COHORT))

    def _move(self, old: Sighting, new: Sighting) -> None:
        if not nudged(old.body, new.body):
            self._update.events.append(self._judged(Event("move", old, new, odds=self._move_odds(old, new))))
        elif new.track:
            # Two entries were one thing all along.
            self._update.events.append(Event("move", old, new, probability=0.0))
        elif old.track is None:
            self._update.listed += [new.body] * self._perceiver.is_worth_listing(new.body)
        else:
            # A poorer view of a thing that is still there must not shrink it to the part that shows.
            keep = self._perceiver.real(new.body) < (self._perceiver.real(old.body) if old.evidence.verdict == "present" else 0)
            self._update.improved[old.track] = old.body if keep else new.body.knowing(old.body)

    def _is_sliver(self, new: Sighting, stayed: Sequence[Instance], left: Sequence[Sighting]) -> bool:
        stayed = [one for one in stayed if one.length > new.body.length]
        index = self._association.best(new.body, stayed)
        return index is not None and not any(old.body is stayed[index] and self._swap_gain(old, new) for old in left)

    def _swap_gain(self, old: Sighting, new: Sighting) -> float:
        """A newcomer may hide that the old thing has gone, and the old thing may have hidden that its place was empty."""
        verdicts = {old.evidence.verdict, new.evidence.verdict}
        swapped = "absent" in verdicts and "present" not in verdicts and displaces(new.body, old.body)
        return swapped / (0.01 + distance(old.body, new.body))

    def _clings(self, piece: Instance, other: Instance) -> bool:
        """Whether one touches another that is much longer or more plainly an object, as a handle, a lid or a castor does."""
        if "open" in self._perceiver.name(other).noun.traits and any(one.enclosing in other.detections for one in piece.detections):
            return False
        lesser = 1.5 * piece.length < other.length or self._perceiver.real(piece) < self._perceiver.real(other)
        return lesser and distance(piece, other) < piece.length + other.length and other.tree.query(piece.points[::8])[0].min() < TOUCH

    def _judged(self, event: Event) -> Event:
        """With its probability."""
        ends = [(end, peers) for end, peers in ((event.old, self._before), (event.new, self._after)) if end]
        bodies, evidence = [end.body for end, _ in ends], [end.evidence.log_odds for end, _ in ends]
        # Where a thing went may never have been seen before. That is in the odds of its move.
        evidence = [odds for odds in evidence if odds or event.type != "move"]
        either: Callable[[list[float]], float] = fmean if event.type == "move" else min
        real = either([self._perceiver.real(one) for one in bodies])
        clings = fmean(any(changed and self._clings(end.body, one) for one, changed in peers.items()) for end, peers in ends)
        features = {
            "real": real,
            "named": either([self._perceiver.name(one).confidence for one in bodies]),
            "evidence": math.asinh(max(evidence, default=0)),
            "least_evidence": math.asinh(min(evidence, default=0)),
            "satellite": clings * float(expit(2.5 - real)),
            "truncated": any(one.truncated for one in bodies),
            "rival": 0.0 if event.type == "move" else max(self._rival[one] for one in bodies),
            "move": event.type == "move",
            "match": min(event.odds, 5),
        }
        typed, untyped = expit(self._perceiver.scores.log_odds("change", [features, features | {"rival": 0, "move": 0, "match": 0}]))
        return replace(event, features=features, probability=float(max(typed, untyped)), confidence=float(typed))


def _doubt(sighting: Sighting) -> float:
    """The log probability that its place has changed. Where nothing shows that, most places have not."""
    return float(log_expit(sighting.evidence.log_odds - 1))


def _turned_up(olds: Sequence[Sighting], tracks: Sequence[Track]) -> list[Sighting]:
    """Known objects that were first seen after one which has now left was last seen, and so may be that one."""
    since = min((old.track.record.last_seen for old in olds if old.track and old.evidence.verdict == "absent"), default=math.inf)
    leaving = [old.track for old in olds if old.evidence.verdict == "absent"]
    recent = (one for one in tracks if one.record.state != "gone" and one.record.first_seen > since and one not in leaving)
    return [Sighting(one.body, Evidence(), one) for one in recent]
