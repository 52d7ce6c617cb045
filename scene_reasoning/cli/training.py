"""The commands that make data for a network, train it and test it."""

import argparse
from typing import TYPE_CHECKING, Any

from scene_reasoning.cli.options import Add, Lines
from scene_reasoning.config import expanded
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
        parser.add_argument("--data", required=True, metavar="DIR", help="The folder of the generated data")
        parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="Change the recipe: schedule.epochs=5")
    generate.add_argument("--assets", metavar="DIR", help="GLB models with a catalog.csv (default: procedural models)")
    generate.add_argument("--jobs", type=int, default=-1, metavar="N", help="Processes (default: one for each core)")
    train.add_argument("--output", required=True, metavar="DIR", help="For the weights, checkpoints and TensorBoard's logs")
    test.add_argument("--weights", metavar="FILE", help="As `train` wrote them (default: the shipped weights)")


def _generate(options: argparse.Namespace) -> Lines:
    if not options.jobs:
        raise SettingsError("--jobs must be at least 1, or -1 for one process for each core.")
    task, recipe = _recipe(options)
    return _lines(task.generate(recipe, expanded(options.data), expanded(options.assets) if options.assets else None, options.jobs))


def _train(options: argparse.Namespace) -> Lines:
    from scene_reasoning.training.recipes import claim_output

    task, recipe = _recipe(options)
    claim_output(recipe, output := expanded(options.output))
    return _lines(task.train(recipe, expanded(options.data), output))


def _test(options: argparse.Namespace) -> Lines:
    task, recipe = _recipe(options)
    return _lines(task.test(recipe, expanded(options.data), expanded(options.weights) if options.weights else None))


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
