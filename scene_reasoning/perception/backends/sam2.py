"""SAM 2, asked for the masks around points and within boxes."""

import cv2
import numpy as np
import torch
from transformers import Sam2Model

from scene_reasoning.config import Settings
from scene_reasoning.perception.backends.pretrained import batch_size, load
from scene_reasoning.perception.backends.sam_forward import Features, Sam
from scene_reasoning.perception.models import Proposal, Window
from scene_reasoning.scene.frame import Array

SIDE = 512
"""Half the size that the model was trained at: a quarter of the work, for masks that are nearly as good."""
MEAN, SPREAD = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)


class Sam2Segmenter:
    def __init__(self, settings: Settings) -> None:
        model = load(Sam2Model, settings.segmenter_model, settings)
        self._device, self._dtype, self._sam = model.device, model.dtype, Sam(model, SIDE)

    @torch.inference_mode()
    def encode(self, window: Window) -> Features:
        pixels = (cv2.resize(window.picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA) - MEAN) / SPREAD
        return self._sam.encode(torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._device, self._dtype))

    @torch.inference_mode()
    def _decode(self, features: Features, prompts: Array) -> tuple[Array, Array]:
        """Prompts are points (x, y) or boxes (x0, y0, x1, y1), as shares of the image's sides."""
        batches = torch.from_numpy(prompts * SIDE).float().to(self._device).split(batch_size(self._device))
        logits, scores = zip(*(self._sam.decode(features, batch) for batch in batches), strict=True)
        return torch.cat(logits).float().cpu().numpy(), torch.cat(scores).float().cpu().numpy()

    def around(self, features: Features, pixels: Array, shape: tuple[int, int]) -> list[Proposal]:
        """Three nested masks of this shape for each (row, column)."""
        return _proposals(*self._decode(features, (pixels[:, ::-1] + 0.5) / shape[::-1]), shape)

    def within(self, features: Features, boxes: Array, shape: tuple[int, int]) -> list[Proposal]:
        """The mask that fills each box (left, top, right, bottom)."""
        return _proposals(*self._decode(features, boxes / (shape[::-1] * 2)), shape)


def _proposals(logits: Array, scores: Array, shape: tuple[int, int]) -> list[Proposal]:
    return [
        Proposal(_without_specks(cv2.resize(plane, shape[::-1]) > 0), float(score), _stability(plane))
        for plane, score in zip(logits.reshape(-1, *logits.shape[2:]), scores.ravel(), strict=True)
    ]


def _stability(logits: Array) -> float:
    return int(np.count_nonzero(logits > 1)) / max(1, int(np.count_nonzero(logits > -1)))


def _without_specks(mask: Array) -> Array:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if (inside := mask[top : top + height, left : left + width]).size:
        count, labels = cv2.connectedComponents(inside.view(np.uint8))
        if count > 2:
            areas = np.bincount(labels := labels[inside])
            inside[inside.copy()] = (areas > 0.1 * areas.max())[labels]
    return mask
