"""The fusion node: camera topics, or a bag, become snapshots in the store."""

import queue
import time
from concurrent.futures import Future as Work
from contextlib import suppress

from std_msgs.msg import Int64
from std_srvs.srv import Trigger

from scene_reasoning.errors import StoreError
from scene_reasoning.ros.inputs import Inputs
from scene_reasoning.ros.node import SceneNode
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.sensors import bags_in, read_frames
from scene_reasoning.sensors.health import SILENCE, Finding

_MOST_FRAMES = 64
_RECENT = 10.0
"""Seconds for which a dropped frame is reported."""


class FusionNode(SceneNode):
    def __init__(self) -> None:
        super().__init__("fusion")
        self.memory.claim("fusion")
        self._queue: queue.SimpleQueue[Frame | Work[int | None] | None] = queue.SimpleQueue()
        self._dropped, self._dropped_at = 0, -_RECENT
        self._doing, self._unwritable = "keeping up", ""
        self._closed = self.create_publisher(Int64, "scene_reasoning/closed", 10)
        self._inputs = None if self.source.bag else Inputs(self, self.settings, self._enqueue)
        if self._inputs:
            self.every(0.5, self._inputs.discover)
        self.serve(Trigger, "snapshot", self._snapshot)
        self.get_logger().info(f"The store is {self.store}")

    def work(self) -> None:
        if self.source.bag:
            self._replay()
        # When the cameras fall silent no header time closes the step, so this clock does. No sooner, so that replay agrees.
        patience = min(self.settings.period + SILENCE, 86400) if self.settings.period else None
        while True:
            try:
                item = self._queue.get(timeout=patience)
            except queue.Empty:
                item = Work()
            if item is None:
                break
            self._handle(item)
        self._announce(self.memory.close_step())

    def stop(self, patience: float | None = None) -> bool:
        """Stores the frames that have arrived and closes the open step, however long that takes."""
        self.stopping.set()
        if self._inputs:
            self._inputs.flush()
        self._queue.put(None)
        return super().stop(patience)

    def health(self) -> list[Finding]:
        waiting, troubles = self._queue.qsize(), [*filter(None, [self._unwritable]), *self.memory.warnings()]
        if waiting > _MOST_FRAMES * 3 // 4 or time.monotonic() - self._dropped_at < _RECENT:
            troubles.append(f"Frames come faster than they are fused, and {self._dropped} were dropped; lower frame_rate or image_size.")
        values = {"frames waiting": waiting, "frames dropped": self._dropped, "last snapshot": self.memory.latest() or 0}
        return [
            Finding("fusion", not troubles, " ".join(troubles) or self._doing, values),
            *(self._inputs.health() if self._inputs else ()),
        ]

    def _replay(self) -> None:
        """Loses no frame: where fusion is slower than the rate, the bag plays slower. The pauses between bags are left out."""
        for bag in self.memory.admit(bags_in(self.source.bag)):
            self._doing, due, last = f"playing {bag}", time.monotonic(), None
            for frame in read_frames(bag, self.settings):
                if self.source.rate:
                    due = max(due + max(0, frame.stamp - (last or frame.stamp)) / SECOND / self.source.rate, time.monotonic() - 1)
                    last = frame.stamp
                    self._serve_until(due)
                if self.stopping.is_set():
                    return
                self._fuse(frame)
            self._announce(self.memory.close_step())
        self._doing = f"reached the end of {self.source.bag}, at snapshot {self.memory.latest()}"
        self.get_logger().info(self._doing[0].upper() + self._doing[1:])

    def _serve_until(self, due: float) -> None:
        with suppress(queue.Empty):
            while (item := self._queue.get(timeout=min(max(0.0, due - time.monotonic()), 86400))) is not None:
                self._handle(item)
            self._queue.put(None)

    def _handle(self, item: Frame | Work[int | None]) -> None:
        """A full disk does not end the node: the step stays open, and is stored once there is room."""
        try:
            if isinstance(item, Frame):
                self._fuse(item)
            else:
                self._announce(self.memory.close_step())
                item.set_result(self.memory.latest())
        except StoreError as error:
            self._unwritable = str(error)
            if not isinstance(item, Frame):
                item.set_exception(error)

    def _fuse(self, frame: Frame) -> None:
        self._announce(*self.memory.observe(frame, live=not self.source.bag))

    def _enqueue(self, frame: Frame) -> None:
        if self._queue.qsize() < _MOST_FRAMES:
            self._queue.put(frame)
        else:
            self._dropped, self._dropped_at = self._dropped + 1, time.monotonic()

    def _announce(self, *snapshots: Snapshot | None) -> None:
        for snapshot in filter(None, snapshots):
            self._unwritable = ""
            self._closed.publish(Int64(data=snapshot.id))

    async def _snapshot(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._inputs:
            # The request may have overtaken images that were published before it.
            for _round in range(30):
                before = self._inputs.messages
                await self.pause(0.02)
                if self._inputs.messages == before:
                    break
            self._inputs.flush()
        closing: Work[int | None] = Work()
        self._queue.put(closing)
        try:
            latest = await self.outcome(closing)
        except StoreError as error:
            return Trigger.Response(success=False, message=str(error))
        response.success = latest is not None
        response.message = str(latest) if response.success else "No frame has arrived yet; /diagnostics says why."
        return response
