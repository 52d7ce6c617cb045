"""Linear layers whose weights are laid out for the processor once. Torch otherwise spends a tenth of each call on that."""

import torch
from torch import Tensor, nn


class _Packed(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight, self.bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 256), layer.bias

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(x, self._weight, self.bias, "none", [], "")
        return result


def prepack(module: nn.Module) -> None:
    """Replaces those that compute in bfloat16 on the CPU. Their results stay the same."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and (child.weight.device.type, child.weight.dtype) == ("cpu", torch.bfloat16):
            setattr(module, name, _Packed(child))
        else:
            prepack(child)
