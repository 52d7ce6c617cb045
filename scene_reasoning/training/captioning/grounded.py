"""The grounded captioner on the network's test pairs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scene_reasoning.errors import SettingsError
from scene_reasoning.evaluation.names import named
from scene_reasoning.evaluation.simulated import watch
from scene_reasoning.memory import SceneMemory
from scene_reasoning.networks.captioner.language import Statement, color_and_label
from scene_reasoning.sim.names import accepted_names
from scene_reasoning.training.captioning.data import differences, statement
from scene_reasoning.training.captioning.scoring import truths
from scene_reasoning.training.captioning.setups import scenario
from scene_reasoning.training.shards import Shard


def grounded_captions(setup: str, shards: Sequence[Shard], assets: Path | None, width: int) -> Iterator[list[str]]:
    """The grounded captioner's changes, most confident first. They are put in the network's templates, so wording does not count."""
    for number, shard in enumerate(shards):
        scene, truth = scenario(setup, "test", number, assets, width), truths([shard])
        if [statement(*ends) for ends in differences(scene)] != truth:
            raise SettingsError("The data was generated from other models. Give their folder: --set assets=DIR")
        with TemporaryDirectory() as store, SceneMemory(store) as memory:
            for changes, true in zip(islice(watch(scene, memory), 1, None), truth, strict=True):
                yield [_said(change, true).captions()[0] for change in sorted(changes, key=lambda change: -change["confidence"])]


def _said(change: Mapping[str, Any], true: Statement) -> Statement:
    def words(color: str | None, label: str) -> str:
        """The grounded captioner has an open vocabulary, so a synonym is replaced by the true class."""
        classes = (color_and_label(thing)[1] for thing in true[1:] if thing)
        return f"{color or 'plain'} {next((one for one in classes if named(label, accepted_names(one))), label)}"

    thing = words(change["color"], change["label"])
    return Statement(change["type"], words(change["old_color"], change["old_label"]) if change["old_label"] else thing, thing)
