"""Whatever the lenses, sizes and mounting, the frame shows the same wall and board in the same place."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from wire import COLOR, DEPTH, DEPTH_INFO, INFO, LEVEL, K, info, raw, tf, view

from scene_reasoning.config import Settings
from scene_reasoning.sensors import Assembler, Camera

RATIONAL = (0.45, -0.3, 0.002, -0.001, 0.05, 0.1, -0.2, 0.03)
RGB, MM = view()


def scaled(factor):
    return np.array([[130 * factor, 0, 80 * factor - 0.5], [0, 130 * factor, 60 * factor - 0.5], [0, 0, 1]])


def assemble(color, depth, color_info, depth_info=None, extra=(), settings=None, **camera):
    assembler = Assembler(settings or Settings())
    assembler.use([Camera("cam", COLOR, DEPTH, INFO, DEPTH_INFO if depth_info else "", **camera)])
    infos = [(INFO, color_info), *([(DEPTH_INFO, depth_info)] if depth_info else [])]
    for topic, message in [("/tf_static", tf("map", "eye", turn=LEVEL)), *extra, *infos, (COLOR, color), (DEPTH, depth)]:
        assembler.add(topic, message)
    return next(assembler.frames(), None) or assembler.streams[0].trouble()


def assert_true_to_the_scene(frame, seen=0.9):
    fx, fy, cx, cy = frame.intrinsics
    color, depth = view(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), frame.depth.shape[::-1])
    valid = frame.depth > 0
    assert valid.mean() > seen
    assert (np.abs(frame.depth - depth / 1000)[valid] < 0.012).mean() > 0.993
    assert (np.abs(frame.color.astype(int) - color).max(axis=2)[valid] < 45).mean() > 0.993


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", ()),
        ("", ()),
        ("plumb_bob", (-0.2, 0.05, 0.003, 0.002, 0.01)),
        ("plumb_bob", RATIONAL),
        ("rational_polynomial", RATIONAL),
        ("equidistant", (0.05, -0.01, 0.002, 0.0)),
        ("equidistant", (0.0, 0.0, 0.0, 0.0)),
    ],
)
def test_distortion(model, d):
    color, depth = view(d=d, fisheye=model == "equidistant")
    assert_true_to_the_scene(assemble(raw(color, "rgb8"), raw(depth, "16UC1"), info(d=d, model=model)), seen=0.75)


def test_the_check_would_notice_ignored_distortion():
    color, depth = view(d=RATIONAL)
    with pytest.raises(AssertionError):
        assert_true_to_the_scene(assemble(raw(color, "rgb8"), raw(depth, "16UC1"), info()))


def test_rectified_images_take_p_and_no_distortion():
    calibration = info(k=K * [[1.2], [1.2], [1]], d=RATIONAL, p=K)
    assert_true_to_the_scene(assemble(raw(RGB, "rgb8"), raw(MM, "16UC1"), calibration, color_rectified=True, depth_rectified=True))


@pytest.mark.parametrize("longest", [160, 960])
def test_colour_larger_than_depth(longest):
    color = raw(view(scaled(3), (480, 360))[0], "rgb8")
    frame = assemble(color, raw(MM, "16UC1"), info(scaled(3), (480, 360)), settings=Settings(image_size=longest))
    assert frame.color.shape[:2] == frame.depth.shape == ((120, 160) if longest == 160 else (360, 480))
    assert_true_to_the_scene(frame)


def test_a_square_preview():
    square = K - [[0, 0, 20], [0, 0, 0], [0, 0, 0]]
    inputs = raw(RGB[:, 20:140], "rgb8"), raw(MM, "16UC1"), info(square, (120, 120))
    assert_true_to_the_scene(assemble(*inputs, info()))
    assert "160x120, but its camera_info describes another view, of 120x120" in assemble(*inputs)


def test_a_binned_region_of_interest():
    calibration = info(scaled(2), (320, 240), roi=(40, 20, 240, 200))
    assert_true_to_the_scene(assemble(raw(RGB[10:110, 20:140], "rgb8"), raw(MM[10:110, 20:140], "16UC1"), calibration))


def test_unregistered_depth():
    mount = {"shift": (0.05, 0.01, -0.005), "turn": Rotation.from_euler("xy", (6, -2), degrees=True).as_quat()}
    wide, d = np.array([[200.0, 0, 170], [0, 200, 165], [0, 0, 1]]), (-0.1, 0.02, 0, 0, 0)
    depth = raw(view(wide, (340, 340), d, **mount)[1], "16UC1", frame="ir")
    inputs = raw(RGB, "rgb8"), depth, info(), info(wide, (340, 340), d, frame="ir")
    extra = [("/tf_static", tf("eye", "ir", **mount))]
    assert_true_to_the_scene(assemble(*inputs, extra=extra), seen=0.98)
    assert "no transform from 'eye' to 'ir'" in assemble(*inputs)
    assert "no camera_info of its own" in assemble(*inputs[:3], extra=extra)


def test_the_frame_comes_from_the_image_or_the_setting():
    assert assemble(raw(RGB, "rgb8"), raw(MM, "16UC1"), info(frame="")).map_from_camera[0, 2] == pytest.approx(1)
    body = raw(RGB, "rgb8", frame="map"), raw(MM, "16UC1", frame="map"), info(frame="map")
    assert assemble(*body, frame="eye").map_from_camera[0, 2] == pytest.approx(1)


@pytest.mark.parametrize(
    ("calibration", "said"),
    [(info(k=np.zeros((3, 3))), "no calibration"), (info(d=[np.nan]), "no calibration"), (info(d=[0.1], model="omni"), "'omni'")],
)
def test_an_unusable_calibration_is_named(calibration, said):
    assert said in assemble(raw(RGB, "rgb8"), raw(MM, "16UC1"), calibration)


def test_a_rectified_image_looks_the_way_that_r_says():
    turn, calibration = Rotation.from_euler("y", 5, degrees=True), info()
    calibration.r = turn.as_matrix().ravel()
    color, depth = view(turn=turn.inv().as_quat())
    frame = assemble(raw(color, "rgb8"), raw(depth, "16UC1"), calibration, color_rectified=True, depth_rectified=True)
    np.testing.assert_allclose(frame.map_from_camera[:3, :3], (Rotation.from_quat(LEVEL) * turn.inv()).as_matrix(), atol=1e-9)
    np.testing.assert_allclose(frame.depth, depth / 1000, atol=1e-6)


def test_binning_may_differ_across_and_down():
    calibration = info(np.array([[260.0, 0, 159.5], [0, 130, 59.5], [0, 0, 1]]), (320, 120))
    calibration.binning_x, calibration.binning_y = 2, 1
    assert_true_to_the_scene(assemble(raw(RGB, "rgb8"), raw(MM, "16UC1"), calibration))
