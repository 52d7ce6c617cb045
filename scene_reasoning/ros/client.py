"""A Python client for the services, which is safe to use inside a node of your own."""

import queue
import threading
import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, ParamSpec

import rclpy
from builtin_interfaces.msg import Time
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future
from scene_reasoning_interfaces import msg, srv
from std_srvs.srv import Trigger

from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.ros.conversions import time_message

P = ParamSpec("P")

_SERVICES = {
    "snapshot": Trigger,
    "ask": srv.Ask,
    "find": srv.Find,
    "teach": srv.Teach,
    "watch": srv.Watch,
    "get_objects": srv.GetObjects,
    "get_changes": srv.GetChanges,
    "get_alerts": srv.GetAlerts,
    "get_picture": srv.GetPicture,
}
_REPEAT = 5.0
"""Seconds after which a first request that got no reply is sent again."""
_MOST_PENDING = 100


def _asynchronous(method: Callable[Concatenate["SceneClient", P], Any]) -> Callable[Concatenate["SceneClient", P], Future]:
    def start(client: "SceneClient", /, *arguments: P.args, **keywords: P.kwargs) -> Future:
        return client._start(partial(method, client, *arguments, **keywords))

    start.__doc__ = f"Starts `{method.__name__}`, and returns a future that completes in the executor of the caller's node."
    return start


class SceneClient:
    """Calls the nodes in the namespace of `node`, and raises SceneReasoningError on a refusal or after `timeout` seconds.

    It has a node and an executor of its own and never spins the caller's, so any thread or callback may use it.
    A plain call blocks its thread. Its `_async` twin does not.
    """

    def __init__(self, node: Node, timeout: float = 120.0) -> None:
        self._timeout = timeout
        # Without the global arguments, which may rename every node of the process.
        self._own = rclpy.create_node(
            f"_scene_client_{uuid.uuid4().hex[:8]}",
            namespace=node.get_namespace(),
            context=node.context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._clients = {
            name: self._own.create_client(kind, node.resolve_service_name(f"scene_reasoning/{name}")) for name, kind in _SERVICES.items()
        }
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(self._own)
        self._spinning = threading.Lock()
        self._replied: set[str] = set()
        self._slots = threading.Semaphore(_MOST_PENDING)
        self._finished: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._delivery = node.create_guard_condition(self._deliver, MutuallyExclusiveCallbackGroup())
        self._leave = partial(node.destroy_guard_condition, self._delivery)

    def close(self) -> None:
        """Frees its node. `rclpy.shutdown` does so too."""
        self._leave()
        self._executor.shutdown()
        self._own.destroy_node()

    def snapshot(self) -> int:
        """Closes the time step now. Pass the id on to wait for what it saw."""
        return int(self._call("snapshot").message)

    def ask(self, question: str, snapshot: int = 0, engine: str = "", conversation: str = "") -> msg.Answer:
        return self._call("ask", question=question, snapshot=snapshot, engine=engine, conversation=conversation).answer

    def find(self, description: str, snapshot: int = 0) -> list[msg.FoundObject]:
        """Best first, each with an `approach` pose."""
        return list(self._call("find", description=description, snapshot=snapshot).objects)

    def objects(self, snapshot: int = 0) -> list[msg.SceneObject]:
        return list(self._call("get_objects", snapshot=snapshot).objects)

    def changes(self, since: int = 0, snapshot: int = 0) -> list[msg.Change]:
        """`since` is in nanoseconds."""
        return list(self._call("get_changes", since=Time(**time_message(since)), snapshot=snapshot).changes)

    def picture(self, id: int = 0, change: int = 0, snapshot: int = 0) -> srv.GetPicture.Response:
        """The `image` and `points` of an object, or the `image` of a change."""
        return self._call("get_picture", id=id, change=change, snapshot=snapshot)

    def teach(self, id: int, name: str, relabel: bool = False) -> msg.SceneObject:
        return self._call("teach", id=id, name=name, relabel=relabel).object

    def watch(self, rule: str) -> msg.Watch:
        reply = self._call("watch", rule=rule)
        return msg.Watch(id=reply.id, rule=reply.rule, sentence=reply.sentence)

    def watches(self) -> list[msg.Watch]:
        return list(self._call("watch", action="list").watches)

    def unwatch(self, id: int) -> None:
        self._call("watch", action="remove", id=id)

    def alerts(self, since: int = 0, after: int = 0) -> list[msg.Alert]:
        """`since` is in nanoseconds, and `after` is an alert's id."""
        return list(self._call("get_alerts", since=Time(**time_message(since)), after=after).alerts)

    snapshot_async = _asynchronous(snapshot)
    ask_async = _asynchronous(ask)
    find_async = _asynchronous(find)
    objects_async = _asynchronous(objects)
    changes_async = _asynchronous(changes)
    picture_async = _asynchronous(picture)
    teach_async = _asynchronous(teach)
    watch_async = _asynchronous(watch)
    watches_async = _asynchronous(watches)
    unwatch_async = _asynchronous(unwatch)
    alerts_async = _asynchronous(alerts)

    def _start(self, call: Callable[[], Any]) -> Future:
        if not self._slots.acquire(blocking=False):
            raise SceneReasoningError(f"{_MOST_PENDING} calls are pending already. Wait for one to end.")
        future = Future()

        def run() -> None:
            try:
                self._finished.put(partial(future.set_result, call()))
            except Exception as error:
                self._finished.put(partial(future.set_exception, error))
            self._slots.release()
            if self._own.context.ok():
                self._delivery.trigger()

        threading.Thread(target=run, daemon=True).start()
        return future

    def _deliver(self) -> None:
        """Completes futures in the caller's executor, so that their callbacks need no locks."""
        while not self._finished.empty():
            self._finished.get()()

    def _call(self, service: str, /, **fields: Any) -> Any:
        self._wait(self._clients[service].service_is_ready, f"the service {service}")
        # DDS drops a reply to a client that the server has not yet discovered, so a node's first request is repeated until one comes.
        # A repeated question would be answered aloud twice, so the questions node is first sent a request that it refuses at once.
        if service != "snapshot" and "get_changes" not in self._replied:
            self._wait(self._clients["get_changes"].service_is_ready, "the service get_changes")
            self._exchange("get_changes", {"snapshot": -1}, True, service)
        response = self._exchange(service, fields, service == "snapshot" and service not in self._replied, service)
        if not getattr(response, "success", True):
            raise SceneReasoningError(response.message)
        return response

    def _exchange(self, service: str, fields: dict[str, Any], repeat: bool, wanted: str) -> Any:
        """`wanted` is the service that the caller asked for, which an error names."""
        client, request, start = self._clients[service], _SERVICES[service].Request(**fields), time.monotonic()
        futures = [client.call_async(request)]

        def replied() -> bool:
            if repeat and time.monotonic() > start + _REPEAT * len(futures):
                futures.append(client.call_async(request))
            return any(future.done() for future in futures)

        try:
            self._wait(replied, f"a reply from {wanted}")
            self._replied.add(service)
            return next(future.result() for future in futures if future.done())
        finally:
            for future in futures:
                client.remove_pending_request(future)

    def _wait(self, done: Callable[[], object], what: str) -> None:
        """Of the threads that wait, one at a time spins the executor for all."""
        deadline = time.monotonic() + self._timeout
        while not done():
            if time.monotonic() > deadline:
                raise SceneReasoningError(
                    f"Waited {self._timeout:.0f} s for {what}. Check that the nodes run in this namespace and ROS domain."
                )
            if self._spinning.acquire(timeout=0.01):
                try:
                    self._executor.spin_once(timeout_sec=0.1)
                finally:
                    self._spinning.release()


class SpinningClient(SceneClient):
    """For a script with no executor, such as the demo: it also spins `node` while it waits."""

    def __init__(self, node: Node, timeout: float = 120.0) -> None:
        super().__init__(node, timeout)
        self.node = node

    def spin_until(self, done: Callable[[], object], what: str) -> None:
        """`what` names the awaited event in the error."""
        self._wait(done, what)

    def _wait(self, done: Callable[[], object], what: str) -> None:
        self._executor.add_node(self.node)
        super()._wait(done, what)
