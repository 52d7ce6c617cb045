"""SAM 2's image encoder (Hiera) and its prompt decoder as ONNX graphs.

The encoder gives the decoder three levels of features. `coarse` has a row for each cell of 16 x 16 pixels, in reading order.
`middle` has a row for each quarter of each cell, and `fine` for each quarter of those, so that upscaling is a matrix product.
"""

import math
from typing import Any

import numpy as np

from scene_reasoning.perception.backends.graph import Affine, Graph, Value, resized
from scene_reasoning.scene.frame import Array

_BACKBONE, _DECODER = "vision_encoder.backbone", "mask_decoder"
_DECODER_EPSILON = 1e-5


def image_encoder(graph: Graph, config: dict[str, Any], side: int) -> bytes:
    """From normalised `pixels` (1 x 3 x side x side) to `coarse`, `middle` and `fine`."""
    stages, cells = _hiera(graph, config["vision_config"]["backbone_config"], side), side // 16
    fine, middle, coarse, top = (graph.affine(f"vision_encoder.neck.convs.{index}") for index in (3, 2, 1, 0))
    parents = _grid(cells // 2).repeat(2, axis=0).repeat(2, axis=1).ravel()
    unprompted = graph.weight("no_memory_embedding").ravel() + graph.weight("prompt_encoder.no_mask_embed.weight").ravel()
    return graph.finish(
        coarse=graph.linear(stages[2], coarse, exact=True) + graph.linear(stages[3], top, exact=True).rows(parents) + unprompted,
        middle=graph.linear(stages[1], _chained(middle, graph.affine(f"{_DECODER}.conv_s1")), exact=True).rows(_nested(cells, 1)),
        fine=graph.linear(stages[0], _chained(fine, graph.affine(f"{_DECODER}.conv_s0")), exact=True).rows(_nested(cells, 2)),
    )


def _hiera(graph: Graph, config: dict[str, Any], side: int) -> list[Value]:
    """The tokens after each stage, in reading order."""
    kernel, bias = (graph.weight(f"{_BACKBONE}.patch_embed.projection.{part}") for part in ("weight", "bias"))
    x = graph.input("pixels", 1, 3, side, side).op("Conv", kernel, bias, strides=[4, 4], pads=config["patch_padding"] * 2)
    side, tile = side // 4, graph.weight(f"{_BACKBONE}.pos_embed_window")[0]
    tiles = np.tile(tile, (1, side // tile.shape[1], side // tile.shape[2])).reshape(len(tile), -1).T
    x = x.reshape(len(bias), -1).transpose(1, 0) + (resized(graph.weight(f"{_BACKBONE}.pos_embed")[0], side) + tiles)
    stages, index, epsilon = [], 0, config["layer_norm_eps"]
    for stage, blocks in enumerate(config["blocks_per_stage"]):
        for block in range(blocks):
            # A stage's first block halves the side, and keeps the windows of the stage before.
            name, pools = f"{_BACKBONE}.blocks.{index}", stage > 0 and block == 0
            window = side if index in config["global_attention_blocks"] else config["window_size_per_stage"][stage - pools]
            normed = graph.norm(x, f"{name}.layer_norm1", epsilon)
            x = _max_pool(graph.linear(normed, f"{name}.proj"), side) if pools else x
            x = x + _window_attention(graph, normed, f"{name}.attn", config["num_attention_heads_per_stage"][stage], side, window, pools)
            hidden = graph.linear(graph.norm(x, f"{name}.layer_norm2", epsilon), f"{name}.mlp.proj_in").activate(config["hidden_act"])
            x = x + graph.linear(hidden, f"{name}.mlp.proj_out")
            side, index = side // 2 if pools else side, index + 1
        stages.append(x)
    return stages


def _window_attention(graph: Graph, x: Value, name: str, heads: int, side: int, window: int, pools: bool) -> Value:
    weight, bias = graph.affine(f"{name}.qkv")
    query, key, value = graph.linear(x, (weight, bias)).split(3)
    keys = _windows(side, window)
    if side % window:
        # The model pads the image with zeros, whose projection is the bias.
        key, value = (part.op("Concat", row, axis=0) for part, row in zip((key, value), bias.reshape(3, 1, -1)[1:], strict=True))
    query, queries = (_max_pool(query, side), _windows(side // 2, window // 2)) if pools else (query, keys)
    mixed = graph.attention(query.rows(queries), key.rows(keys), value.rows(keys), heads).reshape(queries.size, -1)
    in_reading_order = np.argsort(queries.ravel())[np.count_nonzero(queries < 0) :]
    return graph.linear(mixed.rows(in_reading_order), f"{name}.proj")


def _grid(side: int) -> Array:
    return np.arange(side * side).reshape(side, side)


def _windows(side: int, window: int) -> Array:
    """The tokens of each window. Padding is -1, the last row."""
    padded = np.pad(_grid(side), (0, -side % window), constant_values=-1)
    return padded.reshape(-1, window, len(padded) // window, window).swapaxes(1, 2).reshape(-1, window * window)


def _max_pool(x: Value, side: int) -> Value:
    return x.rows(_windows(side, 2).T).op("ReduceMax", axes=[0], keepdims=0)


def _nested(cells: int, levels: int) -> Array:
    """The pixels of a grid that has been doubled `levels` times, ordered by cell, then by quarter, and so on."""
    axes = np.arange(2 * levels + 2).reshape(2, -1).T.ravel()
    return _grid(cells << levels).reshape([cells, *[2] * levels] * 2).transpose(axes).ravel()


def _chained(first: Affine, second: Affine) -> Affine:
    return first[0] @ second[0], first[1] @ second[0] + second[1]


def prompt_decoder(graph: Graph, config: dict[str, Any], side: int) -> bytes:
    """From the features and one prompt to four masks' `logits` (4 x side/4 x side/4) and `scores`.

    The prompt is `points` (N x 2: x and y as shares of the sides) and their `kinds` (N x 5, one-hot: background, foreground,
    a box's top left, its bottom right, padding). The first mask is the model's single answer, and the others are nested.
    """
    cells, heads = side // 16, config["mask_decoder_config"]["num_attention_heads"]
    outputs = np.concatenate([graph.weight(f"{_DECODER}.{name}.weight") for name in ("obj_score_token", "iou_token", "mask_tokens")])
    width, kinds = outputs.shape[1], graph.input("kinds", "points", 5)
    meanings = np.concatenate([graph.weight(f"prompt_encoder.{name}.weight") for name in ("point_embed", "not_a_point_embed")])
    places = _fourier(graph, graph.input("points", "points", 2) + np.array(0.5 / side), "prompt_encoder.shared_embedding")
    prompt = graph.constant(outputs).op("Concat", places * (kinds @ np.array([[1.0], [1], [1], [1], [0]])) + kinds @ meanings, axis=0)
    centres = (np.stack(np.divmod(np.arange(cells**2), cells)[::-1], axis=1) + 0.5) / cells
    cell_places = _fourier(graph, graph.constant(centres), "shared_image_embedding")

    tokens, image = prompt, graph.input("coarse", cells**2, width)
    for index in range(config["mask_decoder_config"]["num_hidden_layers"]):
        name, placed = f"{_DECODER}.transformer.layers.{index}", image + cell_places
        mixed = _self_attention(graph, f"{name}.self_attn", tokens + prompt if index else tokens, tokens, heads, width)
        tokens = graph.norm(tokens + mixed if index else mixed, f"{name}.layer_norm1", _DECODER_EPSILON)
        mixed = _read_image(graph, f"{name}.cross_attn_token_to_image", tokens + prompt, placed, image, heads)
        tokens = graph.norm(tokens + mixed, f"{name}.layer_norm2", _DECODER_EPSILON)
        tokens = graph.norm(tokens + _mlp(graph, tokens, f"{name}.mlp", 0), f"{name}.layer_norm3", _DECODER_EPSILON)
        mixed = _write_image(graph, f"{name}.cross_attn_image_to_token", placed, tokens + prompt, tokens, heads, cells**2)
        image = graph.norm(image + mixed, f"{name}.layer_norm4", _DECODER_EPSILON)
    # Only the score's token and the four masks' are read from here on.
    tokens, prompt = tokens.rows(np.arange(1, 6)), prompt.rows(np.arange(1, 6))
    mixed = _read_image(graph, f"{_DECODER}.transformer.final_attn_token_to_image", tokens + prompt, image + cell_places, image, heads)
    tokens = graph.norm(tokens + mixed, f"{_DECODER}.transformer.layer_norm_final_attn", _DECODER_EPSILON)

    image = _upscale(graph, image, f"{_DECODER}.upscale_conv1") + graph.input("middle", 4 * cells**2, width // 4)
    image = graph.norm(image, f"{_DECODER}.upscale_layer_norm", 1e-6).activate("gelu")
    image = (_upscale(graph, image, f"{_DECODER}.upscale_conv2") + graph.input("fine", 16 * cells**2, width // 8)).activate("gelu")
    kernels = [_mlp(graph, tokens.rows(np.array([1 + mask])), f"{_DECODER}.output_hypernetworks_mlps.{mask}", 1) for mask in range(4)]
    logits = image @ kernels[0].op("Concat", *kernels[1:], axis=0).transpose(1, 0)
    return graph.finish(
        logits=logits.rows(np.argsort(_nested(cells, 2))).transpose(1, 0).reshape(4, 4 * cells, 4 * cells),
        scores=_mlp(graph, tokens.rows(np.array([0])), f"{_DECODER}.iou_prediction_head", 1).op("Sigmoid").reshape(4),
    )


def _fourier(graph: Graph, points: Value, name: str) -> Value:
    angles = (points + np.array(-0.5)) @ (4 * math.pi * graph.weight(f"{name}.positional_embedding"))
    return angles.op("Sin").op("Concat", angles.op("Cos"), axis=1)


def _mlp(graph: Graph, x: Value, name: str, inner_layers: int) -> Value:
    for layer in ("proj_in", *(f"layers.{index}" for index in range(inner_layers))):
        x = graph.linear(x, f"{name}.{layer}").activate("relu")
    return graph.linear(x, f"{name}.proj_out")


def _upscale(graph: Graph, x: Value, name: str) -> Value:
    """A transposed convolution whose 2 x 2 patches do not overlap."""
    kernel, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
    return graph.linear(x, (kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1), np.tile(bias, 4))).reshape(-1, len(bias))


def _self_attention(graph: Graph, name: str, placed: Value, tokens: Value, heads: int, width: int) -> Value:
    query, key, value = (
        graph.linear(x, f"{name}.{part}_proj").reshape(1, -1, width) for x, part in zip((placed, placed, tokens), "qkv", strict=True)
    )
    return graph.linear(graph.attention(query, key, value, heads).reshape(-1, width), f"{name}.o_proj")


# A prompt has nine tokens and the image a thousand. So both cross-attentions apply the image's projections to the tokens instead,
# which gives the same result for about half the work.


def _by_head(graph: Graph, tokens: Value, name: str, heads: int) -> Value:
    """Their projection, as heads x tokens x channels."""
    return graph.linear(tokens, name).reshape(0, heads, -1).transpose(1, 0, 2)


def _head_weights(graph: Graph, name: str, heads: int) -> tuple[Array, Array]:
    """A projection's weight (heads x channels x width) and bias (heads x channels x 1)."""
    weight, bias = graph.affine(name)
    return weight.T.reshape(heads, -1, len(weight)), bias.reshape(heads, -1, 1)


def _read_image(graph: Graph, name: str, queries: Value, placed: Value, image: Value, heads: int) -> Value:
    """The tokens attend to the image. The keys' bias is the same for all cells, so the softmax cancels it."""
    (keys, _), (values, bias) = (_head_weights(graph, f"{name}.{part}_proj", heads) for part in "kv")
    _, channels, width = keys.shape
    seekers = (_by_head(graph, queries, f"{name}.q_proj", heads) @ (keys / math.sqrt(channels))).reshape(-1, width)
    pooled = seekers.op("Gemm", placed, transB=1).op("Softmax") @ image
    mixed = pooled.reshape(heads, -1, width) @ values.transpose(0, 2, 1) + bias.transpose(0, 2, 1)
    return graph.linear(mixed.transpose(1, 0, 2).reshape(0, -1), f"{name}.o_proj")


def _write_image(graph: Graph, name: str, placed: Value, keys: Value, values: Value, heads: int, cells: int) -> Value:
    """The image attends to the tokens."""
    (queries, query_bias), (weight, bias) = _head_weights(graph, f"{name}.q_proj", heads), graph.affine(f"{name}.o_proj")
    _, channels, width = queries.shape
    keys = _by_head(graph, keys, f"{name}.k_proj", heads) * np.array(1 / math.sqrt(channels))
    scores = (keys @ queries).reshape(-1, width).op("Gemm", placed, transB=1).reshape(heads, -1, cells) + keys @ query_bias
    # Softmax over the tokens, written out because the operator is slow on so short an axis.
    powers = scores.op("Sub", scores.op("ReduceMax", axes=[1])).op("Exp")
    shares = powers.op("Div", powers.op("ReduceSum", np.array([1]))).reshape(-1, cells)
    # Each head's shares add up to 1, so each head can carry its part of the bias.
    written = _by_head(graph, values, f"{name}.v_proj", heads) @ weight.reshape(heads, channels, width) + bias / heads
    return shares.op("Gemm", written.reshape(-1, width), transA=1)
