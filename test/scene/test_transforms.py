import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from scene_reasoning.scene.frame import Intrinsics
from scene_reasoning.scene.transforms import (
    heading,
    in_box,
    inverse,
    percentiles,
    pixels_of,
    project,
    separation,
    thin,
    transform,
    turn,
    unproject,
    upright_box,
)

CAMERA = Intrinsics(50, 60, 19.5, 14.5)


def test_a_pose_and_its_inverse_cancel():
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_rotvec(np.radians(30) * np.array([0.6, 0, 0.8])).as_matrix(), (3, 0, 4)
    assert np.allclose(inverse(pose) @ pose, np.eye(4))
    assert separation(pose, np.eye(4)) == pytest.approx((5, 30))
    assert separation(pose, pose) == pytest.approx((0, 0), abs=1e-5)


def test_a_turn_is_anticlockwise_from_above():
    assert transform(turn(np.pi / 2), np.array([[1.0, 0, 2]])) == pytest.approx(np.array([[0, 1, 2]]))
    assert heading(turn(-2.5)) == pytest.approx(-2.5)


def test_each_pixel_projects_back_onto_itself():
    depth = np.random.default_rng(0).uniform(0.3, 6, (30, 40)).astype(np.float32)
    rows, columns, inside = project(unproject(depth, CAMERA).reshape(-1, 3), CAMERA, depth.shape)
    assert inside.all() and np.array_equal(rows * 40 + columns, np.arange(1200))


def test_points_behind_or_beside_the_camera_are_outside():
    rows, columns, inside = project(np.array([[0, 0, -1], [0, 0, 0], [5, 0, 1], [0, -5, 1.0]]), CAMERA, (30, 40))
    assert not (inside.any() or rows.any() or columns.any())


@pytest.mark.parametrize("degrees", [0, 30, 90, 145])
def test_the_upright_box_finds_a_turned_box_despite_a_stray_point(degrees):
    local = np.random.default_rng(0).uniform(-0.5, 0.5, (5000, 3)) * (0.8, 0.3, 0.5)
    points = np.vstack([transform(turn(np.radians(degrees)), local) + np.array([2, -1, 0.25]), (9, 9, 9)])
    centre, size, yaw = box = upright_box(points)
    assert centre == pytest.approx((2, -1, 0.25), abs=0.01) and size == pytest.approx((0.8, 0.3, 0.5), abs=0.025)
    assert np.degrees(yaw) == pytest.approx(degrees)
    assert in_box(points, box, 0.02).tolist() == [True] * 5000 + [False]


def test_thinning_keeps_the_first_point_of_each_voxel_on_either_side_of_zero():
    points = np.array([[0.01, 0, 0], [0.09, 0, 0], [-0.01, 0, 0], [0.01, -0.01, 0], [0.01, 0, -0.01], [-900.01, 0, 0]])
    assert sorted(thin(points, 0.1)) == [0, 2, 3, 4, 5]


def test_the_quick_percentiles_and_pixels_are_numpys():
    rng = np.random.default_rng(0)
    for count in (1, 2, 7, 400):
        values = rng.standard_normal((3, count))
        assert np.allclose(percentiles(values, 0, 1, 50, 99, 100), np.percentile(values, [0, 1, 50, 99, 100], axis=1))
        assert np.array_equal(pixels_of(values > 0), np.nonzero(values > 0))
