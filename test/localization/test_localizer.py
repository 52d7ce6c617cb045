"""SLAM that restarts, fixed cameras that are bumped or unplugged, and places that are rebuilt. None of it needs a network."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from stage import SMALL, Stage, contents, fuse, opened, rows

from scene_reasoning.localization.localizer import JUMPED, LOST
from scene_reasoning.scene.transforms import inverse, separation, transform, unproject
from scene_reasoning.sensors.upright import upright_pose
from scene_reasoning.sim.layout import close_view
from scene_reasoning.sim.mesh import pose
from scene_reasoning.store.database import Database
from scene_reasoning.store.images import unpack_color, unpack_depth
from scene_reasoning.store.snapshots import Snapshots

ORIGINS = {"far": pose((30, -12, 0), 2.0), "overlapping": pose((0.5, 1.2, 0), -2.4)}


@pytest.fixture(scope="module")
def room():
    stage = Stage(SMALL)
    stage.put("gray", "laptop", 0, 0.15)
    stage.put("yellow", "cereal box", -0.4, 0)
    stage.put("green", "plant", 0.45, 0.15)
    stage.put("blue", "teapot", 0, 0, on=stage.cabinet)
    return stage


def restarted(frame, origin, odometry):
    return replace(frame, map_from_camera=origin @ frame.map_from_camera, map_from_odom=origin if odometry else None)


def evidence(folder):
    """The latest poses of the keyframes that count, in the order of their ids."""
    with closing(Database(folder, create=False)) as database:
        snapshots = Snapshots(database)
        return [snapshots.header(one).world_from_camera for one in snapshots.stored(0, snapshots.latest())]


def assert_poses(found, true):
    assert len(found) == len(true)
    for one, other in zip(found, true, strict=True):
        distance, angle = separation(one, other)
        assert distance < 0.04 and angle < 1.5


@pytest.mark.parametrize(("origin", "odometry"), [(ORIGINS["far"], True), (ORIGINS["overlapping"], False)])
def test_after_slam_restarts_a_visit_is_registered_to_the_stored_map(room, tmp_path, origin, odometry):
    """It begins at a place that was never seen, which is put right as soon as a known one is."""
    with opened(tmp_path) as memory:
        fuse(memory, restarted(room.frame(0), np.eye(4), odometry))
    with opened(tmp_path) as memory:
        snapshot = fuse(memory, *(restarted(frame, origin, odometry) for frame in (room.frame(600, room.cabinet), room.frame(601))))
    assert JUMPED in snapshot.warnings and LOST not in snapshot.warnings and 1 in snapshot.keyframes
    assert_poses([inverse(snapshot.map_from_world) @ origin], [np.eye(4)])
    assert_poses(evidence(tmp_path), [room.view(), room.view(room.cabinet)])


def test_odometry_that_restarted_holds_off_until_a_place_is_recognised(room, tmp_path):
    for seconds, of, origin, lost, count in (
        (0, room.table, np.eye(4), False, 1),
        (600, room.cabinet, ORIGINS["far"], True, 1),
        (800, room.table, ORIGINS["far"], False, 1),
        (900, room.cabinet, ORIGINS["far"], False, 2),
    ):
        with opened(tmp_path) as memory:
            fuse(memory, restarted(room.frame(seconds, of), origin, odometry=True))
            assert (LOST in memory.warnings(), len(evidence(tmp_path))) == (lost, count)
    assert_poses(evidence(tmp_path), [room.view(), room.view(room.cabinet)])


def test_what_was_stored_under_a_wrong_origin_is_moved(room, tmp_path):
    with opened(tmp_path) as memory:
        fuse(memory, room.frame(0))
        for seconds, of in ((600, room.cabinet), (602, room.table), (604, room.cabinet)):
            fuse(memory, restarted(room.frame(seconds, of), ORIGINS["far"], odometry=False))
    assert rows(tmp_path, "SELECT keyframe, snapshot FROM keyframe_moves") == [(2, 3)]
    assert_poses(evidence(tmp_path), [room.view(), room.view(room.cabinet)])


@pytest.mark.parametrize("odometry", [True, False])
def test_an_ignored_zone_stays_over_its_place_when_slam_restarts(room, tmp_path, odometry):
    x, y, z = room.spot(0, 0, room.cabinet)[:3, 3]
    (places := tmp_path / "places.yaml").write_text(f"ignore: {{top: {{x: [{x - 0.2}, {x + 0.2}], y: [{y - 0.2}, {y + 0.2}]}}}}")
    with opened(tmp_path, places=str(places)) as memory:
        fuse(memory, restarted(room.frame(0), np.eye(4), odometry))
    frame = room.frame(601, room.cabinet)
    with opened(tmp_path, places=str(places)) as memory:
        fuse(memory, *(restarted(one, ORIGINS["far"], odometry) for one in (room.frame(600), frame)))
    assert_poses(evidence(tmp_path), [room.view(), room.view(room.cabinet)])
    color, depth = rows(tmp_path, "SELECT color, depth FROM images")[-1]
    offsets = transform(frame.map_from_camera, unproject(frame.depth, frame.intrinsics)) - (x, y, z)
    private = (np.abs(offsets) < 0.18).all(axis=2)
    assert private.sum() > 1000 and (unpack_depth(depth) > 0).mean() > 0.5
    assert not unpack_depth(depth)[private].any() and unpack_color(color)[private].max() < 30


def test_a_new_place_after_a_pause_is_no_restart(room, tmp_path):
    with opened(tmp_path) as memory:
        steps = [fuse(memory, room.frame(seconds, of)) for seconds, of in ((0, room.table), (600, room.cabinet), (1200, room.table))]
    assert [(step.keyframes, step.warnings) for step in steps] == [((1,), ()), ((2,), ()), ((1,), ())]


class Bench:
    """Two fixed cameras over the table. They report the poses that they were mounted at, or with `fixed` only which way is up."""

    def __init__(self, stage, fixed):
        self.stage = stage
        self.true = {name: close_view(stage.table, np.random.default_rng(1), aside) for name, aside in (("left", -0.3), ("right", 0.3))}
        self.told = dict(self.true)
        if fixed:
            self.told = {frame.camera: upright_pose(frame.depth, frame.intrinsics) for frame in self.frames(0)}

    def frames(self, seconds, cameras=("left", "right")):
        shown = [self.stage.frame(seconds + 0.01 * k, camera=name, pose=self.true[name]) for k, name in enumerate(cameras)]
        return [replace(frame, map_from_camera=self.told[frame.camera]) for frame in shown]

    def bump(self, degrees):
        self.true["right"] = self.true["right"] @ pose((0.02, 0, 0)) @ _about_y(degrees)


def _about_y(degrees):
    swap = np.eye(4)[[2, 0, 1, 3]]
    return swap.T @ pose((0, 0, 0), np.radians(degrees)) @ swap


@pytest.mark.parametrize(("fixed", "degrees"), [(False, 4), (True, 15)])
def test_a_bumped_camera_is_corrected_alone_and_an_unplugged_one_costs_nothing(room, tmp_path, fixed, degrees):
    bench = Bench(room, fixed)
    with opened(tmp_path, fixed=fixed) as memory:
        assert [fuse(memory, *bench.frames(seconds)).keyframes for seconds in (0, 10)] == [(1, 2)] * 2
        bench.bump(degrees)
        (warning,) = fuse(memory, *bench.frames(20)).warnings
        assert 'The camera "right" has moved by' in warning and f" {degrees} degrees" in warning
    with opened(tmp_path, fixed=fixed) as memory:
        later = [fuse(memory, *bench.frames(*when)) for when in ((30,), (40, ["right"]), (50, ["right"]), (600,))]
    assert all(step.warnings == () and np.array_equal(step.map_from_world, np.eye(4)) for step in later)
    poses = evidence(tmp_path)
    assert len(poses) <= 3 and 1 in later[-1].keyframes and 1 not in later[1].keyframes
    assert_poses([inverse(poses[0]) @ later[1].map_from_camera], [inverse(bench.true["left"]) @ bench.true["right"]])


def test_a_fixed_camera_that_shares_no_view_is_held_off(room, tmp_path):
    frames = room.frame(0, camera="one"), room.frame(0.1, room.cabinet, camera="two")
    with opened(tmp_path, fixed=True) as memory:
        snapshot = fuse(memory, *(replace(one, map_from_camera=upright_pose(one.depth, one.intrinsics)) for one in frames))
    assert snapshot.keyframes == (1,) and '"two" shows too little of what the others do' in snapshot.warnings[0]


def rebuilt(room, seconds):
    """From just behind the table's view, with the cabinet standing there."""
    return replace(room.frame(seconds, room.cabinet), map_from_camera=room.view() @ pose((0, 0, -0.6)))


def alignments(folder):
    return [alignment for (alignment,) in rows(folder, "SELECT alignment FROM keyframes")]


def test_a_fixed_cameras_place_is_learnt_anew_after_a_minute_and_known_again_when_put_back(room, tmp_path):
    behind = room.view(room.cabinet) @ pose((0, 0, -0.9))
    frames = [room.frame(seconds, pose=behind if 0 < seconds < 90 else None) for seconds in (0, 10, 20, 30, 70, 80, 90)]
    frames = [replace(frame, map_from_camera=room.view()) for frame in frames]
    with opened(tmp_path / "whole") as memory:
        steps = [fuse(memory, frame) for frame in frames]
    assert alignments(tmp_path / "whole") == ["fresh", "failed", "failed", "failed", "relearned", "aligned"]
    assert "learnt anew" in steps[4].warnings[0] and (steps[5].keyframes, steps[5].warnings, steps[6].warnings) == ((5,), (), ())
    for frame in frames:
        with opened(tmp_path / "parts") as memory:
            fuse(memory, frame)
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


@pytest.mark.parametrize("proved", [True, False])
def test_a_robot_learns_a_place_anew_only_while_its_poses_prove_right(room, tmp_path, proved):
    with opened(tmp_path) as memory:
        fuse(memory, room.frame(0), room.frame(1, pose=room.view() @ _about_y(-100)))
        for seconds in (60, 120, 180):
            elsewhere = [room.frame(seconds + 1, pose=room.view() @ _about_y(-100))] if proved else []
            fuse(memory, rebuilt(room, seconds), *elsewhere)
    assert alignments(tmp_path)[2:] == ["failed", "failed", "relearned" if proved else "failed"]


def test_a_camera_turned_away_does_not_overrule_one_that_still_sees_the_place(room, tmp_path):
    bench = Bench(room, fixed=False)
    with opened(tmp_path) as memory:
        fuse(memory, *bench.frames(0))
        bench.true["right"] = room.view(room.cabinet) @ pose((0, 0, -0.9))
        steps = [fuse(memory, *bench.frames(seconds)) for seconds in (30, 60, 90, 120)]
    assert alignments(tmp_path)[2:] == ["failed"] * 4
    assert all(1 in step.keyframes and '"right" could not be aligned' in step.warnings[0] for step in steps)
