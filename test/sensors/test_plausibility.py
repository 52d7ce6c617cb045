"""Cameras as robots carry them, and input whose parts disagree. It is put right where the cause is certain, and named otherwise."""

import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from robots import BASE_FROM_EYE, assert_same, in_map, link, messages_of, pictures, tour, turned
from wire import raw

from scene_reasoning.scene.frame import Intrinsics
from scene_reasoning.scene.transforms import inverse


def with_depth(encode):
    return lambda frame: [*pictures(frame)[:-1], ("/cam/depth/image_raw", raw(*encode(frame.depth), frame.stamp))]


def test_a_sound_camera_gets_no_remark(read):
    found = read(messages_of(tour()))
    assert_same(found.frames, tour())
    assert found.ok and re.search(r"6 frames(\. The images are stamped|$)", found.said)


def test_floats_in_millimetres_are_recognised(read):
    found = read(messages_of(tour(), camera=with_depth(lambda depth: (depth * 1000, "32FC1"))))
    assert_same(found.frames, tour())
    assert found.ok and "taken as millimetres" in found.said


@pytest.mark.parametrize(
    ("encode", "unit"), [(lambda z: (z * 100, "32FC1"), 0.01), (lambda z: (np.rint(z * 4000).astype(np.uint16), "16UC1"), 0.00025)]
)
def test_another_unit_is_noticed_and_the_advice_puts_it_right(read, encode, unit):
    messages = messages_of(tour(), camera=with_depth(encode))
    found = read(messages)
    assert not found.ok and "depth-scale" in found.said.replace("_", "-")
    assert_same(read(messages, depth_scale=unit).frames, tour())
    assert_same(read(messages, topics={"cam": {"depth_scale": unit}}).frames, tour())


def test_the_calibration_of_a_smaller_image_is_refused_unless_the_checks_are_off(read):
    messages = messages_of([replace(frame, intrinsics=frame.intrinsics.scaled(0.5, 0.5)) for frame in tour()])
    found = read(messages)
    assert not found.frames and "the calibration in the camera_info" in found.said and "about 159x119" in found.said
    assert len(read(messages, plausibility=False).frames) == len(tour())


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_camera_on_its_side_gives_upright_frames(read, quarters):
    frames = tour()
    for _ in range(quarters):
        frames = [
            replace(
                frame,
                color=np.rot90(frame.color, -1),
                depth=np.rot90(frame.depth, -1),
                intrinsics=Intrinsics(fy, fx, len(frame.depth) - 1 - cy, cx),
                map_from_camera=frame.map_from_camera @ turned("z", -90),
            )
            for frame in frames
            for fx, fy, cx, cy in [frame.intrinsics]
        ]
    found = read(messages_of(frames))
    assert found.ok
    assert_same(found.frames, tour())


@pytest.mark.parametrize("given", ["", "eye"])
def test_colour_and_depth_frames_with_x_forward_are_both_corrected(read, given):
    """As Gazebo names them. The setting `frame` may name the colour camera's optical frame, but nothing names the depth's."""
    bodies = [("/tf_static", link("base_link", name, 0, np.eye(4))) for name in ("color_link", "depth_link")]
    messages = messages_of(tour(), camera=lambda frame: pictures(frame, name="color_link", depth_name="depth_link"))
    found = read([*bodies, *messages], topics={"cam": {"frame": given}})
    assert found.ok and ("has x forward" in found.said) == (not given)
    assert_same(found.frames, tour())


def test_a_gripper_in_every_image_is_left_out_and_nothing_else(read):
    gripper = np.zeros(tour()[0].depth.shape, np.uint8)
    gripper[190:, 120:200] = 1
    frames = [
        replace(frame, color=np.where(gripper[..., None], np.uint8([230, 120, 20]), frame.color), depth=np.where(gripper, 0.3, frame.depth))
        for frame in tour()
    ]
    found, outside = read(messages_of(frames)), cv2.dilate(gripper, np.ones((3, 3))) == 0
    assert found.ok and "part of the robot is in view" in found.said
    for frame, true in zip(found.frames, tour(), strict=True):
        assert not frame.depth[gripper > 0].any()
        np.testing.assert_allclose(frame.depth[outside], true.depth[outside], atol=1e-3)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda frame: replace(frame, color=frame.color | 252), "all white"),
        (lambda frame: replace(frame, color=frame.color // 20), "too dark"),
        (lambda frame: replace(frame, color=frame.color * 0 + 128), "all of one colour"),
        (lambda frame: replace(frame, depth=frame.depth * 0), "it has no readings"),
        (lambda frame: replace(frame, depth=frame.depth * 20), "its readings are farther"),
    ],
)
def test_input_from_which_nothing_can_be_learnt_is_never_ok(read, spoil, said):
    found = read(messages_of(map(spoil, tour()[:2])))
    assert not found.ok and "nothing can be learnt from 2 of its 2 frames" in found.said and said in found.said


def test_a_fixed_camera_that_moves_is_named_and_one_that_stands_is_not(read):
    found = read(messages_of(tour()), fixed=True)
    assert not found.frames and "the camera moves" in found.said
    still = [replace(tour()[0], stamp=frame.stamp) for frame in tour()]
    assert read(messages_of(still), fixed=True).ok


@pytest.mark.parametrize(
    "new_from_old",
    [lambda: inverse(tour()[0].map_from_camera), lambda: turned("x", -90), lambda: turned("x", 180)],
    ids=["the first optical frame", "y up", "z down"],
)
def test_up_is_found_in_a_map_whose_z_is_not(read, new_from_old):
    frames = in_map(tour(), new_from_old())
    found = read(messages_of(frames))
    assert found.ok and "z axis is not up" in found.said
    assert_same(found.frames, frames)
    assert all(frame.up @ new_from_old()[:3, 2] > np.cos(np.radians(2)) for frame in found.frames)


def test_a_wrong_mount_is_not_taken_for_a_tilted_map(read):
    found = read(messages_of(tour(), mount=BASE_FROM_EYE @ turned("x", 30)))
    assert not found.frames and re.search("slopes by (29|30|31) degrees. Check the transform from the robot to 'eye'", found.said)
