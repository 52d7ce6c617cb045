"""One simulated tour, and the messages in which differently built robots would report it."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation
from stage import SMALL
from wire import header, info, make, raw, tf

from scene_reasoning import sim
from scene_reasoning.sim.layout import close_view
from scene_reasoning.sim.scenario import Shot, Visit

BASE_FROM_EYE = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


@cache
def tour():
    """Six frames with true poses, a second apart, from a robot that drives along a laid table. Leave them as they are."""
    scenario = sim.tiny()
    things = scenario.visits[1].shots[0].things
    table = next(thing for thing in things if thing.model.label == "table")
    views = [close_view(table, np.random.default_rng(0), aside) for aside in np.linspace(-0.6, 0.6, 6)]
    visit = Visit([Shot(second, view, things) for second, view in enumerate(views)])
    return tuple(replace(scenario, visits=[visit], lens=SMALL, pose_error=None).frames(0))


def turned(axes, *degrees):
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler(axes, degrees, degrees=True).as_matrix().reshape(3, 3)
    return pose


def in_map(frames, new_from_old):
    return [replace(frame, map_from_camera=new_from_old @ frame.map_from_camera) for frame in frames]


def link(parent, child, stamp, pose):
    return tf(parent, child, stamp, pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat())


def base_of(frame):
    return frame.map_from_camera @ BASE_FROM_EYE.T


def calibration(frame, name="eye"):
    fx, fy, cx, cy = frame.intrinsics
    return info(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), frame.depth.shape[::-1], frame=name)


def images(frame, name="eye", depth_name=None):
    millimetres = np.rint(frame.depth * 1000).astype(np.uint16)
    return raw(frame.color, "rgb8", frame.stamp, name), raw(millimetres, "16UC1", frame.stamp, depth_name or name)


def pictures(frame, space="/cam", name="eye", depth_name=None):
    color, depth = images(frame, name, depth_name)
    infos = [(f"{space}/{kind}/camera_info", calibration(frame, own)) for kind, own in (("color", name), ("depth", depth_name or name))]
    return [*infos, (f"{space}/color/image_raw", color), (f"{space}/depth/image_raw", depth)]


def on_tf(frame):
    return [("/tf", link("map", "base_link", frame.stamp, base_of(frame)))]


def pose_message(kind, parent, frame):
    """The base's pose as an Odometry, a PoseWithCovarianceStamped or a PoseStamped."""
    moved, head = link(parent, "", 0, base_of(frame)).transforms[0].transform, header(frame.stamp, parent)
    place = make("geometry_msgs/Point", x=moved.translation.x, y=moved.translation.y, z=moved.translation.z)
    pose = make("geometry_msgs/Pose", position=place, orientation=moved.rotation)
    if kind == "PoseStamped":
        return make("geometry_msgs/PoseStamped", header=head, pose=pose)
    pose = make("geometry_msgs/PoseWithCovariance", pose=pose, covariance=np.zeros(36))
    if kind == "PoseWithCovarianceStamped":
        return make("geometry_msgs/PoseWithCovarianceStamped", header=head, pose=pose)
    still = make("geometry_msgs/Vector3", x=0.0, y=0.0, z=0.0)
    twist = make(
        "geometry_msgs/TwistWithCovariance", twist=make("geometry_msgs/Twist", linear=still, angular=still), covariance=np.zeros(36)
    )
    return make("nav_msgs/Odometry", header=head, child_frame_id="base_link", pose=pose, twist=twist)


def messages_of(frames, poses=on_tf, camera=pictures, mount=BASE_FROM_EYE):
    return [("/tf_static", link("base_link", "eye", 0, mount)), *(item for frame in frames for item in (*poses(frame), *camera(frame)))]


def assert_same(frames, true):
    assert [frame.stamp for frame in frames] == [frame.stamp for frame in true]
    for frame, other in zip(frames, true, strict=True):
        assert np.array_equal(frame.color, other.color)
        np.testing.assert_allclose(frame.depth, other.depth, atol=1e-3)
        np.testing.assert_allclose(frame.intrinsics, other.intrinsics, atol=1e-6)
        np.testing.assert_allclose(frame.map_from_camera, other.map_from_camera, atol=1e-6)
