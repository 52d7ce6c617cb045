"""The commands that start nodes."""

import argparse
import os

from scene_reasoning.cli.models import fetch_models
from scene_reasoning.cli.options import USUAL, Add, Lines, settings_of
from scene_reasoning.config import ROLES, Source, checked_source


def register(add: Add) -> None:
    settings = ("camera", "fixed", "period", "captioner", "captioner-weights", "engine", "vqa-weights", "device")
    run = add("run", _run, "run the three nodes without ros2 launch", "store", "params-file", *settings)
    run.add_argument("--namespace", default="", metavar="NS", help="The robot's namespace")
    for name, field in Source.model_fields.items():
        run.add_argument(f"--{name}", default=field.default, help=field.description)
    add("node", _node, "run one node, as the launch file does").add_argument("role", choices=ROLES)
    add("demo", _demo, "show the nodes a simulated room, and ask them about it", *USUAL, "device")


def _run(options: argparse.Namespace) -> None:
    from scene_reasoning.ros.processes import run

    run(*settings_of(options), options.namespace, checked_source({"bag": options.bag, "rate": options.rate}), options.ros_arguments)


def _node(options: argparse.Namespace) -> None:
    # NumPy reads this on import. Its products here are small, and its threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from scene_reasoning.ros.main import run_node

    run_node(options.role, options.ros_arguments)


def _demo(options: argparse.Namespace) -> Lines:
    from scene_reasoning.ros.demo import demo

    settings, store = settings_of(options)
    fetch_models(settings)  # Here, where its progress shows
    yield from demo(settings, store)
