import numpy as np
import pytest

from scene_reasoning.sim.mesh import Paint, pose
from scene_reasoning.sim.model import Model, Thing
from scene_reasoning.sim.render import Instance, Lens, look_at
from scene_reasoning.sim.shapes import box, panel
from scene_reasoning.sim.sight import Seen, Sight
from scene_reasoning.sim.truth import due_changes

CUBE = Model("box", box(0.2, 0.2, 0.2, Paint()))
PLACES = {"a": Thing(1, CUBE, pose((0, 0, 0))), "b": Thing(1, CUBE, pose((5, 0, 0)))}


@pytest.mark.parametrize(
    ("where", "seen_a", "seen_b", "expected"),
    [
        ("aaa", "222", "222", []),
        ("-a", "22", "00", ["1 add"]),
        ("-a", "02", "00", []),
        ("-a", "12", "00", ["1 add?"]),
        ("a--", "202", "000", ["2 remove"]),
        ("a--", "200", "000", []),
        ("a--", "212", "000", ["1 remove?", "2 remove?"]),
        ("-a-", "202", "000", []),
        ("ab", "22", "22", ["1 move"]),
        ("abb", "220", "202", ["1 remove", "2 add"]),
        ("abb", "202", "220", ["1 add", "2 move"]),
        ("abb", "200", "220", ["1 add"]),
        ("abb", "220", "200", ["1 remove"]),
        ("a-b", "222", "222", ["1 remove", "2 add"]),
        ("ab", "22", "21", ["1 remove?", "1 add?"]),
        ("abb", "201", "220", ["1 add", "2 remove?", "2 add?"]),
    ],
)
def test_a_change_is_due_when_its_place_is_seen_again(where, seen_a, seen_b, expected):
    grades = {PLACES["a"]: seen_a, PLACES["b"]: seen_b}
    states = [[PLACES[place]] if place in PLACES else [] for place in where]
    changes = due_changes(states, lambda thing, visit: Seen(int(grades[thing][visit])))
    assert [f"{change.visit} {change.type}{'?' * change.optional}" for change in changes] == expected


@pytest.mark.parametrize("there", [True, False])
@pytest.mark.parametrize(("screen_x", "expected"), [(3, Seen.CLEARLY), (0.48, Seen.GLIMPSED), (0, Seen.NOT)])
def test_a_place_behind_a_screen_is_not_seen(there, screen_x, expected):
    screen, thing = Instance(panel(1, 1, Paint()), pose((screen_x, -0.5, 0))), PLACES["a"]
    assert Sight([thing] * there, [screen], look_at((0, -2, 0.5), (0, 0, 0)), Lens()).of(thing) == expected


def test_a_replacement_does_not_hide_its_place_and_nothing_behind_the_camera_is_seen():
    larger = Thing(2, Model("crate", box(0.5, 0.5, 0.5, Paint())), np.eye(4))
    assert Sight([larger], [], look_at((0, -2, 0.5), (0, 0, 0)), Lens()).of(PLACES["a"]) == Seen.CLEARLY
    assert Sight([], [], look_at((0, -2, 0.5), (0, -4, 0)), Lens()).of(PLACES["a"]) == Seen.NOT
