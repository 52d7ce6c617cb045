"""Random things that happen to the objects in a home."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scene_reasoning.sim.home import Home, Room
from scene_reasoning.sim.model import Model, Thing

EVENTS = ("add", "remove", "move", "replace")
_LEAST_MOVE = 0.35


def happen(
    home: Home,
    event: str,
    candidates: Sequence[Thing],
    places: Sequence[Thing | Room],
    draw: Callable[[], Model],
    suits: Callable[[Thing], bool] = lambda thing: True,
) -> tuple[Thing | None, Thing | None]:
    """Makes an event happen to one of `candidates` or to a model from `draw`, and returns what went and what came.

    Both are None if nothing fitted.
    """
    for _ in range(12 if candidates or event == "add" else 0):
        old = None if event == "add" else candidates[int(home.rng.integers(len(candidates)))]
        on, new = places[int(home.rng.integers(len(places)))], None
        if old is None:
            new = home.find_spot(draw(), on, suits)
        elif event == "move":
            new = _elsewhere(home, old, on, suits)
        elif event == "replace":
            model = draw()
            new = home.new(model, old.world_from_model)
            if model.label == old.model.label or not (home.is_free(old.base, model.radius, [old]) and _rests(new, places) and suits(new)):
                new = None
        if new or event == "remove":
            if old:
                home.take(old)
            return old, new and home.put(new)
    return None, None


def _elsewhere(home: Home, thing: Thing, on: Thing | Room, suits: Callable[[Thing], bool]) -> Thing | None:
    least = max(_LEAST_MOVE, 2 * thing.model.radius)
    spot = home.find_spot(thing.model, on, lambda there: bool(np.linalg.norm(there.base - thing.base) > least) and suits(there))
    return spot and replace(spot, id=thing.id)


def _rests(thing: Thing, places: Sequence[Thing | Room]) -> bool:
    """Whether a thing lies wholly inside a room's walls or a support's edges."""
    for on in places:
        if isinstance(on, Room):
            if thing.base[2] == 0 and on.holds(thing.base, thing.model.radius + 0.07):
                return True
        elif (np.abs(np.linalg.solve(on.world_from_model, [*thing.base, 1])[:2]) + thing.model.radius <= on.model.size[:2] / 2).all():
            return True
    return False
