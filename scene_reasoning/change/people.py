"""People and pets pass through and are no change, and neither is what they wear or carry."""

from collections.abc import Sequence

import cv2
import numpy as np

from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.perception.detections import Detection, lift
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import transform
from scene_reasoning.store.keyframe_cache import KeyframeCache

REACH = 0.45
"""How far a standing person extends from any part of them, sideways, in metres."""


class People:
    """The pixels that show people, in each keyframe of one step."""

    def __init__(self, cache: KeyframeCache, perceiver: Perceiver, floor: float | None) -> None:
        self._cache, self._perceiver, self._floor = cache, perceiver, floor
        self.masks: dict[int, Array] = {}

    def without(self, instances: Sequence[Instance]) -> list[Instance]:
        """Notes the people among these instances, and returns the rest."""
        for instance in instances:
            name = self._perceiver.name(instance)
            if name.roles["person"] + self._worn(instance) > 0.3:
                for look in instance.looks:
                    self._consider(look, sure=name.roles["person"] > 0.5)
        return [one for one in instances if not all(self._covers(look) or self._is_on_someone(one, look) for look in one.looks)]

    def _is_on_someone(self, instance: Instance, look: Detection) -> bool:
        """A shoe, seen once, against a person or running out of the picture."""
        beside = look.keyframe in self.masks and (self.masks[look.keyframe] & look.wide_mask).any()
        return len(instance.looks) == 1 and (beside or look.cut) and self._worn(instance) > 0.3

    def _covers(self, look: Detection) -> bool:
        return look.keyframe in self.masks and self.masks[look.keyframe][look.pixels].mean() > 0.6

    def _worn(self, thing: Instance | Detection) -> float:
        name, is_a = self._perceiver.name(thing), self._perceiver.namer.vocabulary.is_a
        return name.roles["object"] * sum(chance for word, chance in name.alternatives if is_a(word, "clothing") or is_a(word, "footwear"))

    def _consider(self, look: Detection, sure: bool) -> None:
        """The segmenter cuts people into garments, so the whole figure around one is named again."""
        if self._covers(look):
            return
        figure = lift(self._cache.view(look.keyframe), self._figure(look))
        standing = False
        if figure and figure.box[1][2] > 0.45 and figure.outline.ahead > 0.3:
            person = self._perceiver.name(figure).roles["person"]
            # Clothes that stand up by themselves have someone in them.
            standing = person > 0.3 or (person + self._worn(figure) > 0.5 and figure.outline.ahead > 0.5)
        if standing or sure:
            mask = look.wide_mask
            if figure and standing:
                # The far arm and leg are cut off from the figure by jumps in depth.
                mask = mask | figure.wide_mask | self._around(figure, REACH + 0.1)
            self.masks[look.keyframe] = mask | self.masks.get(look.keyframe, np.False_)

    def _around(self, look: Detection, reach: float) -> Array:
        """The pixels in an upright cylinder about a look, clear of the floor."""
        view = self._cache.view(look.keyframe)
        offsets = transform(view.pose, view.points) - look.box[0]
        near: Array = view.solid & (np.hypot(offsets[..., 0], offsets[..., 1]) < reach)
        return near if self._floor is None else near & (offsets[..., 2] + look.box[0][2] > self._floor + 0.03)

    def _figure(self, look: Detection) -> Array:
        """The surface that runs on from a look without a break, within a person's reach."""
        view = self._cache.view(look.keyframe)
        near = self._around(look, REACH) & (view.normals @ view.pose[2, :3] < 0.9)
        _, labels = cv2.connectedComponents(((near & ~view.edges) | look.mask).view(np.uint8), connectivity=4)
        figure: Array = np.isin(labels, labels[look.pixels])
        return figure
