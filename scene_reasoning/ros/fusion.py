"""The fusion node: camera topics, or a bag, become snapshots in the store."""

import queue
from concurrent.futures import Future as Work

from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import Int64
from std_srvs.srv import Trigger

from scene_reasoning.ros.inputs import Inputs
from scene_reasoning.ros.node import OK, WARN, SceneNode
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.sensors import read_frames

_MOST_FRAMES = 64


class FusionNode(SceneNode):
    def __init__(self) -> None:
        super().__init__("fusion")
        self.memory.claim("fusion")
        self._queue: queue.SimpleQueue[Frame | Work[int | None] | None] = queue.SimpleQueue()
        self._dropped = 0
        self._newest = self._last = scene.snapshot.stamp if (scene := self.memory.scene()) else 0
        self._closed = self.create_publisher(Int64, "scene_reasoning/closed", 10)
        self._inputs = None if self.bag else Inputs(self, self._enqueue)
        self.serve(Trigger, "snapshot", self._snapshot)
        self.get_logger().info(f"The store is {self.store}")

    def work(self) -> None:
        if self.bag:
            self._replay()
        while (item := self._queue.get()) is not None:
            if isinstance(item, Frame):
                self._fuse(item)
            else:
                self._announce(self.memory.close_step())
                item.set_result(self.memory.latest())
        self._announce(self.memory.close_step())

    def stop(self, patience: float | None = None) -> bool:
        """Stores the frames that have arrived and closes the open step, however long that takes."""
        if self._inputs:
            self._inputs.flush()
        self._queue.put(None)
        return super().stop(patience)

    def health(self) -> list[DiagnosticStatus]:
        waiting = self._queue.qsize()
        trouble = ""
        if self._last < self._newest:
            age = (self._newest - self._last) / SECOND
            trouble = f"the images are {age:.1f} s older than the history, so they are ignored; check the clock, or use another store"
        elif waiting > _MOST_FRAMES * 3 // 4:
            trouble = "frames come faster than they are fused; lower frame_rate or image_size"
        values = {"frames waiting": waiting, "frames dropped": self._dropped, "last snapshot": self.memory.latest() or 0}
        own = self.status("fusion", WARN if trouble else OK, trouble or "keeping up", values)
        return [own, *(self._inputs.health() if self._inputs else ())]

    def _replay(self) -> None:
        for frame in read_frames(self.bag, self.settings):
            if self.stopping.is_set():
                return
            self._fuse(frame)
        self._announce(self.memory.close_step())
        self.get_logger().info(f"Reached the end of {self.bag}, at snapshot {self.memory.latest()}")

    def _fuse(self, frame: Frame) -> None:
        self._last, self._newest = frame.stamp, max(self._newest, frame.stamp)
        self._announce(*self.memory.observe(frame))

    def _enqueue(self, frame: Frame) -> None:
        if self._queue.qsize() < _MOST_FRAMES:
            self._queue.put(frame)
        else:
            self._dropped += 1

    def _announce(self, *snapshots: Snapshot | None) -> None:
        for snapshot in filter(None, snapshots):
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
        latest = await self.outcome(closing)
        response.success = latest is not None
        response.message = str(latest) if response.success else "No frame has arrived yet; /diagnostics says why."
        return response
