"""A recipe is one YAML file that describes an experiment. Its `task` picks the package that runs it."""

import json
import os
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict, ValidationError

from scene_reasoning.config import expanded, explain, merged, nested, read_yaml
from scene_reasoning.errors import SettingsError
from scene_reasoning.files import write_whole

TASKS = {"captioning": "scene_reasoning.training.captioning.task", "vqa": "scene_reasoning.training.vqa.task"}
WEIGHTS = "weights.safetensors"
"""What training leaves in its output folder."""
_FREE = {"epochs", "workers", "test", "grounded", "assets", "with_program", "precision"}
"""Keys that may change before a run is resumed, since what was learnt so far does not depend on them."""


class Section(BaseModel):
    """A part of a recipe."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Task(Protocol):
    """A module with these names. Each function yields rows of results."""

    Recipe: type[Section]

    def generate(self, recipe: Any, data: Path, assets: Path | None, jobs: int) -> Iterator[dict[str, Any]]: ...

    def train(self, recipe: Any, data: Path, output: Path) -> Iterator[dict[str, Any]]: ...

    def test(self, recipe: Any, data: Path, weights: Path | None) -> Iterator[dict[str, Any]]:
        """Without `weights`, the shipped ones."""


def read_recipe(path: str | Path, changes: dict[str, Any] | None = None) -> tuple[Task, Any]:
    """`changes` override the file, by dotted names such as `schedule.epochs`."""
    values = merged(_values(expanded(path)), nested(changes or {}))
    if not isinstance(name := values.pop("task", None), str) or name not in TASKS:
        raise SettingsError(f"{path}: task must be one of {', '.join(TASKS)}")
    task: Any = import_module(TASKS[name])
    try:
        return task, task.Recipe.model_validate(values)
    except ValidationError as error:
        raise SettingsError(f"{path}: {explain(error)}") from None


def claim_output(recipe: Section, output: Path) -> None:
    """Saves the recipe in a run's folder, so that its checkpoints are never resumed with a different recipe."""
    note, text = output / "recipe.json", json.dumps(_binding(recipe.model_dump(mode="json")), indent=1)
    if note.exists() and any(output.rglob("*.pt")):
        if note.read_text(encoding="utf-8") != text:
            raise SettingsError(f"{output} holds a run of another recipe: see {note}. Name another output folder.")
    elif os.environ.get("RANK", "0") == "0":
        write_whole(note, text)


def _binding(values: Any) -> Any:
    """The values that must not change when a run resumes. That includes all of `pretraining`, which later checkpoints build on."""
    if not isinstance(values, dict):
        return values
    return {name: value if name == "pretraining" else _binding(value) for name, value in values.items() if name not in _FREE}


def _values(path: Path, below: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A recipe's values, merged over those of the recipe that its `base` key names."""
    if path.resolve() in below:
        raise SettingsError(f"{path} is its own base")
    if not isinstance(values := read_yaml(path), dict):
        raise SettingsError(f"{path} must hold lines of `name: value`")
    base = values.pop("base", None)
    return merged(_values(path.parent / str(base), (*below, path.resolve())), values) if base else values
