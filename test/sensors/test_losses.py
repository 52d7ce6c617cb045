"""Frames that never arrive are counted, and the Fast DDS profile yields to the user's own."""

import pytest

from scene_reasoning.ros.transport import PROFILE, profile_variables
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sensors.losses import Losses


@pytest.mark.parametrize(("lost", "count"), [((), 0), ((0, 1, 2), 0), ((13, 14), 0), (range(12, 21), 3), (range(30, 400), 40)])
def test_only_a_slot_with_a_camera_info_and_no_pair_is_a_lost_frame(lost, count):
    """Fifteen images a second for a frame rate of five. The last five seconds are not judged yet."""
    losses = Losses(frame_rate=5)
    for tick in range(228):
        losses.announce(stamp := tick * SECOND // 15 + 1000)
        if tick not in lost:
            losses.pair(stamp)
    assert losses.count == count


@pytest.mark.parametrize("choice", [{"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}, {"ROS_LOCALHOST_ONLY": "1"}])
def test_the_profile_never_overrides_a_users_choice(choice):
    assert PROFILE.is_file() and profile_variables(choice) == {}
