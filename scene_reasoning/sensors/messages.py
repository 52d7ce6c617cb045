"""What rclpy's messages and those read from ROS 1 and ROS 2 bags have in common."""

from typing import Any, TypeAlias

from scene_reasoning.scene.frame import SECOND

Message: TypeAlias = Any

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TRANSFORMS = "tf2_msgs/msg/TFMessage"


def stamp_of(message: Message) -> int:
    return int(message.header.stamp.sec) * SECOND + int(message.header.stamp.nanosec)


def frame_of(message: Message) -> str:
    """ROS 1 allowed a leading slash, which is no part of the name."""
    return str(message.header.frame_id).lstrip("/")
