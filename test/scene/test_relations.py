import math
import random
from dataclasses import replace

import pytest
from study import box

from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import gap
from scene_reasoning.scene.relations import place_of

DESK = box(1, "desk", None, 0, 0, 0, (1.6, 0.8, 0.75))
DESK_TOP = box(1, "desk", None, 0, 0, 0.71, (1.6, 0.8, 0.04))
SOFA = box(2, "sofa", None, 0, 0, 0, (1.9, 0.9, 0.85))
SHELVES = box(3, "bookcase", None, 0, 0, 0, (0.9, 0.35, 1.8))
CABINET = box(4, "cabinet", None, 0, 0, 0, (0.9, 0.5, 0.9))
BOWL = box(5, "bowl", None, 0, 0, 0.75, (0.25, 0.25, 0.1))
TIN = box(6, "coffee can", None, 0, 0, 0.75, (0.1, 0.1, 0.14))


def mug(base, x=0.0):
    return box(9, "mug", None, x, 0, base, (0.09, 0.09, 0.1))


@pytest.mark.parametrize(
    ("thing", "others", "place"),
    [
        (mug(0.75), [DESK], "on the desk"),
        (mug(0.75), [DESK_TOP], "on the desk"),
        (mug(0.0), [DESK], "on the floor"),
        (mug(0.0), [DESK_TOP], "on the floor"),
        (mug(0.45), [SOFA], "on the sofa"),
        (mug(1.1), [SHELVES], "on the bookcase"),
        (mug(0.9), [CABINET], "on the cabinet"),
        (mug(0.4), [CABINET], "in the cabinet"),
        (mug(0.75, 0.3), [DESK, BOWL], "on the desk"),
        (mug(0.89), [DESK, TIN], "on the coffee can"),
        (box(9, "monitor", None, 0, 0, 0.92, (0.55, 0.05, 0.33)), [DESK], "on the desk"),
        (box(9, "picture", None, 0, 0.6, 1.3, (0.8, 0.03, 0.6)), [SOFA], "on the wall"),
        (box(9, "chair", None, 0, 0.42, 0.74, (0.45, 0.2, 0.2)), [DESK], "on the floor"),
        (mug(0.75, 1.0), [DESK], "on the desk"),
        (mug(0.75), [DESK_TOP, box(7, "cabinet", None, 0, 0, 0.6, (0.6, 0.6, 0.6))], "on the desk"),
        (box(9, "pan", None, 0, 0, 0.89, (0.4, 0.25, 0.1)), [box(7, "stove", None, 0, 0, 0.88, (0.6, 0.5, 0.05))], "on the stove"),
        (mug(1.0, 1.2), [DESK], "near the desk"),
        (mug(0.8, 5.0), [DESK], None),
    ],
)
def test_a_place_survives_two_centimetres_of_error(thing, others, place):
    rng = random.Random(0)
    for _ in range(30):
        moved = replace(thing, position=tuple(value + rng.uniform(-0.02, 0.02) for value in thing.position))
        assert place_of(moved, [*others, moved], 0.0) == place


def test_fruit_is_in_its_bowl_and_the_bowl_is_not_on_the_fruit():
    apple = box(9, "apple", None, 0, 0, 0.77, (0.08, 0.08, 0.08))
    assert [place_of(thing, [DESK, BOWL, apple], 0.0) for thing in (apple, BOWL)] == ["in the bowl", "on the desk"]


def test_under_a_desk_whether_or_not_its_legs_were_seen():
    assert [relations.under(mug(0.0), desk) for desk in (DESK, DESK_TOP)] == [1, 1]
    assert [relations.under(thing, DESK) for thing in (mug(0.75), mug(0.0, 1.3))] == [0, 0]


def test_the_gap_follows_a_turned_box():
    plank = box(1, "plank", None, 0, 0, 0, (2, 0.2, 0.1))
    assert gap(mug(0, 1.0), plank) == 0
    assert gap(mug(0, 1.0), replace(plank, yaw=math.pi / 2)) == pytest.approx(0.855)
    assert gap(plank, replace(plank, yaw=math.pi / 2)) == 0


def test_between_needs_the_lane():
    ends = mug(0.75, -0.5), mug(0.75, 0.5)
    assert relations.between(BOWL, *ends) == 1
    assert [relations.between(replace(BOWL, position=at), *ends) for at in ((0.8, 0, 0.8), (0, 0.6, 0.8), (0, 0, 2))] == [0, 0, 0]


def test_sides_swap_with_the_viewer():
    assert relations.toward("right", *relations.offset(mug(0.75, 0.4), BOWL, (0, -2, 1))) == 1
    assert relations.toward("left", *relations.offset(mug(0.75, 0.4), BOWL, (0, 2, 1))) == 1
    assert relations.toward("front", *relations.offset(mug(0.75, 0.4), BOWL, (2, 0, 1))) == 1
