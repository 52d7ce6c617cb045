"""How images are stored: colour as JPEG, depth as a 16-bit PNG of millimetres."""

import cv2
import numpy as np

from scene_reasoning.scene.frame import Array


def pack_color(color: Array) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", cv2.cvtColor(color, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def unpack_color(data: bytes) -> Array:
    return np.ascontiguousarray(_decode(data)[..., ::-1])


def pack_depth(depth: Array) -> bytes:
    return cv2.imencode(".png", np.rint(np.clip(depth * 1000, 0, 65535)).astype(np.uint16))[1].tobytes()


def unpack_depth(data: bytes) -> Array:
    return _decode(data).astype(np.float32) / 1000


def pack_mask(mask: Array) -> bytes:
    return cv2.imencode(".png", mask.view(np.uint8))[1].tobytes()


def unpack_mask(data: bytes, shape: tuple[int, int]) -> Array:
    return cv2.resize(_decode(data), shape[::-1], interpolation=cv2.INTER_NEAREST) > 0


def _decode(data: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED))
