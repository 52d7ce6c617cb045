"""What an unchanged room and a playing screen cost. None of it needs a network."""

from dataclasses import replace

import numpy as np
import pytest
from stage import SMALL, Stage, at, fuse, opened, playing, rows

from scene_reasoning.scene.transforms import inverse, project, transform
from scene_reasoning.sim.layout import close_view
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.people import PERSON, person, random_looks
from scene_reasoning.sim.render import Instance, look_at


@pytest.fixture
def stage():
    stage = Stage(SMALL)
    stage.put("gray", "laptop", 0, 0.15)
    stage.box = stage.put("yellow", "cereal box", -0.4, 0)
    return stage


def stored(folder):
    return [round((stamp - at(0)) / 1e9) for (stamp,) in rows(folder, "SELECT stamp FROM keyframes")]


def test_a_playing_screen_is_stored_ever_more_seldom_and_hides_no_change(stage, tmp_path):
    frame, rng = stage.frame(0), np.random.default_rng(0)
    for part in np.split(np.arange(0, 120, 10), 2):
        with opened(tmp_path) as memory:
            for seconds in part:
                fuse(memory, playing(replace(frame, stamp=at(seconds)), rng))
    assert stored(tmp_path) == [0, 10, 20, 30, 50, 90]
    stage.take(stage.box)
    with opened(tmp_path) as memory:
        assert fuse(memory, playing(stage.frame(120), rng)).keyframes == (7,)


def test_a_change_of_colour_that_waits_is_stored_in_the_end(stage, tmp_path):
    frame, rng = stage.frame(0), np.random.default_rng(0)
    pictures = [playing(frame, rng) for _ in range(5)]
    with opened(tmp_path) as memory:
        for step in range(8):
            fuse(memory, replace(pictures[min(step, 4)], stamp=at(10 * step)))
    assert stored(tmp_path) == [0, 10, 20, 30, 50]


def test_a_view_between_stored_ones_costs_no_image_unless_it_shows_a_change(stage, tmp_path):
    with opened(tmp_path) as memory:
        fuse(memory, *(stage.frame(k, pose=stage.turned(degrees)) for k, degrees in enumerate((-30, 0, 30))))
        assert fuse(memory, stage.frame(60, pose=stage.turned(14))).keyframes == ()
        assert rows(tmp_path, "SELECT snapshot FROM glances") == [(2,)]
        stage.put("red", "mug", 0.2, -0.2)
        assert fuse(memory, stage.frame(120, pose=stage.turned(14))).keyframes == (4,)


def test_two_cameras_side_by_side_each_confirm_their_own_keyframe(stage, tmp_path):
    poses = [close_view(stage.table, np.random.default_rng(1), aside) for aside in (0, 0.1)]
    frames = [stage.frame(k, camera=str(k), pose=pose) for k, pose in enumerate(poses)]
    with opened(tmp_path) as memory:
        steps = [fuse(memory, *(replace(frame, stamp=frame.stamp + step * 10**10) for frame in frames)) for step in range(3)]
    assert {step.keyframes for step in steps} == {(1, 2)}


def test_a_thing_that_appears_where_the_keyframe_has_no_depth_is_stored(stage, tmp_path):
    frame = stage.frame(0)
    mug = stage.put("red", "mug", 0.2, -0.2)
    (row,), (column,), _ = project(transform(inverse(stage.view()), mug.centre[None]), frame.intrinsics, frame.depth.shape)
    frame.depth[row - 25 : row + 25, column - 25 : column + 25] = 0
    with opened(tmp_path) as memory:
        assert [fuse(memory, one).keyframes for one in (frame, stage.frame(60))] == [(1,), (2,)]


def test_someone_at_work_is_stored_ever_more_seldom_and_hides_no_change_elsewhere(stage, tmp_path):
    rng, view = np.random.default_rng(0), look_at(np.array([0.3, -1.2, 1.4]), np.array([0.6, 2, 0.9]))
    people = [Instance(person(random_looks(rng), k), pose((-0.2 + 0.07 * k, 0.8, 0), np.pi + 0.3 * k), PERSON) for k in range(3)]
    frames = [stage.frame(0, people=[one], pose=view) for one in people]
    with opened(tmp_path, period=10) as memory:
        for seconds in range(90):
            memory.observe(replace(frames[seconds // 5 % 3], stamp=at(seconds)))
        count = len(stored(tmp_path))
        assert count <= 7 and memory.latest() >= 17 and "keeps moving" in memory.warnings()[0]
        stage.put("red", "teddy bear", -0.35, -0.2)
        later = stage.frame(0, people=[people[2]], pose=view)
        for seconds in range(90, 93):
            memory.observe(replace(later, stamp=at(seconds)))
        assert len(stored(tmp_path)) == count + 1


def test_a_thing_that_is_moved_again_and_again_is_stored_each_time(tmp_path):
    stage = Stage(SMALL)
    pot, frames = stage.put("red", "teapot", 0, 0), []
    for x in (0.0, 0.2):
        stage.move(pot, x, 0)
        frames.append(stage.frame(0))
    with opened(tmp_path, period=10) as memory:
        for seconds in range(40):
            memory.observe(replace(frames[seconds // 4 % 2], stamp=at(seconds)))
        memory.close_step()
    assert len(stored(tmp_path)) >= 9
