"""The captioning node: snapshots in the store become objects, changes and captions, and the pictures for RViz."""

import threading
import time

from std_msgs.msg import Int64

from scene_reasoning.errors import StoreError
from scene_reasoning.ros.conversions import Fields
from scene_reasoning.ros.display import LATCHED_TOPICS, TOPICS, Display
from scene_reasoning.ros.messages import make_message, message_class
from scene_reasoning.ros.node import LATCHED, SceneNode, yield_to_navigation
from scene_reasoning.scene.records import Step
from scene_reasoning.sensors.health import Finding

_BACKLOG = 6
_DISCOVERY = 3.0
"""Seconds from the start in which DDS finds the listeners that are running."""
_RETRY = 10.0
"""Seconds between tries at a store that cannot be written."""


class CaptioningNode(SceneNode):
    def __init__(self) -> None:
        super().__init__("captioning")
        self._wake, self._discovered = threading.Event(), time.monotonic() + _DISCOVERY
        self._loaded, self._unwritable = False, ""
        self._display = Display(self.memory, self._send)
        self._outputs = {
            topic: self.create_publisher(message_class(kind), f"scene_reasoning/{topic}", LATCHED if topic in LATCHED_TOPICS else 100)
            for topic, kind in TOPICS.items()
        }
        self._processed = self.create_publisher(Int64, "scene_reasoning/processed", 10)
        self.create_subscription(Int64, "scene_reasoning/closed", lambda _: self._wake.set(), 10)

    def work(self) -> None:
        yield_to_navigation()
        self.memory.claim("captioning")
        self._loaded = True
        self.get_logger().info("The models are loaded")
        # A listener misses what is published before discovery has found it, and a change may be waiting from before a kill.
        while not self._outputs["changes"].get_subscription_count() and time.monotonic() < self._discovered:
            self.stopping.wait(0.05)
        while not self.stopping.is_set():
            self._wake.clear()
            try:
                self._catch_up()
            except StoreError as error:
                self._unwritable = str(error)
                self.stopping.wait(_RETRY)
            self._wake.wait(1.0)

    def stop(self, patience: float | None = 2.0) -> bool:
        self.stopping.set()
        self._wake.set()
        return super().stop(patience)

    def health(self) -> list[Finding]:
        processed = self.memory.processed() or 0
        backlog = (self.memory.latest() or 0) - processed
        ok, message = True, "waiting for the first snapshot" if not processed + backlog else "keeping up"
        if self._unwritable:
            ok, message = False, self._unwritable
        elif not self._loaded:
            message = "loading the models"
        elif backlog > _BACKLOG:
            ok, message = False, f"a backlog of {backlog} snapshots; none is lost, but captions come late. Raise threads, or use CUDA"
        return [Finding("captioning", ok, message, {"last snapshot processed": processed, "backlog": backlog})]

    def _catch_up(self) -> None:
        for step in self.memory.publish_changes(self._tell):
            self._unwritable = ""
            self._processed.publish(Int64(data=step.snapshot.id))
            if self.stopping.is_set():
                return
            self._draw(cloud=False)
        self._draw(cloud=bool(self._outputs["cloud"].get_subscription_count()))

    def _tell(self, step: Step) -> None:
        for change in step.changes:
            self.get_logger().info(change.caption)
        self._display.tell(step)

    def _draw(self, cloud: bool) -> None:
        if scene := self.memory.scene():
            self._display.draw(scene)
            if cloud:
                self._display.draw_cloud(scene)

    def _send(self, topic: str, fields: Fields) -> None:
        self._outputs[topic].publish(make_message(TOPICS[topic], **fields))
