"""Real views, repacked as the robots of public bug reports would record them, against the same views recorded plainly."""

import cv2
import numpy as np
import pytest

from scene_reasoning.config import checked, read_parameters
from scene_reasoning.scene.transforms import separation
from scene_reasoning.sensors import bags_in, examine_bag, read_frames

SAME = {
    "float_millimetres": "taken as millimetres",
    "odometry_topic": "/odom gives the robot's pose",
    "optical_world": "z axis is not up",
    "rgbd_message": "",
    "robot_body": "part of the robot is in view",
    "sideways": "",
    "slam_lag": "48 frames",
    "throttled_ros1": "",
    "two_parents": "'odom' and 'wheel_odom'",
    "uhumans2": "",
    "viewer_l515": "",
    "zstd_transport": "",
}
"""Each case that must show what the control shows, and what `doctor` must say of it."""
REFUSED = {"gazebo_intrinsics": "the calibration", "two_publishers": "flips between two values", "white_out": "all white"}


def second_visit(recordings, case):
    folder = recordings / "field" / case
    return bags_in(folder)[1], checked(read_parameters(file) if (file := folder / "params.yaml").exists() else {})


@pytest.mark.parametrize("case", SAME)
def test_a_case_gives_the_controls_first_frame(recordings, case):
    findings = examine_bag(*second_visit(recordings, case))
    assert all(finding.ok for finding in findings) and SAME[case] in findings[-1].message
    frame, true = (next(read_frames(*second_visit(recordings, name))) for name in (case, "clean"))
    size = frame.depth.shape[::-1]
    color, depth = cv2.resize(true.color, size, interpolation=cv2.INTER_AREA), cv2.resize(true.depth, size, interpolation=cv2.INTER_NEAREST)
    both = (depth > 0) & (frame.depth > 0)
    assert both.sum() > 0.85 * np.count_nonzero(depth) and np.mean(np.abs(frame.depth - depth)[both] < 0.05) > 0.95
    assert np.median(cv2.absdiff(frame.color, color)) < 4
    if case == "optical_world":
        assert frame.up @ frame.map_from_camera[:3, :3] @ true.map_from_camera[2, :3] > np.cos(np.radians(2))
    elif case != "viewer_l515":
        assert separation(frame.map_from_camera, true.map_from_camera) == pytest.approx((0, 0), abs=1e-3)


@pytest.mark.parametrize("case", REFUSED)
def test_a_case_that_cannot_work_names_its_cause(recordings, case):
    assert [REFUSED[case] in finding.message for finding in examine_bag(*second_visit(recordings, case)) if not finding.ok] == [True]


@pytest.mark.parametrize(("case", "cameras"), [("spot", 6), ("turtlebot4", 1), ("wrong_start", 1)])
def test_every_camera_of_a_robot_is_sound(recordings, case, cameras):
    assert [finding.ok for finding in examine_bag(*second_visit(recordings, case))] == [True] * (1 + cameras)


@pytest.mark.parametrize("scene", ["cabinet", "kitchen", "lounge", "shelf", "small_room", "sofa", "tabletop_a"])
def test_a_sound_recording_raises_no_alarm(recordings, scene, caplog):
    assert all(frame.up is None for frame in read_frames(recordings / scene / "visit2", checked({})))
    assert not caplog.text
