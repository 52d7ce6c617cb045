"""What a topic is, from one of its messages."""

from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Array
from scene_reasoning.sensors.images import decode_color, depth_values
from scene_reasoning.sensors.messages import Message, frame_of, parts_of

_FLAT_SHARE = 0.9
"""Of a label picture's pixels, more than this equal their neighbour. A camera's noise and shading leave far fewer."""


class Sample(NamedTuple):
    """A topic's content, frame and image size."""

    content: Literal["depth", "color", "labels", "gray", "other"]
    frame: str
    size: tuple[int, int] = (0, 0)
    """Width and height, where they are known."""


def sample_of(message: Message) -> Sample:
    """Of an image, a camera_info or a combined RGBD message. One that cannot be decoded is "other"."""
    if hasattr(message, "rgb"):
        return sample_of(parts_of(message).color)
    if hasattr(message, "distortion_model"):
        return Sample("other", frame_of(message), (message.width, message.height))
    with suppress(SensorError):
        return Sample("depth", frame_of(message), _size(depth_values(message)))
    with suppress(SensorError):
        rows = (color := decode_color(message))[::8]
        flat = np.count_nonzero((rows[:, 1:] == rows[:, :-1]).all(axis=2)) > _FLAT_SHARE * rows[..., 0].size
        gray = (rows == rows[..., :1]).all() and rows.min() < rows.max()
        return Sample("gray" if gray else "labels" if flat else "color", frame_of(message), _size(color))
    return Sample("other", frame_of(message))


def _size(image: Array) -> tuple[int, int]:
    return image.shape[1], image.shape[0]
