"""Linear layers and attention that are quicker than torch's own on a processor with bfloat16. Elsewhere they are torch's own."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def _is_native(tensor: Tensor) -> bool:
    return (tensor.device.type, tensor.dtype) == ("cpu", torch.bfloat16)


class _Packed(nn.Module):
    """Its weights are laid out once, where torch does that in every call, and a GELU is applied while the products are in the cache."""

    def __init__(self, layer: nn.Linear, gelu: bool = False) -> None:
        super().__init__()
        self._weight, self.bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 256), layer.bias
        self._after: tuple[str, list[float], str] = ("gelu", [], "tanh") if gelu else ("none", [], "")

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(x, self._weight, self.bias, *self._after)
        return result


def prepack(module: nn.Module) -> None:
    """Replaces the linear layers in it."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and _is_native(child.weight):
            setattr(module, name, _Packed(child))
        else:
            prepack(child)


def fuse_gelu(mlp: Any) -> None:
    """Joins the first layer of one of SigLIP's blocks and its activation. Call it before `prepack`."""
    if mlp.config.hidden_act == "gelu_pytorch_tanh" and _is_native(mlp.fc1.weight):
        mlp.fc1, mlp.activation_fn = _Packed(mlp.fc1, gelu=True), nn.Identity()


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, rounded: bool = False) -> Tensor:
    """Each is batch x tokens x channels, and a batch of one is shared by all.

    `rounded` allows scores in bfloat16, at twice the speed. That costs an embedding nothing, but moves the outlines of masks.
    """
    count = max(len(query), len(key))
    query, key, value = (x.unflatten(2, (heads, -1)).transpose(1, 2).expand(count, -1, -1, -1) for x in (query, key, value))
    if rounded and _is_native(query):
        mixed = ((query * query.shape[-1] ** -0.5).contiguous() @ key.contiguous().mT).softmax(3) @ value.contiguous()
    else:
        mixed = functional.scaled_dot_product_attention(query, key, value)
    return mixed.transpose(1, 2).flatten(2)
