"""Colour words from pixels, with the light's own colour and strength taken out."""

from functools import cache, lru_cache

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from scene_reasoning.geometry.view import View
from scene_reasoning.perception.scores import Features, Scores
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import COLORS

LEVELS = 32
"""Of each channel, in the table of colour words."""
MOST_TINT = 1.15
"""The largest gain that white balance gives one channel. Cameras leave no more, so a stronger tint is the scene's own."""
WHITE = (140, 235)
"""The range in which the brightness of white is taken to lie."""
LEAST_COLOR = 0.3
"""The probability that a colour word needs."""
_HUES = (("red", 14), ("orange", 38), ("yellow", 66), ("green", 172), ("blue", 255), ("purple", 305), ("pink", 335), ("red", 360))
"""Each colour with the hue, in degrees, at which it ends."""
NEUTRAL = ("black", "white", "gray")
_NEUTRAL = [COLORS.index(name) for name in NEUTRAL]


@lru_cache(maxsize=8)
def _white_point(view: View) -> Array:
    """By the gray-edge method: differences between neighbouring pixels average to gray. A plain table or wall has none, however large."""
    pixels = cv2.blur(view.color, (3, 3))[::2, ::2].astype(np.float32)
    edges = np.abs(np.diff(pixels, axis=0)).mean(axis=(0, 1)) + np.abs(np.diff(pixels, axis=1)).mean(axis=(0, 1))
    # A picture with few edges says little about its light.
    edges += 1.5
    white: Array = (edges / edges.mean()).clip(1 / MOST_TINT, MOST_TINT) * np.clip(np.percentile(pixels.max(axis=2), 97), *WHITE)
    return white


@cache
def _words() -> Array:
    """LEVELS x LEVELS x LEVELS x COLORS: each word's share of a balanced RGB value. Borders are soft, since light shifts them."""
    balanced = (np.indices((LEVELS,) * 3, np.float32).reshape(3, -1).T + 0.5) / LEVELS
    hue, saturation, value = cv2.cvtColor(np.ascontiguousarray(balanced)[None], cv2.COLOR_RGB2HSV)[0].T
    words = np.array([COLORS.index(name) for name, _ in _HUES])[np.searchsorted([end for _, end in _HUES], hue % 360)]
    warm = (hue > 12) & (hue < 52)
    for name, where in (
        ("green", (hue > 57) & (hue < 70) & (value < 0.6)),
        ("pink", ((hue > 330) | (hue < 12)) & (saturation < 0.5) & (value > 0.7)),
        ("purple", (hue > 300) & (hue < 330) & (value < 0.5)),
        ("brown", warm & (value < 0.62 + 0.5 * np.maximum(0, 0.7 - saturation))),
        ("beige", warm & (saturation < 0.45) & (value > 0.6)),
    ):
        words[where] = COLORS.index(name)
    # Daylight in the shade is bluish, and people still call what it lights white.
    neutral = (saturation < np.where(words == COLORS.index("blue"), 0.28, 0.19)) | (saturation * value < 0.09)
    words[neutral] = np.array(_NEUTRAL)[np.where(value < 0.27, 0, np.where(value > 0.72, 1, 2))][neutral]
    table: Array = gaussian_filter(np.eye(len(COLORS), dtype=np.float32)[words].reshape(LEVELS, LEVELS, LEVELS, -1), (0.6, 0.6, 0.6, 0))
    return table


def palette(view: View, pixels: tuple[Array, Array]) -> Array:
    """The share of the pixels that has each of COLORS."""
    balanced = view.color[pixels] / _white_point(view)
    levels = (balanced / np.maximum(1, balanced.max(axis=1, keepdims=True)) * LEVELS).astype(np.intp).clip(0, LEVELS - 1)
    shares: Array = _words()[tuple(levels.T)].mean(axis=0, dtype=float)
    return shares


def color_features(shares: Array, opinion: Array) -> list[Features]:
    """For each of COLORS, what speaks for it as a thing's colour: its share of the palette, and the naming model's probability."""
    return [
        {"share": share, "log_share": np.log(share + 0.02), "opinion": np.log(chance + 0.01), "neutral_share": share * (index in _NEUTRAL)}
        for index, (share, chance) in enumerate(zip(shares, opinion, strict=True))
    ]


def color_word(shares: Array, opinion: Array, scores: Scores) -> str | None:
    """None for a thing of many colours."""
    chances = expit(scores.log_odds("color", color_features(shares, opinion)))
    return COLORS[int(chances.argmax())] if chances.max() >= LEAST_COLOR else None
