"""SigLIP 2's image tower, told which part of a crop to attend to."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from transformers import SiglipVisionModel

from scene_reasoning.config import Settings
from scene_reasoning.perception.packing import prepack
from scene_reasoning.perception.pretrained import batch_size, load
from scene_reasoning.scene.frame import Array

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


class ImageEncoder:
    def __init__(self, settings: Settings) -> None:
        model = load(SiglipVisionModel, settings.naming_model, settings)
        self._device, self._dtype, self._patch = model.device, model.dtype, model.config.patch_size
        self._tower: Any = next(module for module in model.modules() if hasattr(module, "post_layernorm"))
        prepack(self._tower.encoder)

    @torch.inference_mode()
    def embed(self, crops: Sequence[Array]) -> Array:
        """Two unit vectors a crop: of all of it, and of the patches under its mask."""
        tower, vectors = self._tower, []
        for pictures in torch.from_numpy(np.stack(crops)).split(batch_size(self._device)):
            batch = pictures.to(self._device).permute(0, 3, 1, 2) / 255
            embedded = tower.embeddings((batch[:, :3] * 2 - 1).to(self._dtype), interpolate_pos_encoding=True)
            patches = tower.post_layernorm(tower.encoder(inputs_embeds=embedded).last_hidden_state)
            cover = torch.nn.functional.avg_pool2d(batch[:, 3], self._patch).flatten(1)
            # Given several crops on a CPU, torch's attention layer copies its weights for every patch.
            step = 1 if self._device.type == "cpu" else len(batch)
            vectors += [self._pooled(*some) for some in zip(patches.split(step), cover.split(step), strict=True)]
        return torch.cat(vectors).cpu().numpy()

    def _pooled(self, patches: torch.Tensor, cover: torch.Tensor) -> torch.Tensor:
        head = self._tower.head
        cover = (cover / cover.amax(dim=1, keepdim=True)) ** 2 * (cover >= 0.3 * cover.amax(dim=1, keepdim=True))
        probe, bias = head.probe.expand(len(patches), -1, -1), torch.log(cover).to(patches.dtype)
        # The model's own attention seeks out what is striking; an even spread over the mask keeps it honest about a plain wall.
        mean = (cover / cover.sum(dim=1, keepdim=True)).to(patches.dtype)[:, None] @ patches
        pooled = torch.cat([head.attention(probe, patches, patches, key_padding_mask=bias)[0], head.attention(probe, mean, mean)[0]], dim=1)
        focused = torch.nn.functional.normalize((pooled + head.mlp(head.layernorm(pooled))).float(), dim=2).mean(dim=1)
        return torch.nn.functional.normalize(torch.stack([head(patches).float(), focused], dim=1), dim=2)
