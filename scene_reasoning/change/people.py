"""People and pets pass through and are no change, and neither is what they wear."""

from collections.abc import Container, Sequence

import cv2
import numpy as np

from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.structure import LEVEL
from scene_reasoning.perception.detections import Detection, lift
from scene_reasoning.perception.masks import grown
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import transform
from scene_reasoning.store.keyframe_cache import KeyframeCache

REACH = 0.45
"""How far a person extends from any part of them, sideways, in metres."""
SUSPECT = 0.3
"""The probability of being a person or a garment at which the figure round a mask is named too."""
KNEE = 0.45
"""The least height of a figure, in metres."""
ABOVE_FLOOR = 0.03
BEYOND_DOUBT = 3.5
"""The log odds of being an object below which the figure round a changed thing is named too."""
PLAIN_OBJECT = 1.0
"""The log odds of being an object at which a thing within someone's reach is still judged."""


class People:
    """The pixels that show people, in each keyframe of one step."""

    def __init__(self, cache: KeyframeCache, perceiver: Perceiver, floor: float | None) -> None:
        self._cache, self._perceiver, self._floor = cache, perceiver, floor
        self.masks: dict[int, Array] = {}

    def without(self, instances: Sequence[Instance], changed: Container[Detection]) -> list[Instance]:
        """Notes the people among these named instances, and returns the rest. A sleeve or a leg alone may look like anything."""
        suspects = [one for one in instances if self._human(one) > SUSPECT]
        for instance in suspects:
            for detection in instance.detections:
                self._note(detection, sure=self._perceiver.name(instance).roles["person"] > 0.5)
        for instance in instances:
            if instance not in suspects and instance.detections[0] in changed and self._perceiver.real(instance) < BEYOND_DOUBT:
                self._note(instance.detections[0], sure=False)
        for instance in (one for one in instances if one not in suspects and self._perceiver.real(one) > PLAIN_OBJECT):
            for detection in (one for one in instance.detections if one.keyframe in self.masks and self._rests(one)):
                self.masks[detection.keyframe] &= ~detection.mask
        return [one for one in instances if not all(self._is_someones(detection, one in suspects) for detection in one.detections)]

    def _human(self, instance: Instance) -> float:
        name = self._perceiver.name(instance)
        return name.roles["person"] + name.worn

    def _is_someones(self, detection: Detection, suspect: bool) -> bool:
        """A garment counts if it only touches a person, or runs out of the picture, where its wearer may be."""
        mask = self.masks.get(detection.keyframe, np.zeros_like(detection.mask))
        return bool(mask[detection.pixels].mean() > 0.5 or (suspect and (detection.truncated or (mask & detection.wide_mask).any())))

    def _rests(self, detection: Detection) -> bool:
        """Whether a level surface lies round its foot, so that nobody is holding it."""
        view = self._cache.view(detection.keyframe)
        foot = np.abs(view.heights - detection.points[:, 2].min()) < 2 * ABOVE_FLOOR
        return bool((grown(detection.mask, 10) & foot & (view.normals @ view.pose[2, :3] > LEVEL)).any())

    def _note(self, detection: Detection, sure: bool) -> None:
        """The segmenter cuts people into garments, so the whole figure around one is named again."""
        known = self.masks.get(detection.keyframe, np.zeros_like(detection.mask))
        if known[detection.pixels].mean() > 0.5:
            return
        view = self._cache.view(detection.keyframe)
        _, labels = cv2.connectedComponents(((self._around(detection) & ~view.edges) | detection.mask).view(np.uint8), connectivity=4)
        figure = lift(view, np.isin(labels, labels[detection.pixels]))
        # Clothes that stand up by themselves, or reach into the picture, have someone in them.
        if (
            figure
            and (figure.box[1][2] > KNEE or (figure.truncated and figure.area > 2 * detection.area))
            and (sure or self._human(self._perceiver.named([Instance.of([figure])])[0]) > 0.5)
        ):
            # The far arm and leg are cut off from the figure by jumps in depth.
            self.masks[detection.keyframe] = known | figure.wide_mask | grown(self._around(figure), 4)
        elif sure:
            self.masks[detection.keyframe] = known | detection.wide_mask

    def _around(self, detection: Detection) -> Array:
        """The pixels in an upright cylinder about a detection, but for the floor and other level surfaces."""
        view = self._cache.view(detection.keyframe)
        offsets = transform(view.pose, view.points) - detection.box[0]
        near: Array = view.solid & (np.hypot(offsets[..., 0], offsets[..., 1]) < REACH) & (view.normals @ view.pose[2, :3] < LEVEL)
        return near if self._floor is None else near & (view.heights > self._floor + ABOVE_FLOOR)
