"""SAM 2, asked for the masks around points and within boxes."""

from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from transformers import Sam2Model

from scene_reasoning.config import Settings
from scene_reasoning.perception.pretrained import load
from scene_reasoning.scene.frame import Array

SIDE = 512
"""Half the size that the model was trained at: a quarter of the work, for masks that are nearly as good."""
MEAN, SPREAD = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)


class Proposal(NamedTuple):
    mask: Array
    score: float
    """The model's own estimate of the mask's overlap with the truth."""
    stability: float
    """How little the mask depends on the threshold: 1 for a crisp outline."""
    boxed: bool = False
    """Found only with a box, so the model did not think of it as one thing by itself."""


class Segmenter:
    def __init__(self, settings: Settings) -> None:
        self._model: Any = load(Sam2Model, settings.segmenter_model, settings)
        self._model.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
        self._model.prompt_encoder.image_embedding_size = (SIDE // 16, SIDE // 16)
        self._model.prompt_encoder.input_image_size = SIDE

    @torch.inference_mode()
    def encode(self, picture: Array) -> list[torch.Tensor]:
        pixels = (cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA) - MEAN) / SPREAD
        batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._model.device, self._model.dtype)
        features: list[torch.Tensor] = self._model.get_image_embeddings(batch)
        return features

    @torch.inference_mode()
    def _decode(self, features: list[torch.Tensor], prompts: Array) -> tuple[Array, Array]:
        """Prompts are points (x, y) or boxes (x0, y0, x1, y1), as shares of the image's sides."""
        scaled = torch.from_numpy(prompts * SIDE).float()[None].to(self._model.device)
        if prompts.shape[1] == 2:
            output = self._model(image_embeddings=features, input_points=scaled[:, :, None])
        else:
            output = self._model(image_embeddings=features, input_boxes=scaled, multimask_output=False)
        return output.pred_masks[0].float().cpu().numpy(), output.iou_scores[0].float().cpu().numpy()

    def around(self, features: list[torch.Tensor], pixels: Array, shape: tuple[int, int]) -> list[Proposal]:
        """Three nested masks of this shape for each (row, column)."""
        return _proposals(*self._decode(features, (pixels[:, ::-1] + 0.5) / shape[::-1]), shape)

    def within(self, features: list[torch.Tensor], boxes: Array, shape: tuple[int, int]) -> list[Proposal]:
        """The mask that fills each box (left, top, right, bottom)."""
        return _proposals(*self._decode(features, boxes / (shape[::-1] * 2)), shape)


def _proposals(logits: Array, scores: Array, shape: tuple[int, int]) -> list[Proposal]:
    return [
        Proposal(_without_specks(cv2.resize(plane, shape[::-1]) > 0), float(score), float((plane > 1).sum() / max(1, (plane > -1).sum())))
        for plane, score in zip(logits.reshape(-1, *logits.shape[2:]), scores.ravel(), strict=True)
    ]


def _without_specks(mask: Array) -> Array:
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    cleaned: Array = (areas > 0.1 * areas.max())[labels]
    return cleaned
