"""Rooms, and the things in them as they come and go."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from numpy.random import Generator

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.sim.mesh import moved, pose
from scene_reasoning.sim.model import Kind, Model, Thing
from scene_reasoning.sim.paints import WHITE, planks, plaster, tiles
from scene_reasoning.sim.render import Instance
from scene_reasoning.sim.shapes import box, sheet

HEIGHT = 2.5
DOOR = 0.9
_WALL = 0.05
_GAP = 0.03
"""The least space between things that are put down."""
_WALL_COLORS = ((236, 232, 222), (222, 228, 232), (226, 232, 218), (238, 226, 206))


@dataclass(frozen=True)
class Room:
    """Its walls are numbered anticlockwise from the one at +y."""

    x: float
    y: float
    width: float
    depth: float
    doors: tuple[int, ...] = ()
    """The walls that have a doorway in their middle."""

    def length(self, wall: int) -> float:
        return self.depth if wall % 2 else self.width

    def along(self, wall: int, offset: float = 0.0) -> Pose:
        """A frame at the foot of a wall, `offset` to the right of its middle, with -y pointing into the room."""
        return pose((self.x, self.y, 0), wall * np.pi / 2) @ pose((offset, self.length(wall + 1) / 2 - _WALL, 0))

    def holds(self, point: Array, margin: float = 0.0) -> bool:
        return bool(abs(point[0] - self.x) < self.width / 2 - margin and abs(point[1] - self.y) < self.depth / 2 - margin)


class Home:
    """Rooms with their lamps, and the things that stand in them now."""

    def __init__(self, rooms: Sequence[Room], rng: Generator) -> None:
        self.rng = rng
        self.structure = tuple(part for room in rooms for part in _shell(room, rng))
        self.lamps = np.array([(room.x, room.y, HEIGHT - 0.15) for room in rooms])
        self.things: tuple[Thing, ...] = ()
        self._ids = count(1)
        self._used: set[tuple[str, str | None]] = set()

    def new(self, model: Model, world_from_model: Pose) -> Thing:
        """A thing with a fresh id, not yet put down."""
        return Thing(next(self._ids), model, world_from_model)

    def put(self, thing: Thing) -> Thing:
        """Adds it, or moves the one with its id."""
        self.take(thing)
        self.things += (thing,)
        self._used.add((thing.model.label, thing.model.color))
        return thing

    def take(self, thing: Thing) -> None:
        self.things = tuple(other for other in self.things if other.id != thing.id)

    def supports(self, room: Room) -> list[Thing]:
        return [thing for thing in self.things if thing.model.supports and room.holds(thing.base)]

    def draw(self, kinds: Mapping[str, Kind]) -> Model:
        """A model of the least used kind that differs from all earlier ones. With two alike, a move would be ambiguous."""
        unused = [(label, color) for label, kind in kinds.items() for color in kind.colors.split() if (label, color) not in self._used]
        labels = [label for label, _ in self._used]
        luck = dict(zip(kinds, self.rng.random(len(kinds)), strict=True))
        label, color = min(unused, key=lambda pair: (labels.count(pair[0]), luck[pair[0]], self.rng.random()))
        return kinds[label].make(label, self.rng, color)

    def is_free(self, point: Array, radius: float, ignoring: Sequence[Thing] = ()) -> bool:
        """Whether a circle at this point is clear of all that stands on or reaches above its level."""
        for thing in self.things:
            if thing not in ignoring and thing.base[2] < point[2] + 0.8 and thing.base[2] + thing.model.size[2] > point[2] + 1e-3:
                local = moved(np.linalg.inv(thing.world_from_model), point)
                if np.linalg.norm(np.maximum(np.abs(local[:2]) - thing.model.size[:2] / 2, 0)) < radius + _GAP:
                    return False
        return True

    def find_spot(self, model: Model, on: Thing | Room, suits: Callable[[Thing], bool] = lambda thing: True) -> Thing | None:
        """A new thing at a random free place on a support or a floor, or None if there is no room."""
        if isinstance(on, Room):
            frame, half, turn = pose((on.x, on.y, 0)), np.array([on.width, on.depth]) / 2 - 2 * _WALL, np.pi
        else:
            frame, half, turn = on.world_from_model @ pose((0, 0, on.model.size[2])), on.model.size[:2] / 2, 0.7
        half = half - model.radius
        tries = range(60 if half.min() > 0 else 0)
        places = (frame @ pose((*self.rng.uniform(-half, half), 0), self.rng.uniform(-turn, turn)) for _ in tries)
        free = islice((place for place in places if self.is_free(place[:3, 3], model.radius)), 4)
        return next((self.new(model, place) for place in free if suits(Thing(0, model, place))), None)


def _shell(room: Room, rng: Generator) -> Iterator[Instance]:
    floor = tiles((205, 202, 195), rng) if rng.random() < 0.3 else planks(np.multiply((205, 170, 128), rng.uniform(0.8, 1.1)), rng)
    paint = plaster(rng.choice(_WALL_COLORS), rng)
    yield Instance(sheet(room.width, room.depth, floor), pose((room.x, room.y, 0)))
    for wall in range(4):
        length, frame = room.length(wall), room.along(wall) @ pose((0, _WALL / 2, 0))
        spans = [(0.0, length)]
        if wall in room.doors:
            spans = [(side * (length + DOOR) / 4, (length - DOOR) / 2) for side in (-1, 1)]
            yield Instance(box(DOOR, _WALL, HEIGHT - 2, paint).at(z=2), frame)
        for middle, span in spans:
            yield Instance(box(span, _WALL, HEIGHT, paint).at(middle), frame)
            yield Instance(box(span, 0.012, 0.08, WHITE).at(middle, -_WALL / 2 - 0.006), frame)
    yield Instance(sheet(room.width, room.depth, WHITE), pose((room.x, room.y, HEIGHT)))
