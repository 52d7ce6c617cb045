"""Data association: whether two instances at one place are the same object, and the greedy clustering that follows from it."""

import math
from collections.abc import Container, Iterable, Sequence
from functools import cache
from itertools import product

import cv2
import numpy as np

from scene_reasoning.geometry.covisibility import viewpoint_similarity
from scene_reasoning.geometry.visibility import depth_tolerance
from scene_reasoning.objects.instances import Instance, distance
from scene_reasoning.objects.links import Links
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.reidentification import appearance_features, match_odds
from scene_reasoning.perception.detections import Detection
from scene_reasoning.perception.masks import grown
from scene_reasoning.perception.scores import Features, logit
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import project, upright_box

REACH = 0.1, 0.15
"""Instances whose points are further apart than so many metres, plus this share of the longer one's length, are two."""
MERGE = 1.0
"""The log odds that a merge needs. A wrong one hides a thing for good, and leads to more."""
CHANGED_TOGETHER = 1.0
"""Added to the log odds for two that have both just come or gone, which neighbours seldom do and pieces always."""
PART = 0.5
"""The ratio of lengths below which one may be carried by the other."""
PLAINLY_WHOLE = 0.9
MOST_PAIRS = 2
"""Of their detections, those with the most similar viewpoints are projected into each other."""
_UNNAMED = dict.fromkeys(("named", "focused", "names", "partial", "oversize", "undersize"), 0.0)


class Association:
    """The one place that decides "same object" for what stayed where it was: views of one thing, and its pieces."""

    def __init__(self, links: Links, perceiver: Perceiver) -> None:
        self._links, self._perceiver = links, perceiver

    def same_object(self, first: Instance, second: Instance, both_changed: bool = False) -> float:
        """In log odds."""
        if not (features := self.features(first, second)):
            return -math.inf
        # Whether a small, well-bounded thing is a part or is carried, only their names tell.
        if not features["named"] and features["ratio"] < math.log(PART) and features["small_whole"] > 0.5:
            return -math.inf
        odds = self._perceiver.scores.of("same", features)
        small, large = sorted((first, second), key=lambda one: one.length)
        if features["named"] and (self._is_part(small, large) or self._is_part(large, small) or self._coincide(small, large, features)):
            return max(odds, 2 * MERGE)
        if features["named"] and not features["together"] and (both_changed or features["boxed"] > 0.2):
            # Errors of pose may set two views of a thing side by side.
            odds = max(odds, match_odds(first, second, self._perceiver) - 2 * CHANGED_TOGETHER)
        return odds + CHANGED_TOGETHER * both_changed

    def _coincide(self, small: Instance, large: Instance, features: Features) -> bool:
        """Two like things that no picture shows side by side cannot fill the same space."""
        if features["together"] or small.length < large.length / 3 or small.share_within(large, 0.25 * min(small.length, 0.3)) < 0.6:
            return False
        return self._perceiver.classifier.agreement(self._perceiver.name(small), self._perceiver.name(large)) > 0.2

    def _is_part(self, piece: Instance, whole: Instance) -> bool:
        """What lies within a thing's outline is a lid, a print or its inside, unless that is made to carry things of another kind."""
        if piece.wholeness > PLAINLY_WHOLE or not any(one.enclosing in whole.detections for one in piece.detections):
            return False
        inner, outer = self._perceiver.name(piece), self._perceiver.name(whole)
        carries = whole.is_surface or outer.noun.fixed or {"open", "furniture"} & set(outer.noun.traits)
        return not carries or self._perceiver.classifier.agreement(inner, outer) > 0.5

    def best(self, instance: Instance, others: Sequence[Instance], changed: Container[Detection] = ()) -> int | None:
        """The index of the likeliest of these to be the same object, if any is likely enough."""
        odds = [self.same_object(instance, other, instance.detections[0] in changed and other.detections[0] in changed) for other in others]
        return int(np.argmax(odds)) if max(odds, default=0) > MERGE else None

    def merged(self, instances: Iterable[Instance], changed: Container[Detection] = ()) -> list[Instance]:
        """One instance for each object. The best go first, so that pieces meet their whole."""
        found: list[Instance] = []
        for instance in sorted(instances, key=lambda one: -one.quality):
            # One that has grown may reach another that neither part did.
            while (index := self.best(instance, found, changed)) is not None:
                instance = found.pop(index).joined(instance)
            found.append(instance)
        return found

    def features(self, first: Instance, second: Instance) -> Features | None:
        """Of the `same` score, or None for two that are far apart."""
        small, large = sorted((first, second), key=lambda one: one.length)
        reach = REACH[0] + REACH[1] * large.length
        if distance(small, large) > small.length + large.length + reach:
            return None
        # Boxes are quicker to compare than points.
        if not small.share_within(large, reach) or (gaps := large.tree.query(small.points[::4])[0]).min() > reach:
            return None
        union = upright_box(np.concatenate([small.points[::4], large.points[::2]]))[1]
        (low, high), (under, over) = ((one.centre[2] - one.box[1][2] / 2, one.centre[2] + one.box[1][2] / 2) for one in (small, large))
        return {
            "length": math.log(large.length),
            "ratio": math.log(small.length / large.length),
            "gap": math.log(gaps.min() / large.length + 0.01),
            "mean_gap": math.log(np.median(gaps) / small.length + 0.02),
            "boxed": small.share_within(large, 0.01),
            "wider": math.log(union[0] * union[1] / (large.box[1][0] * large.box[1][1] + 1e-4) + 0.5),
            "taller": (max(high, over) - min(low, under) - (over - under)) / small.length,
            "lifted": math.tanh((low - under) / small.length),
            "palette": np.minimum(small.palette, large.palette).sum(),
            "small_whole": logit(small.wholeness),
            "large_whole": logit(large.wholeness),
            "small_truncated": small.truncated,
            "large_truncated": large.truncated,
            **self._in_images(small, large),
            **(self._by_name(small, large, float(union.max())) if small.weight and large.weight else _UNNAMED),
        }

    def _in_images(self, small: Instance, large: Instance) -> Features:
        pairs = list(product(small.detections, large.detections))
        together = [(mine, theirs) for mine, theirs in pairs if mine.keyframe == theirs.keyframe]

        @cache
        def similarity(pair: tuple[Detection, Detection]) -> float:
            mine, theirs = (self._links.cache.header(one.keyframe).world_from_camera for one in pair)
            return float(viewpoint_similarity(small.centre[None], mine, theirs)[0])

        apart = sorted((pair for pair in pairs if pair not in together), key=lambda pair: -(0.3 + similarity(pair)) * pair[1].quality)
        shares = np.array([(*self._inside(*pair), *self._inside(*pair[::-1])) for pair in apart[:MOST_PAIRS]]).reshape(-1, 4)
        seams = [_seam(mine, theirs) for mine, theirs in together]
        return {
            **dict(zip(("small_inside", "small_outside", "large_inside", "large_outside"), shares.max(axis=0, initial=0), strict=True)),
            "viewpoint": similarity(apart[0]) if apart else 0.0,
            "together": min(len(together), 2),
            "seam": max(seams, default=0.0),
            "enclosed": max(
                (_hull(theirs.mask)[mine.pixels].mean() for (mine, theirs), seam in zip(together, seams, strict=True) if seam), default=0.0
            ),
        }

    def _inside(self, detection: Detection, other: Detection) -> tuple[float, float]:
        """The shares of a detection's points that another's keyframe shows in that one's mask or just behind it, and clear of it."""
        view, points = self._links.cache.view(other.keyframe), self._links.carried(detection, other.keyframe)
        rows, columns, in_image = project(points, view.intrinsics, view.shape)
        readings, ranges = view.depth[rows, columns], points[:, 2]
        behind = np.where(readings > 0, ranges - readings, ranges - np.median(view.depth[other.pixels]))
        slack, masked = 2 * depth_tolerance(ranges, view.noise[rows, columns]), in_image & other.wide_mask[rows, columns]
        within = masked & (behind > -slack) & (behind < slack + other.box[1][0])
        return float(within.mean()), float((in_image & ~within & (behind < slack)).mean())

    def _by_name(self, small: Instance, large: Instance, union: float) -> Features:
        little, big = self._perceiver.name(small), self._perceiver.name(large)
        appearance = appearance_features(small, large, self._perceiver)
        return {
            "named": 1.0,
            "focused": appearance["focused"] - 0.75,
            "names": appearance["names"] - 0.3,
            "partial": little.partial,
            "oversize": math.tanh(math.log(union / big.noun.size[1])),
            "undersize": math.tanh(math.log(small.length / little.noun.size[0])),
        }


def _hull(mask: Array) -> Array:
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), [1])


def _seam(mine: Detection, theirs: Detection) -> float:
    """The share of one mask's outline that runs along the other."""
    mask = mine.mask
    return float(theirs.wide_mask[grown(mask, 2) & ~mask].mean())
