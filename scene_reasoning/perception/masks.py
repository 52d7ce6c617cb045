"""Candidate masks for a region of a view: the convex segments of its depth, and what the segmenter answers to a few prompts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.perception.models import Proposal, Segmenter, Window
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import pixels_of

BATCH, MOST_POINTS, MOST_SEGMENTS, MOST_RETRIES = 6, 36, 20, 12
"""Prompts for one view: points, boxes round segments, and boxes round the masks that points gave."""
FEWEST_PIXELS = 24
NARROWEST = 0.012
"""Half the width of the thinnest patch that gets a prompt, in metres."""
CLOSEST = 0.4
"""The least share of the image's sides that a close-up shows."""
SAME_MASK = 0.85
"""The IoU of two masks that count as one."""
OTHER_COLOR = 0.3
"""A patch this far in tone from a prompt gets its own, though a mask covers it: it may be fruit in a bowl."""
CRISP, HOPELESS = 0.7, 0.2
"""A mask's score times its stability. Between the two, a box round it is worth a try."""


@dataclass(eq=False)
class Candidate:
    """A mask of the view's working size, and where it came from."""

    mask: Array
    score: float
    stability: float
    sources: list[Literal["point", "box", "depth"]]
    """One entry for each time that it was proposed."""
    clipped: bool = False
    """By the edge of a close-up, so it is of something larger than the region."""

    @property
    def crispness(self) -> float:
        return self.score * self.stability


class _Prompter:
    """Prompts the segmenter in one window of a view, and takes and gives the whole view's pixels."""

    def __init__(self, segmenter: Segmenter, window: Window) -> None:
        self._segmenter, self._window, self._features = segmenter, window, segmenter.encode(window)
        self._corner = np.array([window.left, window.top])

    def points(self, pixels: Sequence[tuple[int, int]]) -> list[Candidate]:
        return self._placed(self._segmenter.around(self._features, np.array(pixels) - self._corner[::-1], self._window.shape), "point")

    def boxes(self, boxes: Sequence[tuple[int, int, int, int]]) -> list[Candidate]:
        if not boxes:
            return []
        local = np.clip(np.array(boxes) - np.tile(self._corner, 2), 0, self._window.shape[::-1] * 2)
        return self._placed(self._segmenter.within(self._features, local, self._window.shape), "box")

    def _placed(self, proposals: Iterable[Proposal], source: Literal["point", "box"]) -> list[Candidate]:
        view, left, top, width, height = self._window
        inner = (left > 0, top > 0, left + width < view.shape[1], top + height < view.shape[0])
        found = []
        for shown, score, stability in proposals:
            mask = np.zeros(view.shape, bool)
            mask[top : top + height, left : left + width] = shown
            clipped = any(side and rim.any() for side, rim in zip(inner, (shown[:, 1], shown[1], shown[:, -2], shown[-2]), strict=True))
            found.append(Candidate(mask, score, stability, [source], clipped))
        return found


def candidate_masks(segmenter: Segmenter, view: View, segments: Array, region: Array) -> list[Candidate]:
    """Distinct masks, nested ones included, that cover a region. `segments` is the label image of `convex_segments`."""
    uncovered = region.copy()
    if not (seeds := _widest_places(view, uncovered)):
        return []
    prompter = _Prompter(segmenter, _window(view, region))
    areas, inside = np.bincount(segments.ravel()), np.bincount(segments[region], minlength=segments.max() + 1)
    labels = [label for label in np.argsort(-inside, kind="stable") if label and inside[label] > max(FEWEST_PIXELS, 0.3 * areas[label])]
    found = [Candidate(segments == label, 0.0, 0.0, ["depth"]) for label in labels[:MOST_SEGMENTS]]
    found += prompter.boxes([bounds(one.mask) for one in found])
    tones = cv2.medianBlur(view.tones, 5)
    for _ in range(MOST_POINTS // BATCH):
        found += (answers := prompter.points(seeds))
        for index, seed in enumerate(seeds):
            rows, columns = pixels_of(uncovered & max(answers[3 * index : 3 * index + 3], key=lambda one: one.score).mask)
            similar = np.linalg.norm(tones[rows, columns] - tones[seed], axis=1) < OTHER_COLOR
            uncovered[rows[similar], columns[similar]] = False
        if not (seeds := _widest_places(view, uncovered)):
            break
    found = distinct(found)
    # A point rarely makes the model sure of a whole object, but the box around its guess does.
    guesses = [one for one in found if HOPELESS < one.crispness < CRISP and one.sources[0] == "point" and region[one.mask].mean() > 0.3]
    return distinct(found + prompter.boxes([bounds(one.mask) for one in guesses[:MOST_RETRIES]]))


def _window(view: View, region: Array) -> Window:
    """A small region gets a close-up, which costs the same as the whole view and shows small things better."""
    box, size = np.array(bounds(region)), np.array(view.shape[::-1])
    share = max(CLOSEST, float(((box[2:] - box[:2]) / size).max()) + CLOSEST)
    sides = size if share > 0.8 else np.rint(size * share).astype(int)
    return Window(view, *np.clip((box[:2] + box[2:] - sides) // 2, 0, size - sides).tolist(), *sides.tolist())


def bounds(mask: Array) -> tuple[int, int, int, int]:
    """Left, top, right and bottom, the last two just outside."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return left, top, left + width, top + height


def grown(mask: Array, pixels: int) -> Array:
    """Dilated, or eroded for a negative number."""
    operation = cv2.dilate if pixels > 0 else cv2.erode
    result: Array = operation(mask.view(np.uint8), np.ones((2 * abs(pixels) + 1,) * 2, np.uint8)).view(bool)
    return result


def clearance(marked: Array) -> Array:
    """Each marked pixel's distance to the nearest that is not."""
    return cv2.distanceTransform(np.pad(marked, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]


def _widest_places(view: View, uncovered: Array) -> list[tuple[int, int]]:
    """The centres of the widest uncovered patches, a batch of them. It covers the pixels around each."""
    # Small things are all edge, so they count too, but last.
    room = np.maximum(clearance(uncovered & ~view.edges), np.minimum(clearance(uncovered), 2.5))
    ranges = np.where(view.depth > 0, view.depth, np.median(view.sample[:, 2]))
    room[(room < 2.5) | (room * ranges / view.intrinsics.fx < NARROWEST)] = 0
    seeds: list[tuple[int, int]] = []
    while len(seeds) < BATCH:
        row, column = divmod(int(room.argmax()), room.shape[1])
        if not (radius := float(room[row, column])):
            break
        cv2.circle(room, (column, row), int(2.5 * radius), [0], -1)
        cv2.circle(uncovered.view(np.uint8), (column, row), int(min(radius, 6)), [0], -1)
        seeds.append((row, column))
    return seeds


def overlaps(masks: Sequence[Array]) -> Array:
    """N x N: the number of pixels that each pair of masks shares."""
    bits, areas = np.array([np.packbits(mask) for mask in masks]), np.array([np.count_nonzero(mask) for mask in masks])
    differing = np.array([[cv2.norm(mine, theirs, cv2.NORM_HAMMING) for theirs in bits] for mine in bits])
    shared: Array = (areas[:, None] + areas - differing) / 2
    return shared


def distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The crispest of each set of nearly equal masks, with the sources of all."""
    ranked = sorted((one for one in candidates if np.count_nonzero(one.mask) >= FEWEST_PIXELS), key=lambda one: -one.crispness)
    if not ranked:
        return []
    shared = overlaps([one.mask for one in ranked])
    same = shared / (shared.diagonal()[:, None] + shared.diagonal() - shared) > SAME_MASK
    kept: list[int] = []
    for index, candidate in enumerate(ranked):
        if twins := [other for other in kept if same[index, other]]:
            ranked[twins[0]].sources += candidate.sources
        else:
            kept.append(index)
    return [ranked[index] for index in kept]
