"""Where furniture stands in a room, and from where a robot looks at it."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.sim.furniture import FURNITURE
from scene_reasoning.sim.home import DOOR, Home, Room
from scene_reasoning.sim.mesh import moved, pose
from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.render import look_at

_GROUPS: dict[str, list[tuple[str, float, float, float, float]]] = {
    "table": [("table", 0, -0.45, 0, 0), ("chair", -0.95, -0.45, 0, 90), ("chair", 0.95, -0.45, 0, -90)],
    "desk": [("desk", 0, -0.4, 0, 0), ("chair", -0.45, -1.05, 0, 150)],
    "sofa": [("sofa", 0, -0.47, 0, 0), ("coffee table", 0, -1.45, 0, 0), ("picture", 0, -0.016, 1.15, 0)],
    "bed": [("bed", -0.3, -1.06, 0, 0), ("nightstand", 0.7, -0.26, 0, 0)],
    "cabinet": [("cabinet", 0, -0.29, 0, 0), ("clock", 0, -0.021, 1.4, 0)],
    "television": [("tv stand", 0, -0.25, 0, 0), ("television", 0, -0.22, 0.48, 0)],
}
"""What stands together at a wall: a label, x, y, z and degrees each. Other furniture stands alone."""


def set_against(home: Home, frame: Pose, group: str, colors: Mapping[str, str] | None = None) -> list[Thing]:
    """A group, or one piece of furniture, at a frame from `Room.along`. It is not yet put down."""
    things = []
    for label, x, y, z, degrees in _GROUPS.get(group) or [(group, 0, 0, 0, 0)]:
        model = FURNITURE[label].make(label, home.rng, (colors or {}).get(label))
        things.append(home.new(model, frame @ pose((x, y or -model.size[1] / 2 - 0.04, z), np.radians(degrees))))
    return things


def furnish(home: Home, room: Room, groups: Sequence[str]) -> None:
    """Sets each group at a random free stretch of wall, and leaves out one that finds none."""
    taken = [_extent(moved(room.along(wall), [(-DOOR / 2, 0, 0), (DOOR / 2, -0.7, 0)])) for wall in room.doors]
    for group in groups:
        things = set_against(home, pose(), group)
        corners = np.vstack([moved(thing.world_from_model, thing.model.mesh.bounds) for thing in things])
        for wall in home.rng.integers(4, size=80):
            frame = room.along(wall, home.rng.uniform(-0.5, 0.5) * room.length(wall))
            low, high = _extent(moved(frame, corners))
            if (
                room.holds(low, 0.04)
                and room.holds(high, 0.04)
                and all((low > b + 0.15).any() or (high < a - 0.15).any() for a, b in taken)
            ):
                taken.append((low, high))
                for thing in things:
                    home.put(Thing(thing.id, thing.model, frame @ thing.world_from_model))
                break


def _extent(points: Array) -> tuple[Array, Array]:
    return points.min(axis=0)[:2], points.max(axis=0)[:2]


def close_view(support: Thing, rng: Generator, aside: float = 0.0) -> Pose:
    """Of a support's whole top, from in front of it and `aside` metres to the right."""
    width, depth, height = support.model.size
    eye = np.array([aside, -depth / 2 - max(0.62 * width, 0.6) - 0.2, max(height + 0.6, 1.25)]) + rng.uniform(-0.06, 0.06, 3)
    target = np.array([0, -0.1, height]) + rng.uniform(-0.03, 0.03, 3)
    return look_at(moved(support.world_from_model, eye), moved(support.world_from_model, target))


def tour(home: Home, room: Room, sweep: int, first: float = np.pi / 2) -> list[Pose]:
    """A close view of each support and `sweep` views across the room, one of them heading `first`. No two tours are quite alike."""
    views = [close_view(support, home.rng) for support in home.supports(room)]
    for angle in np.linspace(0, 2 * np.pi, sweep, endpoint=False) + first:
        centre, outwards = np.array([room.x, room.y, 0]), np.array([np.cos(angle) * room.width, np.sin(angle) * room.depth, 0])
        eye = centre - 0.15 * outwards + (0, 0, 1.35) + home.rng.uniform(-0.08, 0.08, 3)
        views.append(look_at(eye, centre + 0.45 * outwards + (0, 0, 0.65) + home.rng.uniform(-0.08, 0.08, 3)))
    return sorted(views, key=lambda view: np.arctan2(view[1, 2], view[0, 2] + 0.3 * view[1, 2]))
