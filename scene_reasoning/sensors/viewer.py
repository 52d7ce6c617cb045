"""What a RealSense Viewer file states outside its images: the unit of depth, and where each sensor sits."""

import re
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.transforms import inverse
from scene_reasoning.sensors.recording import Recording
from scene_reasoning.sensors.topics import Camera

_STREAM = re.compile(r"((/device_\d+/sensor_\d+)/\w+)/image/data")


def as_stated(camera: Camera, recording: Recording) -> Camera:
    """The camera with the file's unit and extrinsics. One from any other source is unchanged."""
    color, depth = _STREAM.fullmatch(camera.color), _STREAM.fullmatch(camera.depth)
    if not (color and depth):
        return camera
    if (unit := recording.first(f"{depth[2]}/option/Depth Units/value")) and 0 < unit.data <= 1:
        camera = replace(camera, depth_scale=float(f"{unit.data:.6g}"))
    to_color, to_depth = (_from_reference(stream[1], recording) for stream in (color, depth))
    if to_color is None or to_depth is None:
        return camera
    return replace(camera, extrinsics=tuple((to_color @ inverse(to_depth)).ravel().tolist()))


def _from_reference(stream: str, recording: Recording) -> Pose | None:
    """`stream_from_reference`. It carries points to the stream's frame, which is the opposite of a link in TF."""
    message = recording.first(next((topic for topic in recording.types if topic.startswith(f"{stream}/tf/")), ""))
    if message is None:
        return None
    pose, t, q = np.eye(4), message.translation, message.rotation
    pose[:3, :3], pose[:3, 3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix(), (t.x, t.y, t.z)
    return pose
