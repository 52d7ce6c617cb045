"""What each driver calls its images, below whatever namespace it runs in."""

from typing import NamedTuple


class Preset(NamedTuple):
    colors: tuple[str, ...]
    depths: tuple[str, ...]
    hint: str


PRESETS = {
    "azure_kinect": Preset(
        ("rgb/image_raw",),
        ("depth_to_rgb/image_raw", "depth/image_raw"),
        "Start the driver with its launch file, or with color_enabled:=true: the bare node has colour off.",
    ),
    "kinect_v1": Preset(
        ("rgb/image_raw", "kinect/image_raw"),
        ("depth_registered/image_raw", "depth/image_raw"),
        "Start the driver with depth_registration:=true if it has that option.",
    ),
    "kinect_v2": Preset(
        ("qhd/image_color_rect", "hd/image_color_rect"),
        ("qhd/image_depth_rect", "hd/image_depth_rect"),
        "Start kinect2_bridge with publish_tf:=true.",
    ),
    "openni2": Preset(
        ("rgb/image_raw",),
        ("depth_registered/image_raw", "depth/image_raw", "depth/image"),
        "Start openni2_camera with one of its launch files.",
    ),
    "realsense": Preset(
        ("color/image_raw", "color/image_rect_raw"),
        ("aligned_depth_to_color/image_raw", "depth/image_rect_raw"),
        "Start the driver with align_depth.enable:=true.",
    ),
    "orbbec": Preset(("color/image_raw",), ("depth/image_raw",), "Start the driver with depth_registration:=true."),
    "zed": Preset(
        ("rgb/color/rect/image", "rgb/image_rect_color"),
        ("depth/depth_registered",),
        "Start zed_wrapper with a depth mode other than NONE.",
    ),
    "oak": Preset(("rgb/image_raw", "rgb/image_rect"), ("stereo/image_raw",), "Start depthai_ros_driver with its RGBD pipeline."),
}
