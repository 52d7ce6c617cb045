"""What `generate`, `train` and `test` do with a captioning recipe."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from pydantic import Field, model_validator
from transformers import ResNetModel

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.evaluation.captions import left_out
from scene_reasoning.networks.captioner.architecture import Architecture, Blueprint
from scene_reasoning.networks.captioner.gqn import QueryNetwork
from scene_reasoning.networks.captioner.network import KIND, ChangeNetwork, load_network
from scene_reasoning.networks.weights import save_weights
from scene_reasoning.perception.backends.pretrained import load, placement
from scene_reasoning.training.captioning.data import Data, read, write
from scene_reasoning.training.captioning.grounded import grounded_captions
from scene_reasoning.training.captioning.samples import Samples, things_in
from scene_reasoning.training.captioning.scoring import network_captions, score, truths
from scene_reasoning.training.captioning.setups import SPLITS
from scene_reasoning.training.recipes import WEIGHTS, Section
from scene_reasoning.training.shards import Shard
from scene_reasoning.training.trainer import Schedule, fit

log = logging.getLogger(__name__)

_FEED = {"feed", "size", "views", "points"}


class Recipe(Section):
    """A recipe for the captioning network."""

    data: Data
    network: Architecture = Architecture()
    views: int = Field(default=2, ge=1, description="Of each training sample, unless the network has fixed cameras")
    pretrained: str = Field(default="", description="A ResNet that both MVCNNs start from: a Hugging Face name or a folder")
    pretraining: Schedule = Field(default=Schedule(epochs=2), description="Of the GQN")
    schedule: Schedule = Schedule()
    grounded: int = Field(default=0, ge=0, description="`test` also runs the grounded captioner on so many shards of each set-up")
    assets: Path | None = Field(default=None, description="For that: the folder that `generate` was given")

    @model_validator(mode="after")
    def _consistent(self) -> "Recipe":
        if self.network.cameras not in (None, self.data.views):
            raise ValueError("network.cameras must equal data.views")
        if self.data.feed == "room" and "robot" in self.data.train | self.data.valid:
            raise ValueError("the robot set-up has several changes a pair, so it needs data.feed: region")
        if self.data.feed == "region" and not self.network.hints:
            raise ValueError("data.feed: region needs network.hints above 0, since the object losses join the ends of moves")
        return self


def generate(recipe: Recipe, data: Path, assets: Path | None, jobs: int) -> Iterator[dict[str, Any]]:
    for split in SPLITS:
        for setup, shards in getattr(recipe.data, split).items():
            yield {"split": split, "setup": setup, "shards": shards, "new": write(recipe.data, data, split, setup, assets, jobs)}


def train(recipe: Recipe, data: Path, output: Path) -> Iterator[dict[str, Any]]:
    learned, checked = (
        [shard for setup in getattr(recipe.data, split) for shard in read(recipe.data, data, split, setup)] for split in ("train", "valid")
    )
    torch.manual_seed(recipe.schedule.seed)
    things = tuple(sorted(things_in([*learned, *checked])))
    network = ChangeNetwork(Blueprint(architecture=recipe.network, things=things, **recipe.data.model_dump(include=_FEED)))

    def run(model: torch.nn.Module, views: int, schedule: Schedule, folder: Path) -> dict[str, float] | None:
        samples = Samples(learned, network, views, training=True)
        return fit(model, samples, Samples(checked, network, views, training=False), samples.collate, schedule, folder)

    if recipe.pretrained:
        _start_from(recipe.pretrained, network)
    if network.gqn:
        # Accelerate allows one precision in a process.
        run(
            QueryNetwork(network.gqn.tower, recipe.network),
            recipe.views + 1,
            recipe.pretraining.model_copy(update={"mixed": recipe.schedule.mixed}),
            output / "gqn",
        )
    if figures := run(network, recipe.views, recipe.schedule, output):
        save_weights(output / WEIGHTS, network, KIND, network.blueprint.model_dump())
        yield {"weights": str(output / WEIGHTS), "samples": sum(len(shard["pairs"]) for shard in learned)} | figures


def test(recipe: Recipe, data: Path, weights: Path | None) -> Iterator[dict[str, Any]]:
    network = load_network(weights).to(placement(Settings())[0])
    if (made := network.blueprint.model_dump(include=_FEED)) != recipe.data.model_dump(include=_FEED):
        raise ModelError(f"{weights or 'The shipped network'} was trained on other inputs than this recipe's data: {made}.")
    for setup in recipe.data.test:
        shards = read(recipe.data, data, "test", setup)
        if unknown := sorted(things_in(shards) - set(network.blueprint.things)):
            log.warning("%s has %d objects that these weights cannot name, such as the %s.", setup, len(unknown), unknown[0])
        yield _row(setup, "network", list(network_captions(network, shards)), shards)
        if few := shards[: recipe.grounded]:
            yield _row(setup, "network", list(network_captions(network, few)), few)
            yield _row(setup, "grounded", list(grounded_captions(setup, few, recipe.assets, recipe.data.width)), few)


def _row(setup: str, captioner: str, found: list[list[str]], shards: list[Shard]) -> dict[str, Any]:
    return {"setup": setup, "captioner": captioner, "pairs": len(found)} | score(found, truths(shards)) | {"left out": " ".join(left_out())}


def _start_from(name: str, network: ChangeNetwork) -> None:
    """The pretrained ResNet may have more stages than are used."""
    weights = load(ResNetModel, name, Settings(device="cpu", threads=torch.get_num_threads())).state_dict()
    for encoder in filter(None, (network.color, network.depth)):
        own = encoder.resnet.state_dict()
        if wrong := [key for key, value in own.items() if key not in weights or weights[key].shape != value.shape]:
            raise ModelError(f"{name} is not the ResNet that color_resnet and depth_resnet describe: they differ at {wrong[0]}.")
        encoder.resnet.load_state_dict({key: weights[key] for key in own})
