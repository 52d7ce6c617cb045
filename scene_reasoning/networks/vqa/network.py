"""TransVQA3D and its language-only baselines.

A batch holds questions (`words`, `word_mask`, `links`, `terms`) and their scenes (`mask`, `points`, `images`, `boxes`, `looks`, `pairs`,
`votes`, `class_votes`, `top`). `scene` gives each question's scene, and `first` each scene's first question.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor, nn
from torch.nn import functional

from scene_reasoning.networks.vqa.design import KIND, PAIR, ROLES, SHIPPED_WEIGHTS, Card
from scene_reasoning.networks.vqa.fusion import HIDDEN, Layer, Linking, Relating, WordOrder
from scene_reasoning.networks.vqa.graph import CrossAttention, Ends, Twinning
from scene_reasoning.networks.vqa.objects import ObjectEmbedding, TopView
from scene_reasoning.networks.vqa.points import perceptron
from scene_reasoning.networks.weights import load_weights

Batch: TypeAlias = Mapping[str, Tensor]
_FREE_RELATIONS = 3
"""Learned relation channels, in addition to one for each predicate."""
_STEPS = torch.arange(-2, 10) + 0.5
"""Thresholds for the soft counts, so that the answer head gets each count as a thermometer code."""


class Outputs(NamedTuple):
    """Logits of the answers (questions x answers), and of the scene graph's classes and predicates where the design has those heads."""

    answers: Tensor
    attention: Tensor | None = None
    """From 0 to 1, for each question and object."""
    roles: Tensor | None = None
    """Logits of each object's role in the question: after each transformer layer, the last one after the graph attention."""
    classes: Tensor | None = None
    predicates: Tensor | None = None


def _odds(votes: Tensor) -> Tensor:
    return (20 * votes).log1p()


class TransVQA3D(nn.Module):
    """A cross-modal transformer over word and object tokens, followed by scene graph attention and an answer classifier."""

    def __init__(self, card: Card) -> None:
        super().__init__()
        self.card, design = card, card.design
        width, heads, relations = design.width, design.heads, len(card.predicates) + _FREE_RELATIONS
        self.words = nn.Sequential(nn.Linear(card.word_width, width), nn.Dropout(design.dropout))
        self.norm = nn.LayerNorm(width)
        guided, graph = design.sees and design.guided, design.sees and (design.twinning > 0 or "edge" in design.losses)
        extra = width + relations + 4 * len(_STEPS) + 2 if guided else 0
        self.answer = perceptron(width + extra, 2 * width, len(card.answers))
        if design.model == "l+lstm":
            self.lstm = nn.LSTM(width, width, 2, batch_first=True)
            return
        self.order = WordOrder(heads)
        self.layers = nn.ModuleList(Layer(width, heads) for _ in range(design.word_layers + design.layers))
        if not design.sees:
            return
        self.objects = ObjectEmbedding(design, card.image_width)
        self.top = TopView(width) if design.top_view else None
        self.linking = nn.ModuleList(Linking(width) for _ in range(design.layers * design.perception))
        self.relating = nn.ModuleList(Relating(width, relations) for _ in range((design.layers - 1) * guided))
        self.geometry = perceptron(PAIR, 2 * PAIR, relations) if guided else None
        self.roles = nn.Linear(width, ROLES) if guided else None
        self.ends = Ends(width, design.edge_width) if graph else None
        self.centres = nn.Linear(9, design.edge_width) if graph and design.positions else None
        self.twinning = nn.ModuleList(Twinning(width, design.edge_width) for _ in range(design.twinning))
        self.cross = CrossAttention(width, heads) if design.cross_attention else None
        self.node = perceptron(width, width, len(card.classes)) if "node" in design.losses and card.classes else None
        self.edge = nn.Linear(design.edge_width, len(card.predicates)) if "edge" in design.losses and card.predicates else None
        self.trust = nn.Parameter(torch.ones(2))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """The losses against the `allowed` answers, `classes`, `predicates` and `roles`. A `*_known` mask marks the labelled entries."""
        outputs, losses = self.predict(batch), {}
        logs = outputs.answers.float().log_softmax(1)
        if "answer" in self.card.design.losses:
            # The answer to one of CLEVR3D's questions may be missing from the answer list. It then adds no loss.
            losses["answer"] = -(logs.masked_fill(~batch["allowed"], HIDDEN).logsumexp(1) * batch["allowed"].any(1)).mean()
        if outputs.classes is not None:
            each = functional.cross_entropy(outputs.classes.float().mT, batch["classes"], reduction="none", ignore_index=-1)
            losses["node"] = each.sum() / (batch["classes"] >= 0).sum().clamp(min=1)
        if outputs.predicates is not None:
            losses["edge"] = _binary(outputs.predicates, batch["predicates"], batch["predicates_known"]).mean()
        if outputs.roles is not None and "answer" in losses:
            # Most objects have no role, so the mean is small and is scaled up. The last layer weighs as much as all earlier ones together.
            each = 5 * ROLES * _binary(outputs.roles, batch["roles"], batch["roles_known"])
            losses["role"] = (each[-1] + each[:-1].mean()) / 2
        loss = torch.stack([*losses.values()]).sum()
        right = batch["allowed"].gather(1, logs.argmax(1, keepdim=True)).float().mean()
        return losses | {"loss": loss, "score": right if "answer" in losses else -loss.detach()}

    def predict(self, batch: Batch, features: Tensor | None = None) -> Outputs:
        """`features` may give cached results of `ObjectEmbedding.features` for the objects in `mask`."""
        design, word_mask = self.card.design, batch["word_mask"]
        words = self.words(batch["words"]).float()
        if design.model == "l+lstm":
            return Outputs(self.answer(self.norm(self.lstm(words)[0][torch.arange(len(words)), word_mask.sum(1) - 1])))
        order = self.order(words.shape[1]) + HIDDEN * ~word_mask[:, None, None]
        for layer in self.layers[: design.word_layers if design.sees else None]:
            words = layer(words, order)
        if not design.sees:
            return Outputs(self.answer(self._gist(words, word_mask)))
        if features is None:
            features = self.objects.features(batch["points"][batch["mask"]], batch["images"][batch["mask"]])
        padded = features.new_zeros((*batch["mask"].shape, design.width)).index_put((batch["mask"],), features)
        nodes, mask = self.objects(padded, batch["boxes"], batch["looks"])[batch["scene"]], batch["mask"][batch["scene"]]
        geometry = relations = None
        if self.geometry is not None:
            geometry = self.geometry(batch["pairs"] * design.positions) * 3
            others = batch["mask"][:, None] & ~torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
            relations = (geometry.sigmoid() * others[..., None])[batch["scene"]]
        words, stages = self._fuse(words, nodes, order, relations, batch)
        nodes, edges = self._graph(stages[-1], batch)
        words = words if self.cross is None else self.cross(words, nodes, mask)
        nodes, gist, first = self.norm(nodes), self._gist(words, word_mask), batch["first"]
        classes = None if self.node is None else self.node(nodes[first]) + self.trust[1] * _odds(batch["class_votes"])
        predicates = None if self.edge is None or edges is None else self.edge(edges[first])
        if self.roles is None or geometry is None or relations is None:
            attention = (nodes @ gist[..., None] / design.width**0.5)[..., 0].masked_fill(~mask, HIDDEN).softmax(1)
            return Outputs(self.answer(gist) + self._copied(attention, batch), attention, None, classes, predicates)
        roles = (2 * self.roles(torch.stack([*map(self.norm, stages[:-1]), nodes])).float() - 2).masked_fill(~mask[..., None], HIDDEN)
        chances, shares = roles[-1, ..., :2].sigmoid(), roles[-1, ..., :2].softmax(1)
        counts = chances.sum(1)
        counts = torch.cat([counts, chances.amax(2).sum(1, keepdim=True), counts[:, :1] - counts[:, 1:]], 1)
        between = shares[:, None, :, 1] @ (shares[:, None, :, 0] @ relations.flatten(2)).view(len(mask), mask.shape[1], -1)
        steps = (2 * (counts[..., None] - _STEPS.to(counts.device))).tanh().flatten(1)
        summary = torch.cat([gist, (shares[:, None, :, 0] @ nodes)[:, 0], 4 * between[:, 0], steps, chances.amax(1)], 1)
        predicates = None if predicates is None else predicates + geometry[..., : predicates.shape[-1]]
        return Outputs(self.answer(summary) + self._copied(shares[..., 0], batch), chances.amax(2), roles, classes, predicates)

    def _gist(self, words: Tensor, mask: Tensor) -> Tensor:
        return self.norm(words[:, 0] + (words * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))

    def _copied(self, shares: Tensor, batch: Batch) -> Tensor:
        """A copy mechanism: the names and attributes that perception gave the attended objects raise those answers' logits."""
        return self.trust[0] * _odds((shares[:, None] @ batch["votes"][batch["scene"]])[:, 0].float())

    def _fuse(self, words: Tensor, nodes: Tensor, order: Tensor, relations: Tensor | None, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """Runs the cross-modal transformer. Returns the word tokens after the last layer, and the object tokens after each."""
        length, count, asked = words.shape[1], nodes.shape[1], "answer" in self.card.design.losses
        top = words[:, :0] if self.top is None else self.top(batch["top"])[batch["scene"], None]
        shown = torch.cat([batch["word_mask"] & asked, batch["mask"][batch["scene"]], torch.ones_like(top[..., 0], dtype=torch.bool)], 1)
        bias = functional.pad(order, (0, shown.shape[1] - length) * 2) + HIDDEN * ~shown[:, None, None]
        stages = []
        for depth, layer in enumerate(self.layers[self.card.design.word_layers :]):
            if self.linking and asked:
                nodes = nodes + self.linking[depth](words, batch["links"], batch["terms"])
            if relations is not None and depth and asked:
                nodes = nodes + self.relating[depth - 1](nodes, words, batch["word_mask"], relations)
            words, nodes, top = layer(torch.cat([words, nodes, top], 1), bias).split([length, count, top.shape[1]], 1)
            stages.append(nodes)
        return words, stages

    def _graph(self, nodes: Tensor, batch: Batch) -> tuple[Tensor, Tensor | None]:
        if self.ends is None:
            return nodes, None
        edges = self.ends(nodes)
        if self.centres is not None:
            sources, targets = torch.broadcast_tensors(batch["boxes"][:, :, None, :3], batch["boxes"][:, None, :, :3])
            edges = edges + self.centres(torch.cat([sources, targets, sources - targets], -1))[batch["scene"]]
        edges = edges.relu()
        for twinning in self.twinning:
            nodes, edges = twinning(nodes, edges, batch["mask"][batch["scene"]])
        return nodes, edges


def _binary(logits: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    """Binary cross-entropy, averaged over the `known` entries. Extra leading axes of `logits` are kept."""
    each = functional.binary_cross_entropy_with_logits(logits.float(), truth.float().expand_as(logits), reduction="none") * known
    return each.flatten(logits.ndim - truth.ndim).sum(-1) / known.expand_as(truth).sum().clamp(min=1)


def load(path: str | Path | None = None) -> TransVQA3D:
    """By default, with the shipped weights."""
    return load_weights(path or SHIPPED_WEIGHTS, KIND, lambda config: TransVQA3D(Card.model_validate(config)))
