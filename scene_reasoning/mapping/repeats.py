"""Whether a view only repeats what is stored, so that an unchanged room costs no images."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_reasoning.geometry.covisibility import best_covering
from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import COLOR_GAP, FREE, RECOLORED, SAME, UNSEEN, VisibilityTest, patches
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.mapping.flicker import Flicker
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import project, separation, transform

CONFIRMING_OVERLAP = 0.9
EXPLAINED = 0.95
"""The share of a view that several keyframes must show between them."""
NEARER = 1.5
"""A surface that is now seen from this many times nearer may show more."""
BLANK = 8
TWIN_SHIFT, TWIN_TURN = 0.15, 6.0


@dataclass(frozen=True, eq=False)
class Recognition:
    same: Keyframe | None = None
    """The keyframe that the view repeats."""
    explained: bool = False
    """Whether several keyframes together show all of it unchanged."""
    differs: bool = False
    """Whether it shows a difference from the past."""
    recolored: Array | None = None
    """The patches of that difference which are in colour alone."""


class Repeats:
    def __init__(self, atlas: KeyframeDatabase, flicker: Flicker) -> None:
        self._keyframes, self._flicker = atlas, flicker

    def recognise(self, view: View, at: int, calm: bool) -> Recognition:
        """Unless it is `calm`, the view lacks depth where something moves."""
        points = transform(view.pose, view.sample)
        stored = self._keyframes.around(points, at)
        # If another view has seen a difference since, even a return to the old state is news.
        differing = sorted((key for key in stored + self._keyframes.unsaved if key.differs), key=lambda key: -key.snapshot)
        changed = next((key.snapshot for key in differing if best_covering(points, view.pose, [key], most=1)), 0)
        current = [key for key in stored if key.seen >= changed]
        nearest = _twin(view, current) or best_covering(points, view.pose, stored, most=1)
        if not nearest:
            return Recognition()
        pair = VisibilityTest(view, self._keyframes.cache.view(nearest[0].id))
        mine, theirs = verdicts = self._verdicts(pair)
        if _differ(pair, verdicts):
            return Recognition(differs=True, recolored=_in_color_alone(view, mine))
        if self._hints(pair) or (calm and self._hints(pair.back)):
            return Recognition(differs=True)
        overlap = min((mine[view.solid] == SAME).mean(), (theirs == SAME).sum() / max(1, pair.other.solid.sum()))
        if overlap >= CONFIRMING_OVERLAP and nearest[0].seen >= changed:
            return Recognition(same=nearest[0])
        return Recognition(explained=self._explained(view, best_covering(points, view.pose, current, most=4), pair))

    def _explained(self, view: View, keys: list[Keyframe], known: VisibilityTest) -> bool:
        shown = np.zeros(view.shape, bool)
        for key in keys:
            pair = known if key.id == known.other.keyframe else VisibilityTest(view, self._keyframes.cache.view(key.id))
            if _differ(pair, verdicts := self._verdicts(pair)):
                return False
            ranges = view.points @ pair.other_from_view[2, :3] + pair.other_from_view[2, 3]
            shown |= (verdicts[0] == SAME) & (ranges < NEARER * view.depth)
            if shown[view.solid].mean() >= EXPLAINED:
                return True
        return False

    def _hints(self, side: VisibilityTest) -> bool:
        """Whether a surface has another colour in a view that has no depth there, as when a thing leaves nothing in range behind it."""
        view, other = side.view, side.other
        rows, columns = np.nonzero(view.solid & (side.verdicts == UNSEEN))
        down, across, inside = project(transform(side.other_from_view, view.points[rows, columns]), other.intrinsics, other.shape)
        # Ignored zones are black.
        blind = inside & (other.depth[down, across] == 0) & (other.color[down, across].max(axis=1) > BLANK)
        marked = np.zeros(view.shape, bool)
        marked[rows, columns] = blind & (np.linalg.norm(view.tones[rows, columns] - other.tones[down, across], axis=1) > COLOR_GAP)
        return bool(marked.any() and patches(view, marked & ~self._flicker.excused(view, marked, max(view.stamp, other.stamp))).any())

    def _verdicts(self, pair: VisibilityTest) -> list[Array]:
        """On each side's pixels. A flickering surface counts as unchanged."""
        return [
            np.where(self._flicker.excused(side.view, side.verdicts == RECOLORED, pair.view.stamp), SAME, side.verdicts)
            for side in (pair, pair.back)
        ]


def _twin(view: View, keys: list[Keyframe]) -> list[Keyframe]:
    """The latest of the keyframes that were taken from most nearly the view's own pose, if there is one."""
    costs = [
        distance / TWIN_SHIFT + angle / TWIN_TURN for distance, angle in (separation(key.world_from_camera, view.pose) for key in keys)
    ]
    limit = min(1.0, min(costs, default=0) + 0.2)
    return [key for key, cost in zip(keys, costs, strict=True) if cost <= limit][:1]


def _differ(pair: VisibilityTest, verdicts: list[Array]) -> bool:
    return any(
        patches(view, (side == RECOLORED) | (side == FREE)).any() for view, side in zip((pair.view, pair.other), verdicts, strict=True)
    )


def _in_color_alone(view: View, verdicts: Array) -> Array:
    marked = patches(view, (verdicts == RECOLORED) | (verdicts == FREE))
    count, labels = cv2.connectedComponents(marked.view(np.uint8))
    solid = np.bincount(labels[verdicts == FREE], minlength=count) > 0.05 * np.bincount(labels.ravel(), minlength=count)
    flat: Array = marked & ~solid[labels.astype(np.intp)]
    return flat
