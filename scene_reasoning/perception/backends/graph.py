"""Writes an ONNX graph of fixed shapes from a safetensors file, with its large matrix products in int8 if asked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from scene_reasoning.scene.frame import Array

Affine: TypeAlias = tuple[Array, Array]
"""A linear layer's weight (inputs x outputs) and bias."""

_CONTRIBUTED = {"DynamicQuantizeMatMul", "MultiHeadAttention", "FastGelu", "Gelu"}
_ACTIVATIONS = {"gelu": "Gelu", "gelu_pytorch_tanh": "FastGelu", "relu": "Relu"}
_ROTATED_CHANNELS = 32


@dataclass(frozen=True)
class Value:
    """A tensor in a graph. Arithmetic on it adds nodes."""

    graph: "Graph"
    name: str

    def op(self, kind: str, *others: "Value | Array", **attributes: Any) -> "Value":
        return self.graph.node(kind, [self, *others], **attributes)[0]

    def __add__(self, other: "Value | Array") -> "Value":
        return self.op("Add", other)

    def __mul__(self, other: "Value | Array") -> "Value":
        return self.op("Mul", other)

    def __matmul__(self, other: "Value | Array") -> "Value":
        return self.op("MatMul", other)

    def reshape(self, *shape: int) -> "Value":
        return self.op("Reshape", np.array(shape))

    def transpose(self, *order: int) -> "Value":
        return self.op("Transpose", perm=order)

    def rows(self, indices: Array) -> "Value":
        return self.op("Gather", indices)

    def split(self, count: int) -> list["Value"]:
        """Equal parts of the last axis."""
        return self.graph.node("Split", [self], count, axis=-1)

    def activate(self, name: str) -> "Value":
        return self.op(_ACTIVATIONS[name])


class Graph:
    """An ONNX graph under construction, and the weights that it is made from. Tokens are rows, and there is no batch axis."""

    def __init__(self, weights: Path, int8: bool) -> None:
        self._path, self._int8 = weights, int8
        self._model = helper.make_model(
            helper.make_graph([], "network", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )
        self._graph = self._model.graph

    def weight(self, name: str) -> Array:
        # Closing the file each time keeps the pages that were read from adding up in this process's memory.
        with safe_open(self._path, "np") as file:
            return np.array(file.get_tensor(name), np.float32)

    def affine(self, *names: str) -> Affine:
        """These linear layers or patch convolutions, side by side."""
        weight, bias = (np.concatenate([self.weight(f"{name}.{part}") for name in names]) for part in ("weight", "bias"))
        return weight.reshape(len(weight), -1).T, bias

    def input(self, name: str, *shape: int | str) -> Value:
        self._graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return Value(self, name)

    def constant(self, array: Array) -> Value:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array.astype(np.float32) if array.dtype == float else array, name))
        return Value(self, name)

    def node(self, kind: str, inputs: Sequence[Value | Array], outputs: int = 1, **attributes: Any) -> list[Value]:
        names = [f"{kind}{len(self._graph.node)}_{index}" for index in range(outputs)]
        sources = [(one if isinstance(one, Value) else self.constant(one)).name for one in inputs]
        self._graph.node.append(helper.make_node(kind, sources, names, domain="com.microsoft" * (kind in _CONTRIBUTED), **attributes))
        return [Value(self, name) for name in names]

    def finish(self, **outputs: Value) -> bytes:
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value.name], [name]))
            self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return bytes(self._model.SerializeToString())

    def norm(self, x: Value, name: str, epsilon: float) -> Value:
        return x.op("LayerNormalization", self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), epsilon=epsilon)

    def attention(self, query: Value, key: Value, value: Value, heads: int) -> Value:
        """Fused scaled dot-product attention. Each is windows x tokens x channels."""
        return query.op("MultiHeadAttention", key, value, num_heads=heads)

    def linear(self, x: Value, layer: Affine | str, exact: bool = False) -> Value:
        """For rows x channels. In an int8 graph it is quantised, unless `exact`.

        A few channels and tokens of a transformer are far larger than the rest, and would leave those only a few of the 256 levels.
        So a Hadamard rotation, undone in the weights, spreads each channel over its neighbours, and each row gets a scale of its own.
        """
        weight, bias = self.affine(layer) if isinstance(layer, str) else layer
        if exact or not self._int8:
            return x @ weight + bias
        rotation = _hadamard(math.gcd(len(weight), _ROTATED_CHANNELS))
        x = (x.reshape(-1, len(rotation)) @ rotation).reshape(-1, len(weight))
        levels, steps = quantize((rotation.T @ weight.reshape(-1, len(rotation), len(bias))).reshape(weight.shape))
        peak = x.op("Abs").op("ReduceMax", axes=[1]) + np.array(1e-12)
        return (x * peak.op("Reciprocal")).op("DynamicQuantizeMatMul", levels, steps) * peak + bias


def quantize(weight: Array) -> tuple[Array, Array]:
    """Int8 levels and each column's step, chosen so that every processor computes the same products.

    Without VNNI, x86 adds the products of two neighbouring inputs (up to 255 each) in 16 bits, and saturates.
    That cannot happen while the two weights add up to at most 128, which wastes less than a limit of 64 on each.
    """
    pairs = weight[: len(weight) // 2 * 2].reshape(-1, 2, weight.shape[1]).sum(axis=1)
    steps = np.maximum(np.maximum(np.abs(pairs).max(axis=0), np.abs(weight).max(axis=0)) / 127, 1e-20).astype(np.float32)
    return np.rint(weight / steps).astype(np.int8), steps


def _hadamard(size: int) -> Array:
    """An orthogonal matrix whose entries all have one magnitude. `size` is a power of two."""
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix / math.sqrt(size)


def resized(planes: Array, side: int) -> Array:
    """Bicubic interpolation of position embeddings: channels x n x n to side² x channels."""
    return np.stack([cv2.resize(plane, (side, side), interpolation=cv2.INTER_CUBIC).ravel() for plane in planes], axis=1)
