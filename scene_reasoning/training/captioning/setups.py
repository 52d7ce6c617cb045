"""The rooms and objects of a set-up, and the visits that happen there."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from scene_reasoning.errors import ModelError
from scene_reasoning.sim.assets import Asset, read_catalog
from scene_reasoning.sim.events import happen
from scene_reasoning.sim.home import Home, Room
from scene_reasoning.sim.layout import close_view, furnish
from scene_reasoning.sim.model import Model, Thing
from scene_reasoning.sim.objects import ON_FLOORS, ON_TABLES
from scene_reasoning.sim.render import Lens
from scene_reasoning.sim.scenario import Scenario, Shot, Visit
from scene_reasoning.sim.scenarios.ceiling import Studio, floor_objects

PAPER = r"^s([1-9]\d*)_o([1-9]\d+)$"
"""The paper's set-ups under ceiling cameras. s2_o10 has two rooms and ten objects."""
NAME = rf"{PAPER}|^robot$"
"""`robot` is one to three close views of a table, with errors of pose."""
SPLITS = ("train", "valid", "test")
PAIRS = 10
"""In each scenario."""
_CROWD = 16
_RESIDUAL_POSE_ERROR = (0.012, 0.5)
"""The pose error that remains after alignment, in metres and degrees."""


class Entry(NamedTuple):
    """An object that a set-up may use. Its model is loaded when first drawn."""

    label: str
    color: str | None
    load: Callable[[], Model]


def scenario(setup: str, split: str, number: int, assets: Path | None, width: int, crowded: bool = False) -> Scenario:
    """As in the paper, the splits share rooms and objects but no seed. A `crowded` pair has many changes, which saves rendering."""
    seed = zlib.crc32(setup.encode()) << 40 | SPLITS.index(split) << 32 | number
    rng, match = np.random.default_rng(seed), re.match(PAPER, setup)
    if not match:
        return _tables(seed, _drawer(_small_objects(assets), rng), rng, Lens(width, width * 3 // 4, 0.82 * width))
    room, shells = number % int(match[1]), [asset for asset in catalog(assets) if asset.kind == "room"]
    studio = Studio(np.random.default_rng(room), shells[room % len(shells)].model.mesh if shells else None)
    studio.home.rng, draw = rng, _drawer(objects_of(int(match[2]), assets), rng)
    visits = []
    for step in range(PAIRS + 1 if crowded else 0):
        _stir(lambda: studio.loose, lambda event, things: studio.attempt(event, things, draw), _CROWD, rng)
        visits.append(studio.look(step))
    lens = Lens(width, width * 3 // 4, 0.73 * width)
    return Scenario(setup, seed, studio.home, visits or studio.visits(draw, PAIRS // 5), lens, all_required=True)


def objects_of(count: int, assets: Path | None) -> list[Entry]:
    """The first ten are five classes in two colours each, as the paper's are. A smaller set is part of every larger one."""
    rng, entries = np.random.default_rng(0), _entries(floor_objects(catalog(assets))) if assets else _procedural()
    entries = [entries[index] for index in rng.permutation(len(entries))]
    classes: dict[str, dict[str | None, Entry]] = defaultdict(dict)
    for entry in entries:
        classes[entry.label].setdefault(entry.color, entry)
    first = [entry for colors in classes.values() if len(colors) > 1 for entry in list(colors.values())[:2]][:10]
    if len(entries) < count:
        raise ModelError(f"The set-up needs {count} objects with a colour, of 0.12 to 0.65 m, but there are {len(entries)}.")
    return [*first, *(entry for entry in entries if entry not in first)][:count]


def _small_objects(assets: Path | None) -> list[Entry]:
    return [*_procedural(), *_entries([asset for asset in catalog(assets) if asset.kind == "object" and asset.longest_side < 0.35])]


@lru_cache(maxsize=1)
def catalog(assets: Path | None) -> list[Asset]:
    return read_catalog(assets) if assets else []


def _entries(assets: Sequence[Asset]) -> list[Entry]:
    def entry(asset: Asset) -> Entry:
        return Entry(asset.label, asset.color, lambda: asset.model)

    return [entry(asset) for asset in assets if asset.color]


@lru_cache(maxsize=1)
def _procedural() -> list[Entry]:
    kinds = ON_TABLES | ON_FLOORS

    def entry(label: str, color: str) -> Entry:
        rng = np.random.default_rng(zlib.crc32(f"{color} {label}".encode()))
        return Entry(label, color, lru_cache(lambda: kinds[label].make(label, rng, color)))

    return [entry(label, color) for label, kind in kinds.items() for color in kind.colors.split()]


def _drawer(entries: Sequence[Entry], rng: Generator) -> Callable[[], Model]:
    return lambda: entries[int(rng.integers(len(entries)))].load()


def _stir(loose: Callable[[], list[Thing]], attempt: Callable[[str, list[Thing]], object], count: int, rng: Generator) -> None:
    """Something happens to most objects, and new ones bring their number back to `count`."""
    for thing in loose():
        if (event := str(rng.choice(["remove", "replace", "none"], p=[0.4, 0.4, 0.2]))) != "none":
            attempt(event, [thing])
    for _ in range(count - len(loose())):
        attempt("add", [])


def _tables(seed: int, draw: Callable[[], Model], rng: Generator, lens: Lens) -> Scenario:
    room = Room(0, 0, *rng.uniform(3.6, 5.0, 2))
    home = Home([room], rng)
    furnish(home, room, [str(rng.choice(["table", "desk", "sofa", "cabinet"])), "chair", "stool"])
    furniture, support, visits = home.things, home.supports(room)[0], []
    for step in range(PAIRS + 1):
        _stir(
            lambda: [thing for thing in home.things if thing not in furniture],
            lambda event, things: happen(home, event, things, [support], draw),
            int(rng.integers(3, 7)),
            rng,
        )
        views = [close_view(support, rng, aside) for aside in rng.uniform(-0.5, 0.5, rng.integers(1, 4))]
        visits.append(Visit([Shot(60.0 * step + k, view, home.things) for k, view in enumerate(views)]))
    return Scenario("robot", seed, home, visits, lens, _RESIDUAL_POSE_ERROR, all_required=True)
