"""A simulated room from a seed: a robot's tours of it, and what fixed cameras see as things happen on one of its tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import numpy as np

from scene_reasoning.scene.frame import SECOND, Frame, Pose
from scene_reasoning.sim import random_room
from scene_reasoning.sim.events import happen
from scene_reasoning.sim.layout import close_view
from scene_reasoning.sim.mesh import pose, unit
from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.objects import ON_TABLES
from scene_reasoning.sim.render import Lens, look_at
from scene_reasoning.sim.scenario import START, Shot, Visit
from scene_reasoning.sim.sight import Seen, Sight

_NOISES = 3
"""How many frames of each still scene are rendered. A stream repeats them."""


class Room:
    def __init__(self, seed: int, whole: bool) -> None:
        """A tour is of the `whole` room, or two views of its largest table."""
        self._scenario, self._whole = random_room(seed), whole
        self._home = self._scenario.home
        self._things = self._home.things
        self._table = max((thing for thing in self._things if thing.model.supports), key=lambda thing: thing.model.size[:2].prod())
        self._views = [shot.world_from_camera for shot in self._scenario.visits[0].shots] if whole else self._before_table(2)

    def tour(self, number: int, stray: float = 0.0, things: tuple[Thing, ...] = ()) -> list[Frame]:
        """A view a second, an hour after the last tour, with light and pose errors of its own. The robot stops up to `stray` metres off."""
        rng = np.random.default_rng([self._scenario.seed, number])
        views = [pose((*rng.uniform(-stray, stray, 2), 0)) @ view for view in self._views]
        visit = Visit([Shot(3600 * number + second, view, things or self._things) for second, view in enumerate(views)])
        return list(replace(self._scenario, visits=[visit] * (number + 1)).frames(number))

    def visits(self, events: int) -> list[list[Frame]]:
        """The room as it is and after each event on its table: tours of the whole, or else single frames from a camera that stays."""
        if not self._whole:
            return [[replace(one[0][0], stamp=START + 3600 * SECOND * hour)] for hour, one in enumerate(self.story(1, Lens(), events))]
        states = [self._things, *islice(self._happenings(self._before_table(1)[0]), events)]
        return [self.tour(number, 0.1 * bool(number), things) for number, things in enumerate(states)]

    def sweep(self, count: int) -> list[Frame]:
        """With true poses, from a camera that goes round the table, or round the middle of the room, by two degrees a frame."""
        table = self._table.centre * (1, 1, 0)
        start = look_at(-0.7 * unit(table) + (0, 0, 1.35), table + np.array([0, 0, 0.65])) if self._whole else self._before_table(1)[0]
        pivot = 0 * table if self._whole else table
        turns = (pose(pivot, np.radians(2 * index - count)) @ pose(-pivot) for index in range(count))
        visit = Visit([Shot(index / 4, turn @ start, self._things) for index, turn in enumerate(turns)])
        return list(replace(self._scenario, visits=[visit], pose_error=None).frames(0))

    def story(self, cameras: int, lens: Lens, events: int) -> list[list[list[Frame]]]:
        """For the table as it is and after each event, and for each camera, a few frames that differ by their noise."""
        views = self._before_table(cameras)
        states = [self._things, *islice(self._happenings(views[0]), events)]
        still = replace(self._scenario, lens=lens, pose_error=None, continuous=True)

        def frames(things: tuple[Thing, ...], number: int) -> list[Frame]:
            return list(replace(still, visits=[Visit([Shot(0, views[number], things, camera=f"camera{number + 1}")] * _NOISES)]).frames(0))

        return [[frames(things, number) for number in range(cameras)] for things in states]

    def _before_table(self, count: int) -> list[Pose]:
        rng = np.random.default_rng([self._scenario.seed, count])
        return [close_view(self._table, rng, aside) for aside in (np.linspace(-0.3, 0.3, count) if count > 1 else [0.0])]

    def _happenings(self, view: Pose) -> Iterator[tuple[Thing, ...]]:
        """A thing comes, moves and goes, and then the next. An event for which the table has no room is left out."""
        home = self._home
        home.things = self._things

        def in_plain_view(thing: Thing) -> bool:
            return Sight([*home.things, thing], home.structure, view, Lens()).of(thing) == Seen.CLEARLY

        for event in islice(cycle(("add", "move", "remove")), 90):
            newcomers: Sequence[Thing] = [thing for thing in home.things if thing not in self._things]
            if any(happen(home, event, newcomers, [self._table], partial(home.draw, ON_TABLES), in_plain_view)):
                yield home.things
