"""The change captioning paper's protocol: three to five objects on a floor, eight ceiling cameras, and one event a pair."""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
from numpy.random import Generator

from scene_reasoning.errors import ModelError
from scene_reasoning.sim.assets import Asset
from scene_reasoning.sim.events import EVENTS, happen
from scene_reasoning.sim.home import HEIGHT, Home, Room
from scene_reasoning.sim.layout import furnish
from scene_reasoning.sim.mesh import Mesh, pose
from scene_reasoning.sim.model import Model, Thing
from scene_reasoning.sim.objects import ON_FLOORS, ON_TABLES
from scene_reasoning.sim.render import Hits, Instance, Lens, look_at
from scene_reasoning.sim.scenario import Scenario, Shot, Visit

LENS = Lens(960, 720, 700.0)
_LONGEST_SIDE = (0.12, 0.65)
_JITTER = 0.1
_POSTS = ((-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0))
_LEAST_MODELS = 10


def floor_objects(assets: Sequence[Asset]) -> list[Asset]:
    """Those that the protocol draws from: large enough to show from the ceiling, and small enough to carry."""
    return [asset for asset in assets if asset.kind == "object" and _LONGEST_SIDE[0] <= asset.longest_side <= _LONGEST_SIDE[1]]


class Studio:
    """A room with a free floor, whose objects come and go under the eight cameras."""

    def __init__(self, rng: Generator, shell: Mesh | None = None) -> None:
        """`shell` is a user's room, furniture included. Without it, the room is procedural."""
        self._shell = shell
        width, depth, height = shell.bounds[1] - shell.bounds[0] if shell else (*rng.uniform(3.2, 4.0, 2), HEIGHT)
        self.room, self._height = Room(0, 0, width, depth), min(height, HEIGHT) - 0.15
        self.home = Home([self.room], rng)
        if shell:
            self.home.structure, self.home.lamps = (Instance(shell, pose()),), np.array([(0, 0, self._height)])
        else:
            groups = rng.choice(["cabinet", "television", "armchair", "nightstand", "chair", "stool"], 3, replace=False)
            furnish(self.home, self.room, list(groups))
        self._furniture = self.home.things

    @property
    def loose(self) -> list[Thing]:
        return [thing for thing in self.home.things if thing not in self._furniture]

    def attempt(self, event: str, candidates: Sequence[Thing], draw: Callable[[], Model]) -> bool:
        return any(happen(self.home, event, candidates, [self.room], draw, self._navigable))

    def look(self, number: int, event: str | None = None) -> Visit:
        shots = []
        for k, (x, y) in enumerate(_POSTS):
            post = np.array([x * (self.room.width / 2 - 0.2), y * (self.room.depth / 2 - 0.2), self._height])
            eye = post + self.home.rng.uniform(-_JITTER, _JITTER, 3)
            shots.append(Shot(60.0 * number + 0.01 * k, look_at(eye, (0, 0, 0)), self.home.things, camera=f"ceiling{k}"))
        return Visit(shots, event)

    def visits(self, draw: Callable[[], Model], rounds: int) -> list[Visit]:
        """Five pairs a round, each pair's after being the next one's before."""

        def act(event: str) -> None:
            if event != "none" and not any(self.attempt(event, self.loose, draw) for _ in range(20)):
                raise ModelError(f"A room has no space to {event} an object. Add smaller objects, or rooms with more free floor.")

        # From four objects, one add and one remove a round keep the count between three and five.
        for _ in range(4):
            act("add")
        visits = [self.look(0)]
        for event in (str(event) for _ in range(rounds) for event in self.home.rng.permutation([*EVENTS, "none"])):
            act(event)
            visits.append(self.look(len(visits), event))
        return visits

    def _navigable(self, thing: Thing) -> bool:
        """A robot could stand there, were it not for the loose objects."""
        return self.room.holds(thing.base, 0.4) and self.home.is_free(thing.base, 0.2, self.loose) and self._on_bare_floor(thing)

    def _on_bare_floor(self, thing: Thing) -> bool:
        if self._shell is None:
            return True
        drop = self._height - 0.1
        hits = Hits(np.array([[(x * thing.model.radius, y * thing.model.radius, -drop) for x, y in ((0, 0), *_POSTS)]], np.float32))
        hits.add(self._shell, pose(-thing.base - (0, 0, drop)), np.array([0, 1, 0, len(_POSTS) + 1]), 0)
        return bool((np.abs(hits.reach - 1) * drop < 0.03).all())


def ceiling(seed: int, assets: Sequence[Asset] | None = None, rounds: int = 2) -> Scenario:
    """One room of the protocol. Without `assets`, objects are procedural."""
    rng = np.random.default_rng(seed)
    studio, pool = Studio(rng), floor_objects(assets or [])
    if assets is not None and len(pool) < _LEAST_MODELS:
        raise ModelError(f"The catalogue has {len(pool)} objects of {_LONGEST_SIDE[0]} to {_LONGEST_SIDE[1]} m; it needs {_LEAST_MODELS}.")
    deck = cycle(rng.permutation(len(pool)))
    visits = studio.visits(lambda: pool[next(deck)].model if pool else studio.home.draw(ON_TABLES | ON_FLOORS), rounds)
    return Scenario("ceiling", seed, studio.home, visits, LENS, all_required=True)
