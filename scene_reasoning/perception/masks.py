"""Asks the segmenter about a region with as few prompts as cover it."""

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.perception.models import Proposal, Segmenter, Window
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import pixels_of

BATCH, MOST_PROMPTS, MOST_BOXES = 6, 60, 24
LEAST_SCORE, LEAST_STABILITY = 0.7, 0.8
FEWEST_PIXELS = 24
NARROWEST = 0.012
"""Half the width of the thinnest patch that gets a prompt, in metres."""
CLOSEST = 0.4
"""The least share of the image that the segmenter is shown."""
SAME_MASK = 0.85
OTHER_COLOR = 0.3


class _Window:
    """The part of a view that the segmenter is shown. A small region gets a close-up, which costs the same and shows small things."""

    def __init__(self, segmenter: Segmenter, view: View, region: Array) -> None:
        self._segmenter, self._shape = segmenter, view.shape
        box, size = np.array(bounds(region)), np.array(view.shape[::-1])
        share = max(CLOSEST, float(((box[2:] - box[:2]) / size).max()) + 0.25)
        sides = size if share > 0.8 else np.rint(size * share).astype(int)
        self._corner = np.clip((box[:2] + box[2:] - sides) // 2, 0, size - sides)
        self._sides = int(sides[1]), int(sides[0])
        self._features = segmenter.encode(Window(view, *self._corner.tolist(), *sides.tolist()))

    def around(self, pixels: list[tuple[int, int]]) -> list[Proposal]:
        return [self._placed(one) for one in self._segmenter.around(self._features, np.array(pixels) - self._corner[::-1], self._sides)]

    def within(self, boxes: list[tuple[int, int, int, int]]) -> list[Proposal]:
        return [
            self._placed(one) for one in self._segmenter.within(self._features, np.array(boxes) - np.tile(self._corner, 2), self._sides)
        ]

    def _placed(self, proposal: Proposal) -> Proposal:
        """In the whole view. A mask that the window cuts off is of something larger than the region, and is given no stability."""
        mask, (left, top), (rows, columns) = np.zeros(self._shape, bool), self._corner, self._sides
        mask[top : top + rows, left : left + columns] = proposal.mask
        ends = (left > 0, top > 0, left + columns < self._shape[1], top + rows < self._shape[0])
        rims = (proposal.mask[:, 1], proposal.mask[1], proposal.mask[:, -2], proposal.mask[-2])
        cut = any(inner and rim.any() for inner, rim in zip(ends, rims, strict=True))
        return proposal._replace(mask=mask, stability=0.0 if cut else proposal.stability)


def find_masks(segmenter: Segmenter, view: View, region: Array, close_up: bool) -> list[Proposal]:
    """Distinct masks, nested ones included, that cover the region. A close-up finds only what is no larger than the region."""
    open_pixels = region.copy()
    tones = cv2.medianBlur(view.tones, 5)
    found: list[Proposal] = []
    window = None
    for _ in range(MOST_PROMPTS // BATCH):
        if not (seeds := _widest_places(view, open_pixels)):
            break
        window = window or _Window(segmenter, view, region if close_up else np.ones_like(region))
        proposals = window.around(seeds)
        found += [proposal for proposal in proposals if np.count_nonzero(proposal.mask) >= FEWEST_PIXELS]
        for index, seed in enumerate(seeds):
            # A patch of another colour inside a mask may be a thing of its own, such as fruit in a bowl.
            rows, columns = pixels_of(open_pixels & max(proposals[3 * index : 3 * index + 3], key=lambda proposal: proposal.score).mask)
            similar = np.linalg.norm(tones[rows, columns] - tones[seed], axis=1) < OTHER_COLOR
            open_pixels[rows[similar], columns[similar]] = False
    sure = distinct([proposal for proposal in found if _is_sure(proposal)])
    if window is None:
        return []
    # A point rarely makes the model sure of a whole object, but the box around its guess does.
    guesses = [one for one in found if not _is_sure(one) and one.stability >= 0.35 and region[one.mask].mean() >= 0.3]
    if boxes := _new_boxes(guesses, sure)[:MOST_BOXES]:
        sure += [one._replace(boxed=True) for one in window.within(boxes) if _is_sure(one) and np.count_nonzero(one.mask) >= FEWEST_PIXELS]
    return distinct(sure)


def _is_sure(proposal: Proposal) -> bool:
    return proposal.score >= LEAST_SCORE and proposal.stability >= LEAST_STABILITY


def bounds(mask: Array) -> tuple[int, int, int, int]:
    """Left, top, right and bottom, the last two just outside."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return left, top, left + width, top + height


def _new_boxes(guesses: list[Proposal], sure: list[Proposal]) -> list[tuple[int, int, int, int]]:
    """The guesses' boxes, the crispest first, that no sure mask or earlier guess has."""
    boxes = [bounds(proposal.mask) for proposal in sure]
    for guess in sorted(guesses, key=lambda proposal: -proposal.stability - proposal.score):
        box = bounds(guess.mask)
        sides = np.array([box[2] - box[0], box[3] - box[1]] * 2)
        if not boxes or (np.abs(np.array(boxes) - box) / sides).sum(axis=1).min() > 0.25:
            boxes.append(box)
    return boxes[len(sure) :]


def clearance(marked: Array) -> Array:
    """Each marked pixel's distance to the nearest that is not."""
    return cv2.distanceTransform(np.pad(marked, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]


def _widest_places(view: View, open_pixels: Array) -> list[tuple[int, int]]:
    """The centres of the widest open patches, a batch of them. It closes the pixels around each."""
    # Small things are all edge, so they count too, but last.
    room = np.maximum(clearance(open_pixels & ~view.edges), np.minimum(clearance(open_pixels), 2.5))
    ranges = np.where(view.depth > 0, view.depth, np.median(view.depth[view.solid]))
    room[(room < 2.5) | (room * ranges / view.intrinsics.fx < NARROWEST)] = 0
    seeds: list[tuple[int, int]] = []
    while len(seeds) < BATCH:
        row, column = divmod(int(room.argmax()), room.shape[1])
        if not (radius := float(room[row, column])):
            break
        cv2.circle(room, (column, row), int(2.5 * radius), [0], -1)
        cv2.circle(open_pixels.view(np.uint8), (column, row), int(min(radius, 6)), [0], -1)
        seeds.append((row, column))
    return seeds


def overlaps(masks: list[Array]) -> Array:
    """The number of pixels that each pair of masks shares."""
    flat = np.array([mask.ravel() for mask in masks], np.float32)
    shared: Array = flat @ flat.T
    return shared


def distinct(proposals: list[Proposal]) -> list[Proposal]:
    """The best of each set of nearly equal masks."""
    if not proposals:
        return []
    proposals.sort(key=lambda proposal: -proposal.score * proposal.stability)
    shared = overlaps([proposal.mask for proposal in proposals])
    areas = shared.diagonal()
    same = shared / (areas[:, None] + areas - shared) > SAME_MASK
    kept: list[int] = []
    for index in range(len(proposals)):
        if not same[index, kept].any():
            kept.append(index)
    return [proposals[index] for index in kept]
