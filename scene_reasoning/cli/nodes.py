"""The commands that start nodes."""

import argparse

from scene_reasoning.cli.models import fetch_models
from scene_reasoning.cli.options import USUAL, Add, Lines, settings_of


def register(add: Add) -> None:
    settings = ("camera", "fixed", "period", "captioner", "captioner-weights", "engine", "vqa-weights", "device")
    run = add("run", _run, "run the three nodes without ros2 launch", "store", "params-file", *settings)
    run.add_argument("--namespace", default="", metavar="NS", help="The robot's namespace")
    run.add_argument("--bag", default="", help="Read this bag instead of topics, into a fresh store unless one is named")
    add("node", _node, "run one node, as the launch file does").add_argument("role", choices=("fusion", "captioning", "questions"))
    add("demo", _demo, "show the nodes a simulated room, and ask them about it", *USUAL, "device")


def _run(options: argparse.Namespace) -> None:
    from scene_reasoning.ros.processes import run

    run(*settings_of(options), options.namespace, options.bag, options.ros_arguments)


def _node(options: argparse.Namespace) -> None:
    from scene_reasoning.ros.main import run_node

    run_node(options.role, options.ros_arguments)


def _demo(options: argparse.Namespace) -> Lines:
    from scene_reasoning.ros.demo import demo

    settings, store = settings_of(options)
    fetch_models(settings)  # Here, where its progress shows
    yield from demo(settings, store)
