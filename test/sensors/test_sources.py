"""Images as other programs pack them: the zstd transport, combined RGBD messages and RealSense Viewer files."""

import gzip
import shutil
import struct
import subprocess
import sys

import numpy as np
import pytest
from backports import zstd
from robots import assert_same, calibration, images, messages_of, pictures, tour
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import get_types_from_msg
from wire import SECOND, START, TYPES, at, compressed, header, info, make, packed, raw, recording, tf, view, write_bag, write_ros1

from scene_reasoning.config import Settings
from scene_reasoning.sensors import bags_in, examine_bag, read_frames
from scene_reasoning.sensors.unpacking import _COPIES

BOTH = "std_msgs/Header header\nsensor_msgs/CameraInfo rgb_camera_info\nsensor_msgs/CameraInfo depth_camera_info\n"
RAW = "sensor_msgs/Image rgb\nsensor_msgs/Image depth\n"
PACKED = "sensor_msgs/CompressedImage rgb_compressed\nsensor_msgs/CompressedImage depth_compressed\n"
TYPES.register(get_types_from_msg(BOTH + RAW, "realsense2_camera_msgs/msg/RGBD"))
TYPES.register(get_types_from_msg(BOTH + RAW + PACKED, "rtabmap_msgs/msg/RGBDImage"))


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress])
def test_the_zstd_transport(read, pack):
    def transported(topic, image):
        if topic.endswith("info"):
            return topic, image
        head = struct.pack("<IIBII", image.height, image.width, 0, image.step, len(image.encoding)) + image.encoding.encode()
        message = compressed(head + pack(image.data.tobytes(), 1), "zstd")
        message.header = image.header
        return f"{topic}/zstd", message

    assert_same(read(messages_of(tour()[:2], camera=lambda frame: [transported(*item) for item in pictures(frame)])).frames, tour()[:2])


def realsense(frame):
    (color, depth), lens = images(frame), calibration(frame)
    return make("realsense2_camera_msgs/RGBD", header=color.header, rgb_camera_info=lens, depth_camera_info=lens, rgb=color, depth=depth)


def rtabmap(frame):
    """Compressed, with no inner headers and no calibration for depth."""
    empty = raw(np.zeros((1, 1), np.uint8), "", 0, "")
    empty.data = empty.data[:0]
    return make(
        "rtabmap_msgs/RGBDImage",
        header=header(frame.stamp, "eye"),
        rgb_camera_info=calibration(frame),
        depth_camera_info=info(np.zeros((3, 3)), (0, 0)),
        rgb=empty,
        depth=empty,
        rgb_compressed=compressed(packed(".png", frame.color[..., ::-1]), "png", 0, ""),
        depth_compressed=compressed(packed(".png", np.rint(frame.depth * 1000).astype(np.uint16)), "png", 0, ""),
    )


@pytest.mark.parametrize("combine", [realsense, rtabmap])
@pytest.mark.parametrize("beside", [lambda frame: [], pictures], ids=["alone", "beside the same images"])
def test_a_combined_message_is_one_camera(read, combine, beside):
    found = read(messages_of(tour()[:2], camera=lambda frame: [("/cam/rgbd", combine(frame)), *beside(frame)]))
    assert found.ok
    assert_same(found.frames, tour()[:2])


def test_a_label_picture_is_not_taken_for_colour(read):
    def camera(frame):
        lens, _, (_, color), depth = pictures(frame)
        labels = raw(np.uint8([[200, 0, 0], [0, 200, 0]])[(frame.depth > 1.5).astype(int)], "rgb8", frame.stamp)
        right = raw(frame.color[:, ::-1], "rgb8", frame.stamp, "other_eye")
        return [lens, depth, ("/cam/one/image_raw", labels), ("/cam/rgb/image_raw", right), ("/cam/color/second", color)]

    assert_same(read(messages_of(tour()[:2], camera=camera)).frames, tour()[:2])


def test_a_viewer_file_states_its_unit_and_where_its_sensors_sit(read):
    def stated(shift):
        return tf("", "", shift=shift).transforms[0].transform

    color, (_, depth) = view()[0], view(shift=(0.1, 0, 0))
    streams = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
    messages = [
        ("/device_0/sensor_0/option/Depth Units/value", make("std_msgs/Float32", data=0.00025)),
        (f"{streams[0]}/tf/0", stated((0.1, 0, 0))),
        (f"{streams[1]}/tf/0", stated((0, 0, 0))),
        *((f"{stream}/info/camera_info", info(frame="")) for stream in streams),
        (f"{streams[0]}/image/data", raw(color, "rgb8", frame="0")),
        (f"{streams[1]}/image/data", raw(depth * 4, "mono16", frame="0")),
    ]
    (frame,) = read(messages, fixed=True).frames
    seen = frame.depth > 0
    assert seen.mean() > 0.85 and np.mean(np.abs(frame.depth - view()[1] / 1000)[seen] < 0.012) > 0.99


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_service_events_in_a_bag_are_no_damage(tmp_path, storage):
    with Writer(tmp_path / "bag", version=9, storage_plugin=storage) as writer:
        kinds = {topic: message.__msgtype__ for topic, message in recording()}
        connections = {topic: writer.add_connection(topic, kind, typestore=TYPES) for topic, kind in kinds.items()}
        definition = "int64 a\nint64 b\n---\nint64 sum"
        events = writer.add_connection("/add/_service_event", "demo/srv/Add_Event", msgdef=definition, rihs01="RIHS01_" + 64 * "0")
        writer.write(events, START, bytes(40))
        for index, (topic, message) in enumerate(recording()):
            writer.write(connections[topic], START + index * SECOND // 5, TYPES.serialize_cdr(message, kinds[topic]))
    bag, camera = examine_bag(tmp_path / "bag", Settings())
    assert (bag.ok, camera.ok, camera.message) == (True, True, "3 frames")


@pytest.mark.parametrize(("pause", "count"), [(1, 1), (7200, 2)])
def test_numbered_files_are_one_bag_only_if_one_follows_the_other_at_once(tmp_path, pause, count):
    (folder := tmp_path / "all").mkdir()
    for number in (1, 2):
        bag = write_bag(tmp_path / f"visit_{number}", recording([number * pause]), begin=at(number * pause))
        shutil.move(next(bag.glob("*.mcap")), folder)
    assert len(bags_in(folder)) == count


def test_only_one_bag_at_a_time_is_unpacked_on_disk(tmp_path):
    for name in ("monday", "tuesday"):
        plain = next(write_bag(tmp_path / name, recording()).glob("*.mcap"))
        (bag := tmp_path / f"{name}.mcap.zstd").write_bytes(zstd.compress(plain.read_bytes()))
        next(read_frames(bag, Settings()))
        assert [path for path, *_ in _COPIES] == [bag]


def test_rosbags_is_left_as_it_is_for_the_rest_of_the_process(tmp_path):
    script = """
import sys
from rosbags.rosbag1.reader import decompressors
from rosbags.rosbag2.storage_mcap import DECOMPRESSORS
before = dict(decompressors), dict(DECOMPRESSORS)
from scene_reasoning.config import Settings
from scene_reasoning.sensors import read_frames
assert len(list(read_frames(sys.argv[1], Settings()))) == 3 and before == (decompressors, DECOMPRESSORS)
"""
    subprocess.run([sys.executable, "-c", script, write_ros1(tmp_path / "bag", recording(), "lz4")], check=True)
