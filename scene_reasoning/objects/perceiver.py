"""The networks behind one door: masks for a region, embeddings for looks, and words for instances."""

import math
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.geometry.view import View
from scene_reasoning.objects.instances import Instance
from scene_reasoning.perception.color import color_word
from scene_reasoning.perception.detections import Detection
from scene_reasoning.perception.models import Crop, Models
from scene_reasoning.perception.naming import Classifier, Name
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import MATERIALS, SHAPES, SceneObject
from scene_reasoning.scene.usual import weighed

NEAR, WIDE = 1.7, 3.0
"""Crops, as multiples of a thing's size. Its surroundings help to name it, most of all when only a plain part shows."""
MOST_CROPS = 192


class Perceiver:
    def __init__(self, settings: Settings, models: Models, views: Callable[[int], View]) -> None:
        self.namer, self.segmenter, self._encoder, self._views = Classifier(settings), *models, views
        self._names: WeakKeyDictionary[Instance, Name] = WeakKeyDictionary()

    def embed(self, look: Detection, context: float = NEAR) -> None:
        """Shows the encoder one more picture of a look, unless it has seen that one."""
        self.embed_all([(look, context)])

    def embed_all(self, pictures: Iterable[tuple[Detection, float]]) -> None:
        """Many at once, in batches. They are cut out keyframe by keyframe, so that each keyframe is read once."""
        wanted = sorted((one for one in dict.fromkeys(pictures) if one[1] not in one[0].embeddings), key=lambda one: one[0].keyframe)
        for start in range(0, len(wanted), MOST_CROPS):
            some = wanted[start : start + MOST_CROPS]
            crops = [Crop(self._views(look.keyframe), look.mask, context) for look, context in some]
            for (look, context), (whole, focused) in zip(some, self._encoder.embed(crops), strict=True):
                share = 0.5 * max(look.outline.prominence, 0.3) * (1 if context == NEAR else 0.7)
                vectors = np.stack([share * whole + (1 - share) * focused, focused])
                # One view of the handle settles what three of the plain side leave open.
                look.embeddings[context] = vectors, math.exp(0.4 * min(0, self.namer.name(vectors[0], look.length, look.cut).fit + 2))

    def name(self, thing: Instance | Detection) -> Name:
        if isinstance(thing, Detection):
            self.embed(thing)
            thing = Instance.of([thing])
        if thing not in self._names:
            self._names[thing] = self.namer.name(thing.vector, thing.length, thing.cut)
        return self._names[thing]

    def name_alone(self, look: Detection) -> Name:
        """Without its surroundings, for a mask that something more striking surrounds."""
        self.embed(look)
        return self.namer.name(Instance.of([look]).embedding[1], look.length, look.cut)

    def describe(self, identity: int, instance: Instance, floor: float | None) -> SceneObject:
        """In the world frame, without its times."""
        name, (centre, size, yaw), focused = self.name(instance), instance.box, instance.embedding[1]
        top, heights = centre[2] + size[2] / 2, instance.points[:, 2]
        if self.namer.vocabulary.is_a(name.noun.name, "table") and (np.abs(heights - np.percentile(heights, 75)) < 0.025).mean() > 0.3:
            top = np.percentile(heights, 75) + 0.005
        if floor is not None and self.namer.stands(name.noun.name) and top - floor < min(1.5, name.noun.size[1]):
            # When only the floor between its legs was seen, the least that it can be stands in for its height.
            height = top - floor if top - floor > 0.2 else min(0.7, name.noun.size[0])
            centre, size = np.append(centre[:2], floor + height / 2), np.append(size[:2], height)
        return SceneObject(
            id=identity,
            label=name.noun.name,
            color=color_word(instance.palette, self.namer.opinion(focused, "color")),
            position=(float(centre[0]), float(centre[1]), float(centre[2])),
            size=(float(size[0]), float(size[1]), float(size[2])),
            yaw=yaw,
            confidence=name.confidence,
            material=_likeliest(
                MATERIALS, weighed(self.namer.opinion(focused, "material"), "material", name.noun.name, self.namer.vocabulary)
            ),
            shape=_likeliest(SHAPES, weighed(self.namer.opinion(focused, "shape"), "shape", name.noun.name, self.namer.vocabulary)),
            alternatives=name.alternatives,
            embedding=instance.vector / np.linalg.norm(instance.vector),
        )


def _likeliest(words: tuple[str, ...], chances: Array) -> str | None:
    return words[int(chances.argmax())] if chances.max() >= 0.5 else None
