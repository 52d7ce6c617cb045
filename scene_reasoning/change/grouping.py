"""Looks from several keyframes become instances, one for each thing."""

from collections.abc import Sequence

import numpy as np

from scene_reasoning.change.parts import distance, merged, share_inside, within_reach
from scene_reasoning.change.presence import PresenceTest
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import NEAR, WIDE, Perceiver
from scene_reasoning.objects.wholes import FURNITURE
from scene_reasoning.perception.detections import Detection

CONFIDENT = 0.8


class Grouping:
    def __init__(self, witnesses: PresenceTest, perceiver: Perceiver) -> None:
        self._witnesses, self._perceiver = witnesses, perceiver

    def instances(self, looks: Sequence[Detection]) -> list[Instance]:
        named = self._named(self._clusters(looks))
        found = [one for one in named if not self._is_group(one, named)]
        # A thing that has grown may reach parts that it did not before.
        return self._absorb(self._absorb(found))

    def _absorb(self, instances: Sequence[Instance]) -> list[Instance]:
        found: list[Instance] = []
        for instance in sorted(instances, key=lambda one: -one.length):
            for index in sorted(range(len(found)), key=lambda index: distance(found[index], instance)):
                if (whole := merged(found[index], instance, self._witnesses, self._perceiver)) is not None:
                    found[index] = whole
                    break
            else:
                found.append(instance)
        return found

    def _clusters(self, looks: Sequence[Detection]) -> list[list[Detection]]:
        """Looks that show the same extent of the same surface, each led by its best."""
        clusters: list[list[Detection]] = []
        for look in sorted(looks, key=lambda look: -look.worth):
            fits = [max(self._match(look, other) for other in cluster[:4]) for cluster in clusters]
            if fits and max(fits) >= 0.4:
                clusters[int(np.argmax(fits))].append(look)
            else:
                clusters.append([look])
        return clusters

    def _match(self, look: Detection, other: Detection) -> float:
        if look.keyframe == other.keyframe or not within_reach(look, other):
            return 0.0
        if not (look.cut or other.cut) and max(look.length, other.length) > 3 * min(look.length, other.length):
            return 0.0
        shares = self._witnesses.inside(look, other), self._witnesses.inside(other, look)
        return min(shares) * float(0.6 + 0.4 * np.minimum(look.palette, other.palette).sum()) * (1.25 if max(shares) > 0.7 else 1)

    def _named(self, clusters: Sequence[list[Detection]]) -> list[Instance]:
        """Shows the naming model one picture of each, then more of those that it is in doubt about."""
        named: dict[int, Instance] = {}
        doubtful = list(range(len(clusters)))
        for turn in range(3):
            self._perceiver.embed_all(_pictures(clusters[index])[turn] for index in doubtful)
            named |= {index: Instance.of(clusters[index]) for index in doubtful}
            doubtful = [index for index in doubtful if self._is_doubtful(named[index], len(clusters[index]))]
        return list(named.values())

    def _is_doubtful(self, instance: Instance, looks: int) -> bool:
        name = self._perceiver.name(instance)
        hopeless = name.roles["structure"] > CONFIDENT or (name.fit < -7.5 and looks == 1 and name.partial < 0.3)
        return name.confidence <= CONFIDENT and not hopeless

    def _is_group(self, instance: Instance, others: Sequence[Instance]) -> bool:
        """Whether a better view has taken it apart."""
        split = [one for one in others if one is not instance and one.looks[0].apart and one.length < instance.length < FURNITURE]
        return sum(share_inside(one, instance, self._witnesses) > 0.5 for one in split) > 1


def _pictures(cluster: Sequence[Detection]) -> list[tuple[Detection, float]]:
    """In the order in which they are shown. A lone look has two, so its third is its first again."""
    second = cluster[1] if len(cluster) > 1 and cluster[1].worth > 0.5 * cluster[0].worth else cluster[0]
    return [(cluster[0], NEAR), (second, WIDE), (cluster[:3][-1], NEAR)]
