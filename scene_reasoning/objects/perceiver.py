"""The models behind one door: detections for a region, and names and records for instances."""

import math
from collections.abc import Callable, Sequence
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.geometry.view import View
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.structure import may_be_floor, standing_box
from scene_reasoning.perception.color import NEUTRAL, color_word
from scene_reasoning.perception.detections import Detection
from scene_reasoning.perception.detector import Detector
from scene_reasoning.perception.models import Crop, Models
from scene_reasoning.perception.naming import Classifier, Name
from scene_reasoning.perception.scores import Features, Scores, logit
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import MATERIALS, SHAPES, SceneObject
from scene_reasoning.scene.usual import weighed

NEAR, WIDE = 1.7, 3.0
"""Crops, as multiples of a thing's size. Its surroundings help to name it, most of all when only a plain part shows."""
SURE = 0.7
"""The confidence in a name beyond which no further picture is needed."""
HOPELESS = -2.0
"""The log odds of being an object below which none is either."""
DOUBT = 0.5
"""The log odds of being an object that a thing with no name at all needs to be listed."""
FLOOR = 0.3
"""The probability of being a floor that the lowest level surface needs."""


class Perceiver:
    def __init__(self, settings: Settings, models: Models, views: Callable[[int], View]) -> None:
        self.scores, self._embedder, self._views = Scores(settings.scores), models.embedder, views
        self.classifier, self.detector = Classifier(settings), Detector(models.segmenter, self.scores)
        self._names: WeakKeyDictionary[Instance, Name] = WeakKeyDictionary()
        self._reals: WeakKeyDictionary[Instance, float] = WeakKeyDictionary()

    def named(self, instances: Sequence[Instance], pictures: int = 1) -> list[Instance]:
        """Each with its embedding: of its best detection, and of up to so many pictures in all while its name is in doubt."""
        found = list(instances)
        for turn in range(pictures):
            wanted = {index: _picture(one, turn) for index, one in enumerate(found) if not one.weight or (turn and self._is_doubtful(one))}
            # Cut out keyframe by keyframe, so that each is read once.
            for index, (detection, context) in sorted(wanted.items(), key=lambda item: item[1][0].keyframe):
                if context not in detection.embeddings or not found[index].weight:
                    found[index] = found[index].shown(*self._embed(detection, context))
        return found

    def _embed(self, detection: Detection, context: float) -> tuple[Array, float]:
        if context not in detection.embeddings:
            ((whole, focused),) = self._embedder.embed([Crop(self._views(detection.keyframe), detection.mask, context)])
            share = (0.2 + 0.3 * detection.wholeness) * (1 if context == NEAR else 0.7)
            vectors = np.stack([share * whole + (1 - share) * focused, focused])
            # One view of the handle settles what three of the plain side leave open.
            clarity = math.exp(0.4 * min(0, self.classifier.name(vectors[0], detection.length, detection.truncated).fit + 2))
            detection.embeddings[context] = vectors, detection.quality * clarity
        return detection.embeddings[context]

    def _is_doubtful(self, instance: Instance) -> bool:
        return self.name(instance).confidence < SURE and self.real(instance) > HOPELESS

    def name(self, instance: Instance) -> Name:
        """Of one that has an embedding."""
        if instance not in self._names:
            surface: Literal["level", "raised"] | None = ("level" if may_be_floor(instance) else "raised") if instance.is_surface else None
            self._names[instance] = self.classifier.name(instance.vector, instance.length, instance.truncated, surface)
        return self._names[instance]

    def looks_like_floor(self, surface: Instance) -> bool:
        """Judged without its surroundings, which are often more striking."""
        (named,) = self.named([surface])
        return self.classifier.name(named.embedding[1], named.length, named.truncated).floor > FLOOR

    def real(self, instance: Instance) -> float:
        """The log odds that it is one whole object, and not a part, a group, a wall or a patch of light."""
        if instance not in self._reals:
            self._reals[instance] = self.scores.of("real", self.real_features(instance))
        return self._reals[instance]

    def is_worth_listing(self, instance: Instance) -> bool:
        """A doubtful thing needs a sure name, since a wrong entry makes answers wrong too."""
        return self.real(instance) > max(0, DOUBT * (1 - self.name(instance).confidence))

    def real_features(self, instance: Instance) -> Features:
        name, alone = self.name(instance), self.classifier.name(instance.embedding[1], instance.length, instance.truncated)
        spreads, axes = np.linalg.eigh(np.cov(instance.detections[0].points.T))
        flat = math.exp(-20 * math.sqrt(max(0, spreads[0] / spreads[1])) ** 1.5)
        return {
            "length": math.log(instance.length),
            "wall_like": flat * (1 - abs(axes[2, 0])) * min(1, instance.length),
            "surface": instance.is_surface,
            "object_alone": logit(alone.roles["object"]),
            "wholeness": logit(instance.wholeness),
            "pixels": math.log(max(one.area for one in instance.detections)),
            "truncated": instance.truncated,
            "object": logit(name.roles["object"]),
            "partial": logit(name.partial),
            "confidence": name.confidence,
            "fit": name.fit,
            "undersize": max(0.0, math.log(name.noun.size[0] / instance.length)),
        }

    def describe(self, identity: int, instance: Instance, floor: float | None) -> SceneObject:
        """In the world frame, without its times and its support."""
        name, classifier = self.name(instance), self.classifier
        centre, size, yaw = standing_box(instance, name.noun, floor)
        material, shape = (
            weighed(classifier.opinion(instance.embedding[1], kind), kind, name.noun.name, classifier.vocabulary)
            for kind in ("material", "shape")
        )
        color = color_word(instance.palette, classifier.opinion(instance.embedding[1], "color"), self.scores)
        return SceneObject(
            id=identity,
            label=name.noun.name,
            # What a screen shows is not the colour of the device.
            color=None if name.noun.display and color not in NEUTRAL else color,
            position=(float(centre[0]), float(centre[1]), float(centre[2])),
            size=(float(size[0]), float(size[1]), float(size[2])),
            yaw=yaw,
            confidence=name.confidence,
            material=_likeliest(MATERIALS, material),
            shape=_likeliest(SHAPES, shape),
            alternatives=name.alternatives,
            embedding=instance.vector / np.linalg.norm(instance.vector),
        )


def _picture(instance: Instance, turn: int) -> tuple[Detection, float]:
    """The best detection, then the next with more of its surroundings, then a third. A poor one is passed over."""
    best = instance.detections[0]
    good = [one for one in instance.detections if one.quality > best.quality / 3]
    return good[turn % len(good)], WIDE if turn == 1 else NEAR


def _likeliest(words: tuple[str, ...], chances: Array) -> str | None:
    return words[int(chances.argmax())] if chances.max() >= 0.5 else None
