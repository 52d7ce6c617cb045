"""Where to look: the parts of new keyframes that differ from the past or were never seen, and the detections there."""

from collections.abc import Sequence
from itertools import groupby, islice

import cv2
import numpy as np

from scene_reasoning.geometry.covisibility import best_covering
from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import FREE, OCCLUDED, RECOLORED, ROUGHLY, SAME, depth_tolerance, patches
from scene_reasoning.objects.links import Links
from scene_reasoning.perception.detections import Detection
from scene_reasoning.perception.detector import SMALLEST, Detector
from scene_reasoning.perception.masks import clearance, grown
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import inverse, project, separation, transform

ENOUGH_VIEWS = 2, 3
"""A surface is segmented in so many of a step's keyframes: if it is seen for the first time, and if it has changed."""
LITTLE = 0.1
"""A keyframe with no change, and less than this share that is new, is not segmented."""
MUCH_NEARER = 2.2
"""A place now seen from this many times nearer is segmented again, for the small things that were missed."""
MOST_TIMES = 6
"""How many earlier sightings are gone through for one that shows a pixel's place."""
THINNEST = 3.5
"""Half the width, in pixels, of a patch that errors of pose do not explain."""
SAME_VIEWPOINT = 0.1
"""Two cameras nearer to each other than this share of their range see the same surfaces."""


class ChangeProposals:
    """Of one snapshot. `at` is the last snapshot of the past."""

    def __init__(self, links: Links, detector: Detector, at: int, floor: float | None) -> None:
        self._links, self._detector, self._at, self._floor = links, detector, at, floor
        self._consulted: dict[int, list[int]] = {}
        """For each older keyframe, the new ones that were compared with it."""

    def arrivals(self, keys: Sequence[Keyframe]) -> list[Detection]:
        """What new keyframes show that was not seen there before. Those with the most to show go first."""
        regions = {key.id: self._regions(self._links.cache.view(key.id)) for key in keys}
        found: list[Detection] = []
        done: list[tuple[View, Array]] = []
        for keyframe, (changed, unseen) in sorted(regions.items(), key=lambda item: -int((item[1][0] | item[1][1]).sum())):
            if not (changed | unseen).any():
                continue
            view = self._links.cache.view(keyframe)
            times = _times_segmented(view, done)
            changed, unseen = patches(view, changed & (times < ENOUGH_VIEWS[1])), _thick(view, unseen & (times < ENOUGH_VIEWS[0]))
            if changed.any() or unseen.mean() > (LITTLE if done else 0):
                region = _with_holes(view, changed | unseen)
                found += (new := self._detector.detect(view, region, self._floor))
                # What runs out of the image needs another view.
                done.append((view, region & ~np.any([one.mask for one in new if one.truncated and one.length < 0.5], axis=0)))
        return found

    def departures(self, explained: Sequence[Array]) -> list[Detection]:
        """What is gone from older keyframes, though it was never listed. `explained` are the points of known things."""
        found = []
        for older, newer in self._consulted.items():
            view = self._links.cache.view(older)
            verdicts = np.array([self._links.compare(older, one).verdicts for one in newer])
            gone = (verdicts == FREE).any(axis=0) & ~(verdicts == SAME).any(axis=0)
            # From one viewpoint, errors of pose leave no rims, so a smaller patch means something.
            steady = any(_same_viewpoint(self._links.cache.view(one), view.pose) for one in newer)
            if gone.any() and (gone := (patches if steady else _thick)(view, gone & ~_covered(view, explained))).any():
                found += self._detector.detect(view, _with_holes(view, gone), self._floor)
        return found

    def _regions(self, view: View) -> tuple[Array, Array]:
        """The pixels that differ from the last clear sight of them, and those of which there was none."""
        points = transform(view.pose, view.sample)
        times = groupby(self._links.cache.around(points, self._at), lambda key: key.seen)
        changed, known, revealed = np.zeros((3, *view.shape), bool)
        undecided = view.solid.copy()
        for age, keys in enumerate(islice(filter(None, (best_covering(points, view.pose, keys, most=3) for _, keys in times)), MOST_TIMES)):
            same, differs = np.zeros((2, *view.shape), bool)
            for key in keys:
                pair = self._links.compare(view.keyframe, key.id)
                same |= pair.verdicts == SAME
                differs |= (pair.verdicts == FREE) | (pair.verdicts == RECOLORED)
                ranges = view.points @ pair.other_from_view[2, :3] + pair.other_from_view[2, 3]
                known |= (pair.verdicts == SAME) & (ranges < MUCH_NEARER * view.depth)
                # From where the other stood, only a thing that has since gone can have hidden anything.
                if age == 0 and _same_viewpoint(view, key.world_from_camera):
                    revealed |= pair.verdicts == OCCLUDED
                if age == 0 or (undecided & (pair.verdicts > 0)).mean() > LITTLE:
                    self._consulted.setdefault(key.id, []).append(view.keyframe)
            changed |= undecided & differs & ~same
            undecided &= ~(same | differs)
            if not _thick(view, undecided).any():
                break
        return patches(view, changed | (revealed & ~known)), _thick(view, view.solid & ~known & ~changed)


def _same_viewpoint(view: View, pose: Pose) -> bool:
    return len(view.sample) > 0 and bool(separation(view.pose, pose)[0] < SAME_VIEWPOINT * np.median(view.sample[:, 2]))


def _thick(view: View, marked: Array) -> Array:
    """The patches that are wide enough for a thing, unlike the rims that small errors of pose leave."""
    room = clearance(marked)
    _, labels = cv2.connectedComponents((room > 1).view(np.uint8))
    wide = np.unique(labels[(room >= THINNEST) & (room * view.depth / view.intrinsics.fx >= SMALLEST / 2)])
    return grown(np.isin(labels, wide), 1)


def _landing(points: Array, view: View) -> tuple[Array, Array, Array, Array]:
    """For N x 3 world points: their rows, columns and ranges in a view, and whether it shows a surface there."""
    local = transform(inverse(view.pose), points)
    rows, columns, inside = project(local, view.intrinsics, view.shape)
    slack = ROUGHLY * depth_tolerance(local[:, 2], 0)
    return rows, columns, local[:, 2], inside & (np.abs(view.depth[rows, columns] - local[:, 2]) < slack)


def _times_segmented(view: View, done: Sequence[tuple[View, Array]]) -> Array:
    """For each pixel, how many of these regions of other views held its surface, seen from about as near."""
    depth = view.depth[::4, ::4]
    points, times = transform(view.pose, view.points[::4, ::4].reshape(-1, 3)), np.zeros(depth.size, np.uint8)
    for other, region in done:
        rows, columns, ranges, shown = _landing(points, other)
        times += shown & region[rows, columns] & (ranges < np.sqrt(MUCH_NEARER) * depth.ravel())
    return cv2.resize(times.reshape(depth.shape), view.shape[::-1], interpolation=cv2.INTER_NEAREST)


def _with_holes(view: View, region: Array) -> Array:
    """Dark and shiny things have little depth, so a region takes in its rim and the holes there."""
    wider: Array = grown(region, 1) | (grown(region, 4) & (view.depth == 0))
    return wider


def _covered(view: View, clouds: Sequence[Array]) -> Array:
    """The pixels that show any of these things."""
    covered = np.zeros(view.shape, bool)
    for cloud in clouds:
        rows, columns, _, shown = _landing(cloud, view)
        covered[rows[shown], columns[shown]] = True
    return grown(covered, 5)
