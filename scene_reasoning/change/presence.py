"""Whether a thing that one keyframe shows is there in others: present, absent, hidden or not looked at."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Literal, TypeAlias

import numpy as np

from scene_reasoning.geometry.covisibility import in_sight, viewpoint_similarity
from scene_reasoning.geometry.icp import icp
from scene_reasoning.geometry.registration import measure, within_error
from scene_reasoning.geometry.visibility import FREE, OCCLUDED, RECOLORED, SAME, VisibilityTest
from scene_reasoning.perception.detections import Detection
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import inverse, project, transform
from scene_reasoning.store.keyframe_cache import KeyframeCache

Verdict: TypeAlias = Literal["present", "absent", "hidden", "unseen"]

LEAST_TINT = 0.2
LEAST_PROOF = 0.22
"""What the best witness must reach, its vote times its credit, for a thing to be called absent."""
MOST_WITNESSES = 4
MOST_TIERS = 4
"""How many unclear sightings of a place are passed over in search of a clear one."""
_GRID = np.array([(x, y, 0) for x in range(-3, 4) for y in range(-3, 4) if x * x + y * y <= 10]) / 3
_NUDGES = _GRID[np.argsort(np.linalg.norm(_GRID, axis=1), kind="stable")]


@dataclass(frozen=True)
class ViewEvidence:
    """What one keyframe says about one look, as shares of the look's readings."""

    look: Detection
    witness: Keyframe
    same: float
    """At the nudge where most agrees."""
    left_over: float
    """What is contradicted even there."""
    through: float
    recolored: float
    hidden: float
    tint: float
    """How far the hue differs."""
    pattern: float
    """How well its outline and markings are found there, from -1 to 1."""
    weight: float
    """Against other testimonies."""
    credit: float
    """From 0 to 1: how well the two keyframes are aligned, how alike their viewpoints are, and how large the thing shows."""

    @property
    def against(self) -> float:
        return self.through + self.recolored

    @property
    def vote(self) -> float:
        """From -1, clearly absent, to 1, clearly present."""
        if self.same >= 0.2 and self.same >= 2 * self.left_over and self.same >= 0.6 * self.against:
            return self.same - self.left_over
        if self.against >= 0.25 and self.against >= 1.2 * self.same:
            return self.same / 2 - self.against
        # A shallow thing may match the surface that it lay on, but then its markings do not.
        if min(self.left_over, self.through) >= 0.3 and self.pattern < 0.1:
            return -self.left_over
        return 0.0


@dataclass(frozen=True)
class Evidence:
    testimonies: tuple[ViewEvidence, ...] = ()

    @property
    def support(self) -> float:
        """From -1 to 1: the votes, of which the clearer and nearer count for more."""
        weights = [one.weight * abs(one.vote) for one in self.testimonies]
        return float(np.average([one.vote for one in self.testimonies], weights=weights)) if any(weights) else 0.0

    @property
    def verdict(self) -> Verdict:
        if self.support >= 0.1:
            return "present"
        if self.support <= -0.15 and max(-one.vote * one.credit for one in self.testimonies) >= LEAST_PROOF:
            return "absent"
        return "hidden" if any(one.hidden + one.against + one.same >= 0.5 for one in self.testimonies) else "unseen"

    @property
    def clearest(self) -> ViewEvidence:
        return max(self.testimonies, key=lambda one: (one.vote * self.support * one.weight, one.hidden))

    @property
    def may_be_light(self) -> bool:
        """Whether only the brightness differs, as under a shadow or a highlight."""
        return self.by_color_alone and self.clearest.tint < LEAST_TINT

    @property
    def by_color_alone(self) -> bool:
        return all(one.through < 0.15 for one in self.testimonies)


class PresenceTest:
    def __init__(self, cache: KeyframeCache) -> None:
        self.cache = cache
        self.compare = lru_cache(maxsize=24)(self._compare)
        self._link = lru_cache(maxsize=4096)(self._align)

    def forget(self) -> None:
        """Drops what was derived from the keyframes, after more of them has been masked out."""
        for cache in (self.cache.view, self.cache.extent, self.compare, self._link):
            cache.cache_clear()

    def _align(self, newer: int, older: int) -> tuple[Array, float]:
        """The older's pose from the newer, fitted to this pair alone, and how far to trust it, from 0 to 1."""
        view, other = self.cache.view(newer), self.cache.view(older)
        poses = [view.pose, *[pose for pose in [icp(view, view.pose, [other])] if within_error(pose, view.pose)]]
        fit = max((measure(view, pose, [other]) for pose in poses), key=lambda fit: fit.score)
        return inverse(other.pose) @ fit.pose, float(
            np.clip((fit.agreement + fit.likeness - 0.8) / 0.6, 0.05, 1) * min(1, 0.3 + fit.overlap / 0.25)
        )

    def link(self, keyframe: int, other: int) -> Array:
        """`other_from_keyframe`."""
        if keyframe == other:
            return np.eye(4)
        link = self._link(max(keyframe, other), min(keyframe, other))[0]
        return link if keyframe > other else inverse(link)

    def _compare(self, keyframe: int, other: int) -> VisibilityTest:
        return VisibilityTest(self.cache.view(keyframe), self.cache.view(other), self.link(keyframe, other))

    def inside(self, look: Detection, other: Detection) -> float:
        """The share of a look that lies in another's mask, or just behind it, out of what the other's camera could see."""
        view = self.cache.view(other.keyframe)
        world_from_camera = self.cache.header(look.keyframe).world_from_camera
        points = transform(self.link(look.keyframe, other.keyframe) @ inverse(world_from_camera), look.points)
        rows, columns, in_image = project(points, view.intrinsics, view.shape)
        depths, slack = view.depth[other.pixels], 0.03 + 0.02 * points[:, 2]
        within = other.wide_mask[rows, columns] & (points[:, 2] > depths.min() - slack)
        within &= points[:, 2] < depths.max() + slack + 0.5 * min(other.box[1][0], 0.4)
        covered = ~within & (view.depth[rows, columns] > 0) & (view.depth[rows, columns] < points[:, 2] - slack)
        return float((within & in_image).sum() / max((in_image & ~covered).sum(), 0.5 * len(points)))

    def latest_evidence(self, looks: Sequence[Detection], at: int) -> Evidence:
        """The evidence from the last time, up to a snapshot, that the place was seen clearly."""
        heard = []
        for _, tier in groupby(self.cache.around(np.concatenate([look.points for look in looks]), at), lambda key: key.seen):
            if (evidence := self.hear(looks, tier)).verdict in ("present", "absent"):
                return evidence
            heard += [evidence] if evidence.testimonies else []
            if len(heard) == MOST_TIERS:
                break
        return next((evidence for evidence in heard if evidence.verdict == "hidden"), Evidence())

    def trust(self, keyframe: int, other: int) -> float:
        return self._link(max(keyframe, other), min(keyframe, other))[1]

    def hear(self, looks: Sequence[Detection], keyframes: Iterable[Keyframe]) -> Evidence:
        """What the best placed of these keyframes say about a thing, each judging the look that is most like its own."""
        poses = [self.cache.header(look.keyframe).world_from_camera for look in looks]
        choices = []
        for key in keyframes:
            sights = [self._sight(look, pose, key) for look, pose in zip(looks, poses, strict=True)]
            if max(sights) > 0:
                choices.append((max(sights), looks[int(np.argmax(sights))], key))
        choices.sort(key=lambda choice: -choice[0])
        return Evidence(tuple(self._testify(look, key, sight) for sight, look, key in choices[:MOST_WITNESSES]))

    @staticmethod
    def _sight(look: Detection, pose: Array, key: Keyframe) -> float:
        share = in_sight(look.points[::8], key).mean()
        likeness = viewpoint_similarity(look.points[[len(look.points) // 2]], pose, key.world_from_camera)[0]
        return float(share * (0.1 + likeness) * (0.5 if look.cut else 1)) if share >= 0.2 else 0.0

    def _testify(self, look: Detection, key: Keyframe, sight: float) -> ViewEvidence:
        if look.keyframe == key.id:
            return ViewEvidence(look, key, 1, 0, 0, 0, 0, 0, 1, sight, 1)
        pair = self.compare(look.keyframe, key.id)
        centre, trust = look.box[0], self.trust(look.keyframe, key.id)
        distance = float(np.linalg.norm(centre - key.world_from_camera[:3, 3]))
        likeness = float(viewpoint_similarity(centre[None], pair.view.pose, key.world_from_camera)[0])
        step, reach = 1 + len(look.points) // 200, min(0.12, 0.025 + 0.12 * look.length)
        # Cameras that face each other share few surfaces to align by, and may even have a wall between them.
        margin = 0.04 * distance * (1 - likeness) ** 3
        verdicts = pair.judge(look.pixels[0][::step], look.pixels[1][::step], _NUDGES * reach, margin=margin)
        same, through, recolored, hidden = ((verdicts == kind).mean(axis=1) for kind in (SAME, FREE, RECOLORED, OCCLUDED))
        best = int(np.argmax(same - 0.5 * (through + recolored) * (same > 0.2)))
        pixels = min(np.sqrt(np.count_nonzero(look.mask)), look.length / distance * pair.other.intrinsics.fx)
        # An error of heading grows with distance, and only a like viewpoint lets the images correct it.
        farthest = max(distance, float(np.linalg.norm(centre - pair.view.pose[:3, 3])))
        credit = trust * min(1.0, pixels / 10) * (0.5 + 0.5 * likeness) * np.exp((likeness - 1) * (farthest / 3) ** 2)
        # Gloss changes a surface's colour with the viewpoint.
        shares = same[best], through[best] + recolored[best], through[0], recolored[0] * min(1.0, 1.4 * likeness), hidden[0]
        return ViewEvidence(look, key, *shares, *pair.contrast(look.wide_mask, look.pixels), sight * trust / distance, credit)
