"""The commands that start nodes."""

import argparse

from scene_reasoning.cli.models import fetch_models
from scene_reasoning.cli.options import ANSWERING, USUAL, WATCHING, Add, Lines, parameters_of, settings_of
from scene_reasoning.config import ROLES, Source


def register(add: Add) -> None:
    run = add("run", _run, "run the three nodes without ros2 launch", "store", "params-file", *WATCHING, *ANSWERING)
    run.add_argument("--namespace", default="", metavar="NS", help="The robot's namespace")
    for name, field in Source.model_fields.items():
        run.add_argument(f"--{name}", help=field.description)
    add("node", _node, "run one node, as the launch file does").add_argument("role", choices=ROLES)
    add("demo", _demo, "show the nodes a simulated room, and ask them about it", *USUAL, "device")


def _run(options: argparse.Namespace) -> None:
    from scene_reasoning.ros.processes import run

    settings, store, source = parameters_of(options)
    run(settings, store, options.namespace, source, options.ros_arguments)


def _node(options: argparse.Namespace) -> None:
    from scene_reasoning.ros.main import run_node

    run_node(options.role, options.ros_arguments)


def _demo(options: argparse.Namespace) -> Lines:
    from scene_reasoning.ros.demo import demo

    settings, store = settings_of(options)
    fetch_models(settings)  # Here, where its progress shows
    yield from demo(settings, store)
