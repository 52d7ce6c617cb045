"""The objects' tokens (equations 1 to 3), and the top view's."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from scene_reasoning.networks.vqa.design import BOX, LOOKS, Design
from scene_reasoning.networks.vqa.points import PointNet2, perceptron

_IMAGE_RANK = 16
_IMAGE_NOISE, _IMAGE_DROPPED = 0.7, 0.3
"""Noise and dropout on the image embeddings in training. There are few of them, and the network would otherwise memorise them."""


class ObjectEmbedding(nn.Module):
    """A token for each object, from PointNet++ on its points, its box and, with `perception`, its image embedding and attributes."""

    def __init__(self, design: Design, image_width: int) -> None:
        super().__init__()
        width = design.width
        self.points = nn.Sequential(PointNet2(design.points, design.point_colors, design.point_width, width), nn.LayerNorm(width))
        self.boxes = nn.Sequential(perceptron(BOX, width, width), nn.LayerNorm(width)) if design.positions else None
        self.looks = nn.Sequential(nn.Linear(LOOKS, width), nn.LayerNorm(width)) if design.perception else None
        self.image = nn.Sequential(nn.Linear(image_width, _IMAGE_RANK, bias=False), nn.Linear(_IMAGE_RANK, width)) if image_width else None

    def features(self, points: Tensor, images: Tensor) -> Tensor:
        """Objects x width. It depends on neither the question nor the viewpoint, so it can be cached."""
        features: Tensor = self.points(points)
        if self.image is None:
            return features
        images = images * images.shape[1] ** 0.5
        if self.training:
            images = (images + _IMAGE_NOISE * torch.randn_like(images)) * (torch.rand_like(images[:, :1]) > _IMAGE_DROPPED)
        return features + self.image(images)

    def forward(self, features: Tensor, boxes: Tensor, looks: Tensor) -> Tensor:
        parts = [part(given) for part, given in ((self.boxes, boxes), (self.looks, looks)) if part is not None]
        return sum(parts, features).float() / (1 + len(parts))


class TopView(nn.Module):
    """A picture of the room from above, as one more token."""

    def __init__(self, width: int) -> None:
        super().__init__()
        sizes = (4, width // 4, width // 2, width)
        layers = (layer for a, b in pairwise(sizes) for layer in (nn.Conv2d(a, b, 3, 2, 1), nn.ReLU()))
        self.layers, self.norm = nn.Sequential(*layers), nn.LayerNorm(width)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.norm(self.layers(pictures).amax((2, 3))).float()
