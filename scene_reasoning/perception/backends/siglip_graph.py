"""SigLIP 2's two towers as ONNX graphs."""

import math
from typing import Any

import numpy as np

from scene_reasoning.perception.backends.graph import Graph, Value, resized

# A config file leaves out the values that are these defaults.
_DEFAULTS = {"num_attention_heads": 12, "num_hidden_layers": 12, "layer_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh"}


def image_tower(graph: Graph, config: dict[str, Any], side: int) -> bytes:
    """From `pixels` (1 x 3 x side x side, -1 to 1) and `mask` (1 x 1 x side x side, 0 to 1) to three `vectors`.

    They pool the patches by the model's attention, by that attention within the mask, and evenly over the mask.
    """
    config = _DEFAULTS | config["vision_config"]
    patch = graph.weight("vision_model.embeddings.patch_embedding.weight").shape[-1]
    places, across = graph.weight("vision_model.embeddings.position_embedding.weight"), side // patch
    places = resized(places.T.reshape(places.shape[1], math.isqrt(len(places)), -1), across)
    pixels = graph.input("pixels", 1, 3, side, side).op("Slice", np.array([0, 0]), np.array([across * patch] * 2), np.array([2, 3]))
    patches = pixels.reshape(3, across, patch, across, patch).transpose(1, 3, 0, 2, 4).reshape(across**2, -1)
    x = graph.linear(patches, "vision_model.embeddings.patch_embedding", exact=True) + places
    x = graph.norm(_transformer(graph, x, "vision_model", config, len(places)), "vision_model.post_layernorm", config["layer_norm_eps"])

    cover = graph.input("mask", 1, 1, side, side).op("AveragePool", kernel_shape=[patch] * 2, strides=[patch] * 2).reshape(1, -1)
    cover = cover.op("Div", cover.op("ReduceMax") + np.array(1e-12))
    prior = cover.op("Less", np.array(0.3)).op("Where", np.array(-1e4), cover.op("Log") * np.array(2.0))
    return graph.finish(vectors=_attention_pool(graph, x, prior, config))


def _attention_pool(graph: Graph, patches: Value, prior: Value, config: dict[str, Any]) -> Value:
    """The head has one fixed query, so keys need not be computed for each patch, and values only once they are pooled."""
    head, heads = "vision_model.head", config["num_attention_heads"]
    probe = graph.weight(f"{head}.probe").ravel()
    weights = graph.weight(f"{head}.attention.in_proj_weight").reshape(3, heads, -1, len(probe))
    biases = graph.weight(f"{head}.attention.in_proj_bias").reshape(3, heads, -1)
    query = weights[0] @ probe + biases[0]
    scores = (patches @ np.einsum("hd,hdc->ch", query / math.sqrt(query.shape[1]), weights[1])).transpose(1, 0).reshape(heads, 1, -1)
    shares = (scores * np.array([[1.0], [1], [0]]) + prior * np.array([[0.0], [1], [1]])).op("Softmax")
    values = shares @ patches @ weights[2].transpose(0, 2, 1) + biases[2][:, None]
    pooled = graph.linear(values.transpose(1, 0, 2).reshape(3, -1), f"{head}.attention.out_proj", exact=True)
    return pooled + _mlp(graph, graph.norm(pooled, f"{head}.layernorm", config["layer_norm_eps"]), f"{head}.mlp", config)


def text_tower(graph: Graph, config: dict[str, Any]) -> bytes:
    """From `tokens`, the embeddings of one padded sentence (length x channels), to its `vector` (1 x channels)."""
    config, places = _DEFAULTS | config["text_config"], graph.weight("text_model.embeddings.position_embedding.weight")
    x = _transformer(graph, graph.input("tokens", *places.shape) + places, "text_model", config, len(places))
    last = graph.norm(x.rows(np.array([-1])), "text_model.final_layer_norm", config["layer_norm_eps"])
    return graph.finish(vector=graph.linear(last, "text_model.head", exact=True))


def _transformer(graph: Graph, x: Value, tower: str, config: dict[str, Any], tokens: int) -> Value:
    for index in range(config["num_hidden_layers"]):
        layer = f"{tower}.encoder.layers.{index}"
        normed = graph.norm(x, f"{layer}.layer_norm1", config["layer_norm_eps"])
        projected = graph.linear(normed, graph.affine(*(f"{layer}.self_attn.{part}_proj" for part in "qkv")))
        query, key, value = projected.reshape(1, tokens, -1).split(3)
        mixed = graph.attention(query, key, value, config["num_attention_heads"]).reshape(tokens, -1)
        x = x + graph.linear(mixed, f"{layer}.self_attn.out_proj")
        x = x + _mlp(graph, graph.norm(x, f"{layer}.layer_norm2", config["layer_norm_eps"]), f"{layer}.mlp", config)
    return x


def _mlp(graph: Graph, x: Value, name: str, config: dict[str, Any]) -> Value:
    return graph.linear(graph.linear(x, f"{name}.fc1").activate(config["hidden_act"]), f"{name}.fc2")
