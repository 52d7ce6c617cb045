from dataclasses import replace

import numpy as np
from stage import SMALL, Stage

from scene_reasoning.geometry.cloud import Cloud
from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import VisibilityTest
from scene_reasoning.scene.transforms import voxel_keys
from scene_reasoning.sim.mesh import pose


def view_of(frame, shift=(0, 0, 0)):
    return View(frame, pose(shift) @ frame.map_from_camera, 6.0)


def test_each_voxel_is_the_mean_of_its_readings_wherever_the_room_is():
    frame, cloud, expected = Stage(SMALL).frame(0), Cloud(0.25), []
    for view in (view_of(frame, shift) for shift in ((0, 0, 0), (-300, 200, -40))):
        cloud.add(view)
        shown = view.solid & ~view.flying
        points = view.world_points(shown)
        cells = np.unique(voxel_keys(points, 0.25), return_inverse=True)[1]
        expected += [np.hstack([points, view.color[shown]])[cells == cell].mean(axis=0, dtype=float) for cell in range(cells.max() + 1)]
    found = np.hstack([cloud.points, cloud.colors])
    assert len(found) == len(expected) > 100
    nearest = np.linalg.norm(found[:, None, :3] - np.array(expected)[:, :3], axis=2).argmin(axis=0)
    assert (np.abs(found[nearest] - expected).max(axis=0) < [0.005] * 3 + [1.5] * 3).all()


def test_what_is_seen_through_goes_and_comes_back_as_the_table_grows():
    stage, cloud = Stage(SMALL), Cloud(0.01)
    teapot = stage.put("blue", "teapot", 0, 0)
    frames = [stage.frame(0)]
    stage.take(teapot)
    frames += [stage.frame(1), frames[0]]
    counts = []
    for number, frame in enumerate(frames):
        cloud.add(view_of(frame))
        cloud.add(view_of(frame, (20 + 20 * number, 0, 0)))
        counts.append(((np.linalg.norm(cloud.points - teapot.centre, axis=1) < 0.15) & (cloud.points[:, 2] > teapot.base[2] + 0.05)).sum())
    assert counts[0] == counts[2] > 100 > 10 * counts[1]
    assert len(np.unique(cloud.points, axis=0)) == len(cloud.points)


def test_stored_pixels_of_sixteen_bits_are_judged_like_any_others():
    view = view_of(Stage(SMALL).frame(0))
    rows, columns = np.nonzero(view.solid)
    pair = VisibilityTest(view, view_of(Stage(SMALL).frame(1), (0, 0.1, 0)))
    assert (pair.judge(rows.astype(np.int16), columns.astype(np.int16)) == pair.judge(rows, columns)).all()


def test_a_thin_rod_is_in_the_cloud_and_a_mixed_reading_is_not():
    frame = Stage(SMALL).frame(0)
    depth = np.full_like(frame.depth, 3.0)
    depth[:, 100:102], depth[:, 200], depth[:, 201:] = 1.0, 2.0, 1.0
    (cloud := Cloud(0.02)).add(View(replace(frame, depth=depth), np.eye(4), 6.0))
    assert set(cloud.points[:, 2].round(1).tolist()) == {1.0, 3.0}
    assert ((cloud.points[:, 2] < 2) & (cloud.points[:, 0] < 0)).any()
