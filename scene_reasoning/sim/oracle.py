"""The simulator's true masks and labels in place of the pretrained models, so that the object logic runs without any network."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import cv2
import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.perception.models import Crop, Models, Proposal, Window
from scene_reasoning.perception.text import TextEncoder
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.sim.people import PERSON
from scene_reasoning.sim.render import STRUCTURE, cast
from scene_reasoning.sim.scenario import Scenario, Shot

_SHARED, _NOUN, _INDIVIDUAL = 0.8, 0.3, 0.5
"""The parts of an embedding. As with SigLIP's, most of it is common to all pictures."""


class Oracle:
    """A `Segmenter` and an `Embedder` that look a view up by its stamp: `SceneMemory(store, models=Oracle(scenario).models)`."""

    def __init__(self, *scenarios: Scenario) -> None:
        self._shots: dict[int, tuple[Scenario, Shot]] = {}
        self.ids = lru_cache(maxsize=64)(self._ids)
        for scenario in scenarios:
            self.note(scenario, (shot for visit in scenario.visits for shot in visit.shots))

    def note(self, scenario: Scenario, shots: Iterable[Shot]) -> None:
        self._shots |= {shot.stamp: (scenario, shot) for shot in shots}
        self.ids.cache_clear()

    def models(self, _: Settings) -> Models:
        return Models(self, self)

    def _ids(self, stamp: int, shape: tuple[int, int]) -> Array:
        """The id of the thing at each pixel of a view."""
        scenario, shot = self._shots[stamp]
        instances = [*(thing.instance for thing in shot.things), *shot.people, *scenario.home.structure]
        lens = scenario.lens._replace(width=shape[1], height=shape[0], focal=scenario.lens.focal * shape[1] / scenario.lens.width)
        ids: Array = np.array([*(one.id for one in instances), STRUCTURE])[cast(instances, shot.world_from_camera, lens)[0].owner]
        return ids

    def encode(self, window: Window) -> Array:
        ids = self.ids(window.view.stamp, window.view.shape)
        return ids[window.top : window.top + window.height, window.left : window.left + window.width]

    def around(self, features: Array, pixels: Array, shape: tuple[int, int]) -> list[Proposal]:
        return [_proposal(features, features[row, column]) for row, column in pixels for _ in range(3)]

    def within(self, features: Array, boxes: Array, shape: tuple[int, int]) -> list[Proposal]:
        def fill(identity: int, box: Array) -> float:
            left, top, width, height = cv2.boundingRect((features == identity).view(np.uint8))
            return -float(np.abs(box - (left, top, left + width, top + height)).sum())

        return [
            _proposal(features, max(np.unique(features[box[1] : box[3], box[0] : box[2]]), key=lambda one: fill(one, box))) for box in boxes
        ]

    def embed(self, crops: Sequence[Crop]) -> Array:
        return np.array([[self._vector(crop)] * 2 for crop in crops], np.float32)

    def _vector(self, crop: Crop) -> Array:
        view, mask, _ = crop
        ids, counts = np.unique(self.ids(view.stamp, view.shape)[mask], return_counts=True)
        model = next((thing.model for thing in self._shots[view.stamp][1].things if thing.id == ids[counts.argmax()]), None)
        if model is None:
            level = np.median(view.normals[mask] @ view.pose[2, :3]) > 0.5
            label, looks = "person" if ids[counts.argmax()] == PERSON else "floor" if level else "wall", ""
        else:
            label, looks = model.label, f"{model.color} {model.label} {model.size}"
        noun = self._text.embed([load_vocabulary()[label].name])[0] - self._centre
        shared, individual = (np.random.default_rng([*seed.encode(), 0]).standard_normal(len(noun)) for seed in ("picture", looks))
        parts = [part / np.linalg.norm(part) for part in (shared, noun, individual)]
        vector: Array = np.array([_SHARED, _NOUN, _INDIVIDUAL]) @ parts
        return vector / np.linalg.norm(vector)

    @cached_property
    def _text(self) -> TextEncoder:
        return TextEncoder(Settings())

    @cached_property
    def _centre(self) -> Array:
        centre: Array = self._text.embed(list(load_vocabulary())).mean(axis=0)
        return centre


def _proposal(ids: Array, identity: int) -> Proposal:
    return Proposal(ids == identity, 0.97, 0.97)
