"""SigLIP 2's image tower, told which part of a crop to attend to."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from torch.nn import functional
from transformers import SiglipVisionModel

from scene_reasoning.config import Settings
from scene_reasoning.perception.backends.layers import attend, fuse_gelu, prepack
from scene_reasoning.perception.backends.pretrained import batch_size, load
from scene_reasoning.perception.models import Crop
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


class SiglipEmbedder:
    def __init__(self, settings: Settings) -> None:
        model = load(SiglipVisionModel, settings.naming_model, settings)
        self._device, self._dtype, self._patch = model.device, model.dtype, model.config.patch_size
        self._tower: Any = next(module for module in model.modules() if hasattr(module, "post_layernorm"))
        for layer in self._tower.encoder.layers:
            fuse_gelu(layer.mlp)
        prepack(self._tower.encoder)
        # The head has one fixed query, so its keys need not be computed for each patch, and its values only once they are pooled.
        attention = self._tower.head.attention
        parts = (3, attention.num_heads, -1)
        weights, biases = attention.in_proj_weight.float().unflatten(0, parts), attention.in_proj_bias.float().unflatten(0, parts)
        query = weights[0] @ self._tower.head.probe.float().flatten() + biases[0]
        self._seekers = torch.einsum("hd,hdc->hc", query * query.shape[1] ** -0.5, weights[1])
        self._values = weights[2].clone(), biases[2].clone()

    @torch.inference_mode()
    def embed(self, crops: Sequence[Crop]) -> Array:
        """Two unit vectors a crop: of all of it, and of the patches under its mask."""
        vectors = []
        for pictures in torch.from_numpy(np.stack([crop(view.picture, mask, context) for view, mask, context in crops])).split(
            batch_size(self._device)
        ):
            batch = pictures.to(self._device).permute(0, 3, 1, 2) / 255
            cover = functional.avg_pool2d(batch[:, 3], self._patch).flatten(1)
            vectors.append(self._pooled(self._patches((batch[:, :3] * 2 - 1).to(self._dtype)).float(), cover))
        return torch.cat(vectors).cpu().numpy()

    def _patches(self, pixels: torch.Tensor) -> torch.Tensor:
        x = self._tower.embeddings(pixels, interpolate_pos_encoding=True)
        for layer in self._tower.encoder.layers:
            attention, normed = layer.self_attn, layer.layer_norm1(x)
            mixed = attend(attention.q_proj(normed), attention.k_proj(normed), attention.v_proj(normed), attention.num_heads, rounded=True)
            x = x + attention.out_proj(mixed)
            x = x + layer.mlp(layer.layer_norm2(x))
        patches: torch.Tensor = self._tower.post_layernorm(x)
        return patches

    def _pooled(self, patches: torch.Tensor, cover: torch.Tensor) -> torch.Tensor:
        head, (weights, biases) = self._tower.head, self._values
        cover = cover / cover.amax(dim=1, keepdim=True)
        scores, bias = self._seekers @ patches.mT, torch.log(cover**2 * (cover >= 0.3))[:, None]
        # The model's own attention seeks out what is striking; an even spread over the mask keeps it honest about a plain wall.
        shares = torch.stack([scores, scores + bias, bias.expand_as(scores)], dim=1).softmax(dim=3)
        values = torch.einsum("bkhc,hdc->bkhd", torch.einsum("bkhn,bnc->bkhc", shares, patches), weights) + biases
        pooled = head.attention.out_proj(values.flatten(2).to(self._dtype))
        whole, sought, even = functional.normalize((pooled + head.mlp(head.layernorm(pooled))).float(), dim=2).unbind(1)
        return torch.stack([whole, functional.normalize(sought + even)], dim=1)
