"""The networks behind one door: masks for a region, embeddings for looks, and words for instances."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.perception.color import color_word
from scene_reasoning.perception.encoder import ImageEncoder, crop
from scene_reasoning.perception.instances import Instance
from scene_reasoning.perception.looks import Look
from scene_reasoning.perception.naming import Name, Namer
from scene_reasoning.perception.segmenter import Segmenter
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import MATERIALS, SHAPES, SceneObject
from scene_reasoning.scene.view import View


class Perceiver:
    def __init__(self, settings: Settings, views: Callable[[int], View]) -> None:
        self.namer, self.segmenter, self._encoder, self._views = Namer(settings), Segmenter(settings), ImageEncoder(settings), views
        self.name: Callable[[Instance | Look], Name] = lru_cache(maxsize=256)(self._name)

    def embed(self, looks: Iterable[Look]) -> None:
        if waiting := [look for look in looks if look.embedding is None]:
            vectors = self._encoder.embed([crop(self._views(look.keyframe).picture, look.mask) for look in waiting])
            for look, vector in zip(waiting, vectors, strict=True):
                whole, focused = vector
                share = 0.5 * look.outline.prominence
                look.embedding = np.stack([share * whole + (1 - share) * focused, focused])

    def _name(self, thing: Instance | Look) -> Name:
        if isinstance(thing, Look):
            self.embed([thing])
            thing = Instance.of([thing])
        return self.namer.name(thing.vector, thing.length, thing.cut)

    def floor_chance(self, look: Look) -> float:
        """Judged without the surroundings, which are mostly furniture."""
        self.embed([look])
        return self.namer.name(Instance.of([look]).embedding[1], look.length, cut=True).floor

    def describe(self, identity: int, instance: Instance) -> SceneObject:
        """In the world frame, without its times."""
        name, (centre, size, yaw), focused = self.name(instance), instance.box, instance.embedding[1]
        return SceneObject(
            id=identity,
            label=name.noun.name,
            color=color_word(instance.palette, self.namer.opinion(focused, "color")),
            position=(float(centre[0]), float(centre[1]), float(centre[2])),
            size=(float(size[0]), float(size[1]), float(size[2])),
            yaw=yaw,
            confidence=name.confidence,
            material=_likeliest(MATERIALS, self.namer.opinion(focused, "material")),
            shape=_likeliest(SHAPES, self.namer.opinion(focused, "shape")),
            alternatives=name.alternatives,
            embedding=instance.vector / np.linalg.norm(instance.vector),
        )


def _likeliest(words: tuple[str, ...], chances: Array) -> str | None:
    return words[int(chances.argmax())] if chances.max() >= 0.5 else None
