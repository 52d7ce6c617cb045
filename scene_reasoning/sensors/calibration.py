"""CameraInfo messages, and the resampling that puts colour and depth into one undistorted view."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Array, Intrinsics, Pose
from scene_reasoning.sensors.messages import Message, field_of

_FISHEYE = ("equidistant", "fisheye", "kannala_brandt4")
_POLYNOMIAL = ("plumb_bob", "rational_polynomial", "brown_conrady", "inverse_brown_conrady", "modified_brown_conrady", "")
# Unregistered depth is sampled this much finer than the output, so that it leaves no cracks, and this much wider, for parallax.
_FINER = 1.25
_WIDER = 1.25
_OFF_CENTRE = 0.08
"""Of the image's side. Real principal points are within about 0.03 of the middle."""


@dataclass(frozen=True)
class Lens:
    """How an image of one size was formed."""

    width: int
    height: int
    intrinsics: Intrinsics
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    def resized(self, width: int, height: int) -> "Lens":
        return replace(self, width=width, height=height, intrinsics=self.intrinsics.scaled(width / self.width, height / self.height))


def lens_of(info: Message, rectified: bool, image: Array) -> Lens:
    """The lens behind an image. Raw images take K and D; rectified ones take P alone."""
    height, width = image.shape[:2]
    d, intrinsics = np.asarray(field_of(info, "d"), float), _intrinsics(info, rectified)
    if not (min(intrinsics[:2]) > 0 and np.isfinite([*intrinsics, *d]).all()):
        raise SensorError("its camera_info holds no calibration; calibrate the camera, or give the driver its calibration file")
    full = (int(info.roi.width or info.width or width), int(info.roi.height or info.height or height))
    binned = (full[0] / (info.binning_x or 1), full[1] / (info.binning_y or 1))
    if all(abs(width / across * down / height - 1) > 0.02 for across, down in (full, binned)):
        raise SensorError(f"it is {width}x{height}, but its camera_info describes another view, of {full[0]}x{full[1]}")
    shifted = intrinsics._replace(cx=intrinsics.cx - info.roi.x_offset, cy=intrinsics.cy - info.roi.y_offset)
    lens = Lens(*full, shifted).resized(width, height)
    model = info.distortion_model.lower().replace(" ", "_")
    if rectified or (model not in _FISHEYE and not d.any()):
        return lens
    if model not in _FISHEYE + _POLYNOMIAL or len(d) > 14:
        raise SensorError(f"its distortion model '{info.distortion_model}' with {len(d)} values is unknown; use rectified images")
    count = 4 if model in _FISHEYE else 14
    return replace(lens, distortion=tuple(np.pad(d, (0, 14))[:count].tolist()), fisheye=model in _FISHEYE)


def size_mismatch(info: Message, rectified: bool) -> str:
    """Why a calibration seems made for an image of another size: its principal point is off the middle as scaling would put it."""
    _, _, cx, cy = _intrinsics(info, rectified)
    if not (info.width and info.height):
        return ""
    x, y = cx / info.width - 0.5, cy / info.height - 0.5
    if (x * y > 0 and min(abs(x), abs(y)) > _OFF_CENTRE) or max(abs(x), abs(y)) > 0.5:
        return (
            f"is for {info.width}x{info.height}, but its principal point ({cx:.0f}, {cy:.0f}) is that of an image of about "
            f"{2 * cx:.0f}x{2 * cy:.0f}; calibrate at this resolution, or in a simulator give the lens's intrinsics for this size"
        )
    return ""


def rectification(info: Message, rectified: bool) -> Pose:
    """`rectified_from_raw`, from CameraInfo's R. A stereo pair's rectified images look another way than their lenses."""
    pose, rotation = np.eye(4), np.asarray(field_of(info, "r"), float).reshape(3, 3)
    # Some sources leave R at zero.
    if rectified and np.abs(rotation).max() <= 1.001 and np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3):
        pose[:3, :3] = rotation
    return pose


def _intrinsics(info: Message, rectified: bool) -> Intrinsics:
    k, p = (np.asarray(field_of(info, name), float) for name in "kp")
    return Intrinsics(*map(float, p[[0, 5, 2, 6]] if rectified and p[0] else k[[0, 4, 2, 5]]))


def undistort_color(color: Array, lens: Lens, longest: int) -> tuple[Array, Lens]:
    """The image, shrunk to a longest side and undistorted, and the lens of the shrunk image."""
    scale = longest / max(lens.width, lens.height)
    if scale < 1:
        lens = lens.resized(max(1, round(lens.width * scale)), max(1, round(lens.height * scale)))
        color = cv2.resize(color, (lens.width, lens.height), interpolation=cv2.INTER_AREA)
    if lens.distortion:
        color = cv2.remap(color, *_sources(lens, _pinhole(lens)), cv2.INTER_LINEAR)
    return color, lens


def register_depth(depth: Array, lens: Lens, color_lens: Lens, color_from_depth: Pose) -> Array:
    """Depth as the undistorted colour image sees it. Readings are never blended, since that invents surfaces at edges."""
    view = _pinhole(color_lens)
    if not np.allclose(color_from_depth, np.eye(4), atol=1e-4):
        depth = _reproject(depth, lens, view, color_from_depth)
    elif lens != view:
        depth = cv2.remap(depth, *_sources(lens, view), cv2.INTER_NEAREST)
    if color_lens.distortion:
        seen = cv2.remap(np.ones(depth.shape, np.uint8), *_sources(color_lens, view), cv2.INTER_NEAREST)
        depth = depth * seen
    return depth


def _pinhole(lens: Lens) -> Lens:
    return Lens(lens.width, lens.height, lens.intrinsics)


def _matrix(lens: Lens) -> Array:
    fx, fy, cx, cy = lens.intrinsics
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


@lru_cache(maxsize=24)
def _sources(lens: Lens, view: Lens, view_from_lens: tuple[float, ...] = (1, 0, 0, 0, 1, 0, 0, 0, 1)) -> tuple[Array, Array]:
    """For each pixel of a pinhole view, the column and the row where the lens shows its ray."""
    build = cv2.fisheye.initUndistortRectifyMap if lens.fisheye else cv2.initUndistortRectifyMap
    distortion, rotation = np.array(lens.distortion or [0.0] * 4), np.array(view_from_lens, float).reshape(3, 3)
    return build(_matrix(lens), distortion, rotation, _matrix(view), (view.width, view.height), cv2.CV_32FC1)


def _reproject(depth: Array, lens: Lens, view: Lens, view_from_depth: Pose) -> Array:
    """Turns the depth camera to face as the view does, then shifts its points over; the nearest point wins each pixel."""
    fx, fy, cx, cy = view.intrinsics
    width, height = round(view.width * _FINER * _WIDER), round(view.height * _FINER * _WIDER)
    centre = ((cx - view.width / 2) * _FINER + width / 2, (cy - view.height / 2) * _FINER + height / 2)
    grid = Lens(width, height, Intrinsics(fx * _FINER, fy * _FINER, *centre))
    rotation, shift = view_from_depth[:3, :3], view_from_depth[:3, 3]
    turned = cv2.remap(depth, *_sources(lens, grid, tuple(rotation.round(5).ravel())), cv2.INTER_NEAREST)
    rows, columns = np.nonzero(turned)
    x, y = (columns - centre[0]) / grid.intrinsics.fx, (rows - centre[1]) / grid.intrinsics.fy
    along = turned[rows, columns] / np.maximum(rotation[0, 2] * x + rotation[1, 2] * y + rotation[2, 2], 1e-6)
    z = np.maximum(along + shift[2], 1e-6)
    u, v = np.rint((x * along + shift[0]) / z * fx + cx), np.rint((y * along + shift[1]) / z * fy + cy)
    inside = (u >= 0) & (u < view.width) & (v >= 0) & (v < view.height)
    nearest = np.full(view.width * view.height, np.inf, np.float32)
    np.minimum.at(nearest, (v * view.width + u)[inside].astype(np.int64), np.minimum(z[inside], 100).astype(np.float32))
    return np.where(nearest < 100, nearest, np.float32(0)).reshape(view.height, view.width)
