"""The three nodes on a copy of a store, with a client that listens as RViz does and watches their health and memory."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.context import Context
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

from scene_reasoning.bench.inputs import Simulated
from scene_reasoning.bench.programs import gigabytes
from scene_reasoning.ros.client import SpinningClient
from scene_reasoning.ros.node import LATCHED
from scene_reasoning.ros.processes import Nodes
from scene_reasoning.ros.sandbox import participant, sandbox


class Session:
    def __init__(self, nodes: Nodes, client: SpinningClient, locator: Node) -> None:
        """On a robot, transforms come from another program than images. `locator` stands for that."""
        self.client, self.locator = client, locator
        self.peak = 0.0
        """The most gigabytes that the nodes have held together."""
        self.health: dict[str, dict[str, str]] = {}
        """The latest values of each part's diagnostics, with its message."""
        self._nodes, self._processes = nodes, [psutil.Process(process.pid) for process in nodes.processes.values()]
        self.client.node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, 10)
        self.client.node.create_timer(0.1, self._watch)
        self.client.spin_until(lambda: "loading" not in self.health.get("captioning", {"message": "loading"})["message"], "the models")

    def show_cloud(self) -> None:
        """Has the captioning node build and publish the cloud, and waits for it."""
        clouds: list[int] = []
        self.client.node.create_subscription(PointCloud2, "scene_reasoning/cloud", lambda cloud: clouds.append(cloud.width), LATCHED)
        self.client.spin_until(lambda: clouds, "the cloud")

    def cpu_seconds(self) -> float:
        return float(sum(sum(process.cpu_times()[:2]) for process in self._processes))

    def spin_to(self, due: float) -> None:
        """Handles messages until a time of `time.monotonic`, and at least one."""
        rclpy.spin_once(self.client.node, timeout_sec=0)
        while (left := due - time.monotonic()) > 0:
            rclpy.spin_once(self.client.node, timeout_sec=left)

    def catch_up(self) -> None:
        """Closes the step, and returns once it is processed."""
        self.client.changes(since=2**60, snapshot=self.client.snapshot())

    def _hear(self, message: DiagnosticArray) -> None:
        for status in message.status:
            self.health[status.name.partition(": ")[2]] = {pair.key: pair.value for pair in status.values} | {"message": status.message}

    def _watch(self) -> None:
        self._nodes.check()
        self.peak = max(self.peak, gigabytes(self._processes))


@contextmanager
def session(given: Simulated, store: Path) -> Iterator[Session]:
    """It begins once the models are loaded."""
    with sandbox(given.settings, store) as (nodes, client), participant("localisation", Context()) as locator:
        yield Session(nodes, client, locator)
