"""RVL, the run-length and variable-length code of compressedDepth (Wilson, "Fast lossless depth image compression", 2017)."""

import numba
import numpy as np

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Array


def decode_rvl(data: Array, width: int, height: int) -> Array:
    """The 16-bit image that these bytes hold."""
    words = np.frombuffer(data[: len(data) // 4 * 4].tobytes(), "<u4").astype(np.int64)
    pixels = np.zeros(width * height, np.uint16)
    if not _fill(words, pixels):
        raise SensorError(f"its RVL data does not hold the {width}x{height} pixels that it declares")
    return pixels.reshape(height, width)


@numba.njit(cache=True)
def _number(words: Array, nibble: int) -> tuple[int, int]:
    """The number that starts at a nibble, or -1 if it is cut off or too long, and the nibble after it."""
    value = 0
    for shift in range(0, 33, 3):
        if nibble >= 8 * len(words):
            break
        group = words[nibble // 8] >> (28 - 4 * (nibble % 8))
        nibble += 1
        value |= (group & 7) << shift
        if not group & 8:
            return value, nibble
    return -1, nibble


@numba.njit(cache=True)
def _fill(words: Array, pixels: Array) -> bool:
    nibble = filled = previous = 0
    while filled < len(pixels):
        zeros, nibble = _number(words, nibble)
        others, nibble = _number(words, nibble)
        if zeros < 0 or others < 0 or filled + zeros + others > len(pixels):
            return False
        filled += zeros
        for _ in range(others):
            zigzag, nibble = _number(words, nibble)
            if zigzag < 0:
                return False
            previous += (zigzag >> 1) ^ -(zigzag & 1)
            pixels[filled] = previous & 0xFFFF
            filled += 1
    return not words[(nibble + 7) // 8 :].any()
