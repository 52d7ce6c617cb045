"""What perception asks of a pretrained model. `backends` has the implementations."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array


class Window(NamedTuple):
    """A rectangle of a view, in the pixels of its working size."""

    view: View
    left: int
    top: int
    width: int
    height: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def picture(self) -> Array:
        """Its RGB pixels, at the frame's full resolution."""
        scale = self.view.picture.shape[1] / self.view.shape[1]
        left, top, right, bottom = (round(side * scale) for side in (self.left, self.top, self.left + self.width, self.top + self.height))
        return self.view.picture[top:bottom, left:right]


class Proposal(NamedTuple):
    """A mask that a segmenter offers."""

    mask: Array
    score: float
    """The model's own estimate of the mask's overlap with the truth."""
    stability: float
    """How little the mask depends on the threshold: 1 for a crisp outline."""


class Crop(NamedTuple):
    """One thing in one view."""

    view: View
    mask: Array
    """Boolean, of the view's working size."""
    context: float
    """The size of the picture that is cut out, as a multiple of the thing's."""


class Segmenter(Protocol):
    """Promptable segmentation. Prompts and masks are in a window's pixels, and `shape` is the window's."""

    def encode(self, window: Window) -> Any:
        """The features that all prompts in one window share."""

    def around(self, features: Any, pixels: Array, shape: tuple[int, int]) -> list[Proposal]:
        """Three nested masks for each pixel: N x (row, column)."""

    def within(self, features: Any, boxes: Array, shape: tuple[int, int]) -> list[Proposal]:
        """The mask that fills each box: N x (left, top, right, bottom)."""


class Embedder(Protocol):
    """Pictures as vectors in the space of the vocabulary's nouns."""

    def embed(self, crops: Sequence[Crop]) -> Array:
        """N x 2 x D unit vectors: of each whole crop, and of the part under its mask."""


class Models(NamedTuple):
    segmenter: Segmenter
    embedder: Embedder
