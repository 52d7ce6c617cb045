"""Simulated pairs become shards of the network's inputs, with what is true of each."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt, StringConstraints

from scene_reasoning.change.regions import Feed, Observation, Region, around, find_regions
from scene_reasoning.config import Settings
from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import VisibilityTest
from scene_reasoning.networks.captioner.language import Statement
from scene_reasoning.scene.frame import Array
from scene_reasoning.sim.mesh import moved
from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.scenario import Scenario
from scene_reasoning.training.captioning.setups import NAME, PAPER, catalog, scenario
from scene_reasoning.training.recipes import Section
from scene_reasoning.training.shards import Shard, make_shards, read_shards

Counts = Annotated[dict[Annotated[str, StringConstraints(pattern=NAME)], PositiveInt], Field(min_length=1)]
"""For each set-up, its number of shards of ten pairs."""
PaperCounts = Annotated[dict[Annotated[str, StringConstraints(pattern=PAPER)], PositiveInt], Field(min_length=1)]
"""Only the paper's set-ups have one change a pair."""
_MOST_UNCHANGED = 4
"""At most this many unchanged regions of a training pair are kept, as negative examples."""


class Data(Section):
    """The `data` section of a captioning recipe."""

    feed: Literal["region", "room"] = "region"
    width: int = Field(default=640, ge=64, le=1920, description="Of the rendered images")
    size: int = Field(default=48, ge=16, le=256, multiple_of=16, description="Of the network's images")
    views: int = Field(default=6, ge=1, le=8)
    points: int = Field(default=256, ge=16)
    train: Counts
    valid: Counts
    test: PaperCounts

    def folder(self, root: Path, split: str, setup: str) -> Path:
        return root / f"{self.feed}-{self.width}-{self.size}-{self.views}-{self.points}" / split / setup


class Sample(NamedTuple):
    """The network's inputs for one region before and after, with the things that left it and came to it."""

    pair: int
    region: Region
    before: dict[str, Array]
    after: dict[str, Array]
    gone: Sequence[Thing]
    came: Sequence[Thing]


def write(data: Data, root: Path, split: str, setup: str, assets: Path | None, jobs: int) -> int:
    """Makes the shards that are missing, and returns how many."""
    origin = {"models": [(asset.path.name, asset.kind, asset.label, asset.color) for asset in catalog(assets)]}
    make = partial(make_shard, data, setup, split, assets)
    return make_shards(data.folder(root, split, setup), getattr(data, split)[setup], make, origin, jobs)


def read(data: Data, root: Path, split: str, setup: str) -> list[Shard]:
    return read_shards(data.folder(root, split, setup), getattr(data, split)[setup])


def make_shard(data: Data, setup: str, split: str, assets: Path | None, number: int) -> Shard:
    """A test shard has every candidate region, and one true statement for each pair. Other shards have one statement for each region."""
    scene = scenario(setup, split, number, assets, data.width, crowded=data.feed == "region" and split != "test")
    feed, rng = Feed(data.size, data.views, data.points), np.random.default_rng([scene.seed, 3])
    ends = differences(scene)
    samples: list[Sample] = []
    for pair, (before, after) in enumerate(pairwise(_observations(scene, feed))):
        if data.feed == "room":
            samples.append(Sample(pair, Region(np.zeros(3), 0.0), before.of_room(), after.of_room(), *ends[pair]))
            continue
        regions = find_regions(VisibilityTest(view, _likest(view, before.views)) for view in after.views)
        if split != "test":
            still = [thing for thing in scene.visits[pair].shots[-1].things if thing not in ends[pair][0] and thing.model.radius < 0.4]
            regions = _for_learning([*regions, *map(_region_of, still)], *ends[pair], rng)
        for region in regions:
            if (then := before.of_region(region)) and (now := after.of_region(region)):
                samples.append(Sample(pair, region, then, now, *(_within(things, region) for things in ends[pair])))
    truths = ends if split == "test" else [(sample.gone, sample.came) for sample in samples]
    inputs = {name: np.array([(one.before[name], one.after[name]) for one in samples]) for name in (samples[0].before if samples else ())}
    return inputs | {
        "pairs": np.array([sample.pair for sample in samples]),
        "centres": np.array([sample.region.centre for sample in samples]),
        "statements": np.array([statement(*truth) for truth in truths]),
        "models": np.array([[_model_key(things) for things in truth] for truth in truths]),
    }


def differences(scene: Scenario) -> list[tuple[list[Thing], list[Thing]]]:
    """For each pair of visits, the things that left and those that appeared."""
    return [(_missing(a, b), _missing(b, a)) for a, b in pairwise(visit.shots[-1].things for visit in scene.visits)]


def statement(gone: Sequence[Thing], came: Sequence[Thing]) -> Statement:
    old, new = (" ".join(f"{things[0].model.color} {things[0].model.label}".lower().split()) if things else "" for things in (gone, came))
    if gone and came:
        return Statement("move" if gone[0].model is came[0].model else "replace", old, new)
    return Statement("remove" if gone else "add" if came else "none", old, new)


def _observations(scene: Scenario, feed: Feed) -> Iterator[Observation]:
    for visit in range(len(scene.visits)):
        yield Observation([View(frame, frame.map_from_camera, Settings().max_range) for frame in scene.frames(visit)], feed)


def _likest(view: View, others: Sequence[View]) -> View:
    return min(others, key=lambda other: float(np.linalg.norm(other.pose[:3, 3] - view.pose[:3, 3])))


def _missing(things: Sequence[Thing], others: Sequence[Thing]) -> list[Thing]:
    return [thing for thing in things if thing not in others]


def _region_of(thing: Thing) -> Region:
    return around(moved(thing.world_from_model, thing.model.mesh.bounds))


def _within(things: Sequence[Thing], region: Region) -> list[Thing]:
    return [thing for thing in things if np.linalg.norm(thing.centre - region.centre) < max(region.radius, thing.model.radius)]


def _for_learning(regions: Sequence[Region], gone: Sequence[Thing], came: Sequence[Thing], rng: np.random.Generator) -> list[Region]:
    """The regions with exactly one change, which one caption can describe, and a few unchanged ones."""
    changes = [max(len(_within(gone, region)), len(_within(came, region))) for region in regions]
    unchanged = [regions[index] for index in rng.permutation(len(regions)) if not changes[index]]
    return [region for region, count in zip(regions, changes, strict=True) if count == 1] + unchanged[:_MOST_UNCHANGED]


def _model_key(things: Sequence[Thing]) -> int:
    """Equal for two sightings of one model, and 0 for none."""
    return zlib.crc32(f"{things[0].model.color} {things[0].model.label} {things[0].model.size.round(4)}".encode()) if things else 0
