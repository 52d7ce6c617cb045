"""The whole objects in a region of a view: candidate masks, a fitted score for each, and non-maximum suppression."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from scene_reasoning.geometry.segments import convex_segments, creases
from scene_reasoning.geometry.view import View
from scene_reasoning.perception.detections import Detection, lift
from scene_reasoning.perception.mask_features import is_wide, is_wide_plane, mask_features
from scene_reasoning.perception.masks import Candidate, candidate_masks, grown, overlaps
from scene_reasoning.perception.models import Segmenter
from scene_reasoning.perception.scores import Features, Scores
from scene_reasoning.scene.frame import Array

SMALLEST = 0.035
"""The least length of a thing, in metres."""
LEAST_WHOLENESS = 0.2
"""Less than a half, since other views may bear a doubtful mask out."""
PLANE, WIDE = 0.55, 0.36
"""The least wholeness of a wide level plane, and of any mask that fills much of the image: their outlines show too little to judge."""
MIXED = (0.05, 0.2, 0.5, 0.75), (0, 1.5, 1.5, 0)
"""What a mask's rank loses, in log odds, for the share of it that is in the region."""
TRUST = 2.0
"""What it gains for the segmenter's own word, which counts for more on real pictures than on the simulated ones of the fit."""
NESTED = 0.35
"""The wholeness that a mask needs inside another. Association later joins it to that one, if it is a lid or a label."""
CONFLICT = 0.35
"""The share of a mask that other selected masks may claim."""
IN_REGION = 0.15
"""The share of a mask that must lie in the region."""
FLOOR_THICKNESS = 0.02
FLOOR_TONES = 0.25
"""How far in tone a patch on the floor must be from the rest to be a flat thing."""


class Detector:
    def __init__(self, segmenter: Segmenter, scores: Scores) -> None:
        self._segmenter, self._scores = segmenter, scores

    def detect(self, view: View, region: Array, floor: float | None) -> list[Detection]:
        return self._select(view, region, *self.candidates(view, region, floor))

    def candidates(self, view: View, region: Array, floor: float | None) -> tuple[list[Candidate], list[Features]]:
        """With the features of the `whole` score. `floor` is its height in the world."""
        creased, bare = creases(view), _bare_floor(view, floor)
        segments = convex_segments(view, creased)
        found = [one for one in candidate_masks(self._segmenter, view, segments, region & ~bare) if bare[one.mask].mean() < 0.5]
        return found, mask_features(view, found, segments, creased) if found else []

    def _select(self, view: View, region: Array, candidates: Sequence[Candidate], features: Sequence[Features]) -> list[Detection]:
        """Masks that lie mostly outside the region take part, since they suppress their own parts, but are not returned."""
        odds = self._scores.log_odds("whole", features)
        wholeness = np.maximum(expit(odds), [PLANE if is_wide_plane(row) else WIDE * is_wide(row) for row in features])
        # A thing has changed as a whole or not at all.
        mixed = np.interp([region[one.mask].mean() for one in candidates], *MIXED)
        ranks = logit(wholeness) + odds / 100 - mixed + [TRUST * one.crispness for one in candidates]
        order = [index for index in np.argsort(-ranks, kind="stable") if wholeness[index] >= LEAST_WHOLENESS]
        if not order:
            return []
        ranked, chances = [candidates[index] for index in order], wholeness[order]
        shared = overlaps([one.mask for one in ranked])
        areas, kept = shared.diagonal(), list[int]()
        for index in range(len(ranked)):
            # A table's or a bowl's mask often takes in the small things that it carries.
            rivals = [other for other in kept if chances[index] < NESTED or areas[index] > CONFLICT * areas[other]]
            smaller = [other for other in kept if areas[other] < areas[index]]
            claimed = shared[index, rivals].sum() / areas[index]
            if claimed < CONFLICT and all(shared[index, other] < CONFLICT * areas[index] for other in smaller):
                kept.append(index)
        inside = {index: [one for one in kept if areas[one] < areas[index] and shared[index, one] > areas[one] / 2] for index in kept}
        found: dict[int, Detection] = {}
        for index in sorted(kept, key=lambda one: -areas[one]):
            mask = ranked[index].mask & ~np.any([grown(ranked[one].mask, 1) for one in inside[index]], axis=0)
            wanted = not ranked[index].clipped and np.count_nonzero(region & mask) > IN_REGION * np.count_nonzero(mask)
            if wanted and (detection := lift(view, mask, float(chances[index]))) and detection.length >= SMALLEST:
                detection.enclosing = next((found[one] for one in reversed(found) if index in inside[one]), None)
                found[index] = detection
        return list(found.values())


def _bare_floor(view: View, floor: float | None) -> Array:
    """The floor, but for patches of another colour, which may be flat things."""
    if floor is None:
        return np.zeros(view.shape, bool)
    level = view.solid & (np.abs(view.heights - floor) < FLOOR_THICKNESS + view.noise)
    if not level.any():
        return level
    bare: Array = level & (np.linalg.norm(view.tones - np.median(view.tones[level][::7], axis=0), axis=2) < FLOOR_TONES)
    return bare
