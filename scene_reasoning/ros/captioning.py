"""The captioning node: snapshots in the store become objects, changes and captions, and the pictures for RViz."""

import os
import threading

from diagnostic_msgs.msg import DiagnosticStatus
from scene_reasoning_interfaces.msg import Change
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Int64, String
from visualization_msgs.msg import MarkerArray

from scene_reasoning.ros import conversions
from scene_reasoning.ros.markers import recent_changes, scene_markers
from scene_reasoning.ros.node import LATCHED, OK, WARN, SceneNode
from scene_reasoning.scene.records import Scene, Step

_BACKLOG = 6


class CaptioningNode(SceneNode):
    def __init__(self) -> None:
        super().__init__("captioning")
        self._wake = threading.Event()
        self._loaded = False
        self._shown_for: tuple[object, ...] = ()
        self._in_cloud: set[int] = set()
        self._cloud_is_stale = True
        self._changes = self.create_publisher(Change, "scene_reasoning/changes", 100)
        self._captions = self.create_publisher(String, "scene_reasoning/captions", 100)
        self._cloud = self.create_publisher(PointCloud2, "scene_reasoning/cloud", LATCHED)
        self._markers = self.create_publisher(MarkerArray, "scene_reasoning/markers", LATCHED)
        self._image = self.create_publisher(Image, "scene_reasoning/change_image", LATCHED)
        self._processed = self.create_publisher(Int64, "scene_reasoning/processed", 10)
        self.create_subscription(Int64, "scene_reasoning/closed", lambda _: self._wake.set(), 10)

    def work(self) -> None:
        # On Linux this lowers only this thread and those that it starts, so navigation comes before inference.
        os.nice(5)
        self.memory.claim("captioning")
        self._loaded = True
        self.get_logger().info("The models are loaded")
        while not self.stopping.is_set():
            self._wake.clear()
            for step in self.memory.process():
                self._tell(step)
                if self.stopping.is_set():
                    return
                self._draw()
            self._draw()
            self._draw_cloud()
            self._wake.wait(1.0)

    def stop(self, patience: float | None = 2.0) -> bool:
        self.stopping.set()
        self._wake.set()
        return super().stop(patience)

    def health(self) -> list[DiagnosticStatus]:
        processed = self.memory.processed() or 0
        backlog = (self.memory.latest() or 0) - processed
        level, message = OK, "waiting for the first snapshot" if not processed + backlog else "keeping up"
        if not self._loaded:
            message = "loading the models"
        elif backlog > _BACKLOG:
            level, message = WARN, f"{backlog} snapshots are waiting; none is lost, but captions come late. Raise threads, or use CUDA"
        return [self.status("captioning", level, message, {"last snapshot processed": processed, "backlog": backlog})]

    def _tell(self, step: Step) -> None:
        for change in step.changes:
            self.get_logger().info(change.caption)
            self._changes.publish(conversions.change_message(change, self.settings.map_frame))
            self._captions.publish(String(data=change.caption))
        self._processed.publish(Int64(data=step.snapshot.id))
        if step.changes:
            header = conversions.header(self.settings.map_frame, step.snapshot.stamp)
            self._image.publish(conversions.side_by_side([self.memory.pictures(change.id) for change in step.changes[-4:]], header))
        self._cloud_is_stale |= not self._in_cloud.issuperset(step.snapshot.keyframes)
        self._in_cloud.update(step.snapshot.keyframes)

    def _draw(self) -> None:
        scene = self.memory.scene()
        if scene and (look := _look(scene)) != self._shown_for:
            self._shown_for = look
            self._markers.publish(scene_markers(scene, self.settings.map_frame))

    def _draw_cloud(self) -> None:
        """The cloud is dear, so it is built only when it has changed and somebody listens."""
        if self._cloud_is_stale and self._cloud.get_subscription_count() and (scene := self.memory.scene()):
            self._cloud_is_stale = False
            xyz, rgb = self.memory.cloud(scene.snapshot.id)
            self._cloud.publish(conversions.cloud_message(xyz, rgb, conversions.header(self.settings.map_frame, 0)))


def _look(scene: Scene) -> tuple[object, ...]:
    """All that the markers depend on."""
    return recent_changes(scene), [(thing.id, thing.label, thing.color, thing.position, thing.size, thing.state) for thing in scene.objects]
