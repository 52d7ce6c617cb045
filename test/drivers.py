"""A simulated scenario as each camera's driver would publish it, and as each recorder would keep it."""

import shutil
import struct
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin
from scipy.spatial.transform import Rotation
from wire import compressed, info, packed, raw, rvl, tf, write_bag, write_ros1

SQLITE, ZSTD = StoragePlugin.SQLITE3, CompressionFormat.ZSTD
BASELINE = np.array([[1, 0, 0, 0.025], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
RATIONAL = (0.45, -0.3, 0.002, -0.001, 0.05, 0.4, -0.2, 0.03)


def millimetres(metres):
    return np.rint(metres * 1000).astype(np.uint16)


def inverse(metres):
    return np.where(metres > 0, 10100 / np.maximum(metres, 0.2) - 1009, 0).astype(np.uint16)


ENCODERS = {
    "rgb8": lambda rgb, *head: raw(rgb, "rgb8", *head),
    "padded bgr8": lambda rgb, *head: raw(rgb[..., ::-1], "bgr8", *head, padding=7),
    "bgra8": lambda rgb, *head: raw(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA), "bgra8", *head),
    "yuv422": lambda rgb, *head: raw(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_UYVY), "yuv422", *head),
    "jpeg": lambda rgb, *head: compressed(packed(".jpg", rgb[..., ::-1]), "rgb8; jpeg compressed bgr8", *head),
    "16UC1": lambda z, *head: raw(millimetres(z), "16UC1", *head),
    "big-endian mono16": lambda z, *head: raw(millimetres(z), "mono16", *head, big=True),
    "32FC1": lambda z, *head: raw(np.where(z > 0, z, np.nan).astype(np.float32), "32FC1", *head),
    "tiff": lambda z, *head: compressed(packed(".tiff", millimetres(z)), "16UC1; tiff compressed", *head),
    "rvl": lambda z, *head: compressed(bytes(12) + rvl(millimetres(z)), "16UC1; compressedDepth rvl", *head),
    "inverse png": lambda z, *head: compressed(
        struct.pack("<iff", 0, 10100, -1009) + packed(".png", inverse(z)), "32FC1; compressedDepth png", *head
    ),
}
RECORDERS = {
    "mcap": write_bag,
    "zstd mcap": lambda path, messages: write_bag(path, messages, compression=(CompressionMode.STORAGE, ZSTD)),
    "zstd sqlite3": lambda path, messages: write_bag(path, messages, SQLITE, (CompressionMode.FILE, ZSTD)),
    "bare sqlite3": lambda path, messages: shutil.move(next(write_bag(path, messages, SQLITE).glob("*.db3")), path.parent),
    "ros 1": write_ros1,
}


class Driver(NamedTuple):
    color: str
    depth: str
    encodings: tuple[str, str]
    recorder: str
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()
    color_scale: float = 1.0
    registered: bool = True


DRIVERS = {
    "azure_kinect": Driver(
        "/rgb/image_raw", "/depth_to_rgb/image_raw", ("bgra8", "32FC1"), "zstd sqlite3", "rational_polynomial", RATIONAL
    ),
    "kinect_v1": Driver("/kinect/image_raw", "/kinect/depth/image_raw", ("rgb8", "16UC1"), "ros 1", registered=False),
    "kinect_v2": Driver("/kinect2/qhd/image_color_rect", "/kinect2/qhd/image_depth_rect/compressed", ("padded bgr8", "tiff"), "mcap"),
    "openni2": Driver("/camera/rgb/image_raw", "/camera/depth/image/compressedDepth", ("yuv422", "inverse png"), "bare sqlite3"),
    "realsense": Driver(
        "/camera/camera/color/image_raw/compressed",
        "/camera/camera/depth/image_rect_raw/compressedDepth",
        ("jpeg", "rvl"),
        "zstd mcap",
        distortion=(-0.05, 0.06, 0.001, 0.001, -0.02),
        color_scale=2,
        registered=False,
    ),
    "orbbec": Driver("/camera/color/image_raw", "/camera/depth/image_raw", ("rgb8", "16UC1"), "mcap", "equidistant", (0.3, 0.1, 0, 0)),
    "zed": Driver("/zed/zed_node/rgb/color/rect/image", "/zed/zed_node/depth/depth_registered", ("bgra8", "big-endian mono16"), "mcap"),
    "oak": Driver("/oak/rgb/image_raw", "/oak/stereo/image_raw", ("padded bgr8", "16UC1"), "mcap", "plumb_bob", RATIONAL, 1.5),
}


def through_lens(image, intrinsics, driver, distortion, scale, interpolation):
    """The pinhole image as another lens shows it, and that lens's camera_info."""

    def matrix(fx, fy, cx, cy):
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    k, size = matrix(*intrinsics.scaled(scale, scale)), (round(image.shape[1] * scale), round(image.shape[0] * scale))
    if distortion:
        pixels = np.dstack(np.meshgrid(*map(np.arange, size))).reshape(-1, 1, 2).astype(np.float32)
        undistort = cv2.fisheye.undistortPoints if driver.model == "equidistant" else cv2.undistortPoints
        sources = undistort(pixels, k, np.array(distortion, float), P=matrix(*intrinsics)).reshape(size[1], size[0], 2)
        image = cv2.remap(image, sources, None, interpolation)
    elif scale != 1:
        image = cv2.resize(image, size, interpolation=interpolation)
    return image, info(k, size, distortion, driver.model if distortion else "plumb_bob", frame="")


def record(folder, scenario, driver):
    """A bag for each visit."""

    def link(parent, child, stamp, pose):
        return tf(parent, child, stamp, pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat())

    def beside(visit):
        return replace(visit, shots=[replace(shot, world_from_camera=shot.world_from_camera @ BASELINE) for shot in visit.shots])

    ranging = scenario if driver.registered else replace(scenario, visits=[beside(visit) for visit in scenario.visits])
    depth_lens = (driver.distortion if driver.registered else (), 1, cv2.INTER_NEAREST)
    bags = []
    for number in range(len(scenario.visits)):
        messages, frames = [("/tf_static", link("eye", "ir", 0, BASELINE))], list(scenario.frames(number))
        for frame, ranged in zip(frames, frames if driver.registered else ranging.frames(number), strict=True):
            color = through_lens(frame.color, frame.intrinsics, driver, driver.distortion, driver.color_scale, cv2.INTER_LINEAR)
            depth = through_lens(ranged.depth, frame.intrinsics, driver, *depth_lens)
            names = "eye", "eye" if driver.registered else "ir"
            for topic, (image, calibration), encoding, name in zip(driver[:2], (color, depth), driver.encodings, names, strict=True):
                space = topic.split("/compressed")[0].rpartition("/")[0]
                messages += [(f"{space}/camera_info", calibration), (topic, ENCODERS[encoding](image, frame.stamp, name))]
            messages.append(("/tf", link("map", "eye", frame.stamp, frame.map_from_camera)))
        bags.append(RECORDERS[driver.recorder](folder / f"visit{number + 1}", messages))
    return bags
