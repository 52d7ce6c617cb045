"""The three nodes as child processes, for where there is no `ros2 launch`."""

import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import yaml

from scene_reasoning.config import ROLES, Settings, Source, as_parameters, default_store
from scene_reasoning.errors import SceneReasoningError, SettingsError
from scene_reasoning.memory import SceneMemory

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Nodes:
    """A context in which the nodes run. Leaving it stops them as Ctrl-C would."""

    def __init__(
        self,
        settings: Settings,
        store: str | Path,
        namespace: str = "",
        source: Source | None = None,
        ros_arguments: Sequence[str] = (),
        log: IO[bytes] | None = None,
    ) -> None:
        values = as_parameters(settings) | {"store": str(store)} | dict(source or {})
        self._folder = tempfile.TemporaryDirectory(prefix="scene_reasoning_")
        file = Path(self._folder.name) / "params.yaml"
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}, allow_unicode=True), encoding="utf-8")
        self._arguments = ["--ros-args", "--params-file", str(file), "--remap", f"__ns:=/{namespace.strip('/')}", *ros_arguments]
        self._log = log
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Nodes":
        for role in ROLES:
            command = [sys.executable, "-m", "scene_reasoning", "node", role, *self._arguments]
            self.processes[role] = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.send_signal(signal.SIGTERM)
        for process in self.processes.values():
            process.wait()
        self._folder.cleanup()

    def check(self) -> None:
        """Raises if a node has ended."""
        for role, process in self.processes.items():
            if process.poll() is not None:
                raise SceneReasoningError(f"The {role} node ended with status {process.returncode}, so the others were stopped.")


def absolute_namespace(namespace: str) -> str:
    from rclpy.exceptions import InvalidNamespaceException
    from rclpy.validate_namespace import validate_namespace

    try:
        validate_namespace(absolute := f"/{namespace.strip('/')}")
    except InvalidNamespaceException as error:
        raise SettingsError(str(error).splitlines()[0].rstrip(":") + f": '{namespace}'") from None
    return absolute


def run(settings: Settings, store: str, namespace: str, source: Source, ros_arguments: Sequence[str]) -> None:
    """Runs the nodes until a signal comes or one of them ends. What would stop them all is found first, to be said once."""
    from scene_reasoning.sensors import bags_in
    from scene_reasoning.sensors.unpacking import release

    namespace = absolute_namespace(namespace)
    bags = bags_in(source.bag) if source.bag else []
    folder = store or (tempfile.mkdtemp(prefix="scene_reasoning_") if source.bag else default_store(namespace))
    with SceneMemory(folder, settings) as memory:
        memory.admit(bags)
    release()
    signals: list[int] = []
    for number in STOPS:
        signal.signal(number, lambda number, _: signals.append(number))
    with Nodes(settings, folder, namespace, source, ros_arguments) as nodes:
        while not signals:
            nodes.check()
            time.sleep(0.2)
    for role, process in nodes.processes.items():
        if process.returncode and -process.returncode not in STOPS:
            raise SceneReasoningError(f"The {role} node failed as it stopped.")
