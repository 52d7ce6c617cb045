"""Whether two instances are one thing. The segmenter often gives a thing in pieces, and each view gives other pieces."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from scene_reasoning.change.presence import PresenceTest
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.wholes import FURNITURE, lies_in
from scene_reasoning.perception.detections import Detection
from scene_reasoning.perception.outline import solidity


def distance(first: Detection | Instance, second: Detection | Instance) -> float:
    return math.dist(first.box[0].tolist(), second.box[0].tolist())


def within_reach(first: Detection | Instance, second: Detection | Instance, slack: float = 0.12) -> bool:
    return distance(first, second) < (first.length + second.length) / 2 + slack


def share_inside(small: Instance, large: Instance, witnesses: PresenceTest) -> float:
    """How much of one thing the other's masks hold."""
    if not within_reach(small, large):
        return 0.0
    return max(witnesses.inside(look, other) for look in small.looks[:2] for other in large.looks[:3])


def merged(first: Instance, second: Instance, witnesses: PresenceTest, perceiver: Perceiver) -> Instance | None:
    """The one thing that two instances are, or None if they are two."""
    large, small = (first, second) if first.length >= second.length else (second, first)
    return _Pair(large, small, witnesses, perceiver).merged() if within_reach(small, large, 0.5) else None


def belongs(body: Instance, known: Instance, perceiver: Perceiver) -> bool:
    """Whether an instance that seems to have changed is a known object that was nudged, or a piece of one.

    It asks more than `merged`, which would let a table or a bowl swallow what was put there.
    """
    if not within_reach(body, known, 0.2):
        return False
    name = perceiver.name(body)
    vague = name.partial > 0.4 or perceiver.namer.related(name.noun.name, perceiver.name(known).noun.name)
    if known.length > max(1.5 * body.length, FURNITURE):
        return vague and body.share_within(known, 0.15) > 0.5
    alike = np.minimum(body.palette, known.palette).sum()
    return (vague or name.confidence < 0.4) and alike > 0.45 and body.share_within(known, 0.02 + 0.15 * known.length) > 0.6


class _Pair:
    def __init__(self, large: Instance, small: Instance, witnesses: PresenceTest, perceiver: Perceiver) -> None:
        self.large, self.small, self._witnesses, self._perceiver = large, small, witnesses, perceiver
        self.big, self.little = perceiver.name(large), perceiver.name(small)
        self.together = [(mine, theirs) for mine in small.looks for theirs in large.looks if mine.keyframe == theirs.keyframe]
        """Their looks in the keyframes that show both."""
        self.portable = large.length < FURNITURE
        self.alike = float(np.minimum(small.palette, large.palette).sum())
        chances = dict(self.big.alternatives)
        shared = sum(min(chance, chances.get(name, 0.0)) for name, chance in self.little.alternatives)
        self.kin = shared > 0.35 or perceiver.namer.related(self.big.noun.name, self.little.noun.name)

    def merged(self) -> Instance | None:
        large, small = self.large, self.small
        inside = share_inside(small, large, self._witnesses) > 0.5
        if inside and small.length > 0.5 * large.length and share_inside(large, small, self._witnesses) > 0.5:
            return large.joined(small)
        if self.portable and any((mine.apart and theirs.apart) or self._lies_in(mine, theirs) for mine, theirs in self.together):
            return None
        if inside and self._is_detail():
            return large
        if not self._is_recognised():
            return None
        if self._is_scrap():
            return large
        if self.portable and self._is_placed_twice():
            better, worse = sorted((large, small), key=lambda one: -one.worth)
            return better.knowing(worse)
        return self._whole if self._is_piece_of_portable() or self._is_piece_by_name() or self._is_one_column() else None

    @cached_property
    def _whole(self) -> Instance:
        """A small part says little about what the whole looks like, so it only adds its points."""
        joined = self.large.joined(self.small)
        return joined if self.small.length > 0.5 * self.large.length else replace(self.large, points=joined.points)

    @cached_property
    def _gap(self) -> float:
        return float(cdist(self.small.points[::4], self.large.points[::2]).min())

    def _lies_in(self, look: Detection, base: Detection) -> bool:
        return lies_in(look, base, self._witnesses.cache.header(look.keyframe).world_from_camera[:3, 3], self._perceiver)

    def _is_recognised(self) -> bool:
        """A wall must not swallow the cabinet before it."""
        return self.big.roles["object"] > 0.55 and (self.portable or self.big.confidence > 0.25)

    def _is_detail(self) -> bool:
        """For a small one that another view's mask of the large one takes in: a label, a cushion, a sleeve."""
        if self.big.roles["person"] > 0.5 or (
            self.portable and not self.big.noun.fixed and self.small.share_within(self.large, 0.02 + 0.05 * self.large.length) > 0.7
        ):
            return True
        nameless = self.kin or self.little.confidence < 0.25 or self.little.roles["part"] > 0.4
        return self._is_recognised() and nameless and (self.portable or self.alike > 0.3 or self.little.partial > 0.4)

    def _is_scrap(self) -> bool:
        """A bit of a large thing that goes by its name, such as a leaf or a pane, which poor depth has placed a little way off."""
        if not self.kin or self.large.length < 0.4 or self.small.length > 0.6 * self.large.length or self._gap > 0.3:
            return False
        slight = self.small.length < self.little.noun.size[0] or self.little.partial > 0.4 or len(self.small.looks) == 1
        is_a, noun = self._perceiver.namer.vocabulary.is_a, self.big.noun
        return slight and (noun.fixed or any(is_a(noun.name, kind) for kind in ("plant", "appliance", "cabinet", "table")))

    def _is_placed_twice(self) -> bool:
        """By two cameras that are a little out."""
        doubt = 0.1 + 0.15 * self.large.length
        if self.big.noun == self.little.noun and self.alike > 0.7:
            cameras = [self._witnesses.cache.header(one.looks[0].keyframe).world_from_camera[:3, 3] for one in (self.small, self.large)]
            doubt += 0.06 * float(np.linalg.norm(self.small.centre - cameras, axis=1).max())
        near = distance(self.small, self.large) < doubt
        similar = self.alike > 0.5 if self.kin else self.alike > 0.65 and self.small.length > 0.5 * self.large.length
        return bool(near and similar and not self.together)

    def _is_piece_of_portable(self) -> bool:
        large, small = self.large, self.small
        if not self.portable or self._gap > 0.025 + 0.03 * large.length or self._whole.length > 1.1 * self.big.noun.size[1]:
            return False
        handle = small.looks[0].outline.floats or large.looks[0].outline.floats or self.little.roles["part"] > 0.5
        one_body = (self.kin or self.little.confidence < 0.5) and any(_seam(*pair) > 0.35 for pair in self.together)
        continued = (small.cut or large.cut) and not self.together and (self.kin or self.alike > 0.6)
        halves = self.kin and small.share_within(large, 0.01) > 0.25 and all(solidity(a.mask | b.mask) > 0.88 for a, b in self.together)
        limb = self.kin and self.alike > 0.7 and self.little.fit < -3.5 and any(_seam(*pair) > 0.15 for pair in self.together)
        # Two of a kind take more room than one.
        one_box = self.kin and self.alike > 0.7 and (self._whole.box[1] < np.maximum(large.box[1], small.box[1]) + 0.015).all()
        return handle or one_body or continued or halves or limb or bool(one_box and self.together)

    def _is_piece_by_name(self) -> bool:
        large, small, noun = self.large, self.small, self.big.noun
        namesake = noun == self.little.noun and large.length > 0.25
        # Unlike chairs, boxes or books, two appliances of a kind seldom touch.
        solitary = namesake and self._perceiver.namer.vocabulary.is_a(noun.name, "appliance") and self.small.length < 0.4
        seats = all(self._perceiver.namer.vocabulary.is_a(one.name, "seat") for one in (noun, self.little.noun))
        if not (self.kin or seats) or not (self.alike > 0.35 or self.little.partial > 0.3 or namesake):
            return False
        if self._whole.length > (1.5 if solitary else 1.1) * noun.size[1]:
            return False
        if small.share_within(large, 0.1 * large.length) > 0.6:
            return True
        level = abs(np.percentile(small.points[:, 2], 75) - np.percentile(large.points[:, 2], 75)) < 0.06
        one_top = level and self._perceiver.namer.vocabulary.is_a(noun.name, "table") and (self._gap < 0.04 or not self.together)
        continued = noun.fixed or solitary or one_top or (not self.together and (small.cut or large.cut) and noun.size[1] > 1.5)
        return self._gap < 0.03 + 0.08 * large.length and (continued or self._fills_one_footprint())

    def _fills_one_footprint(self) -> bool:
        """Parts join up to a usual footprint only, or a row of chairs would become one."""
        least, most = self.big.noun.size
        partial = max(self.little.partial, self.big.partial) > 0.35 or self.small.length < 0.7 * least
        return partial and self._whole.box[1][0] < max(0.75 * math.sqrt(least * most), 1.15 * self.large.box[1][0])

    def _is_one_column(self) -> bool:
        """A chair at a table shows as a back above it and a base below."""
        standing = self.kin and self._perceiver.namer.stands(self.big.noun.name) and self._is_recognised()
        above = np.hypot(*(self.small.centre - self.large.centre)[:2]) < 0.3
        return bool(standing and above and self._fills_one_footprint() and self._whole.length < 1.1 * self.big.noun.size[1])


def _seam(look: Detection, other: Detection) -> float:
    """The share of a mask's rim that lies against another mask."""
    return float(other.wide_mask[look.wide_mask & ~look.mask].mean())
