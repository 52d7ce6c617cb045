"""A fixed camera over a bench, where a hand places and takes things."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from scene_reasoning.scene.frame import Array
from scene_reasoning.sim.events import EVENTS, happen
from scene_reasoning.sim.home import Home, Room
from scene_reasoning.sim.layout import set_against
from scene_reasoning.sim.mesh import Mesh, moved, pose
from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.objects import ON_TABLES
from scene_reasoning.sim.people import PERSON, arm, random_looks
from scene_reasoning.sim.render import Instance, Lens, look_at
from scene_reasoning.sim.scenario import Scenario, Shot, Visit
from scene_reasoning.sim.sight import Seen, Sight

_RATE = 4
_STILL_SECONDS = 3
_REACH_FRAMES = 4


class _Reach(NamedTuple):
    """One movement of the hand, among the things that stand on the bench meanwhile."""

    to: Array
    among: tuple[Thing, ...]
    holding: Thing | None = None


def bench(seed: int, rounds: int = 2) -> Scenario:
    """Each visit is one action and three still seconds. A round has each event once, and a reach that changes nothing."""
    rng = np.random.default_rng(seed)
    room = Room(0, 0, 3.2, 3.2)
    home = Home([room], rng)
    table = home.put(set_against(home, room.along(0), "table")[0])
    top = moved(table.world_from_model, (0, 0, table.model.size[2]))
    camera = look_at(top + np.array([rng.uniform(-0.3, 0.3), -0.9, 0.95]), top + np.array([0, -0.05, 0]))
    hand, away = arm(random_looks(rng)), top + np.array([0.9, -1.1, 0.3])

    def in_plain_view(thing: Thing) -> bool:
        """Neither hidden nor hiding: one camera cannot tell what happens behind a thing."""
        things = [*(other for other in home.things if (other.base != thing.base).any()), thing]
        sight = Sight(things, home.structure, camera, Lens())
        return all(sight.of(other) == Seen.CLEARLY for other in things[1:])

    def act(event: str) -> tuple[Thing | None, Thing | None]:
        return happen(home, event, home.things[1:], [table], partial(home.draw, ON_TABLES), in_plain_view)

    for _ in range(4):
        act("add")
    visits: list[Visit] = []
    frame = 0
    for event in [None, *(str(event) for _ in range(rounds) for event in rng.permutation([*EVENTS, "none"]))]:
        before, moments = home.things, []
        if event:
            old, new = (None, None) if event == "none" else act(event)
            idle = top + rng.uniform((-0.4, -0.3, 0.15), (0.4, 0.1, 0.3))
            moments = list(_acted(_plan(old, new, before, home.things, away, idle), away, hand))
            event = event if old or new else "none"
        moments += [(home.things, ())] * (_STILL_SECONDS * _RATE)
        visits.append(Visit([Shot((frame + k) / _RATE, camera, *moment) for k, moment in enumerate(moments)], event))
        frame += len(moments)
    return Scenario("fixed", seed, home, visits, continuous=True)


def _grip(thing: Thing) -> Array:
    return thing.base + np.array([0, 0, thing.model.size[2] + 0.015])


def _plan(
    old: Thing | None, new: Thing | None, before: tuple[Thing, ...], after: tuple[Thing, ...], away: Array, idle: Array
) -> list[_Reach]:
    between, reaches = tuple(thing for thing in before if thing is not old), []
    if old:
        reaches.append(_Reach(_grip(old), before))
    if old and not (new and new.id == old.id):
        reaches.append(_Reach(away, between, old))
    if new:
        reaches += [_Reach(_grip(new), between, new), _Reach(away, after)]
    return reaches or [_Reach(idle, before), _Reach(away, before)]


def _acted(reaches: Sequence[_Reach], palm: Array, hand: Mesh) -> Iterator[tuple[tuple[Thing, ...], tuple[Instance, ...]]]:
    for reach in reaches:
        for share in np.linspace(0, 1, _REACH_FRAMES + 1)[1:]:
            eased = (1 - np.cos(np.pi * share)) / 2
            at = palm + (reach.to - palm) * eased + (0, 0, 0.15 * np.sin(np.pi * eased))
            people = [Instance(hand, pose(at, 0.6), PERSON)]
            if held := reach.holding:
                people.append(Instance(held.model.mesh, pose(at - _grip(held)) @ held.world_from_model, PERSON))
            yield reach.among, tuple(people)
        palm = reach.to
