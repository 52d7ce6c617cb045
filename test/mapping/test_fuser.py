"""Keyframes, alignment, map jumps and time steps. None of it needs a network."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from stage import Stage, at, contents, fuse, opened, rows

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.transforms import separation, transform, unproject
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.render import Lens
from scene_reasoning.sim.sensor import mislocated
from scene_reasoning.store.database import Database
from scene_reasoning.store.images import unpack_color, unpack_depth
from scene_reasoning.store.snapshots import Snapshots

JUMP = pose((0.8, -0.5, 0), np.radians(15))
JUMPED = ("The map frame jumped.",)


@pytest.fixture
def stage():
    stage = Stage()
    stage.put("gray", "laptop", 0, 0.15)
    stage.box = stage.put("yellow", "cereal box", -0.4, 0)
    stage.put("green", "plant", 0.45, 0.15)
    return stage


def header(folder, keyframe):
    database = Database(folder, create=False)
    found = Snapshots(database).header(keyframe)
    database.close()
    return found


def jumped(frame, odometry):
    return replace(frame, map_from_camera=JUMP @ frame.map_from_camera, map_from_odom=JUMP if odometry else None)


def with_odometry(frame, map_from_odom=None):
    return replace(frame, map_from_odom=np.eye(4) if map_from_odom is None else map_from_odom)


def assert_close(found, true, metres, degrees):
    distance, angle = separation(found, true)
    assert distance < metres and angle < degrees


def test_an_unchanged_step_stores_no_keyframe_and_a_changed_one_does(stage, tmp_path):
    with opened(tmp_path) as memory:
        assert [fuse(memory, stage.frame(seconds)).keyframes for seconds in (0, 60, 120)] == [(1,)] * 3
        assert rows(tmp_path, "SELECT * FROM keyframe_runs") == [(1, 1, 3)]
        stage.take(stage.box)
        assert fuse(memory, stage.frame(180)).keyframes == (2,)
        stage.home.put(stage.box)
        assert fuse(memory, stage.frame(240)).keyframes == (3,)


def test_alignment_takes_out_the_error_of_a_pose(stage, tmp_path):
    with opened(tmp_path) as memory:
        fuse(memory, stage.frame(0))
        stage.take(stage.box)
        wrong = mislocated(stage.view(), np.array([[0.06, -0.04, 0.02], np.radians([0.5, -0.5, 2.5])]))
        assert fuse(memory, replace(stage.frame(60), map_from_camera=wrong)).warnings == ()
    key = header(tmp_path, 2)
    assert key.alignment == "aligned" and np.array_equal(key.map_from_camera, wrong)
    assert_close(key.world_from_camera, stage.view(), 0.015, 0.6)


def test_a_view_that_contradicts_the_map_warns_and_keeps_no_image(stage, tmp_path):
    with opened(tmp_path) as memory:
        fuse(memory, stage.frame(0))
        snapshot = fuse(memory, replace(stage.frame(60, stage.cabinet), map_from_camera=stage.view() @ pose((0, 0, -0.6))))
        assert snapshot.warnings[0] == 'A view from "camera" could not be aligned to the map, so no change is claimed there.'
        assert fuse(memory, stage.frame(120)).keyframes == (1,)
    assert header(tmp_path, 2).alignment == "failed"
    assert rows(tmp_path, "SELECT keyframe FROM images") == [(1,)]


@pytest.mark.parametrize(("odometry", "seconds"), [(True, 1), (True, 60), (False, 60)])
def test_the_world_stays_put_when_the_map_jumps(stage, tmp_path, odometry, seconds):
    with opened(tmp_path) as memory:
        fuse(memory, with_odometry(stage.frame(0)) if odometry else stage.frame(0))
        snapshot = fuse(memory, jumped(stage.frame(seconds), odometry))
    assert (snapshot.warnings, snapshot.keyframes) == (JUMPED, (1,))
    assert_close(snapshot.map_from_world, JUMP, 0.03, 0.7)


def test_a_jump_across_a_restart_is_carried_into_a_place_never_seen(stage, tmp_path):
    for frame in (with_odometry(stage.frame(0)), jumped(stage.frame(1, stage.cabinet), odometry=True)):
        with opened(tmp_path) as memory:
            snapshot = fuse(memory, frame)
    assert snapshot.warnings == JUMPED
    assert np.allclose(snapshot.map_from_world, JUMP)


def test_two_cameras_of_one_robot_count_a_jump_once(stage, tmp_path):
    def both(seconds):
        return stage.frame(seconds, camera="front"), stage.frame(seconds, stage.cabinet, camera="side")

    with opened(tmp_path) as memory:
        snapshot = fuse(memory, *map(with_odometry, both(0)), *(jumped(frame, odometry=True) for frame in both(1)))
    assert np.allclose(snapshot.map_from_world, JUMP)


def test_cameras_with_odometries_of_their_own_are_no_jump(stage, tmp_path):
    first, second = stage.frame(0, camera="one"), stage.frame(0.1, stage.cabinet, camera="two")
    with opened(tmp_path) as memory:
        snapshot = fuse(memory, with_odometry(first), with_odometry(second, JUMP))
    assert snapshot.warnings == () and np.array_equal(snapshot.map_from_world, np.eye(4))


def spans(snapshots):
    return [(snapshot.start, snapshot.stamp) for snapshot in snapshots]


@pytest.mark.parametrize(("period", "closed"), [(10, [(0, 8), (12, 20)]), (0, [])])
def test_steps_close_by_header_time(stage, tmp_path, period, closed):
    frame = stage.frame(0)
    with opened(tmp_path, period=period) as memory:
        snapshots = [one for seconds in range(0, 25, 4) for one in memory.observe(replace(frame, stamp=at(seconds)))]
        assert spans(snapshots) == [(at(start), at(end)) for start, end in closed]
        assert memory.close_step().stamp == at(24)
        assert memory.close_step() is None
        assert memory.observe(frame) == [] and memory.close_step() is None


@pytest.fixture
def sliding(stage):
    """At 4 Hz, the box slides from 1.0 s until 2.0 s."""
    shown = [stage.frame(0)]
    for step in range(1, 6):
        stage.move(stage.box, -0.4 + 0.14 * step, -0.25)
        shown.append(stage.frame(step))
    return [replace(shown[min(max(tick - 3, 0), 5)], stamp=at(tick / 4)) for tick in range(18)]


@pytest.mark.parametrize(("period", "closed"), [(10, [(0, 3)]), (0, [])])
def test_a_step_closes_once_motion_has_settled(sliding, tmp_path, period, closed):
    with opened(tmp_path, period=period) as memory:
        assert spans(one for frame in sliding for one in memory.observe(frame)) == [(at(start), at(end)) for start, end in closed]


def test_a_restart_in_mid_motion_gives_the_same_history(sliding, tmp_path):
    with opened(tmp_path / "whole", period=10) as memory:
        fuse(memory, *sliding[:9])
        for frame in sliding[9:]:
            memory.observe(frame)
    for frames in (sliding[:9], sliding):
        with opened(tmp_path / "parts", period=10) as memory:
            for frame in frames:
                memory.observe(frame)
    assert rows(tmp_path / "whole", "SELECT stamp FROM snapshots") == [(at(2),), (at(3),), (at(4.25),)]
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


def test_an_ignored_zone_is_never_stored_even_from_a_wrong_pose(stage, tmp_path):
    x, y, z = stage.box.centre
    (places := tmp_path / "places.yaml").write_text(
        f"ignore:\n  box: {{x: [{x - 0.12}, {x + 0.12}], y: [{y - 0.1}, {y + 0.1}], z: [0.7, 2]}}"
    )
    with opened(tmp_path, places=str(places)) as memory:
        frames = [stage.frame(0)]
        fuse(memory, frames[0])
        stage.put("red", "teapot", 0.3, -0.2)
        frames.append(stage.frame(60))
        fuse(memory, replace(frames[1], map_from_camera=pose((0.15, 0, 0)) @ stage.view()))
    for frame, (color, depth) in zip(frames, rows(tmp_path, "SELECT color, depth FROM images"), strict=True):
        offsets = transform(stage.view(), unproject(frame.depth, frame.intrinsics)) - (x, y, z)
        private = (np.abs(offsets) < (0.12, 0.1, 0.12)).all(axis=2)
        assert private.sum() > 3000
        assert not unpack_depth(depth)[private].any() and unpack_color(color)[private].max() < 30
        assert (unpack_depth(depth) > 0).mean() > 0.7


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (640, 3), (160, 120)])
def test_tiny_images_close_a_step(stage, tmp_path, size):
    (places := tmp_path / "places.yaml").write_text("ignore: {far: {x: [50, 51], y: [50, 51]}}")
    frame = stage.frame(0)
    color, depth = (cv2.resize(image, size, interpolation=cv2.INTER_NEAREST) for image in (frame.color, frame.depth))
    frame = replace(frame, color=color, depth=depth, intrinsics=frame.intrinsics.scaled(size[0] / 640, size[1] / 480))
    with opened(tmp_path, places=str(places)) as memory:
        steps = [fuse(memory, *(replace(frame, stamp=at(start + tick / 4)) for tick in range(2))) for start in (0, 60)]
    assert [step.keyframes for step in steps] == [(1,) if size == (160, 120) else ()] * 2


@pytest.mark.parametrize("invalid", [0, np.nan, np.inf, -1])
def test_invalid_depth_is_no_reading(stage, tmp_path, invalid):
    frame = stage.frame(0)
    with opened(tmp_path) as memory:
        assert fuse(memory, replace(frame, depth=np.full(frame.depth.shape, float(invalid)))).keyframes == ()
        frame.depth[:100] = invalid
        assert fuse(memory, replace(frame, stamp=at(60))).keyframes == (1,)
    assert not unpack_depth(rows(tmp_path, "SELECT depth FROM images")[0][0])[:100].any()


def test_cameras_of_different_sizes_align_to_each_other(stage, tmp_path):
    with opened(tmp_path) as memory:
        fuse(memory, stage.frame(0))
        stage.take(stage.box)
        fuse(memory, stage.frame(60, camera="wide", lens=Lens(848, 360, 500)))
    key = header(tmp_path, 2)
    assert (key.alignment, key.shape, key.differs) == ("aligned", (360, 848), True)


def test_a_malformed_frame_is_refused_and_the_open_step_survives(stage, tmp_path):
    frame = stage.frame(1)
    faults = {
        "of one size": {"color": frame.color[1:]},
        "float metres": {"depth": (frame.depth * 1000).astype(np.uint16)},
        "not a finite 4x4": {"map_from_camera": frame.map_from_camera * np.nan},
        "no valid calibration": {"intrinsics": frame.intrinsics._replace(fx=0)},
    }
    with opened(tmp_path) as memory:
        memory.observe(replace(frame, stamp=at(0)))
        for words, fault in faults.items():
            with pytest.raises(SensorError, match=words):
                memory.observe(replace(frame, **fault))
        snapshot = memory.close_step()
    assert (snapshot.stamp, snapshot.keyframes) == (at(0), (1,))


def test_a_view_with_the_lights_off_warns_and_is_not_kept(stage, tmp_path):
    frame = stage.frame(0)
    with opened(tmp_path) as memory:
        snapshot = fuse(memory, replace(frame, color=frame.color // 10))
    assert (snapshot.keyframes, snapshot.warnings) == ((), ('A view from "camera" is too dark, so no change is claimed there.',))
