"""The scene encoder, the fusion of before and after, and the LSTM that words the change."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scene_reasoning.networks.captioner.architecture import Blueprint
from scene_reasoning.networks.captioner.encoders import MultiView, PointNet
from scene_reasoning.networks.captioner.gqn import TowerEncoder, pictures
from scene_reasoning.networks.captioner.language import TEMPLATES, Statement
from scene_reasoning.networks.weights import SHIPPED, load_weights

KIND = "captioning"
INPUTS = ("colors", "depths", "viewpoints", "points")
END = 0
"""The token before and after a caption."""
IGNORED = -100
_LONGEST = 24


def load_network(path: str | Path | None = None) -> "ChangeNetwork":
    return load_weights(path or SHIPPED / "captioner.safetensors", KIND, lambda config: ChangeNetwork(Blueprint.model_validate(config)))


class ChangeNetwork(nn.Module):
    """Encodes the scene before and after, fuses the two, and decodes a caption with an LSTM."""

    jet: Tensor

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint, plan = blueprint, blueprint.architecture
        captions = [*blueprint.things, *(caption for kind in TEMPLATES for caption in Statement(kind).captions())]
        self.words = ["", *sorted({word for caption in captions for word in caption.split()})]
        self._tokens = {word: token for token, word in enumerate(self.words)}
        self.color = MultiView(plan.color_resnet, blueprint.size, plan) if plan.color == "mvcnn" else None
        self.gqn = TowerEncoder(plan) if plan.color == "gqn" else None
        self.depth = MultiView(plan.depth_resnet, blueprint.size, plan) if plan.depth else None
        self.points = PointNet(plan) if plan.points else None
        modalities = (plan.color != "none") + plan.depth + plan.points
        width = modalities * plan.features
        self.attention = nn.Sequential(nn.Linear(3 * width, 64), nn.ReLU(), nn.Linear(64, modalities)) if plan.attention else None
        self.fuse = nn.Sequential(nn.Linear(3 * width, 2 * plan.hidden), nn.GELU(), nn.Linear(2 * plan.hidden, plan.hidden))
        self.embedding = nn.Embedding(len(self.words), plan.hidden // 2)
        self.lstm = nn.LSTM(plan.hidden + plan.hidden // 2, plan.hidden, num_layers=2, batch_first=True)
        self.word = nn.Linear(plan.hidden, len(self.words))
        self.thing, self.kind = nn.Linear(width, len(blueprint.things) + 1), nn.Linear(plan.hidden, len(TEMPLATES))
        jet = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], cv2.COLORMAP_JET)[0, :, ::-1].copy()
        jet[0] = 0  # Missing depth is black, so that it differs from the nearest depth.
        self.register_buffer("jet", torch.from_numpy(jet), persistent=False)

    def encode(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """One vector for each observation, from its `colors`, `depths`, `viewpoints` and `points`."""
        parts = [self.color(pictures(inputs["colors"]))] if self.color else []
        parts += [self.gqn(pictures(inputs["colors"]), inputs["viewpoints"])] if self.gqn else []
        parts += [self.depth(pictures(functional.embedding(inputs["depths"].int(), self.jet)))] if self.depth else []
        parts += [self.points(inputs["points"].float())] if self.points else []
        return torch.cat(parts, dim=1)

    def context(self, before: Tensor, after: Tensor) -> Tensor:
        joined = torch.stack([before, after, after - before], dim=1)
        if self.attention:
            weights = self.attention(joined.flatten(1)).softmax(dim=1)
            joined = joined * weights.shape[1] * weights.repeat_interleave(self.blueprint.architecture.features, dim=1)[:, None]
        fused: Tensor = self.fuse(joined.flatten(1))
        return fused

    def forward(self, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The losses of a batch whose inputs have before and after along their second axis."""
        sides = self.encode({name: batch[name].flatten(0, 1) for name in INPUTS})
        context = self.context(sides[0::2], sides[1::2])
        caption = self._surprise(context, batch["tokens"]).mean()
        thing = functional.cross_entropy(self.thing(sides).float(), batch["things"].flatten(), reduction="sum") / len(context)
        kind = functional.cross_entropy(self.kind(context).float(), batch["kinds"])
        return {"loss": caption + self.blueprint.architecture.hints * (thing + kind), "score": -caption, "thing": thing, "type": kind}

    def tokens(self, captions: Sequence[str]) -> Tensor:
        rows = [torch.tensor([*(self._tokens[word] for word in caption.split()), END]) for caption in captions]
        return nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=IGNORED)

    def captions(self, context: Tensor) -> list[str]:
        """A caption for each row, by greedy decoding."""
        tokens, state = [torch.full((len(context), 1), END, device=context.device)], None
        ended = torch.zeros_like(tokens[0], dtype=torch.bool)
        while len(tokens) <= _LONGEST and not ended.all():
            logits, state = self._next(context, tokens[-1], state)
            tokens.append(logits.argmax(dim=2).masked_fill(ended, END))
            ended = tokens[-1] == END
        return [" ".join(self.words[token] for token in row).strip() for row in torch.cat(tokens, dim=1).tolist()]

    def probability(self, context: Tensor, statement: Statement) -> Tensor:
        """For each row, the probability that its caption is one of this statement's wordings."""
        tokens = self.tokens(statement.captions()).to(context.device)
        surprise = self._surprise(context.repeat_interleave(len(tokens), dim=0), tokens.repeat(len(context), 1))
        return (-surprise).exp().view(len(context), -1).sum(dim=1)

    def _surprise(self, context: Tensor, tokens: Tensor) -> Tensor:
        logits, _ = self._next(context, functional.pad(tokens[:, :-1].clamp(min=END), (1, 0), value=END), None)
        return functional.cross_entropy(logits.float().flatten(0, 1), tokens.flatten(), reduction="none").view_as(tokens).sum(dim=1)

    def _next(self, context: Tensor, tokens: Tensor, state: tuple[Tensor, Tensor] | None) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        words = self.embedding(tokens)
        outputs, after = self.lstm(torch.cat([words, context[:, None].to(words.dtype).expand(-1, tokens.shape[1], -1)], dim=2), state)
        return self.word(outputs), after
