import re

import pytest

from scene_reasoning.config import Settings, checked
from scene_reasoning.errors import SensorError
from scene_reasoning.sensors import find_cameras
from scene_reasoning.sensors.samples import Sample
from scene_reasoning.sensors.topics import transform_topics, worth_sampling

TRANSPORTS = ("compressed", "compressedDepth", "zstd")


def found(*arguments):
    cameras, faults = find_cameras(*arguments)
    assert not faults
    return cameras


def graph(space, names, transports=True):
    """A driver's topics. image_transport offers every transport for every image, even where it makes no sense."""
    types = {}
    for name in names.split():
        types[f"{space}/{name}"] = "sensor_msgs/msg/CameraInfo" if name.endswith("camera_info") else "sensor_msgs/msg/Image"
        if transports and not name.endswith("camera_info"):
            types |= {f"{space}/{name}/{suffix}": "sensor_msgs/msg/CompressedImage" for suffix in TRANSPORTS}
            types[f"{space}/{name}/theora"] = "theora_image_transport/msg/Packet"
    return types


def beside(images):
    return images + "".join(f" {image.rpartition('/')[0]}/camera_info" for image in images.split())


REALSENSE = beside("color/image_raw aligned_depth_to_color/image_raw depth/image_rect_raw infra1/image_rect_raw")
KINECT2 = " ".join(f"{size}/image_{kind}" for size in ("hd", "qhd", "sd") for kind in ("color", "color_rect", "mono_rect", "depth_rect"))
# The preset, the namespace and the topics, of which the first two are the right colour and depth.
DRIVERS = [
    ("azure_kinect", "", beside("rgb/image_raw depth_to_rgb/image_raw depth/image_raw rgb_to_depth/image_raw ir/image_raw")),
    ("kinect_v1", "/kinect", "image_raw depth/image_raw camera_info depth/camera_info"),
    ("kinect_v1", "/kinect", "rgb/image_raw depth_registered/image_raw rgb/camera_info"),
    ("kinect_v2", "/kinect2", beside(f"qhd/image_color_rect qhd/image_depth_rect {KINECT2}")),
    ("openni2", "/camera", beside("rgb/image_raw depth/image_raw depth/image depth_raw/image ir/image_raw")),
    ("realsense", "/camera/camera", REALSENSE),
    ("realsense", "/camera", beside("color/image_raw depth/image_rect_raw")),
    ("realsense", "/d405", beside("color/image_rect_raw aligned_depth_to_color/image_raw depth/image_rect_raw")),
    ("orbbec", "/camera", beside("color/image_raw depth/image_raw left_ir/image_raw")),
    (
        "zed",
        "/zed/zed_node",
        beside("rgb/color/rect/image depth/depth_registered rgb/color/raw/image left/color/rect/image rgb/gray/rect/image"),
    ),
    (
        "zed",
        "/zed/zed_node",
        beside("rgb/image_rect_color depth/depth_registered rgb_raw/image_raw_color right/image_rect_color confidence/confidence_map"),
    ),
    ("oak", "/oak", beside("rgb/image_raw stereo/image_raw rgb/image_rect rgb/preview/image_raw")),
    ("auto", "/rgbd_camera", "image depth_image camera_info"),
    ("auto", "/depth_camera", "image_raw depth/image_raw camera_info depth/camera_info"),
    ("auto", "/head_camera", beside("rgb/image_rect_color depth_registered/image_rect rgb/image_raw")),
]


@pytest.mark.parametrize("robot", ["", "/robot"])
@pytest.mark.parametrize(("preset", "space", "names"), DRIVERS)
def test_each_driver_is_found_with_and_without_its_preset(robot, preset, space, names):
    space = robot + space
    color, depth = (f"{space}/{name}" for name in names.split()[:2])
    for choice in ("auto", preset):
        (camera,) = found(graph(space, names), Settings(camera=choice))
        assert (camera.color, camera.depth, camera.color_info) == (color, depth, color.rpartition("/")[0] + "/camera_info")
        assert camera.color_rectified == ("rect" in color)


def sampled(types):
    """As the drivers' messages would show them. Infrared comes in 16 bits too, and so looks like depth."""

    def sample(topic):
        words = set(re.findall("[a-z]+", topic.replace("depth_camera", "").replace("rgb_to_depth", "")))
        is_depth, is_gray = words & {"depth", "stereo", "ir", "confidence"}, words & {"infra", "mono", "gray"}
        own_lens = re.search("/depth/image_rect_raw|_to_depth|/ir/|_ir/|infra|right|/sd/", topic)
        content = "other" if topic.endswith("info") else "depth" if is_depth else "gray" if is_gray else "color"
        return Sample(content, "other_eye" if own_lens else "eye", (640, 480))

    return {topic: sample(topic) for topic in worth_sampling(types, Settings())}


@pytest.mark.parametrize(("preset", "space", "names"), DRIVERS)
def test_each_driver_is_found_by_what_its_topics_hold(preset, space, names):
    types = graph(space, names)
    assert not [topic for topic in worth_sampling(types, Settings()) if topic.endswith(TRANSPORTS)]
    (camera,) = found(types, Settings(), "/", sampled(types))
    assert [camera.color, camera.depth] == [f"{space}/{name}" for name in names.split()[:2]]


def test_content_and_frames_decide_where_names_say_nothing_or_mislead():
    samples = {
        "/x/a": Sample("color", "right", (4, 3)),
        "/x/b": Sample("color", "left", (4, 3)),
        "/x/c": Sample("depth", "left", (4, 3)),
        "/x/rgb": Sample("labels", "left", (4, 3)),
        "/y/camera_info": Sample("other", "left", (4, 3)),
        "/z/camera_info": Sample("other", "right", (4, 3)),
    }
    types = graph("", " ".join(topic[1:] for topic in samples))
    assert [camera.topics for camera in found(types, Settings(), "/", samples)] == [("/x/b", "/x/c", "/y/camera_info")]


@pytest.mark.parametrize("samples", [{}, {"/c/image_raw": Sample("color", "eye")}])
def test_a_colour_cameras_depth_transport_is_no_depth(samples):
    with pytest.raises(SensorError, match="Found no depth image"):
        found(graph("/c", "image_raw camera_info"), Settings(), "/", samples)


def test_all_drivers_at_once_each_keep_their_own_topics():
    types = {topic: kind for index, (_, space, names) in enumerate(DRIVERS) for topic, kind in graph(f"/c{index}{space}", names).items()}
    expected = {tuple(f"/c{index}{space}/{name}" for name in names.split()[:2]) for index, (_, space, names) in enumerate(DRIVERS)}
    assert {(camera.color, camera.depth) for camera in found(types, Settings())} == expected


def test_compressed_topics_serve_when_there_are_no_raw_ones():
    types = {topic: kind for topic, kind in graph("/c", REALSENSE).items() if kind != "sensor_msgs/msg/Image"}
    (camera,) = found(types, Settings())
    assert (camera.color, camera.depth) == ("/c/color/image_raw/compressed", "/c/aligned_depth_to_color/image_raw/compressedDepth")


def test_a_list_or_a_namespace_chooses_among_cameras():
    types = graph("/a/front", REALSENSE) | graph("/a/rear", REALSENSE) | graph("/ab/front", REALSENSE)
    assert [camera.name for camera in found(types, Settings(), "/a")] == ["a/front", "a/rear"]
    assert [camera.name for camera in found(types, Settings(cameras=("rear", "/ab")), "/a")] == ["a/rear", "ab/front"]
    assert {"/tf", "/a/tf", "/a/tf_static"} < set(transform_topics(found(types, Settings(), "/a")))


def test_topics_with_any_names_can_be_given():
    own = {"color": "/x/one", "depth": "/x/two", "frame": "eye", "rectified": True}
    (camera,) = found(graph("/x", "one two camera_info"), checked({"topics": {"mine": own}}))
    assert (camera.name, camera.topics, camera.frame, camera.depth_rectified) == (
        "mine",
        ("/x/one", "/x/two", "/x/camera_info"),
        "eye",
        True,
    )


@pytest.mark.parametrize(
    ("names", "values", "said"),
    [
        ("color/image_raw color/camera_info", {"camera": "realsense"}, "no depth image.*/c/color/image_raw.*align_depth.enable:=true"),
        ("color/image_raw depth/image_raw other/camera_info", {}, "no camera_info topic beside /c/color/image_raw.*/c/other/camera_info"),
        ("one two camera_info", {}, "Image topics: /c/one, /c/two.*setting topics"),
        ("scene_reasoning/change_image", {}, "Image topics: none"),
        (REALSENSE, {"cameras": ["rear"]}, "under /rear"),
        (REALSENSE, {"topics": {"c": {"depth": "/c/dpeth"}}}, "topic /c/dpeth. Topics of that type: /c/aligned"),
    ],
)
def test_what_is_missing_is_named_with_the_choices(names, values, said):
    with pytest.raises(SensorError, match=said):
        found(graph("/c", names, transports=False), checked(values))


@pytest.mark.parametrize("listed", [(), ("front", "rear", "side")])
def test_one_camera_at_fault_leaves_the_others(listed):
    types = graph("/front", REALSENSE) | graph("/rear", "color/image_raw depth/image_raw")
    cameras, faults = find_cameras(types, Settings(cameras=listed))
    assert [camera.name for camera in cameras] == ["front"]
    assert "no camera_info topic beside /rear/color/image_raw" in faults
    assert ("under /side" in faults) == bool(listed)
