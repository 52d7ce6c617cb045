"""The features of each score in a labelled scene, computed by the product's own code, with their true outcomes."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scene_reasoning.change.narrator import noun_features
from scene_reasoning.change.presence import PresenceTest
from scene_reasoning.config import Settings
from scene_reasoning.evaluation.names import named
from scene_reasoning.objects.association import Association
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.links import Links
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.reidentification import appearance_features, hungarian
from scene_reasoning.objects.structure import find_floor
from scene_reasoning.perception.color import color_features
from scene_reasoning.perception.detections import Detection
from scene_reasoning.perception.models import Models
from scene_reasoning.perception.scores import Features, Score
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.records import COLORS
from scene_reasoning.scene.vocabulary import ROOT
from scene_reasoning.store.database import Database
from scene_reasoning.store.keyframe_cache import KeyframeCache
from scene_reasoning.store.snapshots import Snapshots
from scene_reasoning.training.scores.scenes import Label, LabelledScene
from scene_reasoning.training.scores.targets import Overlap, Target, by_masks, by_place, overlap

WHOLE = 0.4, 0.8
"""The IoU with a true mask up to which a mask counts as not whole at all, and from which it counts as whole."""
MOST_KEYFRAMES = 8
"""Of a visit."""
SMALL = 0.28
"""The length in metres up to which a label without a mask tells which pieces are its own."""
PORTABLE = 0.5
"""The length in metres up to which things are matched across visits."""


class Sample(NamedTuple):
    score: Score
    features: Features
    outcome: float
    """From 0 to 1."""


class Sampler:
    """Segments every keyframe of one scene whole, whether or not anything has changed."""

    def __init__(self, scene: LabelledScene, store: Path, settings: Settings, models: Models) -> None:
        self._scene, self._database = scene, Database(store, create=False)
        snapshots = Snapshots(self._database)
        self._cache = KeyframeCache(snapshots, settings.max_range)
        self._links, self._perceiver = Links(self._cache), Perceiver(settings, models, self._cache.view)
        listed = (map(self._cache.header, snapshots.get(number + 1).keyframes) for number in range(snapshots.latest() or 0))
        visits = [[key for key in keys if key.alignment != "failed"] for keys in listed]
        self._visits = [keys[:: 1 + (len(keys) - 1) // MOST_KEYFRAMES] if keys else [] for keys in visits]
        self._floor = find_floor((self._cache.view(key.id) for keys in visits for key in keys), None, self._perceiver.looks_like_floor)
        self._visit_of = {key.id: visit for visit, keys in reversed(list(enumerate(self._visits))) for key in keys}
        self._overlap = cache(lambda detection: self._find_overlap(detection.mask, detection.keyframe))

    def close(self) -> None:
        self._database.close()

    def _find_overlap(self, mask: Array, keyframe: int) -> Overlap:
        """A recording's masks say nothing where it has no depth."""
        ids = self._scene.ids(view := self._cache.view(keyframe))
        return overlap(mask & ((ids != 0) | (view.depth > 0)), ids)

    def _truth(self, instance: Instance) -> Target:
        if self._scene.has_masks:
            return by_masks(instance, [self._overlap(one) for one in instance.detections])
        return by_place(instance, self._scene.labels(self._visit_of[instance.detections[0].keyframe]))

    def masks(self) -> Iterator[Sample]:
        """For `whole`."""
        for view in map(self._cache.view, self._visit_of if self._scene.has_masks else ()):
            for candidate, row in zip(*self._perceiver.detector.candidates(view, view.solid, self._floor), strict=True):
                truth = self._find_overlap(candidate.mask, view.keyframe)
                yield Sample("whole", row, float(np.interp(truth.iou, WHOLE, (0, 1))) * (truth.identity != 0))

    @cached_property
    def _detections(self) -> list[list[Detection]]:
        views = ([self._cache.view(key.id) for key in keys] for keys in self._visits)
        return [[one for view in some for one in self._perceiver.detector.detect(view, view.solid, self._floor)] for some in views]

    def pairs(self) -> Iterator[Sample]:
        """For `same`: the pairs that clustering meets when it is told the truth, and those of one visit's instances with the next one's."""
        samples, sampler = list[Sample](), self
        # A recording's large things are labelled too roughly to tell their pieces from what is beside them.
        rough = {0, None, *(one.identity for one in self._scene.labels(0) if one.size > SMALL and not self._scene.has_masks)}

        class Taught(Association):
            apart: frozenset[int | None] = frozenset()

            def same_object(self, first: Instance, second: Instance, both_changed: bool = False) -> float:
                mine, theirs = sampler._truth(first)[0], sampler._truth(second)[0]
                if not (features := self.features(first, second)) or {mine, theirs} <= rough:
                    return -math.inf
                if not (mine == theirs and mine in self.apart) and None not in (mine, theirs):
                    samples.append(Sample("same", features, mine == theirs))
                # Pieces that no view joins are left for the pass that knows their names.
                return features["small_inside"] + features["named"] - 0.3 if mine == theirs else -math.inf

        taught, visits = Taught(self._links, self._perceiver), []
        for detections in self._detections:
            unnamed = taught.merged(Instance.of([one]) for one in detections)
            visits.append((unnamed, named_ := self._perceiver.named(unnamed), taught.merged(named_)))
        for visit, ((*_, known), (unnamed, named_, _)) in enumerate(pairwise(visits)):
            taught.apart = frozenset(one.identity for one in self._scene.labels(visit) if self._has_left(one, visit + 1))
            for old, new in product(known, [*unnamed, *named_]):
                taught.same_object(old, new)
        yield from samples

    def _has_left(self, label: Label, visit: int) -> bool | None:
        """None for a shift that is neither nothing nor plainly a move."""
        shift = min((math.dist(one.centre, label.centre) for one in self._scene.labels(visit) if one.identity == label.identity), default=9)
        return False if shift < 0.01 + 0.08 * label.size else True if shift > min(0.3, 0.06 + 0.4 * label.size) else None

    def instances(self) -> Iterator[Sample]:
        """For `real`, `noun`, `color`, `gone` and `match`."""
        association, visits = Association(self._links, self._perceiver), []
        for visit, detections in enumerate(self._detections):
            found = association.merged(self._perceiver.named(association.merged(Instance.of([one]) for one in detections)))
            found = [one for one in self._perceiver.named(found, 2) if self._perceiver.name(one).roles["person"] < 0.5]
            visits.append(labelled := self._labelled(found, visit))
            for instance in found:
                yield from self._described(instance, labelled.get(instance), visit)
                for other in (visit - 1, visit + 1):
                    if (
                        0 <= other < len(self._visits)
                        and (gone := self._is_gone(instance, labelled.get(instance), visit, other)) is not None
                    ):
                        yield from self._presence(instance, self._visits[other], gone)
        for (first, before), (second, after) in combinations(enumerate(visits), 2):
            moved = [(one, label) for one, label in before.items() if label.size < PORTABLE and self._has_left(label, second) is not False]
            came = [(one, label) for one, label in after.items() if label.size < PORTABLE and self._has_left(label, first) is not False]
            for (old, was), (new, now) in product(moved, came):
                yield Sample("match", appearance_features(old, new, self._perceiver), was.identity == now.identity)

    def _labelled(self, instances: Sequence[Instance], visit: int) -> dict[Instance, Label]:
        """The one best instance of each label, if it is most of that thing."""
        labels = self._scene.labels(visit)
        gains = [[(fit - WHOLE[0]) * (identity == label.identity) for label in labels] for identity, fit in map(self._truth, instances)]
        return {instances[row]: labels[column] for row, column in hungarian(np.reshape(gains, (len(instances), len(labels))))}

    def _described(self, instance: Instance, label: Label | None, visit: int) -> Iterator[Sample]:
        features = self._perceiver.real_features(instance)
        identity, fit = self._truth(instance)
        if identity is not None or self._scene.has_masks:
            yield Sample("real", features, bool(label) or (bool(identity) and fit > WHOLE[1]))
        if label and label.names:
            if (thing := self._perceiver.describe(0, instance, self._floor)).label != ROOT:
                yield Sample("noun", noun_features(thing), named(thing.label, label.names))
            rows = (
                color_features(instance.palette, self._perceiver.classifier.opinion(instance.embedding[1], "color")) if label.colors else []
            )
            yield from (Sample("color", row, color in label.colors) for color, row in zip(COLORS, rows, strict=False))

    def _is_gone(self, instance: Instance, label: Label | None, visit: int, other: int) -> bool | None:
        if label:
            return self._has_left(label, other)
        if self._scene.has_masks and (identity := self._truth(instance)[0]) is not None:
            return next((self._has_left(one, other) for one in self._scene.labels(visit) if one.identity == identity), False)
        changed = (
            one
            for here, there in ((visit, other), (other, visit))
            for one in self._scene.labels(here)
            if self._has_left(one, there) is not False
        )
        return None if any(math.dist(one.centre, instance.centre.tolist()) < one.size + 0.05 for one in changed) else False

    def _presence(self, instance: Instance, keys: Sequence[Keyframe], gone: bool) -> Iterator[Sample]:
        others = [key for key in keys if all(one.keyframe != key.id for one in instance.detections)]
        for view in PresenceTest(self._links, self._perceiver.scores).evidence(instance.detections, others).views:
            if view.features["same"] + view.features["free"] + view.features["recolored"] > 0.1:
                yield Sample("gone", view.features, gone)
