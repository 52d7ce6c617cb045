"""Colour words from pixels, with the light's own colour and strength taken out."""

from functools import lru_cache

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import COLORS

_HUES = (("red", 14), ("orange", 38), ("yellow", 66), ("green", 172), ("blue", 255), ("purple", 305), ("pink", 335), ("red", 360))
"""Each colour with the hue, in degrees, at which it ends."""
_NEUTRAL = [COLORS.index(name) for name in ("black", "white", "gray")]
VIVID = 1.6
"""People call a white box with a large red label red, so a coloured pixel outvotes a neutral one."""


@lru_cache(maxsize=8)
def _light(view: View) -> Array:
    """What white looks like in a view: the tint of its bright, nearly neutral pixels, at the strength of its brightest."""
    pixels = view.color[::3, ::3].reshape(-1, 3).astype(np.float32)
    top, low = pixels.max(axis=1), pixels.min(axis=1)
    neutral = pixels[(top - low < 0.3 * top) & (top < 250) & (top > np.median(top) * 0.8)]
    tint = np.median(neutral / neutral.mean(axis=1, keepdims=True), axis=0) if len(neutral) > 0.05 * len(pixels) else np.ones(3)
    light: Array = tint * np.clip(np.percentile(top, 97), 140, 235)
    return light


def palette(view: View, pixels: tuple[Array, Array]) -> Array:
    """The share of the pixels that has each of COLORS."""
    balanced = (view.color[pixels] / _light(view)).astype(np.float32)
    hue, saturation, value = cv2.cvtColor(balanced[None], cv2.COLOR_RGB2HSV)[0].T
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
    neutral = (saturation < 0.17) | (saturation * value < 0.09)
    words[neutral] = np.array(_NEUTRAL)[np.where(value < 0.27, 0, np.where(value > 0.75, 1, 2))][neutral]
    return np.bincount(words, minlength=len(COLORS)) / len(words)


def color_word(shares: Array, opinion: Array) -> str | None:
    """The leading colour of a palette, with near ties settled by the naming model's probabilities."""
    votes = shares * np.where(np.isin(np.arange(len(COLORS)), _NEUTRAL), 1, VIVID) * (opinion + 0.05) ** 0.4
    return COLORS[int(votes.argmax())] if votes.max() >= 0.25 * votes.sum() else None
