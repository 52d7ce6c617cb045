"""Loop closures, reboots and look-alikes: the map heals, with no caption."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from stage import Filmed, contents, fuse, opened, rows, visit

from scene_reasoning.localization.optimization import optimized
from scene_reasoning.localization.planar import level_pose
from scene_reasoning.localization.tracking import TRANSITIONS, Event, TrackingState
from scene_reasoning.scene.transforms import inverse, separation, transform
from scene_reasoning.sim.mesh import pose
from scene_reasoning.store.graph import Edge

EXACT, DRIFT, ORIGIN = np.eye(4), pose((0.6, 0, 0)), pose((6, -3, 0), 2.0)


@pytest.fixture
def stage():
    stage = Filmed()
    stage.laptop, stage.box = stage.put("gray", "laptop", 0, 0.15), stage.put("yellow", "cereal box", -0.4, 0)
    stage.teapot = stage.put("blue", "teapot", 0, 0, on=stage.cabinet)
    return stage


def seen(stage, seconds, of, error=EXACT, map_from_odom=EXACT):
    frame = stage.frame(seconds, of)
    return replace(frame, map_from_camera=error @ frame.map_from_camera, map_from_odom=map_from_odom)


def off(memory, thing, origin=EXACT, at=None):
    (found,) = (one for one in memory.objects(at) if one.label == thing.model.label)
    return np.linalg.norm(found.position - transform(origin, thing.centre))


def loop(stage, odometry):
    """The cabinet is first seen under drift, and the robot's SLAM then closes the loop."""
    before, after = (EXACT, inverse(DRIFT)) if odometry else (None, None)
    return [
        [seen(stage, 0, stage.table, EXACT, before), seen(stage, 3, stage.cabinet, DRIFT, before)],
        [seen(stage, 4, stage.cabinet, EXACT, after), seen(stage, 6, stage.table, EXACT, after)],
        *([seen(stage, 100 + later, of, EXACT, after)] for later, of in ((0, stage.table), (3, stage.cabinet))),
    ]


@pytest.mark.parametrize("odometry", [True, False])
def test_the_map_heals_at_a_loop_closure_and_the_past_stays_as_it_was_known(stage, tmp_path, odometry):
    with opened(tmp_path, stage.models) as memory:
        for number, frames in enumerate(loop(stage, odometry), 1):
            assert visit(memory, *frames) == ()
            assert number == 1 or max(off(memory, stage.teapot), off(memory, stage.laptop)) < 0.1
        assert memory.warnings() == () and off(memory, stage.teapot, at=1) > 0.5 and len(memory.keyframes()) == 2
        assert np.linalg.norm(memory.cloud()[0] - stage.teapot.centre, axis=1).min() < 0.1
        stage.take(stage.teapot)
        (change,) = visit(memory, seen(stage, 200, stage.cabinet, EXACT, inverse(DRIFT) if odometry else None))
        assert change.type == "remove" and np.linalg.norm(change.source - stage.teapot.centre) < 0.1


def test_restarts_and_a_backlog_change_nothing_about_a_closure(stage, tmp_path):
    steps = loop(stage, odometry=True)
    with opened(tmp_path / "whole", stage.models) as memory:
        for frames in steps:
            visit(memory, *frames)
    for frames in steps:
        with opened(tmp_path / "parts") as memory:
            fuse(memory, *frames)
    with opened(tmp_path / "parts", stage.models) as memory:
        list(memory.process())
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


@pytest.mark.parametrize("pause", [10, 600])
def test_a_place_first_seen_after_a_reboot_joins_the_map(stage, tmp_path, pause):
    """map -> odom is the identity at each boot, so only the pictures show the new origin."""
    looks = [(600, stage.cabinet), (600 + pause, stage.table), (602 + pause, stage.cabinet), (4000, stage.table)]
    with opened(tmp_path, stage.models) as memory:
        visit(memory, seen(stage, 0, stage.table))
        assert [visit(memory, seen(stage, *look, ORIGIN)) for look in looks] == [()] * 4
        assert max(off(memory, thing, ORIGIN) for thing in (stage.teapot, stage.laptop)) < 0.1


def test_a_known_place_that_was_stored_again_under_a_wrong_origin_counts_once_and_its_change_is_told(stage, tmp_path):
    with opened(tmp_path, stage.models) as memory:
        visit(memory, seen(stage, 0, stage.table), seen(stage, 2, stage.cabinet))
        stage.take(stage.teapot)
        stage.put("red", "mug", 0.3, 0, on=stage.cabinet)
        blurred = seen(stage, 600, stage.cabinet, ORIGIN)
        visit(memory, replace(blurred, color=cv2.blur(blurred.color, (41, 41))))
        assert visit(memory, seen(stage, 602, stage.table, ORIGIN)) == ()
        assert rows(tmp_path, "SELECT keyframe FROM withdrawn") == [(3,)] and rows(tmp_path, "SELECT keyframe FROM images") == [(1,), (2,)]
        assert [thing.label for thing in memory.objects()].count("cabinet") <= 1
        assert sorted(change.type for change in visit(memory, seen(stage, 604, stage.cabinet, ORIGIN))) == ["add", "remove"]


@pytest.mark.parametrize(("seconds", "elsewhere"), [(200, pose((0, 0, 3))), (4, pose((8, 0, 0))), (2, pose((0.9, 0, 0)))])
def test_steady_odometry_outranks_a_place_that_looks_the_same(stage, tmp_path, seconds, elsewhere):
    with opened(tmp_path) as memory:
        fuse(memory, seen(stage, 0, stage.table))
        snapshot = fuse(memory, seen(stage, seconds, stage.table, elsewhere))
    assert snapshot.keyframes == (2,) and np.array_equal(snapshot.map_from_world, EXACT)


def test_the_optimiser_spreads_a_loops_error_and_turns_a_misplaced_part():
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    true = [level_pose(np.array([6 * np.cos(angle), 6 * np.sin(angle), 1]), angle) for angle in angles]
    bias, drifted, edges = pose((0, 0.01, 0), np.radians(0.2)), [true[0]], []
    for node in range(1, 40):
        edges.append(Edge("odometry", node - 1, node, inverse(true[node - 1]) @ true[node] @ bias, 1, 0))
        drifted.append(drifted[-1] @ edges[-1].a_from_b)
    edges.append(Edge("registration", 0, 39, inverse(true[0]) @ true[39], 1, 0))
    found = optimized({node: one if node < 30 else ORIGIN @ one for node, one in enumerate(drifted)}, edges, fixed=0)
    assert separation(drifted[39], true[39])[0] > 0.6
    assert max(separation(found[node], true[node])[0] for node in range(40)) < 0.2 and np.allclose(found[0], true[0])


def test_only_recognition_resumes_tracking():
    for event, row in TRANSITIONS.items():
        assert all((row[state] is TrackingState.TRACKING) == (event is Event.RECOGNITION) for state in list(TrackingState)[1:])
    assert TRANSITIONS.keys() == set(Event)
