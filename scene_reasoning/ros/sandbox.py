"""The three nodes and a client, where no robot can hear their simulated cameras."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rclpy
from rclpy.context import Context
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from scene_reasoning.config import Settings
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.ros.client import SpinningClient
from scene_reasoning.ros.processes import Nodes

OWN_DOMAIN = "87"
_LAST_LINES = 20


@contextmanager
def sandbox(settings: Settings, store: str | Path) -> Iterator[tuple[Nodes, SpinningClient]]:
    """The client raises as soon as a node ends, and any error carries the end of the nodes' log."""
    _isolate()
    with tempfile.TemporaryFile() as log:
        try:
            with Nodes(settings, store, log=log) as nodes, participant("simulated_robot") as node:
                node.create_timer(0.5, nodes.check)
                yield nodes, SpinningClient(node, timeout=900)
        except SceneReasoningError as error:
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()[-_LAST_LINES:]
            raise SceneReasoningError("\n".join([f"{error} The nodes' log ends:", *lines])) from None


@contextmanager
def participant(name: str, context: Context | None = None) -> Iterator[Node]:
    """With a context of its own, DDS takes the node for another program. Its publishers end with it."""
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(name, context=context)
    try:
        yield node
    finally:
        node.destroy_node()
        rclpy.try_shutdown(context=context)


def _isolate() -> None:
    """For this process and its children: from the network, and from robots on this computer."""
    os.environ.update(ROS_DOMAIN_ID=OWN_DOMAIN, ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    os.environ.update({"ROS_LOCALHOST_ONLY": "1"} if os.environ.get("ROS_DISTRO") == "humble" else {})
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
