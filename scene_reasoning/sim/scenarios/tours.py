"""A robot tours one room: the demo, its smallest form, and random rooms for questions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scene_reasoning.scene.frame import Pose
from scene_reasoning.sim.home import Home, Room
from scene_reasoning.sim.layout import close_view, furnish, set_against, tour
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.objects import ON_FLOORS, ON_TABLES
from scene_reasoning.sim.scenario import Scenario, Shot, Visit

_POSE_ERROR = (0.02, 0.7)
_SECONDS_APART = 60


def _visit(home: Home, number: int, views: Sequence[Pose]) -> Visit:
    """A view a second, so that a tour of ten fits in the default time step."""
    return Visit([Shot(number * _SECONDS_APART + second, view, home.things) for second, view in enumerate(views)])


def _on(support: Thing, x: float, y: float, degrees: float = 0.0) -> Pose:
    return support.world_from_model @ pose((x, y, support.model.size[2]), np.radians(degrees))


def _put(home: Home, color: str, label: str, place: Pose) -> Thing:
    return home.put(home.new((ON_TABLES | ON_FLOORS)[label].make(label, home.rng, color), place))


def demo(seed: int = 0) -> Scenario:
    """Three tours of eight views.

    Before the second, the red mug goes from the desk to the cabinet, a teddy bear appears on the coffee table and the backpack leaves.
    Before the third, a blue teapot replaces the yellow vase, the green bottle leaves and a basketball appears on the floor.
    """
    room = Room(0, 0, 4.4, 4.2)
    home = Home([room], np.random.default_rng(seed))
    colors = {"desk": "beige", "chair": "black", "cabinet": "white", "sofa": "blue", "coffee table": "brown", "bookshelf": "brown"}
    groups = (
        ("desk", 0, -0.6),
        ("bookshelf", 0, 1.0),
        ("sofa", 1, -0.3),
        ("cabinet", 3, 0.2),
        ("television", 2, -0.3),
        ("floor lamp", 1, 1.15),
    )
    pieces = {
        t.model.label: home.put(t) for group, wall, offset in groups for t in set_against(home, room.along(wall, offset), group, colors)
    }
    desk, cabinet, coffee_table = pieces["desk"], pieces["cabinet"], pieces["coffee table"]
    _put(home, "gray", "laptop", _on(desk, -0.08, 0.02, 5))
    _put(home, "green", "plant", _on(cabinet, -0.36, 0.03))
    _put(home, "purple", "book", _on(coffee_table, -0.28, -0.02, 15))
    _put(home, "red", "apple", _on(coffee_table, 0, -0.12))
    mug = _put(home, "red", "mug", _on(desk, 0.36, -0.14))
    bottle = _put(home, "green", "bottle", _on(desk, -0.48, 0.08))
    vase = _put(home, "yellow", "vase", _on(cabinet, 0, 0))
    backpack = _put(home, "orange", "backpack", room.along(3, -0.85) @ pose((0, -0.3, 0)))
    visits = [_visit(home, 0, tour(home, room, 5))]

    home.put(replace(mug, world_from_model=_on(cabinet, 0.35, -0.08, -20)))
    _put(home, "pink", "teddy bear", _on(coffee_table, 0.28, 0.03, -15))
    home.take(backpack)
    visits.append(_visit(home, 1, tour(home, room, 5)))

    home.take(vase)
    _put(home, "blue", "teapot", vase.world_from_model)
    home.take(bottle)
    _put(home, "orange", "basketball", room.along(0, 0.45) @ pose((0, -0.6, 0)))
    visits.append(_visit(home, 2, tour(home, room, 5)))
    return Scenario("demo", seed, home, visits, pose_error=_POSE_ERROR)


def tiny(seed: int = 0) -> Scenario:
    """Three visits of two views to one table with a laptop, a red mug and a green bottle.

    Before the second, the mug moves and a blue teapot appears. Before the third, the bottle leaves.
    """
    room = Room(0, 0, 3, 3.6)
    home = Home([room], np.random.default_rng(seed))
    table = home.put(set_against(home, room.along(0, 0.5), "table", {"table": "brown"})[0])

    def look(number: int) -> Visit:
        return _visit(home, number, [close_view(table, home.rng, aside) for aside in (-0.35, 0.35)])

    _put(home, "gray", "laptop", _on(table, 0, 0.15))
    mug = _put(home, "red", "mug", _on(table, -0.35, -0.2))
    bottle = _put(home, "green", "bottle", _on(table, 0.45, 0.15))
    visits = [look(0)]
    home.put(replace(mug, world_from_model=_on(table, 0.25, -0.22)))
    _put(home, "blue", "teapot", _on(table, -0.42, 0.18))
    visits.append(look(1))
    home.take(bottle)
    return Scenario("tiny", seed, home, [*visits, look(2)], pose_error=_POSE_ERROR)


def random_room(seed: int) -> Scenario:
    """One tour of a furnished room, in which some kinds of object occur more than once.

    It has no bookshelf, whose books are no objects of their own and would make true counts wrong.
    """
    rng = np.random.default_rng(seed)
    room = Room(0, 0, *rng.uniform(3.9, 4.8, 2))
    home = Home([room], rng)
    others = ["television", "armchair", "refrigerator", "stool", "trash can", "floor lamp"]
    furnish(home, room, [*rng.choice(["table", "desk", "sofa", "bed", "cabinet"], 3, replace=False), *rng.choice(others, 3, replace=False)])
    labels = rng.choice(list(ON_TABLES), 9, replace=False)
    wanted: list[tuple[str, Thing | Room]] = [(rng.choice(labels), on) for on in home.supports(room) for _ in range(rng.integers(2, 5))]
    wanted += [(label, room) for label in rng.choice(list(ON_FLOORS), rng.integers(1, 3))]
    for label, on in wanted:
        if thing := home.find_spot((ON_TABLES | ON_FLOORS)[label].make(str(label), rng), on):
            home.put(thing)
    return Scenario("room", seed, home, [_visit(home, 0, tour(home, room, 6))], pose_error=_POSE_ERROR)
