"""Asks the segmenter about a region with as few prompts as cover it."""

import cv2
import numpy as np

from scene_reasoning.perception.segmenter import Proposal, Segmenter
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.view import View

BATCH, MOST_PROMPTS, MOST_BOXES = 6, 60, 24
LEAST_SCORE, LEAST_STABILITY = 0.7, 0.8
FEWEST_PIXELS = 30
NARROWEST = 0.012
"""Half the width of the thinnest patch that gets a prompt, in metres."""
SAME_MASK = 0.85
OTHER_COLOR = 0.3


def find_masks(segmenter: Segmenter, view: View, region: Array) -> list[Proposal]:
    """Distinct masks, nested ones included, that cover the region."""
    open_pixels = region.copy()
    tones = cv2.medianBlur(view.tones, 5)
    found: list[Proposal] = []
    features = None
    for _ in range(MOST_PROMPTS // BATCH):
        if not (seeds := _widest_places(view, open_pixels)):
            break
        features = features or segmenter.encode(view.picture)
        proposals = segmenter.around(features, seeds, view.shape)
        found += [proposal for proposal in proposals if proposal.mask.sum() >= FEWEST_PIXELS]
        for index, seed in enumerate(seeds):
            # A patch of another colour inside a mask may be a thing of its own, such as fruit in a bowl.
            rows, columns = np.nonzero(max(proposals[3 * index : 3 * index + 3], key=lambda proposal: proposal.score).mask)
            similar = np.linalg.norm(tones[rows, columns] - tones[seed], axis=1) < OTHER_COLOR
            open_pixels[rows[similar], columns[similar]] = False
    sure = _distinct([proposal for proposal in found if _is_sure(proposal)])
    if features is None:
        return []
    # A point rarely makes the model sure of a whole object, but the box around its guess does.
    guesses = [one for one in found if not _is_sure(one) and one.stability >= 0.35 and region[one.mask].mean() >= 0.3]
    boxes = _new_boxes(guesses, sure)[:MOST_BOXES]
    for start in range(0, len(boxes), BATCH):
        answers = segmenter.within(features, boxes[start : start + BATCH], view.shape)
        sure += [one._replace(boxed=True) for one in answers if _is_sure(one) and one.mask.sum() >= FEWEST_PIXELS]
    return _distinct(sure)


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


def _widest_places(view: View, open_pixels: Array) -> list[tuple[int, int]]:
    """The centres of the widest open patches, a batch of them. It closes the pixels around each."""
    room = cv2.distanceTransform(np.pad(open_pixels & ~view.edges, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    ranges = np.where(view.depth > 0, view.depth, np.median(view.depth[view.solid]))
    room[(room < 2.5) | (room * ranges / view.intrinsics.fx < NARROWEST)] = 0
    seeds = []
    while len(seeds) < BATCH and room.any():
        row, column = divmod(int(room.argmax()), room.shape[1])
        radius = float(room[row, column])
        cv2.circle(room, (column, row), int(2.5 * radius), [0], -1)
        cv2.circle(open_pixels.view(np.uint8), (column, row), int(min(radius, 6)), [0], -1)
        seeds.append((row, column))
    return seeds


def overlaps(masks: list[Array]) -> Array:
    """The number of pixels that each pair of masks shares."""
    flat = np.array([mask.ravel() for mask in masks], np.float32)
    shared: Array = flat @ flat.T
    return shared


def _distinct(proposals: list[Proposal]) -> list[Proposal]:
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
