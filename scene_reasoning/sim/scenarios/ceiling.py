"""The change captioning paper's protocol: three to five objects on a floor, eight ceiling cameras, and one event a pair."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from scene_reasoning.errors import ModelError
from scene_reasoning.sim.assets import Asset
from scene_reasoning.sim.events import EVENTS, happen
from scene_reasoning.sim.home import HEIGHT, Home, Room
from scene_reasoning.sim.layout import furnish
from scene_reasoning.sim.model import Model, Thing
from scene_reasoning.sim.objects import ON_FLOORS, ON_TABLES
from scene_reasoning.sim.render import Lens, look_at
from scene_reasoning.sim.scenario import Scenario, Shot, Visit

LENS = Lens(960, 720, 700.0)
_LONGEST_SIDE = (0.12, 0.65)
_JITTER = 0.1
_POSTS = ((-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0))
_LEAST_MODELS = 10


def floor_objects(assets: Sequence[Asset]) -> list[Asset]:
    """Those that the protocol draws from: large enough to show from the ceiling, and small enough to carry."""
    return [asset for asset in assets if asset.kind == "object" and _LONGEST_SIDE[0] <= asset.longest_side <= _LONGEST_SIDE[1]]


def ceiling(seed: int, assets: Sequence[Asset] | None = None, rounds: int = 2) -> Scenario:
    """One room with five pairs a round, each pair's after being the next one's before. Without `assets`, objects are procedural."""
    rng = np.random.default_rng(seed)
    room = Room(0, 0, *rng.uniform(3.2, 4.0, 2))
    home = Home([room], rng)
    furnish(home, room, list(rng.choice(["cabinet", "television", "armchair", "nightstand", "chair", "stool"], 3, replace=False)))
    furniture, pool = home.things, floor_objects(assets or [])
    if assets is not None and len(pool) < _LEAST_MODELS:
        raise ModelError(f"The catalogue has {len(pool)} objects of {_LONGEST_SIDE[0]} to {_LONGEST_SIDE[1]} m; it needs {_LEAST_MODELS}.")
    deck = cycle(rng.permutation(len(pool)))

    def draw() -> Model:
        return pool[next(deck)].model if pool else home.draw(ON_TABLES | ON_FLOORS)

    def navigable(thing: Thing) -> bool:
        """A robot could stand there, were it not for the loose objects."""
        return room.holds(thing.base, 0.4) and home.is_free(thing.base, 0.2, [t for t in home.things if t not in furniture])

    def act(event: str) -> None:
        loose = [thing for thing in home.things if thing not in furniture]
        if event != "none" and not any(any(happen(home, event, loose, [room], draw, navigable)) for _ in range(20)):
            raise ModelError(f"Room {seed} has no space to {event} an object. Add smaller objects to the catalogue.")

    def look(number: int, event: str | None) -> Visit:
        shots = []
        for k, (x, y) in enumerate(_POSTS):
            eye = np.array([x * (room.width / 2 - 0.2), y * (room.depth / 2 - 0.2), HEIGHT - 0.15]) + rng.uniform(-_JITTER, _JITTER, 3)
            shots.append(Shot(60.0 * number + 0.01 * k, look_at(eye, (0, 0, 0)), home.things, camera=f"ceiling{k}"))
        return Visit(shots, event)

    # From four objects, one add and one remove a round keep the count between three and five.
    for _ in range(4):
        act("add")
    visits = [look(0, None)]
    for event in (str(event) for _ in range(rounds) for event in rng.permutation([*EVENTS, "none"])):
        act(event)
        visits.append(look(len(visits), event))
    return Scenario("ceiling", seed, home, visits, LENS, all_required=True)
