"""Looks from several keyframes become instances, one for each thing."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scene_reasoning.change.evidence import Witnesses
from scene_reasoning.perception.instances import Instance
from scene_reasoning.perception.looks import Look
from scene_reasoning.perception.outline import solidity
from scene_reasoning.perception.perceiver import NEAR, WIDE, Perceiver
from scene_reasoning.perception.wholes import FURNITURE, lies_in
from scene_reasoning.scene.frame import Array

CONFIDENT = 0.8


def within_reach(first: Look | Instance, second: Look | Instance, slack: float = 0.12) -> bool:
    return bool(np.linalg.norm(first.box[0] - second.box[0]) < (first.length + second.length) / 2 + slack)


class Grouping:
    def __init__(self, witnesses: Witnesses, perceiver: Perceiver) -> None:
        self._witnesses, self._perceiver = witnesses, perceiver

    def instances(self, looks: Sequence[Look]) -> list[Instance]:
        found: list[Instance] = []
        named = [self._named(cluster) for cluster in self._clusters(looks)]
        for instance in sorted((one for one in named if not self._is_group(one, named)), key=lambda one: -one.length):
            for index, other in enumerate(found):
                if (merged := self.merged(other, instance)) is not None:
                    found[index] = merged
                    break
            else:
                found.append(instance)
        return found

    def _clusters(self, looks: Sequence[Look]) -> list[list[Look]]:
        """Looks that show the same extent of the same surface, each led by its best."""
        clusters: list[list[Look]] = []
        for look in sorted(looks, key=lambda look: -look.worth):
            fits = [max(self._match(look, other) for other in cluster[:4]) for cluster in clusters]
            if fits and max(fits) >= 0.4:
                clusters[int(np.argmax(fits))].append(look)
            else:
                clusters.append([look])
        return clusters

    def _match(self, look: Look, other: Look) -> float:
        if look.keyframe == other.keyframe or not within_reach(look, other):
            return 0.0
        if not (look.cut or other.cut) and max(look.length, other.length) > 3 * min(look.length, other.length):
            return 0.0
        shares = self._witnesses.inside(look, other), self._witnesses.inside(other, look)
        return min(shares) * float(0.6 + 0.4 * np.minimum(look.palette, other.palette).sum()) * (1.25 if max(shares) > 0.7 else 1)

    def _named(self, cluster: list[Look]) -> Instance:
        """Shows the naming model more pictures only while it is in doubt."""
        second = cluster[1] if len(cluster) > 1 and cluster[1].worth > 0.5 * cluster[0].worth else cluster[0]
        for look, context in [(cluster[0], NEAR), (second, WIDE), *((look, NEAR) for look in cluster[1:3][-1:])]:
            self._perceiver.embed(look, context)
            name = self._perceiver.name(instance := Instance.of(cluster))
            hopeless = name.roles["structure"] > CONFIDENT or (name.fit < -7.5 and len(cluster) == 1 and name.partial < 0.3)
            if name.confidence > CONFIDENT or hopeless:
                break
        return instance

    def _lies_in(self, look: Look, base: Look) -> bool:
        return lies_in(look, base, self._witnesses.gallery.header(look.keyframe).world_from_camera[:3, 3], self._perceiver)

    def _is_group(self, instance: Instance, others: Sequence[Instance]) -> bool:
        """Whether a better view has taken it apart."""
        split = [one for one in others if one is not instance and one.looks[0].apart and one.length < instance.length < FURNITURE]
        return sum(self.share_inside(one, instance) > 0.5 for one in split) > 1

    def share_inside(self, small: Instance, large: Instance) -> float:
        """How much of one thing the other's masks hold."""
        if not within_reach(small, large):
            return 0.0
        return max(self._witnesses.inside(look, other) for look in small.looks[:2] for other in large.looks[:3])

    def merged(self, large: Instance, small: Instance) -> Instance | None:
        """The one thing that two instances are, if the smaller is a part of the larger, or more of it."""
        if not within_reach(small, large):
            return None
        pairs = [(mine, theirs) for mine in small.looks for theirs in large.looks if mine.keyframe == theirs.keyframe]
        big, little = self._perceiver.name(large), self._perceiver.name(small)
        inside = self.share_inside(small, large)
        if inside > 0.5 and small.length > 0.5 * large.length and self.share_inside(large, small) > 0.5:
            return large.joined(small)
        if large.length < FURNITURE and any((mine.apart and theirs.apart) or self._lies_in(mine, theirs) for mine, theirs in pairs):
            return None
        if large.length < FURNITURE and inside > 0.5 and small.share_within(large, 0.02) > 0.7 and not big.noun.fixed:
            return large
        if big.roles["person"] > 0.5:
            return _with_part(large, small) if inside > 0.5 else None
        if big.roles["object"] < 0.55 or (large.length > FURNITURE and big.confidence < 0.25):
            return None
        kin = self._perceiver.namer.related(big.noun.name, little.noun.name) or _overlap(big.alternatives, little.alternatives) > 0.35
        alike = np.minimum(small.palette, large.palette).sum()
        if (
            inside > 0.5
            and (kin or little.confidence < 0.25 or little.roles["part"] > 0.4)
            and (alike > 0.3 or large.length < FURNITURE or little.partial > 0.4)
        ):
            return _with_part(large, small)
        whole = large.joined(small) if small.length > 0.5 * large.length else _with_part(large, small, grow=True)
        touching = _gap(small.points, large.points) < 0.025 + 0.03 * large.length
        together = bool(pairs)
        if large.length < FURNITURE and touching and whole.length < 1.1 * big.noun.size[1]:
            handle = small.looks[0].outline.floats or large.looks[0].outline.floats or little.roles["part"] > 0.5
            one_body = (kin or little.confidence < 0.5) and any(_seam(*pair) > 0.35 for pair in pairs)
            continued = (small.cut or large.cut) and not together and (kin or alike > 0.6)
            halves = kin and small.share_within(large, 0.01) > 0.25 and all(solidity(a.mask | b.mask) > 0.88 for a, b in pairs)
            if handle or one_body or continued or halves:
                return whole
        # Two cameras that are a little out place one thing twice.
        same_spot = not together and np.linalg.norm(small.centre - large.centre) < 0.1 + 0.15 * large.length
        if same_spot and alike > (0.5 if kin else 0.65) and (kin or small.length > 0.5 * large.length):
            better, worse = sorted((large, small), key=lambda one: -one.worth)
            return whole if large.length > FURNITURE else better.knowing(worse)
        if not kin or whole.length > 1.1 * big.noun.size[1]:
            return None
        if small.share_within(large, 0.1 * large.length) > 0.6 and (alike > 0.4 or little.partial > 0.3):
            return whole
        least, most = big.noun.size
        # Parts join up to a usual footprint only, or a row of chairs would become one.
        partial = (max(little.partial, big.partial) > 0.35 or small.length < 0.7 * least) and whole.box[1][0] < max(
            0.75 * math.sqrt(least * most), 1.15 * large.box[1][0]
        )
        continued = big.noun.fixed or (not together and (small.cut or large.cut) and most > 1.5)
        return whole if touching and (partial or continued) and (alike > 0.3 or little.partial > 0.35) else None


def _with_part(whole: Instance, part: Instance, grow: bool = False) -> Instance:
    """A part says little about what the whole looks like."""
    return replace(whole, points=whole.joined(part).points) if grow else whole


def _seam(look: Look, other: Look) -> float:
    """The share of a mask's rim that lies against another mask."""
    return float(other.wide_mask[look.wide_mask & ~look.mask].mean())


def _overlap(first: Sequence[tuple[str, float]], second: Sequence[tuple[str, float]]) -> float:
    chances = dict(second)
    return sum(min(chance, chances.get(name, 0.0)) for name, chance in first)


def _gap(first: Array, second: Array) -> float:
    return float(np.sqrt(((first[::4, None] - second[::2]) ** 2).sum(axis=2).min()))
