"""Training samples from shards: reversed, spliced into moves, and seen from a few of their views."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import default_collate

from scene_reasoning.networks.captioner.language import TEMPLATES, Statement
from scene_reasoning.networks.captioner.network import IGNORED, INPUTS, ChangeNetwork
from scene_reasoning.scene.frame import Array
from scene_reasoning.training.shards import Shard

Side = tuple[int, int, int]
"""A shard, a row in it, and 0 for before or 1 for after."""
_SPLICES = 0.35
"""Spliced samples that are added for each real one. Three in five show the same model twice, which is a move."""


def things_in(shards: Sequence[Shard]) -> set[str]:
    return {str(thing) for shard in shards for row in shard["statements"] for thing in row[1:] if thing}


class Samples:
    """A dataset. For validation, each index gives the same sample every time."""

    def __init__(self, shards: Sequence[Shard], network: ChangeNetwork, views: int, training: bool) -> None:
        self._shards, self._network, self._views, self._training = shards, network, views, training
        self._regions = network.blueprint.feed == "region"
        self._things = {thing: index for index, thing in enumerate(("", *network.blueprint.things))}
        self._rows = [(number, row) for number, shard in enumerate(shards) for row in range(len(shard["statements"]))]
        self._sightings: dict[tuple[int, int], list[Side]] = defaultdict(list)
        for number, row in self._rows:
            for side, model in enumerate(shards[number]["models"][row]):
                if model:
                    self._sightings[number, model].append((number, row, side))
        self._objects = [side for sides in self._sightings.values() for side in sides] if self._regions else []

    def __len__(self) -> int:
        return len(self._rows) + (int(_SPLICES * len(self._rows)) if self._objects else 0)

    def __getitem__(self, index: int) -> tuple[dict[str, Array], Statement, str]:
        rng = np.random.default_rng(int(torch.randint(2**62, ())) if self._training else index)
        if index < len(self._rows):
            number, row = self._rows[index]
            sides, statement = [(number, row, 0), (number, row, 1)], Statement(*self._shards[number]["statements"][row].tolist())
        else:
            sides, statement = self._splice(rng)
        if rng.random() < 0.5:
            sides, statement = sides[::-1], statement.reversed()
        before, after = (self._inputs(side, rng) for side in sides)
        inputs = {name: np.stack([before[name], after[name]]) for name in INPUTS}
        return _varied(inputs, rng, self._regions) if self._training else inputs, statement, statement.captions()[rng.integers(5)]

    def collate(self, samples: list[tuple[dict[str, Array], Statement, str]]) -> dict[str, Tensor]:
        inputs, statements, captions = zip(*samples, strict=True)
        things = [[IGNORED if one.type == "none" else self._things[thing] for thing in one[1:]] for one in statements]
        kinds = [list(TEMPLATES).index(one.type) for one in statements]
        batch: dict[str, Tensor] = default_collate(list(inputs))
        return batch | {"tokens": self._network.tokens(captions), "things": torch.tensor(things), "kinds": torch.tensor(kinds)}

    def _splice(self, rng: np.random.Generator) -> tuple[list[Side], Statement]:
        """Makes a move or a replace from two separate sightings, since few real regions hold both ends of a move."""
        index = int(rng.integers(len(self._objects)))
        first, near = self._objects[index], self._objects[int(np.clip(index + rng.integers(-60, 61), 0, len(self._objects) - 1))]
        twins = [side for side in self._sightings[first[0], self._model(first)] if side != first]
        second = twins[rng.integers(len(twins))] if twins and rng.random() < 0.6 else near
        old, new = (str(self._shards[number]["statements"][row, 1 + side]) for number, row, side in (first, second))
        if first == second:
            return [first, second], Statement("none")
        return [first, second], Statement("move" if self._model(first) == self._model(second) else "replace", old, new)

    def _model(self, side: Side) -> int:
        return int(self._shards[side[0]]["models"][side[1:]])

    def _inputs(self, side: Side, rng: np.random.Generator) -> dict[str, Array]:
        inputs = {name: self._shards[side[0]][name][side[1:]] for name in INPUTS}
        if self._network.blueprint.architecture.cameras:
            return inputs
        views = np.resize(rng.permutation(len(inputs["colors"])), self._views)
        return inputs | {name: inputs[name][views] for name in ("colors", "depths", "viewpoints")}


def _varied(inputs: dict[str, Array], rng: np.random.Generator, mirror: bool) -> dict[str, Array]:
    """Augments with a random light, a turn about the vertical and, if `mirror`, a flip. A room's fixed cameras must not be flipped."""
    gains = (rng.uniform(0.75, 1.2) * rng.uniform(0.93, 1.07, (2, 1)) * rng.uniform(0.96, 1.04, (2, 3))).astype(np.float32)
    colors = np.minimum(inputs["colors"] * gains[:, None, None, None], 255).astype(np.uint8)
    angle, points = rng.uniform(0, 2 * np.pi), inputs["points"].astype(np.float32)
    points[..., :2] = points[..., :2] @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)
    points[..., 3:] *= gains[:, None]
    way = rng.choice([-1, 1]) if mirror else 1
    viewpoints = inputs["viewpoints"] * np.array([1, way, 1, 1, way, 1, 1], np.float32)
    images = {"colors": colors[:, :, :, ::way].copy(), "depths": inputs["depths"][:, :, :, ::way].copy()}
    return images | {"viewpoints": viewpoints, "points": points}
