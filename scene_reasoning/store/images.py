"""How images are stored: colour as JPEG, depth as a 16-bit PNG of millimetres."""

from dataclasses import replace

import cv2
import numpy as np

from scene_reasoning.scene.frame import Array, Frame
from scene_reasoning.store.codecs import skipping_damage

GRAY = 128
"""What covers a person. Ignored zones are black, which tells fusion never to ask for a new image of them."""
RIM = 0.015
"""A person's mask grows by this share of the image's longer side, for hair, blur and the offset between colour and depth."""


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
    """A damaged mask covers everything."""
    with skipping_damage("the mask of a person"):
        return cv2.resize(_decode(data), shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    return np.ones(shape, bool)


def gray_over(color: Array, mask: bytes) -> Array:
    """An RGB image with a person's packed mask painted gray."""
    return np.where(_covering(mask, color)[..., None], np.uint8(GRAY), color)


def without_person(frame: Frame, mask: bytes) -> Frame:
    """Gray, and without depth, over a person's packed mask."""
    return replace(frame, color=gray_over(frame.color, mask), depth=frame.depth * ~_covering(mask, frame.color))


def _covering(mask: bytes, image: Array) -> Array:
    """The mask at the image's size, grown by a rim, with its holes filled: a face can be a hole in a mask of hair and clothes."""
    side = 2 * round(RIM * max(image.shape)) + 1
    grown = cv2.dilate(unpack_mask(mask, (image.shape[0], image.shape[1])).view(np.uint8), np.ones((side, side), np.uint8))
    outlines, _ = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled: Array = cv2.drawContours(grown, outlines, -1, (1,), cv2.FILLED) > 0
    return filled


def _decode(data: bytes) -> Array:
    if not data or (image := cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)) is None:
        raise ValueError("not an image")
    return np.asarray(image)
