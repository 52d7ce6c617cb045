"""One mask in one keyframe, lifted to 3D."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.perception.color import palette
from scene_reasoning.perception.masks import grown
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import percentiles, pixels_of, transform, upright_box

FEWEST_READINGS, MOST_READINGS = 10, 400
LEAST_DEPTH = 0.08
"""The share of a mask that must have readings."""
TRUNCATED = 0.2
"""The length of a mask along the image's edge, as a share of its own side, at which it counts as cut off."""


class Bits:
    """A mask in a bit a pixel. Those of a thousand objects would otherwise take 200 MB."""

    def __init__(self, mask: Array) -> None:
        self._shape, self._packed = mask.shape, np.packbits(mask)

    def unpacked(self) -> Array:
        return np.unpackbits(self._packed, count=self._shape[0] * self._shape[1]).view(bool).reshape(self._shape)


@dataclass(eq=False)
class Detection:
    """A mask that may be one object, with a sample of its points."""

    keyframe: int
    bits: Bits
    pixels: tuple[Array, Array]
    """The rows and columns of a sample of its trustworthy readings."""
    points: Array
    """Those readings, N x 3 in the world."""
    palette: Array
    """The share of each of COLORS."""
    quality: float
    """How good a picture of the thing it is: large, whole and not cut off."""
    truncated: bool
    """Whether it runs out of the image."""
    wholeness: float
    """The probability that the mask is one whole object, as far as that shows."""
    enclosing: "Detection | None" = None
    """The detection whose mask took in this one's. Not stored."""
    embeddings: dict[float, tuple[Array, float]] = field(default_factory=dict)
    """By the size of the crop: 2 x D vectors, and how plainly the picture shows what it is. Not stored."""

    @cached_property
    def box(self) -> tuple[Array, Array, float]:
        return upright_box(self.points)

    @property
    def mask(self) -> Array:
        return self.bits.unpacked()

    @property
    def wide_mask(self) -> Array:
        return grown(self.mask, 2)

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def length(self) -> float:
        return float(self.box[1].max())


def lift(view: View, mask: Array, wholeness: float = 1.0) -> Detection | None:
    """None if the mask has too little depth to say where it is."""
    inner = grown(mask, -1)
    inner = inner if np.count_nonzero(inner) >= 3 * FEWEST_READINGS else mask
    plain = inner & view.solid & ~view.edges
    rows, columns = pixels_of(plain if np.count_nonzero(plain) >= 2 * FEWEST_READINGS else inner & view.solid)
    if len(rows) < max(FEWEST_READINGS, LEAST_DEPTH * np.count_nonzero(inner)):
        return None
    body = np.flatnonzero(_main_body(view.depth[rows, columns], float(np.ptp(rows) + np.ptp(columns) + 2) / view.intrinsics.fx))
    sample = body[np.linspace(0, len(body) - 1, min(len(body), MOST_READINGS)).astype(np.intp)]
    pixels, area = (rows[sample], columns[sample]), np.count_nonzero(mask)
    touching = int(mask[:2].sum() + mask[-2:].sum() + mask[:, :2].sum() + mask[:, -2:].sum()) / 2 / np.sqrt(area)
    quality = wholeness * np.sqrt(area / mask.size) / (1 + 1.5 * touching)
    shown = pixels_of(inner)
    step = 1 + len(shown[0]) // 2000
    shares = palette(view, (shown[0][::step], shown[1][::step]))
    points = transform(view.pose, view.points[pixels])
    return Detection(view.keyframe, Bits(mask), pixels, points, shares, float(quality), bool(touching > TRUNCATED), wholeness)


def _main_body(depths: Array, span: float) -> Array:
    """Leaves out the background that shows through a mask or along its rim. `span` is its width plus height, in radians."""
    order = np.sort(depths)
    low, middle, high = percentiles(order, 25, 50, 75)
    runs = np.split(order, np.flatnonzero(np.diff(order) > 0.04 + 0.1 * span * middle) + 1)
    body, reach = max(runs, key=len), max(0.35 * span * middle, 0.02) + high - low
    kept: Array = (depths >= max(body[0], low - reach)) & (depths <= min(body[-1], high + reach))
    return kept if kept.sum() >= FEWEST_READINGS else np.ones(len(depths), bool)
