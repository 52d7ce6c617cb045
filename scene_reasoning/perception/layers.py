"""Linear layers and attention that are quicker than torch's own on a processor with bfloat16. Elsewhere they are torch's own."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

_FEW_KEYS = 16


def _is_native(tensor: Tensor) -> bool:
    return (tensor.device.type, tensor.dtype) == ("cpu", torch.bfloat16)


class _Packed(nn.Module):
    """Its weights are laid out once, where torch does that in every call, and a GELU is applied while the products are in the cache."""

    def __init__(self, layer: nn.Linear, gelu: str | None) -> None:
        super().__init__()
        self._weight, self.bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 256), layer.bias
        self._after: tuple[str, list[float], str] = ("gelu", [], gelu) if gelu else ("none", [], "")

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(x, self._weight, self.bias, *self._after)
        return result


def prepack(module: nn.Module) -> None:
    """Replaces the linear layers in it."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and _is_native(child.weight):
            setattr(module, name, _Packed(child, None))
        else:
            prepack(child)


def fuse_gelu(module: nn.Module, linear: str, activation: str) -> None:
    """Joins two of its children, if the second is a GELU. Call it before `prepack`."""
    kinds: dict[str, Literal["none", "tanh"]] = {"GELUActivation": "none", "GELUTanh": "tanh"}
    layer, kind = getattr(module, linear), kinds.get(type(getattr(module, activation)).__name__)
    if kind and _is_native(layer.weight):
        setattr(module, linear, _Packed(layer, kind))
        setattr(module, activation, nn.Identity())


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
    """Each is batch x tokens x channels. A batch of one is shared by all."""
    count = max(len(query), len(key))
    query, key, value = (x.unflatten(2, (heads, -1)).transpose(1, 2) for x in (query, key, value))
    if _is_native(query):
        # Torch's fused kernel computes in float32 there, at a third of the speed.
        query, key, value = (query * query.shape[-1] ** -0.5).contiguous(), key.contiguous(), value.contiguous()
        weights = (key @ query.mT).softmax(2).mT if key.shape[2] < _FEW_KEYS else (query @ key.mT).softmax(3)
        mixed = weights @ value
    else:
        mixed = functional.scaled_dot_product_attention(*(x.expand(count, -1, -1, -1) for x in (query, key, value)))
    return mixed.transpose(1, 2).flatten(2)
