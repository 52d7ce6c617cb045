"""What rclpy's messages and those read from ROS 1 and ROS 2 bags have in common."""

from typing import Any, NamedTuple, TypeAlias

from scene_reasoning.scene.frame import SECOND

Message: TypeAlias = Any

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
IMAGES = (IMAGE, COMPRESSED_IMAGE)
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
POSES = (
    "nav_msgs/msg/Odometry",
    "geometry_msgs/msg/TransformStamped",
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
)
"""What may stand in for TF, in the order of preference."""
DRIVER_RGBD = ("realsense2_camera_msgs/msg/RGBD", "orbbec_camera_msgs/msg/RGBD")
RTABMAP_RGBD = ("rtabmap_msgs/msg/RGBDImage", "rtabmap_ros/msg/RGBDImage")
RGBD = (*DRIVER_RGBD, *RTABMAP_RGBD)


class Parts(NamedTuple):
    """The four messages inside a combined RGBD message."""

    color: Message
    depth: Message
    color_info: Message
    depth_info: Message


def parts_of(message: Message) -> Parts:
    """RTAB-Map fills the raw or the compressed field of each image, and may leave inner headers and the depth's calibration empty."""
    raw = {"rgb": message.rgb, "depth": message.depth}
    color, depth = (image if len(image.data) else getattr(message, f"{name}_compressed", image) for name, image in raw.items())
    for image in (color, depth):
        image.header.stamp, image.header.frame_id = message.header.stamp, image.header.frame_id or message.header.frame_id
    has_own = field_of(message.depth_camera_info, "k")[0]
    return Parts(color, depth, message.rgb_camera_info, message.depth_camera_info if has_own else message.rgb_camera_info)


def field_of(info: Message, name: str) -> Any:
    """ROS 1 spells CameraInfo's matrices in capitals."""
    return getattr(info, name if hasattr(info, name) else name.upper())


def stamp_of(message: Message) -> int:
    return int(message.header.stamp.sec) * SECOND + int(message.header.stamp.nanosec)


def frame_of(message: Message) -> str:
    """ROS 1 allowed a leading slash, which is no part of the name."""
    return str(message.header.frame_id).lstrip("/")
