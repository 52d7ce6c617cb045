"""Compositional scene manipulation: puts other objects into a room's layout, so that answers cannot be guessed from common sense."""

import math
import random
from collections.abc import Iterator, Sequence

import numpy as np

from scene_reasoning.scene.boxes import bottom, cover, top
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.relations import CONTACT
from scene_reasoning.training.vqa.pool import Item, Placed
from scene_reasoning.training.vqa.rooms import overlap

VARIANTS = 10
MOST_RATIO = 1.5
"""Of the larger box's volume to the smaller's."""
_TRIES = 6
_REUSED = 0.6
"""The chance that a second copy of an item gets the same replacement as the first. Counting questions need such repeats."""


def _rests_on(thing: SceneObject, base: SceneObject) -> bool:
    return base.id != thing.id and abs(bottom(thing) - top(base)) < CONTACT / 4 and cover(thing, base) >= 0.5


def _swapped(room: Sequence[Placed], place: int, item: Item) -> list[Placed] | None:
    """The room with one object replaced, and what stood on it put on the new one. None if something would fall or newly overlap."""
    old = room[place].truth
    changed, pending = {place: item.at(old.id, *old.position[:2], bottom(old), old.yaw)}, [place]
    lift = item.truth.size[2] - old.size[2]
    for below in pending:
        for index, (rider, thing) in enumerate(room):
            if index not in changed and _rests_on(thing, room[below].truth):
                changed[index] = rider.at(thing.id, *thing.position[:2], bottom(thing) + lift, thing.yaw)
                pending.append(index)
                if not _rests_on(changed[index].truth, changed[below].truth):
                    return None
    if any(_rests_on(old, base) and not _rests_on(changed[place].truth, base) for _, base in room):
        return None
    new = [changed.get(index, placed) for index, placed in enumerate(room)]
    pairs = ((one, other) for one in changed for other in range(len(room)) if other != one)
    return None if any(overlap(new[a].truth, new[b].truth) and not overlap(room[a].truth, room[b].truth) for a, b in pairs) else new


def variants(room: Sequence[Placed], pool: Sequence[Item], rng: random.Random) -> Iterator[list[Placed]]:
    """Up to VARIANTS. Each object keeps its place and heading. A variant in which under half could be replaced is discarded."""
    volumes = np.array([math.prod(item.truth.size) for item in pool])
    choices = []
    for _, thing in room:
        volume = math.prod(thing.size)
        alike = np.flatnonzero((volumes <= volume * MOST_RATIO) & (volume <= volumes * MOST_RATIO)).tolist()
        choices.append([pool[index] for index in alike if pool[index].truth.label != thing.label])
    for _ in range(VARIANTS):
        variant, chosen = list(room), dict[str, Item]()
        for place in rng.sample(range(len(room)), len(room)):
            label = room[place].truth.label
            again = [item for item in choices[place] if label in chosen and item.truth.label == chosen[label].truth.label]
            items = again if again and rng.random() < _REUSED else choices[place]
            for item in rng.sample(items, min(len(items), _TRIES)):
                if swapped := _swapped(variant, place, item):
                    variant, chosen[label] = swapped, item
                    break
        if 2 * sum(new.item is not old.item for new, old in zip(variant, room, strict=True)) >= len(room):
            yield variant
