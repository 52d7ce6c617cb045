"""Messages and bags as drivers and recorders write them, of a wall and a box whose true shape is known."""

import struct
from pathlib import Path

import cv2
import numpy as np
from rosbags.convert.converter import convert
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

TYPES = get_typestore(Stores.ROS2_JAZZY)
SECOND = 10**9
START = 1_700_000_000 * SECOND
WIDTH, HEIGHT = 160, 120
K = np.array([[130.0, 0, 79.5], [0, 130.0, 59.5], [0, 0, 1]])
COLOR, DEPTH, INFO, DEPTH_INFO = "/cam/color/image_raw", "/cam/depth/image_raw", "/cam/color/camera_info", "/cam/depth/camera_info"
LEVEL = (-0.5, 0.5, -0.5, 0.5)
"""The rotation of an optical frame that looks along its parent's x axis."""


def make(kind, **fields):
    return TYPES.types[kind.replace("/", "/msg/")](**fields)


def at(seconds):
    return START + round(seconds * SECOND)


def header(stamp, frame):
    return make("std_msgs/Header", stamp=make("builtin_interfaces/Time", sec=stamp // SECOND, nanosec=stamp % SECOND), frame_id=frame)


def raw(pixels, encoding, stamp=START, frame="eye", padding=0, big=False):
    height, width = pixels.shape[:2]
    rows = np.ascontiguousarray(pixels.astype(pixels.dtype.newbyteorder(">" if big else "<"))).view(np.uint8).reshape(height, -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=201)
    fields = {"height": height, "width": width, "encoding": encoding, "is_bigendian": int(big), "step": rows.shape[1]}
    return make("sensor_msgs/Image", header=header(stamp, frame), data=rows.ravel(), **fields)


def compressed(data, form, stamp=START, frame="eye"):
    return make("sensor_msgs/CompressedImage", header=header(stamp, frame), format=form, data=np.frombuffer(data, np.uint8))


def packed(extension, pixels):
    return cv2.imencode(extension, pixels)[1].tobytes()


def rvl(values):
    """The payload of compressedDepth after its 12-byte header."""
    numbers, previous, flat, index = [], 0, values.ravel().tolist(), 0
    while index < len(flat):
        zeros = next((i for i in range(index, len(flat)) if flat[i]), len(flat))
        end = next((i for i in range(zeros, len(flat)) if not flat[i]), len(flat))
        numbers += [zeros - index, end - zeros]
        for value in flat[zeros:end]:
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
        index = end
    digits = ""
    for number in numbers:
        groups = [int(group) for group in reversed(f"{number:o}")]
        digits += "".join(f"{group + 8:x}" for group in groups[:-1]) + f"{groups[-1]:x}"
    words = [int(digits[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", values.shape[1], values.shape[0], *words)


def info(k=K, size=(WIDTH, HEIGHT), d=(), model="plumb_bob", frame="eye", p=None, roi=(0, 0, 0, 0)):
    region = make("sensor_msgs/RegionOfInterest", x_offset=roi[0], y_offset=roi[1], width=roi[2], height=roi[3], do_rectify=False)
    matrices = {"d": np.array(d, float), "k": k.ravel(), "r": np.eye(3).ravel(), "p": np.c_[k if p is None else p, np.zeros(3)].ravel()}
    fields = {"width": size[0], "height": size[1], "distortion_model": model, "binning_x": 0, "binning_y": 0, "roi": region}
    return make("sensor_msgs/CameraInfo", header=header(0, frame), **fields, **matrices)


def tf(parent, child, stamp=0, shift=(0, 0, 0), turn=(0, 0, 0, 1)):
    translation = make("geometry_msgs/Vector3", **dict(zip("xyz", map(float, shift), strict=True)))
    rotation = make("geometry_msgs/Quaternion", **dict(zip("xyzw", map(float, turn), strict=True)))
    transform = make("geometry_msgs/Transform", translation=translation, rotation=rotation)
    stamped = make("geometry_msgs/TransformStamped", header=header(stamp, parent), child_frame_id=child, transform=transform)
    return make("tf2_msgs/TFMessage", transforms=[stamped])


def view(k=K, size=(WIDTH, HEIGHT), d=(), fisheye=False, shift=(0, 0, 0), turn=(0, 0, 0, 1)):
    """RGB and millimetres of a red board before a slanted gray wall, from a camera at this pose in the frame `eye`."""
    pixels = np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=-1).reshape(-1, 1, 2).astype(float)
    undistort = cv2.fisheye.undistortPoints if fisheye else cv2.undistortPoints
    flat = undistort(pixels, k, np.array(d or [0.0] * 4, float)).reshape(size[1], size[0], 2)
    rays = np.dstack([flat, np.ones(flat.shape[:2])]) @ Rotation.from_quat(turn).as_matrix().T
    wall = (2.0 - np.dot(shift, (0.3, 0, 1))) / (rays @ (0.3, 0, 1))
    board = (1.0 - shift[2]) / rays[..., 2]
    on_board = (np.abs(rays[..., :2] * board[..., None] + shift[:2] - np.array((0.25, 0.15))) < 0.15).all(axis=-1)
    color = np.where(on_board[..., None], (200, 30, 40), (120, 120, 120)).astype(np.uint8)
    return color, np.rint(np.where(on_board, board, wall) * 1000).astype(np.uint16)


def recording(seconds=(0, 1, 2), space="/cam", frame="eye"):
    """The topics and messages of a camera that drives along x at 0.1 m/s."""
    color, depth = view()
    messages = [("/tf_static", tf(f"{frame}_base", frame, shift=(0, 0, 1), turn=LEVEL))]
    for time in seconds:
        messages += [
            ("/tf", tf("map", f"{frame}_base", at(time), (time / 10, 0, 0))),
            (f"{space}/color/camera_info", info(frame=frame)),
            (f"{space}/color/image_raw", raw(color, "rgb8", at(time), frame)),
            (f"{space}/depth/image_raw", raw(depth, "16UC1", at(time), frame)),
        ]
    return messages


def write_bag(path, messages, storage=StoragePlugin.MCAP, compression=None, begin=START):
    """Records the messages 10 ms apart, whatever their headers say."""
    writer = Writer(Path(path), version=9, storage_plugin=storage)
    if compression:
        writer.set_compression(*compression)
    with writer:
        kinds = {topic: message.__msgtype__ for topic, message in messages}
        connections = {topic: writer.add_connection(topic, kind, typestore=TYPES) for topic, kind in kinds.items()}
        for index, (topic, message) in enumerate(messages):
            writer.write(connections[topic], begin + index * SECOND // 100, TYPES.serialize_cdr(message, kinds[topic]))
    return Path(path)


def write_ros1(path, messages, compression=None):
    source, target = write_bag(path, messages), path.with_suffix(".bag")
    convert([source], target, "mcap", 9, compression, "file", None, get_typestore(Stores.ROS1_NOETIC), [], [], [], [])
    return target
