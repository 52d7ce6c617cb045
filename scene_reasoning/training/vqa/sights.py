"""Fills the pool: each model is shown to the simulated camera, and perception says what it sees."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from scene_reasoning.config import Settings
from scene_reasoning.geometry.view import View
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.perception.backends.loading import load_models
from scene_reasoning.perception.detections import lift
from scene_reasoning.query.grounding.nouns import Nouns
from scene_reasoning.query.lexicon import values_of
from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene import usual
from scene_reasoning.scene.frame import Frame
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.sim.assets import read_catalog
from scene_reasoning.sim.furniture import FURNITURE
from scene_reasoning.sim.home import Home, Room
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.model import Model, Thing
from scene_reasoning.sim.objects import ON_FLOORS, ON_TABLES
from scene_reasoning.sim.render import Lens, look_at, render
from scene_reasoning.sim.sensor import noisy_color, noisy_depth
from scene_reasoning.training.vqa.pool import Item

_COLORS_A_KIND = 3
_LENS = Lens(320, 240, 330.0)
_BUILT_IN = ("door", "window", "curtain", "rug", "ceiling light", "room divider")
"""Parts of the room, like its floor and walls. No question is about them."""


def models(assets: Path | None) -> list[tuple[str, Callable[[], Model]]]:
    """The simulator's own and a catalogue's, each with its name."""
    found: list[tuple[str, Callable[[], Model]]] = []
    for label, kind in (ON_TABLES | ON_FLOORS | FURNITURE).items():
        rng = np.random.default_rng(list(label.encode()))
        for color in rng.permutation(sorted(set(kind.colors.split()))).tolist()[:_COLORS_A_KIND]:
            found.append((f"{color} {label}", partial(kind.make, label, np.random.default_rng(rng.integers(2**32)), color)))
    return found + [(asset.path.stem, partial(getattr, asset, "model")) for asset in (read_catalog(assets) if assets else ())]


class _Studio:
    def __init__(self) -> None:
        settings = Settings(threads=torch.get_num_threads())
        self._perceiver = Perceiver(settings, load_models(settings), lambda _: self._view)

    def sight(self, model: Model, rng: Generator) -> Body | None:
        """What perception makes of a model, seen from a random angle at its front in a bare room, with the true mask."""
        home, diagonal = Home([Room(0, 0, 10, 10)], rng), float(np.linalg.norm(model.size))
        reach, side = max(0.5, diagonal * rng.uniform(1.4, 2.2)), rng.uniform(-1.2, 1.2) - np.pi / 2
        tilt = rng.uniform(0.35, 0.85) if diagonal < 1 else np.arcsin((rng.uniform(1.2, 1.8) - model.size[2] / 2) / reach / 1.2)
        centre, reach = np.array([0, 0, model.size[2] / 2]), min(reach, 3.8)
        camera = look_at(centre + reach * np.array([np.cos(side) * np.cos(tilt), np.sin(side) * np.cos(tilt), np.sin(tilt)]), centre)
        lamp = (*(camera[:2, 3] + rng.uniform(-0.8, 0.8, 2)), 2.35)
        shown = render([Thing(1, model, pose()).instance, *home.structure], [lamp], camera, _LENS)
        color = noisy_color(shown, rng.uniform(0.88, 1.12) * rng.uniform(0.97, 1.03, 3), rng)
        self._view = View(Frame("camera", 0, color, noisy_depth(shown, rng), _LENS.intrinsics, camera), camera, 6.0)
        if (look := lift(self._view, shown.ids == 1)) is None:
            return None
        (instance,) = self._perceiver.named([Instance.of([look])])
        points = np.hstack([look.points, color[look.pixels] / 255])
        return Body(self._perceiver.describe(0, instance, None), rng.permutation(points), instance.palette)


_studio = cache(_Studio)


def _truth(model: Model) -> SceneObject | None:
    """A model's true attributes, in the vocabulary's words. A catalogue gives no shape, so only a class with one fixed shape has it."""
    vocabulary = load_vocabulary()
    label = Nouns([], vocabulary, None).head(model.label)
    if label is None or label in _BUILT_IN or vocabulary[label].abstract:
        return None
    shapes = [model.shape] if model.shape else usual.table("shape").get(label, [])
    length, width, height = model.size.tolist()
    thing = SceneObject(0, label, model.color, (0.0, 0.0, height / 2), (length, width, height))
    return replace(thing, material=min(values_of(model.material or ""), default=None), shape=shapes[0] if len(shapes) == 1 else None)


def items(named: Sequence[tuple[str, Callable[[], Model]]], views: int, seed: int) -> Iterator[Item]:
    """Leaves out a model that has no noun in the vocabulary, or too little depth to be found."""
    for name, load in named:
        rng, model = np.random.default_rng([seed, *name.encode()]), load()
        if (truth := _truth(model)) and (sights := [body for _ in range(views) if (body := _studio().sight(model, rng))]):
            yield Item(name, truth, sights)
