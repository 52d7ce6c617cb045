"""Scans of simulated rooms, plain and manipulated."""

import random
from collections.abc import Sequence

import numpy as np

from scene_reasoning.training.vqa.manipulation import variants
from scene_reasoning.training.vqa.pool import Item, Split
from scene_reasoning.training.vqa.recipe import Data
from scene_reasoning.training.vqa.rooms import plain_room
from scene_reasoning.training.vqa.scans import Scan, questioned, scene_of
from scene_reasoning.training.vqa.sensing import complete, perceived


def stock(pool: Sequence[Item], split: Split, rng: random.Random) -> list[Item]:
    """The items that one room is made from. In validation and test rooms, half are models that training never sees."""
    known = [item for item in pool if item.split == "train"]
    own = [item for item in pool if item.split == split]
    return known if split == "train" or not own else own + rng.sample(known, min(len(own), len(known)))


def room_scans(pool: Sequence[Item], data: Data, split: Split, manipulated: bool, number: int) -> list[Scan]:
    """One plain room, or its variants. The splits share no room."""
    rng = random.Random(f"{data.seed} {split} {number}")
    items = stock(pool, split, rng)
    room, viewer = plain_room(items, rng, rng.randint(*data.things))
    scans = []
    for index, layout in enumerate(variants(room, items, rng) if manipulated else [room], manipulated):
        seen = list((perceived if data.partial else complete)(layout, data.points, np.random.default_rng(rng.getrandbits(64))))
        truth = scene_of([placed.truth for placed in layout], viewer, 0.0)
        if seen:
            scans.append(questioned(f"{split}-{number}-{index}", truth, seen, data.rounds, data.seed))
    return scans
