"""MVCNN and PointNet: the views, or the points, of one time become one vector."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from transformers import ResNetConfig, ResNetModel

from scene_reasoning.networks.captioner.architecture import Architecture, ResNet


class MultiView(nn.Module):
    """MVCNN with a learned weight for each view. The features of fixed cameras are concatenated, and those of other views summed."""

    def __init__(self, resnet: ResNet, size: int, plan: Architecture) -> None:
        super().__init__()
        self.resnet = ResNetModel(ResNetConfig(**resnet.model_dump()))
        self._kept, channels = plan.cameras or 1, resnet.hidden_sizes[-1]
        cells = (-(-size // 2 ** (len(resnet.depths) + 1))) ** 2
        self.key = nn.Conv2d(self._kept * channels, self._kept * 8, 1, groups=self._kept)
        self.weight = nn.Linear(8 * cells, 1)
        self.value = nn.Conv2d(channels, plan.view_channels, 1)
        self.out = to_vector(self._kept * plan.view_channels * cells, plan.features)

    def forward(self, images: Tensor) -> Tensor:
        """`images` is batch x views x 3 x height x width."""
        maps = self.resnet.encoder(self.resnet.embedder(images.flatten(0, 1))).last_hidden_state
        keys = self.key(maps.reshape(-1, self.key.in_channels, *maps.shape[2:])).relu().reshape(*images.shape[:2], -1)
        values = self.value(maps).relu().reshape(*images.shape[:2], -1) * self.weight(keys).softmax(dim=1)
        vector: Tensor = self.out(values.flatten(1) if self._kept > 1 else values.sum(dim=1))
        return vector


class PointNet(nn.Module):
    """PointNet, on points that have a position in metres and a colour."""

    def __init__(self, plan: Architecture) -> None:
        super().__init__()
        first, *rest = plan.point_widths
        self.turn_input, self.turn_features = (
            _Alignment(n, plan.point_widths) if plan.point_alignment else nn.Identity() for n in (3, first)
        )
        self.first, self.rest = _Pointwise(6, first), _Pointwise(first, *rest)
        self.out = to_vector(rest[-1], plan.features)

    def forward(self, points: Tensor) -> Tensor:
        points = torch.cat([self.turn_input(points[..., :3]), points[..., 3:]], dim=-1)
        vector: Tensor = self.out(self.rest(self.turn_features(self.first(points))).max(dim=1).values)
        return vector


class _Pointwise(nn.Sequential):
    def __init__(self, *widths: int) -> None:
        super().__init__(*(layer for a, b in pairwise(widths) for layer in (nn.Linear(a, b), nn.BatchNorm1d(b), nn.ReLU(inplace=True))))

    def forward(self, points: Tensor) -> Tensor:
        features: Tensor = super().forward(points.flatten(0, 1)).unflatten(0, points.shape[:2])
        return features


class _Alignment(nn.Module):
    """PointNet's T-net, which starts as the identity."""

    def __init__(self, size: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.layers, self.matrix = _Pointwise(size, *widths), nn.Linear(widths[-1], size * size)
        nn.init.zeros_(self.matrix.weight)
        nn.init.zeros_(self.matrix.bias)

    def forward(self, points: Tensor) -> Tensor:
        size = points.shape[-1]
        turned: Tensor = points + points @ self.matrix(self.layers(points).max(dim=1).values).view(-1, size, size)
        return turned


def to_vector(inputs: int, features: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, features), nn.BatchNorm1d(features))
