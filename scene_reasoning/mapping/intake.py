"""Whether a frame can be used at all."""

from dataclasses import replace

import numpy as np

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Frame


def usable(frame: Frame) -> Frame:
    """The frame with 0 for every invalid depth, or an error before it can spoil the open time step."""
    color, depth, name = frame.color, frame.depth, f'The frame from "{frame.camera}"'
    if depth.ndim != 2 or not depth.size or color.shape != (*depth.shape, 3) or color.dtype != np.uint8 or depth.dtype.kind != "f":
        raise SensorError(
            f"{name} has {color.dtype} colour of shape {color.shape} and {depth.dtype} depth of shape {depth.shape}. "
            "Give uint8 RGB and float metres of one size."
        )
    poses = [pose for pose in (frame.map_from_camera, frame.map_from_odom) if pose is not None]
    if not all(pose.shape == (4, 4) and np.isfinite(pose).all() for pose in poses):
        raise SensorError(f"{name} has a pose that is not a finite 4x4 matrix. Check the localisation.")
    if not np.isfinite(frame.intrinsics).all() or min(frame.intrinsics[:2]) <= 0:
        raise SensorError(f"{name} has no valid calibration: {frame.intrinsics}. Calibrate the camera.")
    if frame.up is not None and not (frame.up.shape == (3,) and abs(np.linalg.norm(frame.up) - 1) < 1e-6):
        raise SensorError(f"{name} has an `up` that is not a unit vector.")
    valid = np.isfinite(depth) & (depth >= 0)
    return frame if depth.dtype == np.float32 and valid.all() else replace(frame, depth=np.where(valid, depth, 0).astype(np.float32))
