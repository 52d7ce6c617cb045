"""A room as perception would list it: objects seen from one side, partly hidden, misplaced, missed, split or imagined."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.boxes import bottom
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.transforms import turn, upright_box
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.training.vqa.pool import Placed

NOTHING = 0
"""The true id of a scrap that is no object."""
_MISSED, _HIDDEN, _SPLIT, _SCRAPS = 0.03, 0.3, 0.08, 0.06
"""The chance for each object. Only those over `_LARGE` metres are split."""
_LARGE = 0.8
_POSE_ERROR = (0.015, 0.015, 0.005)


def _in_room(points: Array, thing: SceneObject) -> Array:
    moved = points.copy()
    moved[:, :3] = points[:, :3] @ turn(thing.yaw)[:3, :3].T + (*thing.position[:2], bottom(thing))
    return moved


def _parted(points: Array, share: float, rng: Generator) -> tuple[Array, Array]:
    """Cuts the points with a random plane into `share` of them and the rest. Both parts keep their order."""
    depths = points[:, :3] @ rng.normal(0, (1, 1, 0.4))
    first = depths <= np.sort(depths)[int(share * (len(depths) - 1))]
    return points[first], points[~first]


def _boxed(sight: Body, points: Array, most: int) -> Body:
    centre, size, yaw = upright_box(points[:, :3])
    if (
        any(load_vocabulary().is_a(sight.record.label, kind) for kind in ("seat", "table", "bed"))
        and (top := centre[2] + size[2] / 2) < 1.5
    ):
        # Perception extends the boxes of seats, tables and beds down to the floor.
        centre[2], size[2] = top / 2, abs(top)
    return Body(replace(sight.record, position=tuple(centre.tolist()), size=tuple(size.tolist()), yaw=yaw), points[:most], sight.palette)


def perceived(room: Sequence[Placed], most: int, rng: Generator) -> Iterator[tuple[int, Body]]:
    """Each body, of `most` points or fewer, with the id of the true object that it is."""
    for item, thing in room:
        sights = [item.sights[index] for index in rng.permutation(len(item.sights))[: rng.integers(1, 3)]]
        points = _in_room(rng.permutation(np.concatenate([sight.points for sight in sights]))[: max(most, 128)], thing)
        points[:, :3] += rng.normal(0, _POSE_ERROR)
        missed, hidden, split, scrap = rng.random(4) < (_MISSED, _HIDDEN, _SPLIT * (max(thing.size) > _LARGE), _SCRAPS)
        if hidden or split:
            points, rest = _parted(points, rng.uniform(0.6, 0.9), rng)
            if split and len(rest):
                yield NOTHING, _boxed(sights[-1], rest, most)
        if scrap:
            other = room[int(rng.integers(len(room)))].item.sights[0]
            guesses = tuple((name, 0.3 * chance) for name, chance in other.record.alternatives[1:]) or other.record.alternatives
            doubtful = (
                replace(other.record, label=guesses[0][0], confidence=guesses[0][1], alternatives=guesses) if guesses else other.record
            )
            yield NOTHING, _boxed(replace(other, record=doubtful), _parted(points, 0.15, rng)[0], most)
        if not missed:
            yield thing.id, _boxed(sights[0], points, most)


def complete(room: Sequence[Placed], most: int, rng: Generator) -> Iterator[tuple[int, Body]]:
    """The paper's input: every object, with its true box."""
    for item, thing in room:
        sight = item.sights[0]
        points = _in_room(rng.permutation(np.concatenate([one.points for one in item.sights]))[:most], thing)
        yield thing.id, Body(replace(sight.record, position=thing.position, size=thing.size, yaw=thing.yaw), points, sight.palette)
