"""Trains the question parser: `python -m scene_reasoning.training.parser training/parser.yaml OUT.onnx.gz`."""

import argparse
import random
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch
from pydantic import BaseModel, ConfigDict, ValidationError
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from scene_reasoning.config import explain, read_yaml
from scene_reasoning.errors import SettingsError
from scene_reasoning.files import make_room
from scene_reasoning.query.parse.tagger import Pieces
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.training.parser_network import ParserNetwork, pack
from scene_reasoning.training.wordings import UNTAGGED, Example, Wordings

_IGNORED = -100


class Recipe(BaseModel):
    """training/parser.yaml explains each field."""

    model_config = ConfigDict(extra="forbid")

    encoder: str
    wordings: list[Path]
    weights: dict[str, float]
    steps: int
    batch: int
    rate: float
    layer_decay: float
    head_rate: float
    masked: float
    embedding_step: float
    weight_step: float
    seed: int


def _row(example: Example, wordings: Wordings, pieces: Pieces) -> list[list[int]]:
    words = example.words
    ids, starts = pieces([word.text for word in words])
    tags = [wordings.tags.index(word.tag) for word in words]
    links = [_IGNORED if word.tag == UNTAGGED else words.index(word.parent) + 1 if word.parent else 0 for word in words]
    if example.operation in ("unsupported", "other"):
        tags = [_IGNORED] * len(words)
    return [ids, starts, [wordings.operations.index(example.operation)], [_IGNORED, *tags], [_IGNORED, *links]]


def _batches(recipe: Recipe, wordings: Wordings, pieces: Pieces) -> Iterator[list[Tensor]]:
    """Each of questions of about one length, so that little time goes on padding."""
    examples, rng = wordings.examples(recipe.weights, recipe.seed), random.Random(recipe.seed)
    while True:
        rows = sorted((_row(example, wordings, pieces) for example in islice(examples, 24 * recipe.batch)), key=lambda row: len(row[0]))
        for start in rng.sample(range(0, len(rows), recipe.batch), 24):
            columns = zip(*rows[start : start + recipe.batch], strict=True)
            fills = (0, 0, 0, _IGNORED, _IGNORED)
            yield [pad_sequence([torch.tensor(x) for x in column], True, fill) for column, fill in zip(columns, fills, strict=True)]


def _loss(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    total = cross_entropy(logits.float().flatten(0, -2), labels.flatten(), reduction="sum", label_smoothing=smoothing)
    return total / (labels != _IGNORED).sum().clamp(min=1)


def train(recipe_file: Path, out: Path, start: Path | None = None) -> None:
    """Writes the packed parser to `out`, and beside it a checkpoint that a later run can `start` from."""
    try:
        recipe = Recipe.model_validate(read_yaml(recipe_file))
    except ValidationError as error:
        raise SettingsError(f"Wrong recipe in {recipe_file}: {explain(error)}") from None
    make_room(out)
    files, vocabulary = [recipe_file.parent / file for file in recipe.wordings], load_vocabulary()
    labels = Wordings(files, vocabulary, ())
    torch.manual_seed(recipe.seed)
    network = ParserNetwork(recipe.encoder, len(labels.operations), len(labels.tags), recipe.embedding_step)
    if start:
        network.load_state_dict(torch.load(start))
    pieces = Pieces(network.pieces)
    wordings = Wordings(files, vocabulary, [piece for piece in network.pieces if piece.isalpha() and len(piece) > 3])
    groups = [
        {"params": layer.parameters(), "lr": recipe.rate * recipe.layer_decay**depth}
        for depth, layer in enumerate(reversed(network.encoder.layer))
    ]
    heads = [weight for name, weight in network.named_parameters() if not name.startswith(("encoder.", "embeddings."))]
    optimizer = torch.optim.AdamW([*groups, {"params": heads, "lr": recipe.head_rate}], betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 50, 1, 1.5 * (1 - step / recipe.steps)))
    recent = torch.zeros(3)
    for step, (ids, starts, operation, tags, links) in enumerate(islice(_batches(recipe, wordings, pieces), recipe.steps), 1):
        hidden = (torch.rand(ids.shape) < recipe.masked) & (ids > pieces.ids["[MASK]"])
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(ids.masked_fill(hidden, pieces.ids["[MASK]"]), starts)
        losses = torch.stack([_loss(outputs[0], operation, 0.03), _loss(outputs[1], tags, 0.01), _loss(outputs[2], links, 0.0)])
        (losses @ torch.tensor([1.0, 3.0, 1.5])).backward()
        torch.nn.utils.clip_grad_norm_(network.encoder.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        recent += losses.detach() / 100
        if step % 100 == 0:
            print(f"step {step}, {time.process_time():.0f} s of CPU; operation, tag and link losses {recent.numpy().round(3)}", flush=True)
            recent.zero_()
    torch.save(network.state_dict(), out.with_name(out.name.split(".")[0] + ".pt"))
    pack(network, recipe.weight_step, {"operations": wordings.operations, "tags": wordings.tags, "words": wordings.words}, out)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("recipe_file", type=Path)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("--start", type=Path, help="a checkpoint of an earlier run with the same tags and operations")
    train(**vars(arguments.parse_args()))
