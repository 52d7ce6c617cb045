"""The presence test: whether a thing that one keyframe shows is there in others. Each view's log odds are fitted, and they add up."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias

import numpy as np

from scene_reasoning.geometry.covisibility import in_sight, viewpoint_similarity
from scene_reasoning.geometry.visibility import FREE, OCCLUDED, RECOLORED, SAME
from scene_reasoning.objects.links import Links
from scene_reasoning.perception.detections import Detection
from scene_reasoning.perception.masks import grown
from scene_reasoning.perception.scores import Features, Scores
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import pixels_of

Verdict: TypeAlias = Literal["present", "absent", "hidden", "unseen"]

DECIDED = 1.0
"""The log odds at which a thing counts as absent, or as present."""
MOST_VIEWS = 3
MOST_TIMES = 4
"""How many unclear sightings of a place are passed over in search of a clear one."""
IN_VIEW = 0.2
"""The share of a thing that a keyframe must face to be asked."""
CLEAR_VIEW = 0.25
"""A view that shows less of a thing's place counts for less in proportion, and one that shows none for nothing."""
SEARCH = 0.025, 0.12
"""A thing is looked for within so many metres, plus this share of its length, up to the second number in metres."""
WIDE_BASELINE, REGISTERED = 2.0, 1.5
"""Keyframes this many metres apart are evidence about each other only if their registration has this score."""
SAMPLES = 200
_GRID = np.array([(x, y, 0) for x in range(-3, 4) for y in range(-3, 4) if x * x + y * y <= 10]) / 3
_SHIFTS = _GRID[np.argsort(np.linalg.norm(_GRID, axis=1), kind="stable")]


@dataclass(frozen=True)
class ViewEvidence:
    """What one keyframe says about one detection."""

    detection: Detection
    keyframe: Keyframe
    features: Features
    """Of the `gone` score. `same`, `free`, `recolored` and `occluded` are shares of the detection's points."""
    log_odds: float
    """That the thing is not there."""


@dataclass(frozen=True)
class Evidence:
    """What several keyframes say about one thing."""

    views: tuple[ViewEvidence, ...] = ()

    @property
    def log_odds(self) -> float:
        """That it is not there. Views of one time share their errors, so they add up to less than their sum."""
        return sum(one.log_odds for one in self.views) / math.sqrt(max(1, sum(abs(one.log_odds) > DECIDED for one in self.views)))

    @property
    def verdict(self) -> Verdict:
        if abs(self.log_odds) >= DECIDED:
            return "absent" if self.log_odds > 0 else "present"
        return "hidden" if any(one.features["occluded"] + _shown(one.features) > 0.5 for one in self.views) else "unseen"

    @property
    def clearest(self) -> ViewEvidence:
        return max(self.views, key=lambda one: (one.log_odds * self.log_odds, one.features["occluded"]))

    @property
    def free(self) -> float:
        """The largest share of it that any view sees through. Without that, only colours differ."""
        return max((one.features["free"] for one in self.views), default=0.0)


def _shown(features: Features) -> float:
    return features["same"] + features["free"] + features["recolored"]


class PresenceTest:
    """Projects a thing's own pixels into other keyframes, which each agree, see through them, show another colour or occlude them."""

    def __init__(self, links: Links, scores: Scores) -> None:
        self._links, self._scores = links, scores

    def latest_evidence(self, detections: Sequence[Detection], at: int) -> Evidence:
        """From the last time, up to a snapshot, that the place was seen clearly."""
        unclear = []
        for _, keys in groupby(self._links.cache.around(np.concatenate([one.points for one in detections]), at), lambda key: key.seen):
            if (evidence := self.evidence(detections, keys)).verdict in ("present", "absent"):
                return evidence
            unclear += [evidence] if evidence.views else []
            if len(unclear) == MOST_TIMES:
                break
        return next((evidence for evidence in unclear if evidence.verdict == "hidden"), Evidence())

    def evidence(self, detections: Sequence[Detection], keyframes: Iterable[Keyframe]) -> Evidence:
        """From the best placed of these keyframes, each judging the detection whose viewpoint is most like its own."""
        choices = [max(((self._suits(one, key), one, key) for one in detections), key=lambda choice: choice[0]) for key in keyframes]
        views = []
        for suits, detection, key in sorted(choices, key=lambda choice: -choice[0])[:MOST_VIEWS]:
            if suits and self._is_comparable(detection, key):
                features = self._features(detection, key)
                views.append(
                    ViewEvidence(detection, key, features, self._scores.of("gone", features) * min(1, _shown(features) / CLEAR_VIEW))
                )
        return Evidence(tuple(views))

    def _is_comparable(self, detection: Detection, key: Keyframe) -> bool:
        """Between cameras that are far apart, drift exceeds the visibility test's tolerance unless the two images are registered."""
        baseline = math.dist(self._links.cache.header(detection.keyframe).world_from_camera[:3, 3], key.world_from_camera[:3, 3])
        return baseline < WIDE_BASELINE or self._links.fit(detection.keyframe, key.id) >= REGISTERED

    def _suits(self, detection: Detection, key: Keyframe) -> float:
        if (share := in_sight(detection.points[::8], key).mean()) < IN_VIEW:
            return 0.0
        return float(share * (0.1 + self._similarity(detection, key)) * (0.5 + detection.wholeness) * (0.5 if detection.truncated else 1))

    def _similarity(self, detection: Detection, key: Keyframe) -> float:
        pose = self._links.cache.header(detection.keyframe).world_from_camera
        return float(viewpoint_similarity(detection.box[0][None], pose, key.world_from_camera)[0])

    def _features(self, detection: Detection, key: Keyframe) -> Features:
        pair, step = self._links.compare(detection.keyframe, key.id), 1 + len(detection.points) // SAMPLES
        reach = min(SEARCH[1], SEARCH[0] + SEARCH[1] * detection.length)
        verdicts = pair.judge(detection.pixels[0][::step], detection.pixels[1][::step], _SHIFTS * reach)
        same, free, recolored, occluded = ((verdicts == kind).mean(axis=1) for kind in (SAME, FREE, RECOLORED, OCCLUDED))
        best = int(np.argmax(same - 0.5 * (free + recolored)))
        # Its surroundings tell whether the two keyframes are well aligned just here.
        rows, columns = pixels_of(grown(detection.mask, 10) & ~grown(detection.mask, 3) & pair.view.solid)
        around = pair.judge(rows[:: 1 + len(rows) // SAMPLES], columns[:: 1 + len(rows) // SAMPLES])[0]
        tint, pattern = pair.contrast(detection.wide_mask, detection.pixels)
        distance = float(np.linalg.norm(detection.box[0] - key.world_from_camera[:3, 3]))
        return {
            "same": same[0],
            "free": free[0],
            "recolored": recolored[0],
            "occluded": occluded[0],
            "best_same": same[best],
            "best_free": free[best],
            "best_recolored": recolored[best],
            "agreement": same[best] / (same[best] + free[0] + recolored[0] + 0.05),
            "around_same": np.count_nonzero(around == SAME) / (1 + np.count_nonzero(around >= SAME)),
            "tint": tint,
            "pattern": pattern,
            "registration": self._links.fit(detection.keyframe, key.id),
            "viewpoint": self._similarity(detection, key),
            "pixels": math.log(min(math.sqrt(detection.area), detection.length / distance * pair.other.intrinsics.fx)),
        }
