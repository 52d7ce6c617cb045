"""SAM 2, asked for the masks around points and within boxes."""

from typing import TYPE_CHECKING, Any, NamedTuple

import cv2
import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.perception.backends.session import Session
from scene_reasoning.perception.models import Proposal, Window
from scene_reasoning.scene.frame import Array

if TYPE_CHECKING:
    from scene_reasoning.perception.backends.graph import Graph

SIDE = 512
"""Half the size that the model was trained at: a quarter of the work, for masks that are nearly as good."""
MEAN, SPREAD = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)
_POINT, _BOX = np.eye(5, dtype=np.float32)[[1, 4]], np.eye(5, dtype=np.float32)[[2, 3, 4]]
"""The decoder's `kinds` for each sort of prompt. Both end with a padding point, as in training."""
STABLE_MARGIN, STABLE_SHARE = 0.05, 0.98
"""SAM 2's own rule for a box: its single mask stands if this much of it is this far from the threshold, or else the best nested one."""


class Features(NamedTuple):
    """One window's, as `sam2_graph` lays them out."""

    coarse: Array
    middle: Array
    fine: Array


def _write_encoder(graph: "Graph", config: dict[str, Any]) -> bytes:
    from scene_reasoning.perception.backends.sam2_graph import image_encoder

    return image_encoder(graph, config, SIDE)


def _write_decoder(graph: "Graph", config: dict[str, Any]) -> bytes:
    from scene_reasoning.perception.backends.sam2_graph import prompt_decoder

    return prompt_decoder(graph, config, SIDE)


class Sam2Segmenter:
    """Promptable segmentation with SAM 2. Each prompt is decoded alone, so its masks do not depend on the others."""

    def __init__(self, settings: Settings, exact: bool = False) -> None:
        self._encoder = Session(settings.segmenter_model, "sam2-encoder", _write_encoder, settings, exact)
        self._decoder = Session(settings.segmenter_model, "sam2-decoder", _write_decoder, settings, exact=True)

    def encode(self, window: Window) -> Features:
        pixels = (cv2.resize(window.picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA) - MEAN) / SPREAD
        return Features(*self._encoder.run(pixels=pixels.transpose(2, 0, 1)[None]))

    def around(self, features: Features, pixels: Array, shape: tuple[int, int]) -> list[Proposal]:
        """Three nested masks of this shape for each (row, column)."""
        decoded = (self._decode(features, (pixel[::-1] + 0.5) / shape[::-1], _POINT) for pixel in pixels)
        return [_proposal(logits[index], scores[index], shape) for logits, scores in decoded for index in (1, 2, 3)]

    def within(self, features: Features, boxes: Array, shape: tuple[int, int]) -> list[Proposal]:
        """The mask that fills each box (left, top, right, bottom)."""
        proposals = []
        for box in boxes:
            logits, scores = self._decode(features, box / (shape[::-1] * 2), _BOX)
            best = 0 if _stability(logits[0], STABLE_MARGIN) >= STABLE_SHARE else 1 + int(scores[1:].argmax())
            proposals.append(_proposal(logits[best], scores[best], shape))
        return proposals

    def _decode(self, features: Features, prompt: Array, kinds: Array) -> list[Array]:
        """A prompt is a point (x, y) or a box (x0, y0, x1, y1), as shares of the image's sides."""
        return self._decoder.run(points=np.append(prompt, [0, 0]).reshape(-1, 2).astype(np.float32), kinds=kinds, **features._asdict())


def _proposal(logits: Array, score: float, shape: tuple[int, int]) -> Proposal:
    return Proposal(_without_specks(cv2.resize(logits, shape[::-1]) > 0), float(score), _stability(logits, 1))


def _stability(logits: Array, margin: float) -> float:
    return int(np.count_nonzero(logits > margin)) / max(1, int(np.count_nonzero(logits > -margin)))


def _without_specks(mask: Array) -> Array:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if (inside := mask[top : top + height, left : left + width]).size:
        count, labels = cv2.connectedComponents(inside.view(np.uint8))
        if count > 2:
            areas = np.bincount(labels := labels[inside])
            inside[inside.copy()] = (areas > 0.1 * areas.max())[labels]
    return mask
