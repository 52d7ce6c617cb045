"""Whether a view only repeats what is stored, so that an unchanged room costs no images."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from scene_reasoning.geometry.covisibility import best_covering
from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import COLOR_GAP, FREE, RECOLORED, SAME, UNSEEN, VisibilityTest, patches
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.mapping.backoff import ACTIVITY, FLICKER, Backoff
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import project, separation, transform

CONFIRMING_OVERLAP = 0.9
"""The share of each other that a view and a keyframe must show, for the view to confirm the keyframe."""
EXPLAINED = 0.95
"""The share of a view that several keyframes must show between them."""
NEARER = 1.5
"""A surface that is now seen from this many times nearer may show more."""
BLANK = 8
"""The brightest that JPEG leaves a blanked pixel, of 255."""
TWIN_SHIFT, TWIN_TURN = 0.15, 6.0
"""A keyframe within this many metres and degrees has the view's own viewpoint."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """How a view compares with the stored keyframes."""

    same: Keyframe | None = None
    """The keyframe that the view repeats."""
    explained: bool = False
    """Whether several keyframes together show all of it unchanged."""
    differs: bool = False
    """Whether it shows a difference from the past."""
    postponed: bool = False
    """Whether it differs only where something keeps moving, which is not worth a keyframe yet."""
    recolored: list[tuple[View, Array]] = field(default_factory=list)
    """The patches of the difference that are in colour alone."""
    active: list[tuple[View, Array]] = field(default_factory=list)
    """All its patches, in the view and in the keyframe, if the view is busy."""


class Redundancy:
    """Compares a view with the stored keyframes by the visibility test."""

    def __init__(self, keyframes: KeyframeDatabase, stored: dict[str, Any]) -> None:
        self._keyframes = keyframes
        self._flicker, self._activity = Backoff(FLICKER, stored["flicker"]), Backoff(ACTIVITY, stored["activity"])

    def stored(self) -> dict[str, Any]:
        return {"flicker": self._flicker.stored(), "activity": self._activity.stored()}

    def compare(self, view: View, at: int, calm: bool, busy: bool) -> Comparison:
        """Unless it is `calm`, the view lacks depth where something moves. It is `busy` if something has moved in it lately."""
        points = transform(view.pose, view.sample)
        stored = self._keyframes.around(points, at)
        # If another view has seen a difference since, even a return to the old state is a change.
        differing = sorted((key for key in stored + self._keyframes.unsaved if key.differs), key=lambda key: -key.snapshot)
        changed = next((key.snapshot for key in differing if best_covering(points, view.pose, [key], most=1)), 0)
        current = [key for key in stored if key.seen >= changed]
        nearest = _twin(view, current) or best_covering(points, view.pose, stored, most=1)
        if not nearest:
            return Comparison()
        pair = VisibilityTest(view, self._keyframes.view(nearest[0].id))
        mine, theirs = verdicts = self._verdicts(pair)
        marks = _marks(verdicts)
        differs = _any_patch(pair, marks)
        if busy or not differs:
            marks = [marks[0] | self._blind_changes(pair), marks[1] | self._blind_changes(pair.back) if calm else marks[1]]
        if differs or _any_patch(pair, marks):
            sides = [(side, patches(side, marked)) for side, marked in zip((view, pair.other), marks, strict=True)]
            if busy and not _any_patch(pair, [marked & ~self._activity.waiting(side, marked, view.stamp) for side, marked in sides]):
                return Comparison(same=nearest[0], postponed=True)
            return Comparison(differs=True, recolored=[(view, _in_color_alone(view, mine))], active=sides if busy else [])
        overlap = min((mine[view.solid] == SAME).mean(), (theirs == SAME).sum() / max(1, pair.other.solid.sum()))
        if overlap >= CONFIRMING_OVERLAP and nearest[0].seen >= changed:
            return Comparison(same=nearest[0])
        return Comparison(explained=self._explained(view, best_covering(points, view.pose, current, most=4), pair))

    def note(self, stamp: int, found: Comparison) -> None:
        """Counts a new keyframe against the spots that caused it."""
        if found.differs:
            self._flicker.note(stamp, found.recolored)
            self._activity.note(stamp, found.active)

    def _explained(self, view: View, keys: list[Keyframe], known: VisibilityTest) -> bool:
        shown = np.zeros(view.shape, bool)
        for key in keys:
            pair = known if key.id == known.other.keyframe else VisibilityTest(view, self._keyframes.view(key.id))
            if _any_patch(pair, _marks(verdicts := self._verdicts(pair))):
                return False
            ranges = view.points @ pair.other_from_view[2, :3] + pair.other_from_view[2, 3]
            shown |= (verdicts[0] == SAME) & (ranges < NEARER * view.depth)
            if shown[view.solid].mean() >= EXPLAINED:
                return True
        return False

    def _blind_changes(self, side: VisibilityTest) -> Array:
        """The patches that have another colour in a view without depth there, as when a thing leaves nothing in range behind it."""
        view, other = side.view, side.other
        rows, columns = np.nonzero(view.solid & (side.verdicts == UNSEEN))
        down, across, inside = project(transform(side.other_from_view, view.points[rows, columns]), other.intrinsics, other.shape)
        # Ignored zones are black.
        blind = inside & (other.depth[down, across] == 0) & (other.color[down, across].max(axis=1) > BLANK)
        marked = np.zeros(view.shape, bool)
        marked[rows, columns] = blind & (np.linalg.norm(view.tones[rows, columns] - other.tones[down, across], axis=1) > COLOR_GAP)
        return patches(view, marked & ~self._flicker.waiting(view, marked, max(view.stamp, other.stamp))) if marked.any() else marked

    def _verdicts(self, pair: VisibilityTest) -> list[Array]:
        """On each side's pixels. A flickering surface counts as unchanged."""
        return [
            np.where(self._flicker.waiting(side.view, side.verdicts == RECOLORED, pair.view.stamp), SAME, side.verdicts)
            for side in (pair, pair.back)
        ]


def _twin(view: View, keys: list[Keyframe]) -> list[Keyframe]:
    """The latest of the keyframes that were taken from most nearly the view's own pose, if there is one."""
    costs = [
        distance / TWIN_SHIFT + angle / TWIN_TURN for distance, angle in (separation(key.world_from_camera, view.pose) for key in keys)
    ]
    limit = min(1.0, min(costs, default=0) + 0.2)
    return [key for key, cost in zip(keys, costs, strict=True) if cost <= limit][:1]


def _marks(verdicts: list[Array]) -> list[Array]:
    return [(side == RECOLORED) | (side == FREE) for side in verdicts]


def _any_patch(pair: VisibilityTest, marks: list[Array]) -> bool:
    return any(marked.any() and patches(view, marked).any() for view, marked in zip((pair.view, pair.other), marks, strict=True))


def _in_color_alone(view: View, verdicts: Array) -> Array:
    marked = patches(view, (verdicts == RECOLORED) | (verdicts == FREE))
    count, labels = cv2.connectedComponents(marked.view(np.uint8))
    solid = np.bincount(labels[verdicts == FREE], minlength=count) > 0.05 * np.bincount(labels.ravel(), minlength=count)
    flat: Array = marked & ~solid[labels.astype(np.intp)]
    return flat
