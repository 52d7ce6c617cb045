"""SAM 2's forward pass over the modules that transformers loads, without the work that no mask depends on.

transformers scores attention twice, projects each window's padding, and copies the image for every prompt in a layout that is slow to add.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from scene_reasoning.perception.backends.layers import attend, prepack


class Features(NamedTuple):
    """One image's, channels last, with a row for each cell of the coarsest level."""

    coarse: Tensor
    middle: Tensor
    """Each cell's 2 x 2 pixels."""
    fine: Tensor
    """The 2 x 2 pixels of each of those."""


class Sam:
    def __init__(self, model: Any, side: int) -> None:
        """For square images of this many pixels."""
        self._model, self._cells = model, side // 16
        model.prompt_encoder.image_embedding_size, model.prompt_encoder.input_image_size = (self._cells, self._cells), side
        self._patch_places = model.vision_encoder.backbone._get_pos_embed((side // 4, side // 4)).contiguous()
        self._cell_places = model.get_image_wide_positional_embeddings().flatten(2).transpose(1, 2).contiguous()
        prepack(model.vision_encoder.backbone.blocks)
        self._up = [_as_linear(model.mask_decoder.upscale_conv1), _as_linear(model.mask_decoder.upscale_conv2)]

    def encode(self, pixels: Tensor) -> Features:
        model, backbone = self._model, self._model.vision_encoder.backbone
        x, stages = backbone.patch_embed(pixels) + self._patch_places, []
        for index, block in enumerate(backbone.blocks):
            x = _block(block, x)
            stages += [x] if index in backbone.stage_ends else []
        coarse, middle, fine = model.vision_encoder.neck(stages)[0][-3:]
        middle, fine, n = model.mask_decoder.conv_s1(middle), model.mask_decoder.conv_s0(fine), self._cells
        # Where torch rounds depends on the layout, so `coarse` keeps that of transformers, and the masks equal its to the last bit.
        return Features(
            coarse.contiguous().flatten(2).transpose(1, 2) + model.no_memory_embedding + model.prompt_encoder.no_mask_embed.weight,
            middle.reshape(-1, n, 2, n, 2).permute(1, 3, 2, 4, 0).reshape(n * n * 4, -1).contiguous(),
            fine.reshape(-1, n, 2, 2, n, 2, 2).permute(1, 4, 2, 5, 3, 6, 0).reshape(n * n * 16, -1).contiguous(),
        )

    def decode(self, features: Features, prompts: Tensor) -> tuple[Tensor, Tensor]:
        """Logits and scores: of three masks for each point (x, y), or of one for each box (x0, y0, x1, y1)."""
        decoder, count, n = self._model.mask_decoder, len(prompts), self._cells
        if boxed := prompts.shape[1] == 4:
            sparse = self._model.prompt_encoder(None, None, prompts[None], None)[0]
        else:
            sparse = self._model.prompt_encoder(prompts[None, :, None], prompts.new_ones((1, count, 1), dtype=torch.int), None, None)[0]
        outputs = torch.cat([decoder.obj_score_token.weight, decoder.iou_token.weight, decoder.mask_tokens.weight])
        tokens, image = self._mix(torch.cat([outputs.expand(count, -1, -1), sparse[0].to(outputs.dtype)], dim=1), features.coarse)

        norm = decoder.upscale_layer_norm
        image = functional.linear(image, *self._up[0]).view(count, *features.middle.shape).add_(features.middle)
        image = functional.gelu(functional.layer_norm(image, norm.normalized_shape, norm.weight, norm.bias, norm.eps))
        image = functional.gelu(functional.linear(image, *self._up[1]).view(count, *features.fine.shape).add_(features.fine))
        kernels = torch.stack([mlp(tokens[None, :, 2 + index])[0] for index, mlp in enumerate(decoder.output_hypernetworks_mlps)], dim=2)
        masks = (image @ kernels).view(count, n, n, 2, 2, 2, 2, -1).permute(0, 7, 1, 3, 5, 2, 4, 6).reshape(count, -1, 4 * n, 4 * n)
        scores = decoder.iou_prediction_head(tokens[None, :, 1])[0]
        if boxed:
            masks, scores = decoder._dynamic_multimask_via_stability(masks[None], scores[None])
            return masks[0], scores[0]
        return masks[:, 1:], scores[:, 1:]

    def _mix(self, prompts: Tensor, image: Tensor) -> tuple[Tensor, Tensor]:
        """The two-way transformer. All prompts share one image until the end of its first layer."""
        transformer, tokens = self._model.mask_decoder.transformer, prompts
        for layer in transformer.layers:
            if layer.skip_first_layer_pe:
                tokens = layer.layer_norm1(_attend(layer.self_attn, tokens, tokens, tokens))
            else:
                tokens = layer.layer_norm1(tokens + _attend(layer.self_attn, tokens + prompts, tokens + prompts, tokens))
            placed = image + self._cell_places
            tokens = layer.layer_norm2(tokens + _attend(layer.cross_attn_token_to_image, tokens + prompts, placed, image))
            tokens = layer.layer_norm3(tokens + layer.mlp(tokens))
            image = layer.layer_norm4(_attend(layer.cross_attn_image_to_token, placed, tokens + prompts, tokens).add_(image.contiguous()))
        last = _attend(transformer.final_attn_token_to_image, tokens + prompts, image + self._cell_places, image)
        return transformer.layer_norm_final_attn(tokens + last), image


def _as_linear(upscale: Any) -> tuple[Tensor, Tensor]:
    """A transposed convolution whose 2 x 2 patches do not overlap is a matrix product."""
    return upscale.weight.permute(2, 3, 1, 0).flatten(0, 2).contiguous(), upscale.bias.repeat(4)


def _attend(attention: Any, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    mixed = attend(attention.q_proj(query), attention.k_proj(key), attention.v_proj(value), attention.num_attention_heads)
    result: Tensor = attention.o_proj(mixed)
    return result


def _block(block: Any, x: Tensor) -> Tensor:
    """One of the image encoder's, on 1 x side x side x channels."""
    attention, normed, side = block.attn, block.layer_norm1(x), x.shape[1]
    if block.dim != block.dim_out:
        x = _pooled(block.proj(normed), block.query_stride)
    window = block.window_size or side
    across, projected = -(-side // window), attention.qkv(normed)
    if side % window:
        # The padding is zeros, whose projection is the bias.
        padded = attention.qkv.bias.repeat(1, across * window, across * window, 1)
        padded[:, :side, :side] = projected
        projected = padded
    query, key, value = projected.view(across, window, across, window, -1).transpose(1, 2).flatten(0, 1).chunk(3, dim=3)
    query = _pooled(query, block.query_stride)
    mixed = attend(query.flatten(1, 2), key.flatten(1, 2), value.flatten(1, 2), attention.num_attention_heads)
    window, side = query.shape[1], x.shape[1]
    mixed = mixed.view(across, across, window, window, -1).transpose(1, 2).reshape(1, across * window, across * window, -1)
    x = x + attention.proj(mixed[:, :side, :side].contiguous())
    result: Tensor = x + block.mlp(block.layer_norm2(x))
    return result


def _pooled(x: Tensor, stride: Any) -> Tensor:
    return functional.max_pool2d(x.permute(0, 3, 1, 2), stride, stride).permute(0, 2, 3, 1) if stride else x
