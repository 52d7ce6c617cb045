import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp
from wire import at, tf

from scene_reasoning.errors import SensorError
from scene_reasoning.sensors.links import NoTransformYetError
from scene_reasoning.sensors.transforms import Transforms, Tree


def buffer(*dynamic, static=()):
    transforms = Transforms()
    for message in dynamic:
        transforms.add("/tf", message)
    for message in static:
        transforms.add("/tf_static", message)
    return Tree(transforms, ["/tf", "/tf_static"])


def test_interpolation_is_linear_and_spherical_in_any_order_of_arrival():
    ends = Rotation.random(2, random_state=3)
    transforms = buffer(tf("map", "a", at(1), (4, 0, 0), -ends[1].as_quat()), tf("/map", "/a", at(0), turn=ends[0].as_quat()))
    pose = transforms.lookup("map", "a", at(0.25))
    np.testing.assert_allclose(pose[:3, :3], Slerp([0, 1], ends)(0.25).as_matrix(), atol=1e-9)
    assert pose[:3, 3] == pytest.approx((1, 0, 0))


def test_a_path_may_go_up_and_down_the_tree():
    quarter = Rotation.from_euler("z", 90, degrees=True).as_quat()
    static = [tf("base", "a", shift=(1, 0, 0), turn=quarter), tf("base", "b", shift=(0, 2, 0))]
    assert buffer(tf("map", "base", at(0)), static=static).lookup("a", "b", at(99))[:3, 3] == pytest.approx((2, 1, 0))


def test_a_pose_is_never_taken_from_another_time():
    transforms = buffer(tf("map", "a", at(1)), tf("map", "a", at(9), (2, 0, 0)), tf("map", "a", at(20), (2, 0, 0)))
    with pytest.raises(NoTransformYetError, match=r"from 'map' to 'a' is 0\.04 s behind"):
        transforms.lookup("map", "a", at(20.04))
    for time, said in ((0.5, r"begins 0\.50 s after"), (5, r"silent for 8\.0 s while it moved")):
        with pytest.raises(SensorError, match=said) as caught:
            transforms.lookup("map", "a", at(time))
        assert not isinstance(caught.value, NoTransformYetError)
    assert transforms.lookup("map", "a", at(15))[0, 3] == 2


def test_time_beginning_again_clears_moving_links_and_keeps_static_ones():
    transforms = buffer(tf("map", "a", at(0)), tf("map", "a", at(60)), tf("map", "a", at(0), (5, 0, 0)), static=[tf("a", "b")])
    assert transforms.lookup("map", "b", at(0))[0, 3] == 5
    with pytest.raises(NoTransformYetError):
        transforms.lookup("map", "b", at(60))


def test_the_missing_link_is_named_even_in_a_broken_tree():
    transforms = buffer(
        static=[tf("odom", "a"), tf("x", "y"), tf("y", "x"), tf("map", "odom", shift=(np.nan, 0, 0)), tf("map", "z", turn=[0] * 4)]
    )
    for frame, said in (("a", "ends at 'odom'"), ("z", "parent of 'z'.*/tf_static"), ("x", "ends at 'y'")):
        with pytest.raises(NoTransformYetError, match=f"from 'map' to '{frame}'.*{said}"):
            transforms.lookup("map", frame, at(0))


def test_the_first_link_is_the_map_correction_only_above_another_moving_link():
    transforms = buffer(tf("map", "odom", at(0), (3, 0, 0)), tf("odom", "base", at(0)), static=[tf("base", "eye"), tf("odom", "post")])
    assert transforms.locate("map", "eye", at(0)).map_from_odom[0, 3] == 3
    assert transforms.locate("map", "post", at(0)).map_from_odom is None


def test_old_samples_are_forgotten():
    transforms = buffer(*(tf("map", "a", at(step / 10)) for step in range(1000)))
    assert transforms.lookup("map", "a", at(75)).shape == (4, 4)
    with pytest.raises(SensorError, match="begins"):
        transforms.lookup("map", "a", at(60))
