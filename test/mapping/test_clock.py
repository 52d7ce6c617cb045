"""Stray stamps, and clocks that step back. None of it needs a network."""

from dataclasses import replace

import pytest
from stage import SMALL, Filmed, Stage, at, contents, fuse, opened, rows

from scene_reasoning import sim
from scene_reasoning.scene.frame import SECOND

YEARS = 10 * 365 * 86400


@pytest.fixture(scope="module")
def frames():
    """With a box, and without it."""
    stage = Stage(SMALL)
    stage.put("gray", "laptop", 0, 0.15)
    box = stage.put("yellow", "cereal box", -0.4, 0)
    before = stage.frame(0)
    stage.take(box)
    return before, stage.frame(1)


def shown(frame, *seconds):
    return [replace(frame, stamp=at(one)) for one in seconds]


@pytest.mark.parametrize(
    "seconds", [(0, 1, YEARS, 2, 3), (YEARS, 0, 1, 2, 3), (0, 1, 2, 3, YEARS), (0, 1, -YEARS, 2, 3), (0, 1, 3, -YEARS)]
)
def test_a_stray_stamp_is_left_out(frames, tmp_path, seconds):
    with opened(tmp_path) as memory:
        snapshot = fuse(memory, *shown(frames[0], *seconds))
        assert (snapshot.start, snapshot.stamp) == (at(0), at(3)) and "was left out" in snapshot.warnings[0]
        assert fuse(memory, *shown(frames[0], 86400)).stamp == at(86400)


def test_cameras_that_share_a_stray_stamp_do_not_confirm_each_other(frames, tmp_path):
    both = [replace(frame, camera=name) for frame in shown(frames[0], 0, 1, YEARS, 2) for name in "ab"]
    with opened(tmp_path) as memory:
        assert fuse(memory, *both).stamp == at(2)


def test_a_clock_that_steps_back_goes_on_in_order_and_returns_to_header_time(frames, tmp_path):
    with opened(tmp_path) as memory:
        closed = [one for frame in [*shown(frames[0], 0, 1), *shown(frames[1], -3600, -3599)] for one in memory.observe(frame)]
        stepped = memory.close_step()
    assert [one.stamp for one in closed] == [at(1)]
    assert (stepped.start, stepped.stamp, stepped.keyframes) == (at(31), at(32), (2,)) and "stepped back" in stepped.warnings[0]
    with opened(tmp_path) as memory:
        assert [fuse(memory, *shown(frames[1], seconds)).stamp for seconds in (-3500, 86400)] == [at(131), at(86400)]


def test_a_restarted_simulator_is_remembered_even_if_it_begins_with_the_very_same_frame(frames, tmp_path):
    for second in frames:
        with opened(tmp_path) as memory:
            for stamp, frame in ((1, frames[0]), (2, frames[0]), (9, second)):
                memory.observe(replace(frame, stamp=stamp * SECOND), live=True)
    assert rows(tmp_path, "SELECT snapshot FROM keyframes") == [(1,), (2,)]


def test_a_recording_with_a_step_and_a_leap_is_stored_once(frames, tmp_path):
    recording = [*shown(frames[0], 0, 1, 1000, 1001), *shown(frames[1], -3600, -3599, -3000, -2999)]
    states = []
    for _ in range(2):
        with opened(tmp_path) as memory:
            for frame in recording:
                memory.observe(frame)
        states.append(contents(tmp_path))
    assert states[0] == states[1] and len(states[0]["snapshots"]) == 2


def test_bags_from_boots_in_1970_are_replayed_in_the_order_given_and_only_once(frames, tmp_path):
    blind = [replace(frame, depth=frame.depth * 0 + 20 + number) for number, frame in enumerate((*frames, frames[0]))]
    starts = at(0), 5 * SECOND, 5 * SECOND
    bags = [sim.write_bag(tmp_path / str(n), [replace(blind[n], stamp=starts[n] + k * SECOND) for k in (0, 3)]) for n in range(3)]
    with opened(tmp_path / "store", Filmed().models) as memory:
        assert [step.snapshot.start for step in memory.replay(bags)] == [at(0), at(33), at(66)]
        assert list(memory.replay(bags)) == []
