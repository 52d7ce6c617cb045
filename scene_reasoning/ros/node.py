"""What the three nodes share: settings from parameters, the store, health reports, and ways to wait that never block the executor."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future as Work
from pathlib import Path
from typing import Any, TypeVar

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from rclpy.timer import Timer

from scene_reasoning.config import OWNED_BY_ROS, Settings, Source, default_store, expanded, merged, nested, parted, read_parameters
from scene_reasoning.errors import SettingsError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.sensors.health import Finding, Troubles

T = TypeVar("T")

STEADY = Clock(clock_type=ClockType.STEADY_TIME)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def status_prefix(node: Node) -> str:
    """All robots share /diagnostics, so a status's name holds the namespace."""
    return f"{node.get_namespace().rstrip('/')}/scene_reasoning: ".lstrip("/")


def yield_to_navigation() -> None:
    """Lowers the priority of a thread that runs networks. On Linux this reaches only that thread and those that it starts."""
    os.nice(5)


class SceneNode(Node):
    """Slow work runs on a worker thread, and callbacks that need its result await it."""

    def __init__(self, role: str) -> None:
        super().__init__(f"scene_reasoning_{role}", automatically_declare_parameters_from_overrides=True)
        self.stopping = threading.Event()
        self.failure: BaseException | None = None
        self.settings, self.store, self.source = self._configure()
        cv2.setNumThreads(self.settings.threads)
        self.memory = SceneMemory(self.store, self.settings)
        self._group = ReentrantCallbackGroup()
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._worker = threading.Thread(target=self._guarded_work, daemon=True)
        self._troubles = Troubles()
        self.every(1.0, self._report)

    def work(self) -> None:
        """The worker thread's life. It returns soon after `stopping` is set."""
        raise NotImplementedError

    def health(self) -> list[Finding]:
        """The first is about the node itself."""
        raise NotImplementedError

    def start(self) -> None:
        self._worker.start()

    def stop(self, patience: float | None = 2.0) -> bool:
        """Ends the work, and tells whether it ended in time."""
        self.stopping.set()
        self._worker.join(patience)
        if not self._worker.is_alive():
            self.memory.close()
        return not self._worker.is_alive()

    def every(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """A timer that runs whether or not anything publishes /clock."""
        return self.create_timer(seconds, callback, clock=STEADY)

    def serve(self, kind: Any, name: str, callback: Callable[..., Any]) -> None:
        """A service that takes further requests while one waits."""
        self.create_service(kind, f"scene_reasoning/{name}", callback, callback_group=self._group)

    async def pause(self, seconds: float) -> None:
        work: Work[None] = Work()
        timer = self.every(seconds, lambda: None if work.done() else work.set_result(None))
        await self.outcome(work)
        self.destroy_timer(timer)

    async def outcome(self, work: "Work[T]") -> T:
        """The result of another thread's work, or its exception."""
        future = Future(executor=self.executor)

        def wake(_: object) -> None:
            future.set_result(None)
            self.executor.wake()

        work.add_done_callback(wake)
        await future
        return work.result()

    def _configure(self) -> tuple[Settings, Path, Source]:
        given = {name: item.value for name, item in self.get_parameters_by_prefix("").items() if not name.startswith(OWNED_BY_ROS)}
        # ROS's own reader would pass over a section with a wrong node's name in silence.
        filed = read_parameters(str(given["params_file"]), self.get_namespace()) if given.get("params_file") else {}
        if filed.get("use_sim_time") is True:
            self.set_parameters([Parameter("use_sim_time", value=True)])
        settings, store, source = parted(merged(filed, nested(given)))
        if source.bag and not store:
            raise SettingsError("A bag must not go into the robot's own store. Name a `store` too, or give bag:= to the launch file.")
        store = store or str(default_store(self.get_namespace()))
        shown = given | {name: value for name, value in (*settings, *source) if not isinstance(value, tuple)} | {"store": store}
        shown |= {"cameras": list(settings.cameras)} if settings.cameras else {}
        shown |= {f"topics.{camera}.{key}": value for camera, own in settings.topics for key, value in own if value not in ("", None)}
        for name, value in shown.items():
            if name in given:
                self.undeclare_parameter(name)
            description = Settings.model_fields[name].description if name in Settings.model_fields else ""
            self.declare_parameter(name, value, ParameterDescriptor(description=description, read_only=True), ignore_override=True)
        return settings, expanded(store), source

    def _guarded_work(self) -> None:
        try:
            self.work()
        except BaseException as error:  # The main thread raises it again.
            self.failure = error
            self.stopping.set()

    def _report(self) -> None:
        findings = self.health()
        message = DiagnosticArray(status=[self._status(finding) for finding in findings])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
        for finding in self._troubles.news(findings):
            if finding.ok:
                self.get_logger().info(f"{finding.part}: {finding.message}")
            else:
                self.get_logger().warning(f"{finding.part}: {finding.message}")

    def _status(self, finding: Finding) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=DiagnosticStatus.OK if finding.ok else DiagnosticStatus.WARN,
            name=status_prefix(self) + finding.part,
            message=finding.message,
            hardware_id="scene_reasoning",
            values=[KeyValue(key=key, value=str(value)) for key, value in finding.values.items()],
        )
