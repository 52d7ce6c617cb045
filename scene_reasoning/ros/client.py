"""A small blocking client, for scripts. A node that spins its own executor should call the services directly."""

import time
from collections.abc import Callable
from typing import Any

import rclpy
from builtin_interfaces.msg import Time
from rclpy.node import Node
from scene_reasoning_interfaces import msg, srv
from std_srvs.srv import Trigger

from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.ros.conversions import time_message

_SERVICES = {"ask": srv.Ask, "get_objects": srv.GetObjects, "get_changes": srv.GetChanges, "snapshot": Trigger}
_REPEAT = 5.0


class SceneClient:
    """Talks to the nodes in the namespace of `node`, which it spins while it waits, for up to `timeout` seconds."""

    def __init__(self, node: Node, timeout: float = 120.0) -> None:
        self.node = node
        self._timeout = timeout
        self._replied: set[str] = set()
        self._clients = {name: node.create_client(kind, f"scene_reasoning/{name}") for name, kind in _SERVICES.items()}

    def snapshot(self) -> int:
        """Closes the time step now. Pass the id on to wait for what it saw."""
        return int(self._call("snapshot", Trigger.Request()).message)

    def ask(self, question: str, snapshot: int = 0, engine: str = "") -> msg.Answer:
        return self._call("ask", srv.Ask.Request(question=question, snapshot=snapshot, engine=engine)).answer

    def objects(self, snapshot: int = 0) -> list[msg.SceneObject]:
        return list(self._call("get_objects", srv.GetObjects.Request(snapshot=snapshot)).objects)

    def changes(self, since: int = 0, snapshot: int = 0) -> list[msg.Change]:
        """`since` is in nanoseconds."""
        return list(self._call("get_changes", srv.GetChanges.Request(since=Time(**time_message(since)), snapshot=snapshot)).changes)

    def spin_until(self, done: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + self._timeout
        while not done():
            if time.monotonic() > deadline:
                raise SceneReasoningError(
                    f"Waited {self._timeout:.0f} s for {what}. Check that the nodes run in this namespace and ROS domain."
                )
            rclpy.spin_once(self.node, timeout_sec=0.1)

    def _call(self, name: str, request: Any) -> Any:
        # DDS drops a reply to a client that the server has not yet discovered, so a node's first request is repeated until one comes.
        # A repeated question would be answered aloud twice, so the questions node is first sent a request that it refuses at once.
        if name != "snapshot" and "get_changes" not in self._replied:
            self._exchange("get_changes", srv.GetChanges.Request(snapshot=-1), repeat=True)
        response = self._exchange(name, request, repeat=name == "snapshot" and name not in self._replied)
        if not getattr(response, "success", True):
            raise SceneReasoningError(response.message)
        return response

    def _exchange(self, name: str, request: Any, repeat: bool) -> Any:
        client = self._clients[name]
        self.spin_until(client.service_is_ready, f"the service {name}")
        futures, start = [client.call_async(request)], time.monotonic()

        def replied() -> bool:
            if repeat and time.monotonic() > start + _REPEAT * len(futures):
                futures.append(client.call_async(request))
            return any(future.done() for future in futures)

        self.spin_until(replied, f"a reply from {name}")
        self._replied.add(name)
        return next(future.result() for future in futures if future.done())
