"""SigLIP 2's image tower, told which part of a crop to attend to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.perception.backends.session import Session
from scene_reasoning.perception.models import Crop
from scene_reasoning.scene.frame import Array

if TYPE_CHECKING:
    from scene_reasoning.perception.backends.graph import Graph

SIDE = 192


def crop(picture: Array, mask: Array, context: float) -> Array:
    """A window `context` times the object's size, with its mask as a fourth channel."""
    cover = cv2.resize(mask.view(np.uint8) * np.uint8(255), picture.shape[1::-1])
    left, top, width, height = cv2.boundingRect(cover)
    across, down = (max(side, 0.7 * max(width, height)) * context / 2 + 4 for side in (width, height))
    x, y = left + width / 2, top + height / 2
    window = np.s_[max(0, int(y - down)) : int(y + down), max(0, int(x - across)) : int(x + across)]
    interpolation = cv2.INTER_CUBIC if 2 * max(across, down) < SIDE else cv2.INTER_AREA
    return cv2.resize(np.dstack([picture[window], cover[window]]), (SIDE, SIDE), interpolation=interpolation)


def _write(graph: "Graph", config: dict[str, Any]) -> bytes:
    from scene_reasoning.perception.backends.siglip_graph import image_tower

    return image_tower(graph, config, SIDE)


class SiglipEmbedder:
    """Image embeddings with SigLIP 2. Each crop is run alone, so its vectors do not depend on the others."""

    def __init__(self, settings: Settings, exact: bool = False) -> None:
        self._tower = Session(settings.naming_model, "siglip-image", _write, settings, exact)

    def embed(self, crops: Sequence[Crop]) -> Array:
        """Two unit vectors a crop: of all of it, and of the patches under its mask."""
        return np.array([self._embed(one) for one in crops])

    def _embed(self, one: Crop) -> Array:
        planes = crop(one.view.picture, one.mask, one.context).transpose(2, 0, 1)[None] / np.float32(255)
        whole, sought, even = _unit(self._tower.run(pixels=planes[:, :3] * 2 - 1, mask=planes[:, 3:])[0])
        # The model's own attention seeks out what is striking; an even spread over the mask keeps it honest about a plain wall.
        return _unit(np.stack([whole, sought + even]))


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit
