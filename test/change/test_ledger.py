"""What fusion's findings do to the objects: restarts, glances, missing depth and rebuilt places."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from stage import SMALL, Stage, at, opened, rows, visit

from scene_reasoning.scene.transforms import inverse, project, transform
from scene_reasoning.sim.mesh import pose

ORIGIN = pose((30, -12, 0), 2.0)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Each chapter's changes and objects, from one store."""
    stage, folder, chapters = Stage(SMALL), tmp_path_factory.mktemp("ledger"), {}
    teapot = stage.put("blue", "teapot", 0.2, -0.1)
    stage.put("yellow", "cereal box", -0.3, 0.1)
    stage.put("pink", "teddy bear", 0, 0, on=stage.cabinet)
    with opened(folder) as memory:

        def chapter(name, *frames, origin=ORIGIN):
            changes = visit(memory, *(replace(frame, map_from_camera=origin @ frame.map_from_camera) for frame in frames))
            chapters[name] = SimpleNamespace(changes=changes, scene=memory.scene(), cloud=memory.cloud()[0])

        same = np.eye(4)
        chapter("first", *(stage.frame(k, pose=stage.turned(degrees)) for k, degrees in enumerate((-30, 0, 30))), origin=same)
        chapter("glance", stage.frame(60, pose=stage.turned(14)), origin=same)
        for seconds, error in ((80, (0.03, 0, 0)), (90, (-0.05, 0.05, 0)), (100, (0.06, -0.08, 0))):
            chapter("laps", stage.frame(seconds), origin=pose(error))
        for seconds, name in ((120, "holes"), (180, "nothing_behind")):
            frame = stage.frame(seconds)
            (row,), (column,), _ = project(transform(inverse(stage.view()), teapot.centre[None]), frame.intrinsics, frame.depth.shape)
            frame.depth[row - 30 : row + 30, column - 32 : column + 32] = np.repeat([np.nan, np.inf, -np.inf, 0], 16)
            chapter(name, frame, origin=same)
            stage.take(teapot) if name == "holes" else stage.home.put(teapot)
        chapter("misplaced", stage.frame(600, stage.cabinet))
        chapter("recognised", stage.frame(602))
        chapter("again", stage.frame(604, stage.cabinet))
        frame = stage.frame(700, stage.cabinet)
        for seconds in (700, 730, 760):
            chapter("rebuilt", replace(frame, stamp=at(seconds), color=frame.color[::-1].copy(), depth=2 * frame.depth))
    return SimpleNamespace(folder=folder, **chapters)


def named(chapter, label):
    return [thing for thing in chapter.scene.objects if thing.label == label]


def pink(chapter):
    return [thing for thing in chapter.scene.objects if thing.color == "pink"]


def test_none_of_it_is_told_as_a_change(story):
    assert story.rebuilt.scene.changes == []


def test_a_view_that_stores_no_image_still_dates_what_it_shows(story):
    assert story.glance.scene.snapshot.keyframes == () and rows(story.folder, "SELECT * FROM glances") == []
    assert [thing.last_seen for thing in named(story.glance, "teapot")] == [at(60)]


def test_laps_with_errors_of_pose_leave_one_of_each_thing(story):
    assert [thing.id for thing in story.laps.scene.objects] == [thing.id for thing in story.first.scene.objects]
    assert [thing.last_seen for thing in named(story.laps, "teapot")] == [at(100)]


def test_a_thing_without_depth_stays_and_is_unconfirmed_once_its_colour_has_gone_too(story):
    chapters = story.holes, story.nothing_behind, story.recognised
    states = [(thing.state, thing.last_seen) for chapter in chapters for thing in named(chapter, "teapot")]
    assert states == [("present", at(120)), ("unconfirmed", at(120)), ("present", at(602))]


def test_nothing_is_remembered_twice_after_slam_restarts(story):
    assert [len(pink(chapter)) for chapter in (story.misplaced, story.recognised, story.again)] == [1, 1, 1]
    assert [thing.id for thing in story.again.scene.objects] == [thing.id for thing in story.misplaced.scene.objects]
    before, after = (named(chapter, "teapot")[0].position for chapter in (story.first, story.again))
    assert after == pytest.approx(transform(ORIGIN, np.array(before)), abs=0.05)
    assert np.ptp(story.misplaced.cloud, axis=0).max() > 20 > np.ptp(story.recognised.cloud, axis=0).max()


def test_a_place_that_is_learnt_anew_loses_what_it_shows_to_be_gone(story):
    assert "learnt anew" in story.rebuilt.scene.snapshot.warnings[0]
    assert pink(story.again)[0].id in [thing.id for thing in story.rebuilt.scene.gone]


def test_a_misplaced_keyframe_has_the_pose_that_each_snapshot_knew(story):
    ((keyframe, snapshot),) = rows(story.folder, "SELECT keyframe, snapshot FROM keyframe_moves")
    with opened(story.folder) as memory:
        keys = [key for number in (snapshot - 1, snapshot) for key in memory.keyframes(number) if key.id == keyframe]
    assert [np.linalg.norm(key.world_from_camera[:3, 3]) > 20 for key in keys] == [True, False]


def test_an_engines_name_may_have_capitals(story):
    with opened(story.folder) as memory:
        assert memory.ask("Is there a box?", engine="TransVQA3D").engine == "transvqa3d"
