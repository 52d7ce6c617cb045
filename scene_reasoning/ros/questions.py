"""The questions node: answers from the store, which never wait for a caption unless asked to."""

import queue
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future as Work
from typing import Any, TypeVar

from scene_reasoning_interfaces import msg, srv
from std_msgs.msg import Int64, String
from visualization_msgs.msg import MarkerArray

from scene_reasoning.config import checked
from scene_reasoning.errors import SceneReasoningError, StoreError
from scene_reasoning.ros import conversions
from scene_reasoning.ros.actions import ActionServices
from scene_reasoning.ros.markers import answer_markers
from scene_reasoning.ros.messages import make_message
from scene_reasoning.ros.node import LATCHED, SceneNode, yield_to_navigation
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Answer
from scene_reasoning.sensors.health import Finding

T = TypeVar("T")

_STALLED = 600.0
"""Seconds without any snapshot being processed, after which a request stops waiting for its own."""
_MOST_WAITING = 100


class QuestionsNode(SceneNode):
    def __init__(self) -> None:
        super().__init__("questions")
        self.memory.claim("questions")
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Work[Any]] | None] = queue.SimpleQueue()
        self._answered = self._waiting = 0
        self._warming: Work[Answer] | None = None
        self._answers = self.create_publisher(msg.Answer, "scene_reasoning/answers", _MOST_WAITING)
        self._markers = self.create_publisher(MarkerArray, "scene_reasoning/markers", LATCHED)
        self.create_subscription(String, "scene_reasoning/questions", self._hear, _MOST_WAITING)
        self.create_subscription(Int64, "scene_reasoning/processed", lambda _: self._warm_up(), 1)
        self._undrawn: Answer | None = None
        self.every(0.25, self._draw)
        self._warm_up()
        self._actions = ActionServices(self)
        self.serve(srv.Ask, "ask", self._ask)
        self.serve(srv.GetObjects, "get_objects", self._get_objects)
        self.serve(srv.GetChanges, "get_changes", self._get_changes)

    def work(self) -> None:
        yield_to_navigation()
        while not self.stopping.is_set() and (item := self._jobs.get()):
            job, work = item
            try:
                work.set_result(job())
            except SceneReasoningError as error:
                work.set_exception(error)
            except Exception as error:  # One odd question must not end the service for all.
                self.get_logger().error(traceback.format_exc())
                work.set_exception(SceneReasoningError(f"The questions node failed on this request: {error!r}"))

    def stop(self, patience: float | None = 2.0) -> bool:
        self._jobs.put(None)
        return super().stop(patience)

    def health(self) -> list[Finding]:
        message = "ready" if self.memory.processed() else "waiting for the first snapshot to be processed"
        fault = (self._warming and self._warming.done() and self._warming.exception()) or self._actions.trouble
        return [Finding("questions", not fault, str(fault or message), {"answers": self._answered, "requests waiting": self._waiting})]

    def _warm_up(self) -> None:
        """Loads the parser and the newest scene before anybody waits for them."""
        if self._jobs.empty():
            self._warming = self.submit(lambda: self.memory.ask("What changed?"))

    def submit(self, job: Callable[[], T]) -> "Work[T]":
        """Queues a job for the worker thread."""
        work: Work[T] = Work()
        self._jobs.put((job, work))
        return work

    async def _read(self, snapshot: int, job: Callable[[int | None], T]) -> T:
        """Runs a job on the scene of a snapshot, once that is processed, or on the latest for 0."""
        if snapshot and not 0 < snapshot <= (self.memory.latest() or 0):
            raise StoreError(f"There is no snapshot {snapshot}; the last is {self.memory.latest() or 'yet to close'}.")
        if self._waiting >= _MOST_WAITING:
            raise SceneReasoningError(f"{_MOST_WAITING} requests are waiting already. Ask again later.")
        self._waiting += 1
        try:
            await self._until_processed(snapshot)
            return await self.outcome(self.submit(lambda: job(snapshot or None)))
        finally:
            self._waiting -= 1

    async def _until_processed(self, snapshot: int) -> None:
        reached, since = None, time.monotonic()
        while snapshot and (processed := self.memory.processed() or 0) < snapshot:
            if processed != reached:
                reached, since = processed, time.monotonic()
            if time.monotonic() - since > _STALLED:
                raise StoreError(f"Snapshot {snapshot} is not being processed. Check that the captioning node runs.")
            await self.pause(0.1)

    async def _answer(self, question: str, conversation: str, engine: str = "", snapshot: int = 0) -> msg.Answer:
        try:
            engine = checked({"engine": engine or self.settings.engine}).engine
            answer = await self.outcome(await self._read(snapshot, lambda at: self.memory.submit(question, at, engine, conversation)))
        except SceneReasoningError as error:
            answer = Answer(
                question, "unsupported", None, str(error), engine=engine, as_of=self.memory.processed(), conversation=conversation
            )
        header = conversions.header(self.settings.map_frame, self.get_clock().now().nanoseconds)
        message = make_message(conversions.ANSWER, **conversions.answer_message(answer, header))
        self._answered += 1
        self._answers.publish(message)
        self._undrawn = answer
        return message

    def _draw(self) -> None:
        """The last answer's boxes. Hundreds of them take longer than the answer did, so it does not wait for them."""
        if answer := self._undrawn:
            self._undrawn = None
            self._markers.publish(make_message(conversions.MARKERS, **answer_markers(answer, self.settings.map_frame)))

    async def _hear(self, message: String) -> None:
        # A message does not say who sent it, and context must not cross between askers.
        await self._answer(message.data, "")

    async def _ask(self, request: srv.Ask.Request, response: srv.Ask.Response) -> srv.Ask.Response:
        response.answer = await self._answer(request.question, request.conversation, request.engine, request.snapshot)
        return response

    async def _get_objects(self, request: srv.GetObjects.Request, response: srv.GetObjects.Response) -> srv.GetObjects.Response:
        def fill(at: int | None) -> None:
            scene = self.memory.scene(at)
            stamp, things = (scene.snapshot.stamp, scene.objects) if scene else (0, ())
            response.header = make_message("std_msgs/msg/Header", **conversions.header(self.settings.map_frame, stamp))
            response.objects = [make_message(conversions.OBJECT, **conversions.object_message(thing)) for thing in things]

        return await self.respond(request.snapshot, fill, response)

    async def _get_changes(self, request: srv.GetChanges.Request, response: srv.GetChanges.Response) -> srv.GetChanges.Response:
        def fill(at: int | None) -> None:
            frame = self.settings.map_frame
            changes = self.memory.changes(request.since.sec * SECOND + request.since.nanosec or None, at)
            response.changes = [make_message(conversions.CHANGE, **conversions.change_message(one, frame)) for one in changes]

        return await self.respond(request.snapshot, fill, response)

    async def respond(self, snapshot: int, fill: Callable[[int | None], None], response: Any) -> Any:
        """Has `fill` complete a response as of a snapshot, and sets its `success` and `message`."""
        try:
            await self._read(snapshot, fill)
            response.success = True
        except SceneReasoningError as error:
            response.message = str(error)
        return response
