"""One mask in one keyframe, lifted to 3D."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.perception.color import palette
from scene_reasoning.perception.outline import Outline, outline_of
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import percentiles, pixels_of, transform, upright_box

FEWEST_READINGS, MOST_READINGS = 10, 400


class Bits:
    """A mask in a bit a pixel. Those of a thousand objects would otherwise take 200 MB."""

    def __init__(self, mask: Array) -> None:
        self._shape, self._packed = mask.shape, np.packbits(mask)

    def unpacked(self) -> Array:
        return np.unpackbits(self._packed, count=self._shape[0] * self._shape[1]).view(bool).reshape(self._shape)


@dataclass(eq=False)
class Detection:
    keyframe: int
    bits: Bits
    pixels: tuple[Array, Array]
    """The rows and columns of a sample of its trustworthy readings."""
    points: Array
    """Those readings in the world."""
    palette: Array
    worth: float
    """How good a picture of the thing it is: large, whole and crisply outlined."""
    cut: bool
    """Whether it runs out of the image."""
    outline: Outline = Outline()  # noqa: RUF009
    apart: bool = False
    """Found to be one of several things under a larger mask."""
    embeddings: dict[float, tuple[Array, float]] = field(default_factory=dict)
    """By the size of the crop: the vectors, and how plainly the picture shows what it is."""

    @cached_property
    def box(self) -> tuple[Array, Array, float]:
        return upright_box(self.points)

    @property
    def mask(self) -> Array:
        return self.bits.unpacked()

    @property
    def wide_mask(self) -> Array:
        return cv2.dilate(self.mask.view(np.uint8), np.ones((5, 5), np.uint8)) > 0

    @property
    def is_background(self) -> bool:
        """A wall or the like, seen between things: nothing is behind it, and they give it its outline."""
        solidity, ahead, behind, _, recessed = self.outline
        shaped = solidity < 0.85 and behind > (0.1 if self.length > 0.8 else 0.25)
        return (ahead < 0.08 and (behind > 0.55 or shaped)) or (recessed and (self.cut or solidity < 0.85))

    @cached_property
    def length(self) -> float:
        return float(self.box[1].max())


def lift(view: View, mask: Array, score: float = 1.0) -> Detection | None:
    """None if the mask has too little depth to say where it is."""
    inner = cv2.erode(mask.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    inner = inner if np.count_nonzero(inner) >= 3 * FEWEST_READINGS else mask
    plain = inner & view.solid & ~view.edges
    rows, columns = pixels_of(plain if np.count_nonzero(plain) >= 2 * FEWEST_READINGS else inner & view.solid)
    if len(rows) < max(FEWEST_READINGS, 0.08 * np.count_nonzero(inner)):
        return None
    body = _main_body(view.depth[rows, columns], float(np.ptp(rows) + np.ptp(columns) + 2) / view.intrinsics.fx)
    sample = np.flatnonzero(body)
    sample = sample[np.linspace(0, len(sample) - 1, min(len(sample), MOST_READINGS)).astype(np.intp)]
    pixels = rows[sample], columns[sample]
    area = np.count_nonzero(mask)
    touching = int(mask[:2].sum() + mask[-2:].sum() + mask[:, :2].sum() + mask[:, -2:].sum()) / 2 / np.sqrt(area)
    worth = score * np.sqrt(area / mask.size) / (1 + 1.5 * touching)
    shown = pixels_of(inner)
    step = max(1, len(shown[0]) // 2000)
    shares = palette(view, (shown[0][::step], shown[1][::step]))
    return Detection(
        view.keyframe,
        Bits(mask),
        pixels,
        transform(view.pose, view.points[pixels]),
        shares,
        float(worth),
        bool(touching > 0.2),
        outline_of(view, mask),
    )


def _main_body(depths: Array, span: float) -> Array:
    """Leaves out the background that shows through a mask or along its rim. `span` is its width plus height, in radians."""
    order = np.sort(depths)
    low, middle, high = percentiles(order, 25, 50, 75)
    runs = np.split(order, np.flatnonzero(np.diff(order) > 0.04 + 0.1 * span * middle) + 1)
    body, reach = max(runs, key=len), max(0.35 * span * middle, 0.02) + high - low
    kept: Array = (depths >= max(body[0], low - reach)) & (depths <= min(body[-1], high + reach))
    return kept if kept.sum() >= FEWEST_READINGS else np.ones(len(depths), bool)
