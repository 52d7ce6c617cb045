"""The commands that make data for a network, train it and test it."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scene_reasoning.cli.options import Add, Lines
from scene_reasoning.errors import SettingsError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from scene_reasoning.training.recipes import Task


def register(add: Add) -> None:
    generate = add("generate", _generate, "simulate the data of a recipe, or the part that is missing", "json")
    train = add("train", _train, "train the network of a recipe, or resume its training", "json")
    test = add("test", _test, "score a network on the test data of a recipe", "json")
    for parser in (generate, train, test):
        parser.add_argument("recipe", metavar="RECIPE", help="A YAML file, such as those under training/")
        parser.add_argument("--data", required=True, type=_path, metavar="DIR", help="The folder of the generated data")
        parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="Change the recipe: schedule.epochs=5")
    generate.add_argument("--assets", type=_path, metavar="DIR", help="GLB models with a catalog.csv (default: procedural models)")
    generate.add_argument("--jobs", type=int, default=-1, metavar="N", help="Processes (default: one for each core)")
    train.add_argument("--output", required=True, type=_path, metavar="DIR", help="For the weights, checkpoints and TensorBoard's logs")
    test.add_argument("--weights", type=_path, metavar="FILE", help="As `train` wrote them (default: the shipped weights)")


def _generate(options: argparse.Namespace) -> Lines:
    if not options.jobs:
        raise SettingsError("--jobs must be at least 1, or -1 for one process for each core.")
    task, recipe = _recipe(options)
    return _lines(task.generate(recipe, options.data, options.assets, options.jobs))


def _train(options: argparse.Namespace) -> Lines:
    task, recipe = _recipe(options)
    return _lines(task.train(recipe, options.data, options.output))


def _test(options: argparse.Namespace) -> Lines:
    task, recipe = _recipe(options)
    return _lines(task.test(recipe, options.data, options.weights))


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _recipe(options: argparse.Namespace) -> tuple["Task", Any]:
    import yaml

    from scene_reasoning.training.recipes import read_recipe

    changes = {}
    for change in options.set:
        try:
            name, value = change.split("=", 1)
            changes[name] = yaml.safe_load(value)
        except (ValueError, yaml.YAMLError):
            raise SettingsError(f"--set {change} must be NAME=VALUE, with the value in YAML.") from None
    return read_recipe(options.recipe, changes)


def _lines(rows: "Iterable[dict[str, Any]]") -> Lines:
    for row in rows:
        yield row, ", ".join(f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}" for name, value in row.items())
