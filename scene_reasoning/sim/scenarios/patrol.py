"""A robot patrols a flat of four rooms, one a time step, among people and with poor localisation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.sim.events import EVENTS, happen
from scene_reasoning.sim.home import Home, Room
from scene_reasoning.sim.layout import furnish, tour
from scene_reasoning.sim.mesh import pose, unit
from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.objects import ON_FLOORS, ON_TABLES
from scene_reasoning.sim.people import PERSON, person, random_looks
from scene_reasoning.sim.render import Instance, Lens
from scene_reasoning.sim.scenario import Scenario, Shot, Visit
from scene_reasoning.sim.sight import Seen, Sight

_ROOMS = (
    (1, 1, (1, 2), ("sofa", "cabinet", "television", "floor lamp")),
    (-1, 1, (2, 3), ("table", "cabinet", "refrigerator", "trash can")),
    (-1, -1, (0, 3), ("bed", "cabinet", "armchair")),
    (1, -1, (0, 1), ("desk", "table", "bookshelf", "stool")),
)


def patrol(seed: int, laps: int = 3) -> Scenario:
    """After the first lap, three things happen anywhere in the flat before each step, and the map frame jumps once."""
    rng = np.random.default_rng(seed)
    width, depth = rng.uniform(4.0, 4.6, 2)
    rooms = [Room(x * width / 2, y * depth / 2, width, depth, doors) for x, y, doors, _ in _ROOMS]
    home = Home(rooms, rng)
    for room, (*_, groups) in zip(rooms, _ROOMS, strict=True):
        furnish(home, room, groups)
    route = [(room, tour(home, room, 4, np.pi / 4)) for room in rooms * laps]
    sights = [[Sight(home.things, home.structure, view, Lens()) for view in views] for _, views in route]
    supports, furniture = [support for room in rooms for support in home.supports(room)], home.things

    def decidable(thing: Thing) -> bool:
        """Each step sees its place well or not at all, so that it is plain in which step a change is due."""
        seen = (max(sight.of(thing) for sight in step) for step in sights)
        return all(
            step == Seen.CLEARLY if room.holds(thing.base) else step != Seen.GLIMPSED for step, (room, _) in zip(seen, route, strict=True)
        )

    tables, floors = partial(home.draw, ON_TABLES), partial(home.draw, ON_FLOORS)
    for support in supports * 2:
        happen(home, "add", [], [support], tables, decidable)
    for room in rooms:
        happen(home, "add", [], [room], floors, decidable)

    gone: list[Thing] = []

    def act(event: str, settled: Sequence[Thing]) -> None:
        on_floor = rng.random() < 0.2
        loose = [thing for thing in home.things if thing in settled and thing not in furniture and (thing.base[2] == 0) == on_floor]
        if event == "add" and gone and gone[0] not in settled and rng.random() < 0.5:
            back = gone.pop(0)
            if spot := home.find_spot(
                back.model, rooms[rng.integers(4)] if back.base[2] == 0 else supports[rng.integers(len(supports))], decidable
            ):
                home.put(replace(spot, id=back.id))
            return
        old, _ = happen(home, event, loose, rooms if on_floor else supports, floors if on_floor else tables, decidable)
        if old and event == "remove":
            gone.append(old)

    jump = pose((*unit(rng.standard_normal(2)) * rng.uniform(0.4, 1.0), 0), np.radians(rng.choice([-1, 1]) * rng.uniform(5, 20)))
    jump_time = 30 * rng.integers(len(rooms), len(route) - 1) + rng.integers(5)
    visits: list[Visit] = []
    for step, (room, views) in enumerate(route):
        # A thing is left alone for a lap after something happens to it, so that the robot gets to see that.
        for event in rng.choice([*EVENTS, "move"], 3 if step >= len(rooms) else 0):
            act(str(event), visits[-len(rooms)].shots[-1].things)
        people = _walk(home, room, views) if rng.random() < 0.6 else [()] * len(views)
        shots = [Shot(30 * step + k, view, home.things, walkers) for k, (view, walkers) in enumerate(zip(views, people, strict=True))]
        visits.append(Visit([replace(shot, map_from_world=jump) if shot.seconds >= jump_time else shot for shot in shots]))
    return Scenario("patrol", seed, home, visits, pose_error=(0.05, 2.0))


def _walk(home: Home, room: Room, views: Sequence[Pose]) -> Iterator[tuple[Instance, ...]]:
    """A person takes a stride or two between views, and tends to get in their way."""
    rng, looks, here = home.rng, random_looks(home.rng), np.array([room.x, room.y, 0])
    for view in views:
        eye, headings = view[:3, 3] * (1, 1, 0), rng.uniform(-np.pi, np.pi, 24)
        steps: Array = here + rng.uniform(0.6, 1.4, (24, 1)) * np.column_stack([np.sin(headings), -np.cos(headings), 0 * headings])
        free = [k for k, at in enumerate(steps) if room.holds(at, 0.4) and np.linalg.norm(at - eye) > 0.9 and home.is_free(at, 0.25)]
        if not free:
            yield ()
            continue
        best = max(free, key=lambda k: unit(steps[k] - eye) @ view[:3, 2])
        here = steps[best]
        yield (Instance(person(looks, rng.uniform(0, 2 * np.pi)), pose(here, headings[best]), PERSON),)
