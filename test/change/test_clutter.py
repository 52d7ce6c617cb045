"""Scenes that mislead an object map: stacks, prints, pushed furniture, a table that fills the view, two viewpoints, and bystanders."""

import math
from dataclasses import replace

import numpy as np
import pytest
from stage import Filmed, Stage, opened, visit

from scene_reasoning.change.processor import SOMEONE
from scene_reasoning.sim.furniture import FURNITURE
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.people import PERSON, person, random_looks
from scene_reasoning.sim.render import Instance, look_at


def near(memory, thing, reach=0.07):
    return [one for one in memory.objects() if math.dist(one.position, thing.centre) < reach]


def over(stage, degrees=0, distance=0.55, height=0.55):
    """A view of the table's top from close by."""
    top, turn = stage.spot(0, 0)[:3, 3], np.radians(degrees)
    return look_at(top + np.array([distance * np.sin(turn), -distance * np.cos(turn), height]), top)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """With the real networks: a printed box stands on a book, on a table that fills the view. Then the box is put beside it."""
    stage = Stage()
    book, box = stage.put("blue", "book", -0.1, 0), stage.put("red", "cereal box", -0.1, 0.08)
    box = stage.home.put(replace(box, world_from_model=box.world_from_model @ pose((0, 0, book.model.size[2]))))
    with opened(tmp_path_factory.mktemp("stack")) as memory:
        visit(memory, stage.frame(0, pose=over(stage)))
        listed, (base,), (top,) = memory.objects(), near(memory, book), near(memory, box)
        stage.move(box, 0.22, 0.05)
        yield listed, base, top, visit(memory, stage.frame(60, pose=over(stage)))


def test_stacked_things_are_two_and_a_print_is_none(stack):
    listed, base, top, _ = stack
    assert len(listed) == 3 and base.id != top.id


def test_each_thing_knows_what_carries_it_down_to_a_table_that_fills_the_view(stack):
    listed, base, top, _ = stack
    (table,) = [one for one in listed if one.label in ("table", "desk")]
    assert (top.support, base.support, table.support) == (base.id, table.id, None)


def test_a_caption_names_the_supports(stack):
    _, base, top, (move,) = stack
    assert (move.type, move.object, move.source_place) == ("move", top.id, f"on the {base.label}")
    assert move.target_place in ("on the table", "on the desk")


def test_two_viewpoints_with_their_own_white_balance_tell_only_what_changed(tmp_path):
    stage, told = Filmed(), []
    stage.put("white", "mug", -0.25, 0.1)
    pot = stage.put("green", "teapot", 0.05, -0.1)
    with opened(tmp_path, stage.models) as memory:
        for turn in range(6):
            if turn == 3:
                stage.move(pot, 0.3, 0.12)
            frame = stage.frame(60 * turn, pose=over(stage, 40 * (turn % 2) - 20, 0.9))
            tint = (1, 0.93, 0.85) if turn % 2 else (0.88, 0.95, 1)
            told.append([(one.type, one.label) for one in visit(memory, replace(frame, color=(frame.color * tint).astype(np.uint8)))])
    assert told == [[], [], [], [("move", "teapot")], [], []]


@pytest.mark.parametrize(("push", "expected"), [(0.05, []), (0.4, [("move", "chair")])])
def test_pushed_furniture_is_one_thing(tmp_path, push, expected):
    stage = Filmed()
    stage.put("red", "mug", 0, 0)
    chair = stage.home.put(stage.home.new(FURNITURE["chair"].make("chair", stage.home.rng), pose((0.2, 0.5, 0), 2.6)))
    view = look_at(np.array([0.5, -1.4, 1.4]), np.array([0.5, 1.0, 0.5]))
    with opened(tmp_path, stage.models) as memory:
        visit(memory, stage.frame(0, pose=view))
        before = [one.id for one in memory.objects()]
        stage.home.put(replace(chair, world_from_model=pose((-push, 0, 0)) @ chair.world_from_model))
        assert [(one.type, one.label) for one in visit(memory, stage.frame(60, pose=view))] == expected
        assert [one.id for one in memory.objects()] == before


def test_changes_beside_a_bystander_are_told_with_a_warning(tmp_path):
    stage = Filmed()
    things = [stage.put("red", "mug", 0.1, 0.2), stage.put("green", "teapot", -0.3, 0.15)]
    with opened(tmp_path, stage.models) as memory:
        visit(memory, stage.frame(0))
        stage.move(things[0], 0.1, -0.2)
        stage.take(things[1])
        someone = Instance(person(random_looks(np.random.default_rng(1)), 0.0), pose((*stage.spot(0.55, -0.6)[:2, 3], 0)), PERSON)
        told = visit(memory, stage.frame(60, people=[someone]))
        assert sorted((one.type, one.label) for one in told) == [("move", "mug"), ("remove", "teapot")]
        assert SOMEONE in memory.warnings()


def test_a_view_of_only_a_part_does_not_shrink_a_thing(tmp_path):
    stage = Filmed()
    pot = stage.put("green", "teapot", 0, 0.15)
    with opened(tmp_path, stage.models) as memory:
        visit(memory, stage.frame(0, pose=over(stage, distance=0.9)))
        (whole,) = near(memory, pot)
        stage.put("red", "cereal box", -0.05, -0.05)
        assert [one.type for one in visit(memory, stage.frame(60, pose=over(stage, 10, 0.7, 0.25)))] == ["add"]
        (later,) = [one for one in memory.objects() if one.id == whole.id]
        assert max(later.size) > 0.9 * max(whole.size)
