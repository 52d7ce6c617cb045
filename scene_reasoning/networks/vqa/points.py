"""PointNet++ (Qi et al.) with single-scale grouping, in plain torch."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def perceptron(*widths: int) -> nn.Sequential:
    """A multilayer perceptron with ReLUs, and no activation after the last layer."""
    layers = [layer for sizes in pairwise(widths) for layer in (nn.Linear(*sizes), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def farthest(points: Tensor, count: int) -> Tensor:
    """Farthest point sampling: clouds x count indices, from clouds x points x 3."""
    clouds = torch.arange(len(points), device=points.device)
    chosen, gaps = [torch.zeros_like(clouds)], torch.full_like(points[..., 0], torch.inf)
    while len(chosen) < count:
        gaps = torch.minimum(gaps, (points - points[clouds, chosen[-1]][:, None]).square().sum(-1))
        chosen.append(gaps.argmax(1))
    return torch.stack(chosen, 1)


class _Abstraction(nn.Module):
    """A set abstraction layer: samples centres, and max-pools the features in a ball around each."""

    def __init__(self, centres: int, radius: float, neighbours: int, widths: tuple[int, int, int]) -> None:
        super().__init__()
        self.centres, self.radius, self.neighbours = centres, radius, neighbours
        self.mix = perceptron(3 + widths[0], *widths[1:])

    def forward(self, points: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        clouds = torch.arange(len(points), device=points.device)[:, None]
        centres = points[clouds, farthest(points, self.centres)]
        gaps, group = torch.cdist(centres, points).topk(self.neighbours, largest=False)
        group = torch.where(gaps <= self.radius, group, group[..., :1])
        offsets = (points[clouds[..., None], group] - centres[:, :, None]) / self.radius
        return centres, self.mix(torch.cat([offsets, features[clouds[..., None], group]], -1)).max(2).values.relu()


class PointNet2(nn.Module):
    """Two set abstraction layers and a global max-pool."""

    def __init__(self, points: int, colors: bool, hidden: int, width: int) -> None:
        super().__init__()
        self.colors = colors
        centres, neighbours = min(points // 4, 512), min(points // 4, 32)
        # Fewer centres need wider balls to cover the object.
        radius = 0.2 * (512 / centres) ** (1 / 3)
        self.fine = _Abstraction(centres, radius, neighbours, (3 * colors, hidden, 2 * hidden))
        self.coarse = _Abstraction(max(centres // 4, 2), 2 * radius, min(centres, 2 * neighbours), (2 * hidden, 2 * hidden, 4 * hidden))
        self.whole = perceptron(3 + 4 * hidden, 4 * hidden, width)

    def forward(self, clouds: Tensor) -> Tensor:
        """One vector for each cloud, whose rows are a point in the unit ball and its colour."""
        points = clouds[..., :3]
        if self.training:
            turn = torch.polar(torch.ones_like(points[:, :1, 0]), 2 * torch.pi * torch.rand_like(points[:, :1, 0]))
            points = torch.cat([torch.view_as_real(torch.complex(points[..., 0], points[..., 1]) * turn), points[..., 2:]], -1)
        points, features = self.coarse(*self.fine(points, clouds[..., 3 : 3 + 3 * self.colors]))
        return self.whole(torch.cat([points, features], -1)).max(1).values
