"""What the three nodes share: settings from parameters, the store, health reports, and ways to wait that never block the executor."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future as Work
from pathlib import Path
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from rclpy.timer import Timer

from scene_reasoning.config import Settings, checked, default_store, nested
from scene_reasoning.memory import SceneMemory

T = TypeVar("T")

OK, WARN = DiagnosticStatus.OK, DiagnosticStatus.WARN
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")


class SceneNode(Node):
    """Slow work runs on a worker thread, and callbacks that need its result await it."""

    def __init__(self, role: str) -> None:
        super().__init__(f"scene_reasoning_{role}", automatically_declare_parameters_from_overrides=True)
        self.stopping = threading.Event()
        self.failure: BaseException | None = None
        self.settings, self.store, self.bag = self._configure()
        self.memory = SceneMemory(self.store, self.settings)
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._group = ReentrantCallbackGroup()
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._worker = threading.Thread(target=self._guarded_work, daemon=True)
        self._troubled: dict[str, int] = {}
        self.every(1.0, self._report)

    def work(self) -> None:
        """The worker thread's life. It returns soon after `stopping` is set."""
        raise NotImplementedError

    def health(self) -> list[DiagnosticStatus]:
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
        return self.create_timer(seconds, callback, clock=self._steady)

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

    def status(self, part: str, level: bytes, message: str, values: Mapping[str, object] | None = None) -> DiagnosticStatus:
        name = f"{self.get_namespace().rstrip('/')}/scene_reasoning: {part}".lstrip("/")
        pairs = [KeyValue(key=key, value=str(value)) for key, value in (values or {}).items()]
        return DiagnosticStatus(level=level, name=name, message=message, hardware_id="scene_reasoning", values=pairs)

    def _configure(self) -> tuple[Settings, Path, str]:
        given = {name: item.value for name, item in self.get_parameters_by_prefix("").items() if not name.startswith(_OWNED_BY_ROS)}
        values = nested(given)
        store, bag = str(values.pop("store", "")) or str(default_store(self.get_namespace())), str(values.pop("bag", ""))
        settings = checked(values)
        shown = given | {name: value for name, value in settings if not isinstance(value, tuple)} | {"store": store, "bag": bag}
        for name, value in shown.items():
            if name in given:
                self.undeclare_parameter(name)
            description = Settings.model_fields[name].description if name in Settings.model_fields else ""
            self.declare_parameter(name, value, ParameterDescriptor(description=description, read_only=True), ignore_override=True)
        return settings, Path(store).expanduser(), bag

    def _guarded_work(self) -> None:
        try:
            self.work()
        except BaseException as error:  # The main thread raises it again.
            self.failure = error
            self.stopping.set()

    def _report(self) -> None:
        """Publishes health, and logs each trouble once it has lasted 5 s, then once a minute."""
        statuses = self.health()
        message = DiagnosticArray(status=statuses)
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
        self._troubled = {status.name: self._troubled.get(status.name, 0) + 1 for status in statuses if status.level != OK}
        for status in statuses:
            if self._troubled.get(status.name, 0) % 60 == 5:
                self.get_logger().warning(f"{status.name.split(': ', 1)[1]}: {status.message}")
