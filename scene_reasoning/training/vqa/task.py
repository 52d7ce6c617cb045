"""What `generate`, `train` and `test` do for a recipe with `task: vqa`."""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, get_args

import torch

from scene_reasoning.errors import SettingsError
from scene_reasoning.networks.vqa.design import KIND, NOT_SEEN, UNSUPPORTED, Card
from scene_reasoning.networks.vqa.network import TransVQA3D, load
from scene_reasoning.networks.weights import save_weights
from scene_reasoning.query.network.language import Sentence
from scene_reasoning.training.recipes import WEIGHTS
from scene_reasoning.training.trainer import fit
from scene_reasoning.training.vqa import generation, scoring
from scene_reasoning.training.vqa.pool import Split
from scene_reasoning.training.vqa.recipe import Recipe, SetName, Stage
from scene_reasoning.training.vqa.scans import Scan
from scene_reasoning.training.vqa.sets import Batches, chosen_scans, sentences

__all__ = ["Recipe", "generate", "test", "train"]


def generate(recipe: Recipe, data: Path, assets: Path | None, jobs: int) -> Iterator[dict[str, Any]]:
    return generation.generate(recipe.data, data, assets, jobs)


def _extended(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))


def _network(recipe: Recipe, data: Path) -> TransVQA3D:
    """A new network. With `start`, it keeps those weights' predicates, and their output rows for answers and classes that they know."""
    from transformers import AutoConfig

    from scene_reasoning.perception.backends.pretrained import fetch

    census = generation.read_census(data)
    if not (answers := census.pool(recipe.fewest_answers)):
        raise SettingsError(f"No answer is given {recipe.fewest_answers} times in {data}. Lower fewest_answers, or use more rooms.")
    answers += [UNSUPPORTED, NOT_SEEN] * bool(recipe.declined)
    torch.manual_seed((recipe.pretraining or recipe.training).schedule.seed)
    if recipe.start is None:
        design = recipe.network
        widths = {
            "word_width": AutoConfig.from_pretrained(fetch(design.encoder)).hidden_size,
            "image_width": census.image_width * design.perception,
        }
        return TransVQA3D(
            Card(
                design=design,
                answers=tuple(answers),
                classes=tuple(sorted(census.classes)),
                predicates=tuple(sorted(census.predicates)),
                **widths,
            )
        )
    old = load(None if recipe.start == "shipped" else recipe.start)
    lists = {"answers": _extended(old.card.answers, answers), "classes": _extended(old.card.classes, sorted(census.classes))}
    network = TransVQA3D(old.card.model_copy(update=lists))
    fresh = network.state_dict()
    for name, value in old.state_dict().items():
        fresh[name][: len(value)] = value
    return network


def train(recipe: Recipe, data: Path, output: Path) -> Iterator[dict[str, Any]]:
    network = _network(recipe, data)

    @cache
    def read(name: SetName, split: Split) -> list[tuple[Scan, list[Sentence]]]:
        scans = chosen_scans(recipe, data, name, split)
        return list(zip(scans, sentences(scans, network.card.design, data), strict=True))

    def batches(stage: Stage, split: Split) -> Batches:
        pairs = [pair for name in stage.sets for pair in read(name, split)]
        if not pairs:
            raise SettingsError(f"{data} has no {split} questions in the {' and '.join(stage.sets)} set. Use more rooms.")
        return Batches([scan for scan, _ in pairs], [said for _, said in pairs], network.card, stage.schedule.batch)

    figures = None
    for name, stage in (("pretraining", recipe.pretraining), ("training", recipe.training)):
        if stage:
            taught, valid = batches(stage, "train"), batches(stage, "valid")
            figures = fit(network, taught, valid, itemgetter(0), stage.schedule.model_copy(update={"batch": 1}), output / name)
            if figures:
                yield {"stage": name, "questions": sum(len(taught.questions(number)) for number in range(len(taught)))} | figures
    if figures:
        # With stores, validation uses the training rooms, so calibrating on it would make the network overconfident.
        seen = recipe.data.stores and recipe.start
        card = network.card if seen else scoring.calibrated(network, valid, recipe.precision if network.card.design.sees else None)
        save_weights(output / WEIGHTS, network, KIND, card.model_dump(mode="json"))
        yield {"weights": str(output / WEIGHTS), "temperature": card.temperature, "threshold": card.threshold}


def test(recipe: Recipe, data: Path, weights: Path | None) -> Iterator[dict[str, Any]]:
    network = load(weights)
    for name in get_args(SetName):
        if scans := chosen_scans(recipe, data, name, "test"):
            said = sentences(scans, network.card.design, data)
            yield from ({"set": name} | row for row in scoring.scores(network, scans, said, recipe.with_program))
