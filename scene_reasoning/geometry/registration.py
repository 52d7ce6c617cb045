"""Registration of a view to earlier keyframes: ICP from the reported pose and from matched keypoints, and how well the result fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scene_reasoning.geometry.consensus import is_outvoted, stands
from scene_reasoning.geometry.icp import icp
from scene_reasoning.geometry.keypoints import locate
from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import FREE, SAME, VisibilityTest
from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.keyframe import Alignment
from scene_reasoning.scene.transforms import inverse, separation

MOST_SHIFT, MOST_TURN = 0.3, 10.0
"""A correction beyond this many metres or degrees is no localisation error: either the map jumped or the match is wrong."""
LEAST_OVERLAP = 0.1
LEAST_AGREEMENT = 0.7
GOOD_FIT = 1.6


@dataclass(frozen=True, eq=False)
class Registration:
    """A `world_from_camera` for a view, with how well the view fits other views there."""

    pose: Pose
    overlap: float
    """The share of the view that the others saw."""
    agreement: float
    """The share of that overlap which neither side sees through."""
    likeness: float
    """Of the images' contrast, from -1 to 1."""
    contradicted: bool = False
    """By more than any error of localisation explains."""

    @property
    def score(self) -> float:
        return self.agreement + self.likeness if self.overlap >= LEAST_OVERLAP else 0.0

    @property
    def alignment(self) -> Alignment:
        return "failed" if self.contradicted else "fresh" if self.overlap < LEAST_OVERLAP else "aligned"


def measure(view: View, pose: Pose, others: Sequence[View], margin: float = 0.0) -> Registration:
    pairs = [VisibilityTest(view, other, inverse(other.pose) @ pose) for other in others]
    if not pairs:
        return Registration(pose, 0.0, 0.0, 0.0)
    forward, backward = np.array([pair.count(margin) for pair in pairs]), np.array([pair.back.count(margin) for pair in pairs])
    shared = forward[:, SAME]
    conflicts = forward[:, FREE] + backward[:, FREE]
    overlap = (shared + forward[:, FREE]).max() / max(1, forward[0].sum())
    likeness = np.average([pair.likeness for pair in pairs], weights=shared + 1)
    return Registration(pose, float(overlap), float(shared.sum() / max(1, (shared + conflicts).sum())), float(likeness))


def register(view: View, start: Pose, others: Sequence[View]) -> Registration:
    """The best pose within localisation error of `start`, which is kept unless another fits clearly better."""
    best = unmoved = measure(view, start, others)
    if not others:
        return best
    starts: list[Callable[[], Pose | None]] = [lambda: start, lambda: locate(view, others[0])]
    for guess in starts:
        if (pose := guess()) is not None and within_error(pose := icp(view, pose, others), start):
            fit = measure(view, pose, others)
            if fit.score > max(best.score, unmoved.score + 0.005) and not is_outvoted(view, pose, start, others[0]):
                best = fit
        if best.score >= GOOD_FIT:
            break
    if best.agreement < LEAST_AGREEMENT and best.likeness < 0.5 and not stands(view, best.pose, others[0]):
        rough = measure(view, best.pose, others, MOST_SHIFT / 2)
        return replace(best, contradicted=rough.overlap >= 2 * LEAST_OVERLAP and rough.agreement < LEAST_AGREEMENT)
    return best


def within_error(pose: Pose, other: Pose) -> bool:
    distance, angle = separation(pose, other)
    return distance <= MOST_SHIFT and angle <= MOST_TURN
