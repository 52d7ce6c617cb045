"""Where to look: the parts of new keyframes that differ from the past or were never seen, and the things found there."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, islice

import cv2
import numpy as np

from scene_reasoning.change.presence import PresenceTest
from scene_reasoning.geometry.covisibility import best_covering
from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import FREE, OCCLUDED, RECOLORED, SAME, patches
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.wholes import FURNITURE, Piece, wholes
from scene_reasoning.perception.detections import Detection, lift
from scene_reasoning.perception.masks import clearance, find_masks
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import in_box, inverse, project, separation, transform

SMALLEST = 0.035
"""The least length of a thing, in metres."""
ENOUGH_LOOKS = 3
MUCH_NEARER = 2.2
"""A place now seen from this many times nearer is surveyed again, for the small things that were missed."""


class ChangeProposals:
    def __init__(self, witnesses: PresenceTest, perceiver: Perceiver, at: int, floor: float | None) -> None:
        """`at` is the last snapshot of the past."""
        self._witnesses, self._perceiver, self._at, self._floor = witnesses, perceiver, at, floor
        self._consulted: dict[int, list[int]] = {}

    def arrivals(self, keys: Sequence[Keyframe]) -> list[Detection]:
        """The things in new keyframes that were not seen there before. The keyframes with the most to show go first."""
        regions = {key.id: self._regions(self._witnesses.cache.view(key.id)) for key in keys}
        found: list[Detection] = []
        for keyframe, (changed, unseen) in sorted(regions.items(), key=lambda item: -int((item[1][0] | item[1][1]).sum())):
            view = self._witnesses.cache.view(keyframe)
            if (changed | unseen).any():
                shown = _shown_enough(view, found)
                found += self._arrivals(view, _with_holes(view, patches(view, changed & ~shown) | patches(view, unseen & ~shown)), unseen)
        return found

    def _arrivals(self, view: View, region: Array, unseen: Array) -> list[Detection]:
        kinds: dict[bool, list[Piece]] = {True: [], False: []}
        for piece in self._pieces(view, region, close_up=unseen.mean() < 0.01):
            verdict = self._witnesses.latest_evidence([piece.look], self._at).verdict
            if verdict == "absent":
                kinds[True].append(piece)
            elif verdict != "present" or unseen[piece.look.pixels].mean() > 0.3:
                kinds[False].append(piece)
        new = wholes(kinds[True], view, self._perceiver)
        taken = np.logical_or.reduce([np.zeros(view.shape, bool), *(look.mask for look in new)])
        # A mask that was mostly hidden before may be the whole of which a new mask is a part.
        others = wholes([piece for piece in kinds[False] if taken[piece.look.mask].mean() < 0.75], view, self._perceiver)
        return new + others

    def departures(self, keys: Sequence[Keyframe], explained: Sequence[Array]) -> list[Detection]:
        """Things that are gone from older keyframes, though no one had noticed them. `explained` are the points of known things."""
        found = []
        for older, newer in self._consulted.items():
            view = self._witnesses.cache.view(older)
            verdicts = np.array([self._witnesses.compare(older, one).verdicts for one in newer])
            gone = (verdicts == FREE).any(axis=0) & ~(verdicts == SAME).any(axis=0)
            # From one viewpoint, errors of pose leave no rims, so a smaller patch means something.
            steady = any(_same_viewpoint(self._witnesses.cache.view(one), view.pose) for one in newer)
            if gone.any():
                gone = (patches if steady else _thick)(view, gone & ~_covered(view, explained))
            if not gone.any():
                continue
            pieces = [
                piece
                for piece in self._pieces(view, _with_holes(view, gone), close_up=True)
                if self._witnesses.hear([piece.look], keys).verdict == "absent"
                and self._witnesses.latest_evidence([piece.look], self._at).verdict == "present"
            ]
            found += wholes(pieces, view, self._perceiver)
        return found

    def _regions(self, view: View) -> tuple[Array, Array]:
        """The pixels that differ from the last clear sight of them, and those of which there was none."""
        points = transform(view.pose, view.sample)
        tiers = (
            best_covering(points, view.pose, tier, most=3)
            for _, tier in groupby(self._witnesses.cache.around(points, self._at), lambda key: key.seen)
        )
        changed, undecided, known = np.zeros(view.shape, bool), view.solid.copy(), np.zeros(view.shape, bool)
        revealed = np.zeros(view.shape, bool)
        for rank, tier in enumerate(islice(filter(None, tiers), 6)):
            same, differs = np.zeros(view.shape, bool), np.zeros(view.shape, bool)
            for key in tier:
                pair = self._witnesses.compare(view.keyframe, key.id)
                same |= pair.verdicts == SAME
                differs |= (pair.verdicts == FREE) | (pair.verdicts == RECOLORED)
                known |= (pair.verdicts == SAME) & (
                    view.points @ pair.other_from_view[2, :3] + pair.other_from_view[2, 3] < MUCH_NEARER * view.depth
                )
                # From where the other stood, only a thing that has since gone can have hidden anything.
                if rank == 0 and _same_viewpoint(view, key.world_from_camera):
                    revealed |= pair.verdicts == OCCLUDED
                if rank == 0 or (undecided & (pair.verdicts > 0)).mean() > 0.1:
                    self._consulted.setdefault(key.id, []).append(view.keyframe)
            changed |= undecided & differs & ~same
            undecided &= ~(same | differs)
            if not _thick(view, undecided).any():
                break
        return patches(view, changed), _thick(view, view.solid & ~known & ~changed) | patches(view, revealed & ~known)

    def _pieces(self, view: View, region: Array, close_up: bool) -> list[Piece]:
        pieces = []
        for proposal in find_masks(self._perceiver.segmenter, view, region & ~self._bare_floor(view), close_up):
            look = lift(view, proposal.mask, proposal.score) if region[proposal.mask].mean() >= 0.15 else None
            if look and look.length >= SMALLEST and not look.is_background and not self._is_floor(look):
                pieces.append(Piece(proposal, look))
        return pieces

    def _bare_floor(self, view: View) -> Array:
        """The floor, but for patches of another colour, which may be flat things."""
        if self._floor is None:
            return np.zeros(view.shape, bool)
        level = view.solid & (np.abs(view.points @ view.pose[2, :3] + view.pose[2, 3] - self._floor) < 0.02 + view.noise)
        if not level.any():
            return level
        bare: Array = level & (np.linalg.norm(view.tones - np.median(view.tones[level][::7], axis=0), axis=2) < 0.25)
        return bare

    def _is_floor(self, look: Detection) -> bool:
        if self._floor is None or (look.length < 0.5 and not look.cut):
            return False
        return bool((look.points[:, 2] < self._floor + 0.06).mean() > 0.7)


def _same_viewpoint(view: View, pose: Array) -> bool:
    return len(view.sample) > 0 and bool(separation(view.pose, pose)[0] < 0.1 * np.median(view.sample[:, 2]))


def _thick(view: View, marked: Array) -> Array:
    """The patches that are wide enough for a thing, unlike the rims that small errors of pose leave."""
    room = clearance(marked)
    _, labels = cv2.connectedComponents((room > 1).view(np.uint8))
    wide = np.unique(labels[(room >= 3.5) & (room * view.depth / view.intrinsics.fx >= 0.018)])
    return cv2.dilate(np.isin(labels, wide).view(np.uint8), np.ones((3, 3), np.uint8)) > 0


def _shown_enough(view: View, looks: Sequence[Detection]) -> Array:
    """The pixels of small things that enough other keyframes have shown whole."""
    points, shown = transform(view.pose, view.points[::2, ::2]), defaultdict[int, Array](lambda: np.zeros(points.shape[:2], bool))
    for look in looks:
        if (
            not look.cut
            and look.length < FURNITURE
            and project(transform(inverse(view.pose), look.box[0][None]), view.intrinsics, view.shape)[2][0]
        ):
            shown[look.keyframe] |= in_box(points, look.box, 0.03 + 0.15 * look.length)
    enough = sum(shown.values(), np.zeros(points.shape[:2], np.uint8)) >= ENOUGH_LOOKS
    return cv2.resize(enough.view(np.uint8), view.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0


def _with_holes(view: View, region: Array) -> Array:
    """Dark and shiny things have little depth, so a region takes in its rim and the holes there."""
    near = cv2.dilate(region.view(np.uint8), np.ones((9, 9), np.uint8)) > 0
    grown: Array = (cv2.dilate(region.view(np.uint8), np.ones((3, 3), np.uint8)) > 0) | (near & (view.depth == 0))
    return grown


def _covered(view: View, clouds: Sequence[Array]) -> Array:
    """The pixels that show any of these things."""
    covered = np.zeros(view.shape, np.uint8)
    for cloud in clouds:
        points = transform(inverse(view.pose), cloud)
        rows, columns, inside = project(points, view.intrinsics, view.shape)
        inside &= np.abs(view.depth[rows, columns] - points[:, 2]) < 0.1
        covered[rows[inside], columns[inside]] = 1
    return cv2.dilate(covered, np.ones((11, 11), np.uint8)) > 0
