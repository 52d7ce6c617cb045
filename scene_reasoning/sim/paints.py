"""Colours by name, and textures drawn on the spot."""

import cv2
import numpy as np
from numpy.random import Generator

from scene_reasoning.scene.frame import Array
from scene_reasoning.sim.mesh import Paint, Vector

RGB = {
    "black": (32, 32, 35),
    "white": (240, 240, 236),
    "gray": (135, 137, 140),
    "red": (200, 30, 32),
    "orange": (242, 125, 22),
    "yellow": (245, 212, 40),
    "green": (45, 145, 62),
    "blue": (38, 85, 195),
    "purple": (122, 55, 165),
    "pink": (245, 145, 180),
    "brown": (128, 82, 46),
    "beige": (218, 196, 158),
}
BLACK, WHITE = Paint(RGB["black"], gloss=0.2), Paint(RGB["white"], gloss=0.2)
STEEL = Paint((178, 181, 186), gloss=0.7)


def _blotches(rng: Generator, rows: int, columns: int) -> Array:
    return cv2.resize(rng.standard_normal((rows, columns)), (256, 256), interpolation=cv2.INTER_CUBIC)


def _gray(values: Array) -> Array:
    return np.dstack([values.clip(0, 255).astype(np.uint8)] * 3)


def _canvas(rgb: Vector, height: int, width: int) -> Array:
    return np.full((height, width, 3), rgb, np.uint8)


def _write(image: Array, text: str, x: float, y: float, scale: float, rgb: Vector) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, scale, 2)
    cv2.putText(image, text, (int(x - width / 2), int(y + height / 2)), cv2.FONT_HERSHEY_DUPLEX, scale, tuple(rgb), 2, cv2.LINE_AA)


def wood(rgb: Vector, rng: Generator) -> Paint:
    return Paint(rgb, _gray(236 + 9 * _blotches(rng, 70, 3) + 5 * _blotches(rng, 9, 2)), gloss=0.08, tile=0.9)


def cloth(rgb: Vector, rng: Generator) -> Paint:
    return Paint(rgb, _gray(243 + 5 * _blotches(rng, 90, 90)))


def plaster(rgb: Vector, rng: Generator) -> Paint:
    return Paint(rgb, _gray(249 + 1.5 * _blotches(rng, 40, 40)), tile=2.0)


def planks(rgb: Vector, rng: Generator) -> Paint:
    values = 228 + 7 * _blotches(rng, 110, 5)
    for top in range(0, 256, 32):
        values[top : top + 32] += rng.uniform(-16, 16)
        values[top] *= 0.8
        values[top : top + 32, rng.integers(256)] *= 0.8
    return Paint(rgb, _gray(values), gloss=0.05, tile=1.3)


def tiles(rgb: Vector, rng: Generator) -> Paint:
    values = 238 + 4 * _blotches(rng, 24, 24)
    values[np.arange(256) % 128 < 2] = values[:, np.arange(256) % 128 < 2] = 175
    return Paint(rgb, _gray(values), gloss=0.1, tile=0.9)


def printed(rgb: Vector, lines: str, height: int = 192, width: int = 144, copies: int = 1) -> Paint:
    """Lines of text on a ground of this colour, repeated side by side to go around a can."""
    image = _canvas(rgb, height, width)
    ink = RGB["black"] if np.dot(rgb, (0.3, 0.6, 0.1)) > 170 else RGB["white"]
    for row, line in enumerate(lines.split("\n")):
        _write(image, line, width / 2, height * 0.35 + 36 * row, 1.0, ink)
    cv2.line(image, (width // 6, height * 5 // 6), (width * 5 // 6, height * 5 // 6), ink, 3)
    return Paint(texture=np.tile(image, (1, copies, 1)), gloss=0.2)


def keys(ground: Vector, caps: Vector, rows: int, columns: int) -> Paint:
    image = _canvas(ground, 16 * rows + 4, 16 * columns + 4)
    for row, column in np.ndindex(rows, columns):
        image[16 * row + 4 : 16 * row + 16, 16 * column + 4 : 16 * column + 16] = caps
        image[16 * row + 8 : 16 * row + 11, 16 * column + 8 : 16 * column + 11] = 150
    if columns > rows:
        image[-16:-4, 52 : 16 * columns - 64] = caps
    return Paint(texture=image)


def landscape(rng: Generator) -> Paint:
    """For paintings and screens."""
    image = np.linspace((70, 130, 215), (235, 225, 205), 120)[:, None].repeat(160, axis=1).astype(np.uint8)
    cv2.circle(image, (int(rng.integers(20, 140)), 28), 11, (255, 235, 150), -1, cv2.LINE_AA)
    for level, rgb in ((58, (105, 115, 150)), (80, (70, 120, 80)), (100, (110, 155, 60))):
        image[np.arange(120)[:, None] > level + 8 * _blotches(rng, 1, 8)[0, :160]] = rgb
    return Paint(texture=image, gloss=0.1)


def dial() -> Paint:
    image = _canvas(RGB["white"], 256, 256)
    for hour in range(1, 13):
        _write(image, str(hour), 128 + 106 * np.sin(hour * np.pi / 6), 128 - 106 * np.cos(hour * np.pi / 6), 0.9, (0, 0, 0))
    for tip in ((82, 98), (198, 84)):
        cv2.line(image, (128, 128), tip, (0, 0, 0), 7, cv2.LINE_AA)
    return Paint(texture=image)


def seams(rgb: Vector) -> Paint:
    """A basketball's."""
    image = _canvas(rgb, 128, 256)
    image[63:66] = image[:, np.arange(256) % 43 < 2] = 25
    return Paint(texture=image, gloss=0.1)
