"""A frame as the ROS messages that a camera driver and a robot would publish."""

import struct
from collections.abc import Callable
from typing import Any, TypeAlias

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from scene_reasoning.scene.frame import SECOND, Array, Frame, Pose

Make: TypeAlias = Callable[..., Any]
"""`make("std_msgs/msg/Header", **fields)` builds a message. Arrays of numbers come as NumPy arrays."""

_BASE_FROM_OPTICAL = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_DEPTH_HEADER = struct.pack("<iff", 0, 0, 0)
"""compressedDepth's format and two quantisation parameters, which 16-bit images do not use."""


def frame_messages(frame: Frame, make: Make, jpeg: bool = False, compressed_depth: bool = False) -> list[tuple[str, Any]]:
    """Topics and messages, transforms first. The one on /tf_static is the same for all of a camera's frames.

    The tree is map -> odom -> CAMERA_base -> CAMERA_optical, without odom if the frame has none.
    """
    stamp = make("builtin_interfaces/msg/Time", sec=frame.stamp // SECOND, nanosec=frame.stamp % SECOND)
    base, optical = f"{frame.camera}_base", f"{frame.camera}_optical"
    header = make("std_msgs/msg/Header", stamp=stamp, frame_id=optical)

    def link(parent: str, child: str, parent_from_child: Pose) -> Any:
        shift, turn = parent_from_child[:3, 3].tolist(), Rotation.from_matrix(parent_from_child[:3, :3]).as_quat().tolist()
        transform = make(
            "geometry_msgs/msg/Transform",
            translation=make("geometry_msgs/msg/Vector3", **dict(zip("xyz", shift, strict=True))),
            rotation=make("geometry_msgs/msg/Quaternion", **dict(zip("xyzw", turn, strict=True))),
        )
        above = make("std_msgs/msg/Header", stamp=stamp, frame_id=parent)
        return make("geometry_msgs/msg/TransformStamped", header=above, child_frame_id=child, transform=transform)

    def raw(image: Array, encoding: str) -> Any:
        data = np.frombuffer(image.tobytes(), np.uint8)
        return make("sensor_msgs/msg/Image", **size, encoding=encoding, is_bigendian=0, step=len(data) // len(image), data=data)

    def packed(format: str, data: bytes) -> Any:
        return make("sensor_msgs/msg/CompressedImage", header=header, format=format, data=np.frombuffer(data, np.uint8))

    map_from_base = frame.map_from_camera @ _BASE_FROM_OPTICAL.T
    if frame.map_from_odom is None:
        links = [link("map", base, map_from_base)]
    else:
        links = [link("map", "odom", frame.map_from_odom), link("odom", base, np.linalg.solve(frame.map_from_odom, map_from_base))]

    size = {"header": header, "height": frame.depth.shape[0], "width": frame.depth.shape[1]}
    fx, fy, cx, cy = frame.intrinsics
    projection = np.array([[fx, 0, cx, 0], [0, fy, cy, 0], [0, 0, 1, 0]], float)
    matrices = {"d": np.zeros(5), "k": projection[:, :3].ravel(), "r": np.eye(3).ravel(), "p": projection.ravel()}
    roi = make("sensor_msgs/msg/RegionOfInterest", x_offset=0, y_offset=0, height=0, width=0, do_rectify=False)
    info = make("sensor_msgs/msg/CameraInfo", **size, distortion_model="plumb_bob", **matrices, binning_x=0, binning_y=0, roi=roi)

    color, depth = f"/{frame.camera}/color", f"/{frame.camera}/aligned_depth_to_color"
    messages = [
        ("/tf_static", make("tf2_msgs/msg/TFMessage", transforms=[link(base, optical, _BASE_FROM_OPTICAL)])),
        ("/tf", make("tf2_msgs/msg/TFMessage", transforms=links)),
        (f"{color}/camera_info", info),
        (f"{depth}/camera_info", info),
    ]
    if jpeg:
        data = cv2.imencode(".jpg", cv2.cvtColor(frame.color, cv2.COLOR_RGB2BGR))[1].tobytes()
        messages.append((f"{color}/image_raw/compressed", packed("rgb8; jpeg compressed bgr8", data)))
    else:
        messages.append((f"{color}/image_raw", raw(frame.color, "rgb8")))
    millimetres = np.round(frame.depth * 1000).astype("<u2")
    if compressed_depth:
        data = _DEPTH_HEADER + cv2.imencode(".png", millimetres)[1].tobytes()
        messages.append((f"{depth}/image_raw/compressedDepth", packed("16UC1; compressedDepth png", data)))
    else:
        messages.append((f"{depth}/image_raw", raw(millimetres, "16UC1")))
    return messages
