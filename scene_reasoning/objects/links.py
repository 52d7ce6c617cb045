"""Relative poses of pairs of keyframes, each refined by ICP for that pair alone, and the visibility tests that use them."""

from functools import lru_cache

import numpy as np

from scene_reasoning.geometry.icp import icp
from scene_reasoning.geometry.registration import measure, within_error
from scene_reasoning.geometry.visibility import VisibilityTest
from scene_reasoning.perception.detections import Detection
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.transforms import inverse, transform
from scene_reasoning.store.keyframe_cache import KeyframeCache


class Links:
    """A keyframe's pose in the world is a compromise among all that it overlaps, which leaves centimetres between any two."""

    def __init__(self, cache: KeyframeCache) -> None:
        self.cache = cache
        self.compare = lru_cache(maxsize=24)(self._compare)
        self._registered = lru_cache(maxsize=4096)(self._register)

    def forget(self) -> None:
        """Drops what was derived from the keyframes, after their images or poses have changed."""
        for cache in (self.compare, self._registered):
            cache.cache_clear()

    def _register(self, newer: int, older: int) -> tuple[Pose, float]:
        view, other = self.cache.view(newer), self.cache.view(older)
        # A still camera has one pose, and ICP could only follow what moved before it.
        refined = [] if np.array_equal(view.pose, other.pose) else [icp(view, view.pose, [other])]
        fits = (measure(view, pose, [other]) for pose in (view.pose, *refined) if within_error(pose, view.pose))
        best = max(fits, key=lambda fit: fit.score)
        return inverse(other.pose) @ best.pose, best.score if refined else 2.0

    def between(self, keyframe: int, other: int) -> Pose:
        """`other_from_keyframe`."""
        if keyframe == other:
            return np.eye(4)
        link = self._registered(max(keyframe, other), min(keyframe, other))[0]
        return link if keyframe > other else inverse(link)

    def fit(self, keyframe: int, other: int) -> float:
        """The score of their registration, up to 2."""
        return self._registered(max(keyframe, other), min(keyframe, other))[1]

    def carried(self, detection: Detection, other: int) -> Array:
        """A detection's points, N x 3 in another keyframe's optical frame."""
        camera_from_world = inverse(self.cache.header(detection.keyframe).world_from_camera)
        return transform(self.between(detection.keyframe, other) @ camera_from_world, detection.points)

    def _compare(self, keyframe: int, other: int) -> VisibilityTest:
        return VisibilityTest(self.cache.view(keyframe), self.cache.view(other), self.between(keyframe, other))
