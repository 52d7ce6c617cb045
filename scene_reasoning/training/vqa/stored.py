"""Scans from a user's own stores. What a store holds, with the user's names, is taken as the truth."""

import random
from dataclasses import replace
from functools import lru_cache

from scene_reasoning.errors import StoreError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.query.network.bodies import Body
from scene_reasoning.query.network.geometry import spread
from scene_reasoning.query.network.stored import stored_body
from scene_reasoning.scene.records import Scene
from scene_reasoning.training.vqa.pool import Split
from scene_reasoning.training.vqa.recipe import Data
from scene_reasoning.training.vqa.scans import Scan, questioned, scene_of

_WANDER = 0.5
"""How far the viewer strays from where the robot stood, in metres."""


def contents(data: Data) -> list[object]:
    """What the stores hold now. It differs after a new snapshot or a new name."""
    _read.cache_clear()
    scenes = (_read(store, data.points)[0] for store in data.stores)
    return [(scene.snapshot.id, [thing.label for thing in scene.objects]) for scene in scenes]


@lru_cache(maxsize=16)
def _read(store: str, most: int) -> tuple[Scene, list[Body]]:
    with SceneMemory(store, create=False) as memory:
        if not (scene := memory.scene()) or len(scene.objects) < 2:
            raise StoreError(f"The store {store} holds fewer than two objects. Let the robot look around first.")
        bodies = [stored_body(thing, scene) for thing in scene.objects]
    return scene, [replace(body, points=spread(body.points, min(most, len(body.points)))) for body in bodies]


def room_scans(data: Data, split: Split, manipulated: bool, number: int) -> list[Scan]:
    """A scan of the objects nearest to a random one. All splits use the same stores, with other centres and other questions."""
    if manipulated:
        return []
    rng = random.Random(f"{data.seed} {split} {number}")
    scene, bodies = _read(data.stores[number % len(data.stores)], data.points)
    centre = complex(*rng.choice(bodies).record.position[:2])
    near = sorted(bodies, key=lambda body: abs(complex(*body.record.position[:2]) - centre))[: rng.randint(*data.things)]
    x, y, z = scene.snapshot.map_from_camera[:3, 3].tolist()
    viewer = (x + rng.uniform(-_WANDER, _WANDER), y + rng.uniform(-_WANDER, _WANDER), z)
    truth = scene_of([replace(body.record, alternatives=(), confidence=1.0, embedding=None) for body in near], viewer, scene.floor)
    return [questioned(f"{split}-{number}", truth, [(body.record.id, body) for body in near], data.rounds, data.seed)]
