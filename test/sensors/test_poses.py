"""Poses as robots give them: late, doubled, in namespaces, or outside TF."""

from dataclasses import replace

import numpy as np
import pytest
from robots import assert_same, base_of, in_map, link, messages_of, on_tf, pose_message, tour
from wire import SECOND, at, tf

from scene_reasoning.sensors.transforms import Transforms, Tree
from scene_reasoning.sim.mesh import pose

MAP_FROM_ODOM = pose((1.0, -2.0, 0), 0.4)


def odometry(frame, parent="odom"):
    return ("/tf", link(parent, "base_link", frame.stamp, np.linalg.solve(MAP_FROM_ODOM, base_of(frame))))


def test_a_late_localisation_is_carried_on_by_odometry(read):
    found = read(
        messages_of(tour(), lambda frame: [("/tf", link("map", "odom", frame.stamp - 7 * SECOND, MAP_FROM_ODOM)), odometry(frame)])
    )
    assert_same(found.frames, tour())
    assert found.ok and "'map' to 'odom' is stamped 7.0 s late" in found.said


def test_a_late_pose_with_no_odometry_below_it_is_never_held(read):
    found = read(messages_of(tour(), lambda frame: on_tf(replace(frame, stamp=frame.stamp - 7 * SECOND))))
    assert not found.frames and "s behind the images" in found.said


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_parents_the_one_that_reaches_the_map_is_followed(read, order):
    def poses(frame):
        rivals = [odometry(frame), ("/tf", tf("wheel_odom", "base_link", frame.stamp, (5, 5, 0)))]
        return [("/tf", link("map", "odom", frame.stamp, MAP_FROM_ODOM)), *rivals[::order]]

    found = read(messages_of(tour(), poses))
    assert_same(found.frames, tour())
    assert "'base_link' has two parents, 'odom' and 'wheel_odom'" in found.said


def test_two_publishers_of_one_link_are_named_and_never_blended(read):
    def poses(frame):
        values = [MAP_FROM_ODOM, pose((0.4, 0, 0)) @ MAP_FROM_ODOM]
        return [*(("/tf", link("map", "odom", frame.stamp + n * SECOND // 10, values[n % 2])) for n in range(-5, 5)), odometry(frame)]

    found = read(messages_of(tour(), poses))
    assert not found.frames and "'map' to 'odom' flips between two values, 0.40 m" in found.said


def test_one_jump_of_the_map_is_no_flipping(read):
    def poses(frame):
        value = pose((0.4 * (frame.stamp > tour()[2].stamp), 0, 0)) @ MAP_FROM_ODOM
        return [*(("/tf", link("map", "odom", frame.stamp + n * SECOND // 10, value)) for n in range(-5, 5)), odometry(frame)]

    found = read(messages_of(tour(), poses))
    assert found.ok and len(found.frames) == len(tour())


def test_each_robot_uses_the_tree_of_its_own_namespace(read):
    true = {"one": tour()[:3], "two": in_map(tour()[:3], pose((10, 0, 0)))}
    robots = [[(f"/{name}{topic}", message) for topic, message in messages_of(frames)] for name, frames in true.items()]
    found = read([item for pair in zip(*robots, strict=True) for item in pair])
    assert found.ok
    for name, frames in true.items():
        assert_same([frame for frame in found.frames if frame.camera == f"{name}/cam"], frames)


@pytest.mark.parametrize("kind", ["Odometry", "PoseStamped", "PoseWithCovarianceStamped"])
def test_a_pose_topic_serves_where_tf_has_no_path(read, kind):
    def poses(frame):
        return [("/goal_pose", pose_message("PoseStamped", "map", tour()[0])), ("/where", pose_message(kind, "map", frame))]

    found = read(messages_of(tour(), poses))
    assert_same(found.frames, tour())
    assert found.ok and "/where gives the robot's pose" in found.said


def test_tf_goes_before_a_pose_topic(read):
    found = read(messages_of(tour(), lambda frame: [*on_tf(frame), ("/odom", pose_message("Odometry", "map", tour()[0]))]))
    assert_same(found.frames, tour())


@pytest.mark.parametrize("map_frame", ["map", "base_link", "odom"])
def test_odometry_alone_gives_poses_in_its_frame_and_never_frozen_ones(read, map_frame):
    found = read(messages_of(tour(), lambda frame: [("/odom", pose_message("Odometry", "odom", frame))]), map_frame=map_frame)
    assert_same(found.frames, tour())
    assert ("Positions are in 'odom'" in found.said) == (map_frame != "odom")


def test_a_tree_that_ends_at_odom_names_the_option_that_reads_it(read):
    messages = messages_of(tour(), lambda frame: [("/tf", link("odom", "base_link", frame.stamp, base_of(frame)))])
    found = read(messages)
    assert not found.frames and "--map-frame odom" in found.said and "--fixed" not in found.said
    assert_same(read(messages, map_frame="odom").frames, tour())


def test_a_frame_that_is_rigid_with_the_camera_is_never_suggested_and_is_caught_when_given(read):
    messages = messages_of(tour(), lambda frame: [])
    assert "--map-frame" not in read(messages).said
    found = read(messages, map_frame="base_link")
    assert not found.frames and "the camera moves, but its pose stands still" in found.said


def test_a_frame_that_gets_a_new_parent_keeps_its_history():
    transforms = Transforms()
    for parent, x in (("table", 1), ("tray", 5)):
        transforms.add("/tf_static", tf("map", parent, shift=(x, 0, 0)))
    for second, parent in enumerate(["table", "table", "tray", "tray"]):
        transforms.add("/tf", tf(parent, "eye", at(second)))
    tree = Tree(transforms, ["/tf", "/tf_static"])
    assert [tree.lookup("map", "eye", at(second))[0, 3] for second in (0.5, 2.5)] == [1, 5]
