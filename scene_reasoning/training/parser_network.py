"""The parser's network, and its packing into one small file."""

import io
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from scene_reasoning.scene.frame import Array

_POINTER = 128
_FARTHEST = 24


def rounded(weights: Array, step: float) -> tuple[Array, Array]:
    """Whole numbers and a scale for each row. The step is a share of the row's spread: a coarser one compresses further."""
    scale = np.maximum(step * weights.std(axis=1, keepdims=True), np.abs(weights).max(axis=1, keepdims=True) / 127) + 1e-12
    return np.round(weights / scale).astype(np.int8), scale.astype(np.float32)


class ParserNetwork(nn.Module):
    """Gives a question's operation, and for each word a tag and the word that it depends on. Word 0 is the root."""

    def __init__(self, encoder: str, operations: int, tags: int, embedding_step: float) -> None:
        super().__init__()
        bert = AutoModel.from_pretrained(encoder, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
        known = sorted(AutoTokenizer.from_pretrained(encoder).get_vocab().items(), key=lambda item: item[1])
        kept = {
            piece: row for piece, row in known if piece.isascii() and "unused" not in piece and not (piece.isdigit() and len(piece) > 2)
        }
        self.pieces = list(kept)
        # Frozen, so that words absent from training keep their place among those present; rounded now, so that training sees what ships.
        self.table = rounded(bert.embeddings.word_embeddings.weight.detach().numpy()[list(kept.values())], embedding_step)
        bert.embeddings.word_embeddings = nn.Embedding.from_pretrained(torch.from_numpy(self.table[0] * self.table[1]))
        self.embeddings, self.encoder = bert.embeddings.requires_grad_(False), bert.encoder
        width = bert.config.hidden_size
        self.operation, self.tag = nn.Linear(2 * width, operations), nn.Linear(width, tags)
        self.child, self.parent = nn.Linear(width, _POINTER), nn.Linear(width, _POINTER)
        self.distance = nn.Linear(width, 2 * _FARTHEST + 2)

    def forward(self, pieces: Tensor, starts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`starts` holds each word's first piece. Piece 0 is padding."""
        real = (pieces > 0).unsqueeze(-1).float()
        given = self.embeddings
        order = torch.arange(pieces.shape[1])
        states = given.LayerNorm(given.word_embeddings(pieces) + given.position_embeddings(order) + given.token_type_embeddings.weight[0])
        states = self.encoder(states, attention_mask=(real.transpose(1, 2).unsqueeze(1) - 1) * 1e4).last_hidden_state
        whole = torch.cat([states[:, 0], (states * real).sum(1) / real.sum(1)], dim=-1)
        words = states.gather(1, starts.unsqueeze(-1).expand(-1, -1, states.shape[-1]))
        index = torch.arange(starts.shape[1])
        steps = torch.where(index == 0, 0, (index - index.unsqueeze(1)).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST + 1)
        links = self.child(words) @ self.parent(words).transpose(1, 2) / 4 + self.distance(words).gather(
            2, steps.expand(starts.shape[0], -1, -1)
        )
        return self.operation(whole), self.tag(words), links


def pack(network: ParserNetwork, step: float, lists: Mapping[str, Sequence[str]], path: Path) -> None:
    """Writes gzipped ONNX whose large matrices are small whole numbers, with the word lists as metadata."""
    exported = io.BytesIO()
    network.encoder.config._attn_implementation = "eager"
    sample = torch.tensor([[1, 5, 6, 7, 2]]), torch.tensor([[0, 1, 3]])
    axes = {"pieces": {1: "pieces"}, "starts": {1: "words"}, "tags": {1: "words"}, "links": {1: "words", 2: "words"}}
    names = {"input_names": ["pieces", "starts"], "output_names": ["operations", "tags", "links"]}
    torch.onnx.export(network.eval(), sample, exported, dynamic_axes=axes, opset_version=17, dynamo=False, **names)  # type: ignore[arg-type]
    model = onnx.load_from_string(exported.getvalue())
    graph = model.graph
    for tensor in [tensor for tensor in graph.initializer if len(tensor.dims) == 2 and np.prod(tensor.dims) > 100_000]:
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        whole, scale = network.table if "word_embeddings" in name else rounded(weights, step)
        graph.initializer.remove(tensor)
        graph.initializer.extend([numpy_helper.from_array(whole, f"{name}.whole"), numpy_helper.from_array(scale, f"{name}.scale")])
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.float", f"{name}.scale"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.whole"], [f"{name}.float"], to=onnx.TensorProto.FLOAT))
    helper.set_model_props(model, {key: json.dumps(value) for key, value in {**lists, "pieces": network.pieces}.items()})
    # The numbers hold no repeats, and looking for some makes the file larger.
    packer = zlib.compressobj(wbits=31, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    path.write_bytes(packer.compress(model.SerializeToString()) + packer.flush())
