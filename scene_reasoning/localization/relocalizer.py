"""Registers a view to the keyframes at its reported pose, or relocalises it after a jump of the map, a loop or a bump."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scene_reasoning.geometry.consensus import shows_bump, stands
from scene_reasoning.geometry.covisibility import best_covering
from scene_reasoning.geometry.registration import LEAST_AGREEMENT, MOST_SHIFT, Registration, measure, register, within_error
from scene_reasoning.geometry.view import View
from scene_reasoning.localization.anchor import MapAnchor
from scene_reasoning.localization.extrinsics import has_moved
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.localization.planar import implied
from scene_reasoning.localization.pose_graph import PoseGraph
from scene_reasoning.localization.tracking import Tracking, TrackingState
from scene_reasoning.scene.frame import SECOND, Frame, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import separation, transform

SURE = 1.5
"""The registration score, of at most 2, that a fit needs to overrule a reported pose that is in doubt."""
CERTAIN = 1.7
"""The same, where nothing speaks against the reported pose. It is higher, because rooms look alike."""
BETTER = 0.3
"""By how much such a fit must also beat the one at the reported pose."""
UNMOVED = 1.95
"""A still camera with this score needs no registration."""
NEAREST, SWEPT = 24, 48
"""How many keyframes one search takes from around the reported pose, and from the rest of the map."""
DRIFT_SHIFT, DRIFT_TURN = 2.0, 20.0
"""Unbroken odometry is wrong by at most this many metres and degrees. A match that is further off is a look-alike."""
DRIFT_RATE = 0.02
"""The metres that it drifts in a second at most."""
LOOP_SHIFT, LOOP_TURN, LOOP_TRIES = 1.2, 35.0, 2
"""Loop detection tries so many of the keyframes within this many metres and degrees."""
HALF_STOREY = 1.5
"""A match that is this many metres higher or lower is on another floor, unless tracking is lost."""


class Match(NamedTuple):
    """A registration, and the keyframe that it mainly rests on, or 0."""

    fit: Registration
    keyframe: int


class Relocalizer:
    """Finds a view's pose among the keyframes. It changes neither the view nor the map."""

    def __init__(self, keyframes: KeyframeDatabase, graph: PoseGraph, anchor: MapAnchor, tracking: Tracking, sweep: int) -> None:
        self._keyframes, self._graph, self._anchor, self._tracking = keyframes, graph, anchor, tracking
        self.sweep = sweep
        """The keyframe at which the search through the whole map goes on, or 0 for its start."""

    def fit(self, view: View, start: Pose, at: int, last: int = 0) -> Match:
        """ICP against the place's first keyframes, so that errors do not add up, and its latest, which looks most like the view.

        With `last`, keyframes after that one are left out.
        """
        points = transform(start, view.sample)
        stored = [key for key in self._keyframes.around(points, at) if not 0 < last < key.id]
        latest = best_covering(points, start, stored, most=1)
        first = best_covering(points, start, sorted(stored, key=lambda key: key.id), most=2)
        match = self._register(view, start, latest + first)
        if match.fit.alignment == "failed":
            # The place was rebuilt in between, and may since have been put back.
            match = self._register(view, start, latest)
            if match.fit.alignment == "failed" and first[0].id != latest[0].id:
                return restored if (restored := self._register(view, start, first[:1])).fit.score >= SURE else match
        elif match.fit.alignment == "fresh":
            unsaved = [key for key in self._keyframes.unsaved if not 0 < last < key.id]
            return self._register(view, start, best_covering(points, start, unsaved, most=3))
        return match

    def is_verified(self, view: View, fit: Registration, at: int) -> bool:
        """Whether a fit is sure by the keyframes from before the break. Later ones may be misplaced just as the view is."""
        if fit.score < SURE or self._tracking.trusted in (0, self._keyframes.last):
            return fit.score >= SURE
        points = transform(fit.pose, view.sample)
        before = [key for key in self._keyframes.around(points, at) + self._keyframes.unsaved if key.id <= self._tracking.trusted]
        return measure(view, fit.pose, self._views(best_covering(points, fit.pose, before, most=1))).score >= SURE

    def is_refuted(self, view: View, since: int, at: int) -> bool:
        """Whether a view is contradicted by what another has seen after a snapshot. Then its pose is wrong, not the map."""
        points = transform(view.pose, view.sample)
        recent = [key for key in self._keyframes.around(points, at) if key.seen > since + 1]
        others = self._views(best_covering(points, view.pose, recent, most=2))
        fits = (measure(a, a.pose, [b], margin=0.1) for other in others for a, b in ((view, other), (other, view)))
        return any(fit.overlap > 0.2 and fit.agreement < 0.85 for fit in fits)

    def relocalize(self, frame: Frame, view: View, at: int, reported: Registration) -> Match | None:
        """A sure fit that beats the one at the reported pose: under the alternative anchor, or wherever the view's keypoints match."""
        trusted, failed = self._tracking.trusted, reported.alignment == "failed"
        suspect = failed or self._tracking.state is TrackingState.LOST

        def matches() -> Iterator[Match]:
            if (anchor := self._anchor.alternative) is not None and not within_error(anchor @ frame.map_from_camera, view.pose):
                yield self.fit(view, anchor @ frame.map_from_camera, at, trusted)
            candidates = [*(self._nearest(view, at) if failed else ()), *self._swept()]
            for guess, keyframe in self._keyframes.guesses(view, list(dict.fromkeys(candidates))):
                if (suspect or not within_error(guess, view.pose)) and self._is_plausible(frame, view.pose, guess, keyframe):
                    match = self.fit(view, guess, at, trusted if keyframe <= trusted else 0)
                    if suspect or _is_certain(match.fit):
                        yield match

        # A fit that is sure but not verified rests on keyframes that may be misplaced too.
        least = (reported.score if reported.score < SURE else 0.0) + BETTER
        return next((one for one in matches() if _is_level(frame, one.fit) and _beats(one.fit, least)), None)

    def close_loop(self, frame: Frame, view: View, at: int, match: Match) -> Match | None:
        """Loop detection: a fit to one of the oldest keyframes nearby, which drift has put apart from those that the view fitted."""
        graph, sure = self._graph, match.fit.score >= SURE

        def may_be_apart(key: Keyframe) -> bool:
            distance, angle = separation(key.world_from_camera, view.pose)
            node = graph.node_of(key.id) or key.id
            is_tied = sure and (node == graph.node_of(match.keyframe) or graph.in_map(node) is not None)
            return distance < LOOP_SHIFT and angle < LOOP_TURN and not is_tied

        nearby = self._keyframes.around(view.pose[:3, 3] + [[-LOOP_SHIFT], [LOOP_SHIFT]], at)
        for guess, keyframe in self._keyframes.guesses(view, sorted(key.id for key in nearby if may_be_apart(key))[:LOOP_TRIES]):
            if not within_error(guess, match.fit.pose) and self._is_drift(frame, view.pose, guess, keyframe):
                old = [self._keyframes.header(keyframe)]
                found, here = self._register(view, guess, old), measure(view, match.fit.pose, self._views(old))
                if _is_certain(found.fit) and _is_level(frame, found.fit) and _beats(found.fit, here.score + BETTER):
                    return found
        return None

    def fit_still(self, view: View, at: int) -> Match:
        """For a still camera, which should see just what it saw before, but may have been bumped in any direction."""
        points = transform(view.pose, view.sample)
        latest = best_covering(points, view.pose, self._keyframes.around(np.vstack([points, view.pose[:3, 3]]), at), most=1)
        # A keyframe whose images are damaged has no depth.
        earlier, keyframe = [one for one in self._views(latest) if one.solid.any()], latest[0].id if latest else 0
        unmoved = measure(view, view.pose, earlier)
        if unmoved.score >= UNMOVED or (earlier and stands(view, view.pose, earlier[0])):
            return Match(unmoved, keyframe)
        match = self._fit_bumped(view, at, bool(earlier))
        # Things that can move never move the camera.
        if earlier and has_moved(view.pose, match.fit.pose) and not shows_bump(view, match.fit.pose, view.pose, earlier[0]):
            return Match(replace(unmoved, contradicted=unmoved.agreement < LEAST_AGREEMENT), keyframe)
        return match

    def find(self, view: View, at: int, rival: float = 0.0) -> Match | None:
        """A sure fit from the view's keypoints alone, with a better score than a rival's."""
        keyframes = self._nearest(view, at) + [key.id for key in self._keyframes.unsaved[-NEAREST:]]
        matches = (self.fit(view, guess, at) for guess, _ in self._keyframes.guesses(view, keyframes))
        return next((match for match in matches if _beats(match.fit, rival)), None)

    def _fit_bumped(self, view: View, at: int, seen_before: bool) -> Match:
        fit, keyframe = match = self.fit(view, view.pose, at)
        # After a bump, a turn and a shift look much alike to ICP, and only keypoints tell them apart.
        if fit.likeness >= 0.5 and fit.alignment == "aligned" and not has_moved(view.pose, fit.pose):
            return match
        # The depth of a floor or a bench agrees with itself however the camera turns above it.
        askew = seen_before if fit.alignment == "fresh" else fit.likeness < 0.3 and fit.agreement < 0.95
        return self.find(view, at, fit.score) or Match(replace(fit, contradicted=fit.contradicted or askew), keyframe)

    def _is_plausible(self, frame: Frame, reported: Pose, guess: Pose, keyframe: int) -> bool:
        """Steady odometry outranks a look-alike."""
        if self._tracking.state is TrackingState.LOST:
            return True
        steady = self._tracking.verified and frame.map_from_odom is not None
        if steady and not self._graph.is_floating(self._graph.node_of(keyframe) or keyframe):
            return self._is_drift(frame, reported, guess, keyframe)
        return bool(abs(guess[2, 3] - reported[2, 3]) < HALF_STOREY)

    def _is_drift(self, frame: Frame, reported: Pose, guess: Pose, keyframe: int) -> bool:
        """Whether drift since a keyframe's submap was last seen can explain the step from the reported pose to a guess."""
        seen = self._graph.seen_in_map(self._graph.node_of(keyframe) or keyframe) if frame.map_from_odom is not None else None
        limit = DRIFT_SHIFT if seen is None else min(DRIFT_SHIFT, MOST_SHIFT + DRIFT_RATE * (frame.stamp - seen) / SECOND)
        distance, angle = separation(guess, reported)
        return distance <= limit and angle <= DRIFT_TURN

    def _nearest(self, view: View, at: int) -> list[int]:
        stored = self._keyframes.around(view.pose[:3, 3] + [[-50], [50]], at)
        stored.sort(key=lambda key: (apart := separation(key.world_from_camera, view.pose))[0] + apart[1] / 45)
        return [key.id for key in stored[:NEAREST]]

    def _swept(self) -> list[int]:
        """The next few keyframes that may be anywhere: after a break all from before it, and otherwise the floating ones.

        The newest go first, since robots restart where they stopped.
        """
        if trusted := self._tracking.trusted:
            part = self._keyframes.older(self.sweep, SWEPT) or self._keyframes.older(trusted, SWEPT)
        else:
            floating = self._graph.floating()
            part = ([one for one in floating if one <= self.sweep] or floating)[:SWEPT]
        self.sweep = part[-1] - 1 if len(part) == SWEPT else 0
        return part if trusted else [one for one in part if self._keyframes.is_evidence(one)]

    def _register(self, view: View, start: Pose, keys: Sequence[Keyframe]) -> Match:
        return Match(register(view, start, self._views(keys)), keys[0].id if keys else 0)

    def _views(self, keys: Sequence[Keyframe]) -> list[View]:
        return [self._keyframes.view(one) for one in dict.fromkeys(key.id for key in keys)]


def _is_level(frame: Frame, fit: Registration) -> bool:
    """Whether a fit agrees with the reported pose about which way is up."""
    return within_error(implied(frame.map_from_camera, fit.pose) @ frame.map_from_camera, fit.pose)


def _is_certain(fit: Registration) -> bool:
    return fit.score >= CERTAIN and fit.overlap > 0.5


def _beats(fit: Registration, score: float) -> bool:
    return fit.score >= max(SURE, score) and fit.overlap > 0.3
