"""The cross-modal transformer's layer, and the guidance that this project adds to it."""

import torch
from torch import Tensor, nn

from scene_reasoning.networks.vqa.points import perceptron

HIDDEN = -1e4
"""Added to the attention logits of padding, to mask it out."""
_REACH = 8
"""Words further apart than this count as equally far."""
_LINK_WIDTH, _CHANNELS = 16, 6


class Layer(nn.Module):
    """Self-attention with a bias, then a perceptron, each after a layer norm."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.think = nn.Sequential(nn.LayerNorm(width), perceptron(width, 2 * width, width))

    def forward(self, tokens: Tensor, bias: Tensor) -> Tensor:
        queries, keys, values = self.project(tokens).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        weights = (queries * queries.shape[-1] ** -0.5 @ keys.mT + bias).softmax(-1)
        tokens = tokens + self.merge((weights @ values).transpose(1, 2).flatten(2))
        return tokens + self.think(tokens)


class WordOrder(nn.Module):
    """Relative position bias between words. It starts as a linear penalty on distance, with another slope for each head."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.table = nn.Parameter(-torch.arange(-_REACH, _REACH + 1).abs() * torch.linspace(0, 0.25, heads)[:, None])

    def forward(self, length: int) -> Tensor:
        places = torch.arange(length, device=self.table.device)
        return 4 * self.table[:, (places - places[:, None]).clamp(-_REACH, _REACH) + _REACH]


class Linking(nn.Module):
    """Adds to each object token a summary of the question's nouns and attributes that it matches, and one of those that it does not."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * _LINK_WIDTH))
        self.write = perceptron(2 * _LINK_WIDTH, 4 * _LINK_WIDTH, width)

    def forward(self, words: Tensor, links: Tensor, terms: Tensor) -> Tensor:
        fitting, failing = self.read(words).chunk(2, -1)
        return self.write(torch.cat([links @ fitting, (terms[:, None] - links) @ failing], -1))


class Relating(nn.Module):
    """Message passing between objects over their spatial relations, for phrases such as "left of the lamp".

    In each channel, a gate picks the landmark objects and the words pick a relation. Every object then receives how well that
    relation holds between it and those landmarks.
    """

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.offer = nn.Linear(width, _CHANNELS * (1 + relations))
        self.phrase = nn.Linear(width, _CHANNELS + relations)
        self.write = perceptron(_CHANNELS, 4 * _CHANNELS, width)

    def forward(self, nodes: Tensor, words: Tensor, word_mask: Tensor, relations: Tensor) -> Tensor:
        """`relations` is questions x objects x objects x relation channels, and zero for padding."""
        offers = self.offer(self.norm(nodes)).unflatten(2, (-1, _CHANNELS))
        focus, meant = self.phrase(self.norm(words)).tensor_split([_CHANNELS], -1)
        named = meant.mT @ focus.masked_fill(~word_mask[..., None], HIDDEN).softmax(1)
        sent = (offers[:, :, :1] - 2).sigmoid() * (offers[:, :, 1:] + named[:, None])
        return self.write((relations.flatten(2) @ sent.flatten(1, 2)).tanh())
