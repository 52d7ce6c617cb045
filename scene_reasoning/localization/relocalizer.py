"""Places a view among the stored keyframes, and finds it again when the map frame has jumped or its camera was bumped."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scene_reasoning.geometry.consensus import shows_bump, stands
from scene_reasoning.geometry.covisibility import best_covering
from scene_reasoning.geometry.registration import LEAST_AGREEMENT, Registration, measure, register, within_error
from scene_reasoning.geometry.view import View
from scene_reasoning.localization.anchor import MapAnchor, implied
from scene_reasoning.localization.extrinsics import has_moved
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.localization.tracking import TrackingState
from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import separation, transform

SURE = 1.5
"""The score that a fit needs to overrule the reported pose."""
CERTAIN = 1.7
"""The same, where nothing speaks against the reported pose. Rooms are alike."""
UNMOVED = 1.95
"""The score that no correction could improve on."""
NEAREST, SWEPT = 24, 48
"""How many keyframes one search takes from around the reported pose, and from the rest of the map."""


class Relocalizer:
    def __init__(self, atlas: KeyframeDatabase, epoch: MapAnchor, doubt: TrackingState) -> None:
        self._keyframes, self._epoch, self._doubt = atlas, epoch, doubt

    def fit(self, view: View, start: Pose, at: int, last: int = 0) -> Registration:
        """Against the first keyframes of the place, so that corrections do not chain, and the latest, which looks most like it.

        With `last`, keyframes after that one do not count.
        """
        points = transform(start, view.sample)
        stored = [key for key in self._keyframes.around(points, at) if not 0 < last < key.id]
        latest = best_covering(points, start, stored, most=1)
        first = best_covering(points, start, sorted(stored, key=lambda key: key.id), most=2)
        fit = register(view, start, self._views(latest + first))
        if fit.alignment == "failed":
            # The place was rebuilt in between, and may since have been put back.
            fit = register(view, start, self._views(latest))
            if fit.alignment == "failed" and first[0].id != latest[0].id:
                return restored if (restored := register(view, start, self._views(first[:1]))).score >= SURE else fit
        elif fit.alignment == "fresh":
            unsaved = [key for key in self._keyframes.unsaved if not 0 < last < key.id]
            return register(view, start, self._views(best_covering(points, start, unsaved, most=3)))
        return fit

    def is_anchored(self, view: View, fit: Registration, at: int) -> bool:
        """Whether a fit is sure by the keyframes from before the doubt, and not by those on trial."""
        if fit.score < SURE or self._doubt.anchor in (0, self._keyframes.last):
            return fit.score >= SURE
        points = transform(fit.pose, view.sample)
        before = [key for key in self._keyframes.around(points, at) + self._keyframes.unsaved if key.id <= self._doubt.anchor]
        return measure(view, fit.pose, self._views(best_covering(points, fit.pose, before, most=1))).score >= SURE

    def is_refuted(self, view: View, since: int, at: int) -> bool:
        """Whether a view is contradicted by what another has seen after a snapshot. Then its pose is wrong, not the map."""
        points = transform(view.pose, view.sample)
        recent = [key for key in self._keyframes.around(points, at) if key.seen > since + 1]
        others = self._views(best_covering(points, view.pose, recent, most=2))
        fits = (measure(a, a.pose, [b], margin=0.1) for other in others for a, b in ((view, other), (other, view)))
        return any(fit.overlap > 0.2 and fit.agreement < 0.85 for fit in fits)

    def relocate(self, view: View, map_from_camera: Pose, at: int, doubted: Registration) -> Registration | None:
        """A sure fit somewhere else in a level map: under a rival link, or wherever the view's corners are."""
        anchor, suspect = self._doubt.anchor, doubted.alignment == "failed" or self._doubt.lost

        def fits() -> Iterator[Registration]:
            for rival in self._epoch.rivals:
                yield self.fit(view, rival @ map_from_camera, at, anchor)
            nearest = self._nearest(view, at) if doubted.alignment == "failed" else []
            for guess, keyframe in self._keyframes.guesses(view, list(dict.fromkeys(nearest + self._swept()))):
                if suspect or not within_error(guess, view.pose):
                    fit = self.fit(view, guess, at, anchor if keyframe <= anchor else 0)
                    if suspect or (fit.score >= CERTAIN and fit.overlap > 0.5):
                        yield fit

        level = (fit for fit in fits() if within_error(implied(map_from_camera, fit.pose) @ map_from_camera, fit.pose))
        return next((fit for fit in level if _beats(fit, doubted.score + 0.3)), None)

    def fit_mounted(self, view: View, at: int) -> Registration:
        """For a camera that should see just what it saw before, and may have been turned any way."""
        points = transform(view.pose, view.sample)
        latest = best_covering(points, view.pose, self._keyframes.around(np.vstack([points, view.pose[:3, 3]]), at), most=1)
        earlier = self._views(latest)
        unmoved = measure(view, view.pose, earlier)
        if unmoved.score >= UNMOVED or (earlier and stands(view, view.pose, earlier[0])):
            return unmoved
        fit = self._fit_bumped(view, at, bool(latest))
        # Things that can move never move the camera.
        if earlier and has_moved(view.pose, fit.pose) and not shows_bump(view, fit.pose, view.pose, earlier[0]):
            return replace(unmoved, contradicted=unmoved.agreement < LEAST_AGREEMENT)
        return fit

    def _fit_bumped(self, view: View, at: int, seen_before: bool) -> Registration:
        fit = self.fit(view, view.pose, at)
        # After a bump, a turn and a shift look much alike, and only corners tell them apart.
        if fit.likeness >= 0.5 and fit.alignment == "aligned" and not has_moved(view.pose, fit.pose):
            return fit
        # A floor or a bench agrees with itself however the camera turns above it.
        askew = seen_before if fit.alignment == "fresh" else fit.likeness < 0.3 and fit.agreement < 0.95
        return self.find(view, at, fit.score) or replace(fit, contradicted=fit.contradicted or askew)

    def find(self, view: View, at: int, rival: float = 0.0) -> Registration | None:
        """A sure fit by the view's corners alone, with a better score than a rival's."""
        keyframes = self._nearest(view, at) + [key.id for key in self._keyframes.unsaved[-NEAREST:]]
        fits = (self.fit(view, guess, at) for guess, _ in self._keyframes.guesses(view, keyframes))
        return next((fit for fit in fits if _beats(fit, rival)), None)

    def _nearest(self, view: View, at: int) -> list[int]:
        stored = self._keyframes.around(view.pose[:3, 3] + [[-50], [50]], at)
        stored.sort(key=lambda key: (apart := separation(key.world_from_camera, view.pose))[0] + apart[1] / 45)
        return [key.id for key in stored[:NEAREST]]

    def _swept(self) -> list[int]:
        """The next part of the map from before the doubt. The newest goes first, since robots restart where they stopped."""
        doubt = self._doubt
        part = self._keyframes.older(doubt.sweep, SWEPT) or self._keyframes.older(doubt.anchor, SWEPT)
        doubt.sweep = part[-1] - 1 if len(part) == SWEPT else 0
        return part

    def _views(self, keys: list[Keyframe]) -> list[View]:
        return [self._keyframes.cache.view(one) for one in dict.fromkeys(key.id for key in keys)]


def _beats(fit: Registration, score: float) -> bool:
    return fit.score >= max(SURE, score) and fit.overlap > 0.3
