"""What goes out on the topics as the history grows. The captioning node publishes it, and `replay --output` records it."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from scene_reasoning.errors import StoreError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.ros import conversions
from scene_reasoning.ros.conversions import Fields
from scene_reasoning.ros.markers import recent_changes, scene_markers
from scene_reasoning.scene.records import Change, Scene, Step

TOPICS = {
    "changes": conversions.CHANGE,
    "captions": "std_msgs/msg/String",
    "cloud": "sensor_msgs/msg/PointCloud2",
    "markers": conversions.MARKERS,
    "change_image": "sensor_msgs/msg/Image",
}
"""Under scene_reasoning/, with their types."""
LATCHED_TOPICS = ("cloud", "markers", "change_image")
_MOST_PICTURES = 4


class Display:
    def __init__(self, memory: SceneMemory, send: Callable[[str, Fields], None]) -> None:
        self._memory, self._send = memory, send
        self._frame = memory.settings.map_frame
        self._shown_for: tuple[object, ...] = ()
        self._pictured: Change | None = None
        self._in_cloud: set[int] = set()
        self._cloud_from_world = np.eye(4)
        self._cloud_is_stale = True

    def tell(self, step: Step) -> None:
        for change in step.changes:
            self._send("changes", conversions.change_message(change, self._frame))
            self._send("captions", {"data": change.caption})
        self._cloud_is_stale |= not self._in_cloud.issuperset(step.snapshot.keyframes)
        self._in_cloud.update(step.snapshot.keyframes)

    def draw(self, scene: Scene) -> None:
        """Sends the markers and the pictures, if they differ from those sent last."""
        things = [(thing.id, thing.label, thing.color, thing.position, thing.size, thing.state) for thing in scene.objects]
        if (look := (recent_changes(scene), things)) != self._shown_for:
            self._shown_for = look
            self._send("markers", scene_markers(scene, self._frame))
        if scene.changes and (self._pictured is None or self._pictured.id != scene.changes[-1].id):
            last = self._pictured = scene.changes[-1]
            with suppress(StoreError):  # They were pruned.
                pairs = [self._memory.pictures(one.id) for one in scene.changes[-_MOST_PICTURES:] if one.snapshot == last.snapshot]
                self._send("change_image", conversions.side_by_side(pairs, conversions.header(self._frame, last.latest)))

    def draw_cloud(self, scene: Scene) -> None:
        """The cloud is dear, so it is built only when there is more of it, or the map frame has moved."""
        snapshot = scene.snapshot
        if self._cloud_is_stale or not np.allclose(snapshot.map_from_world, self._cloud_from_world, atol=0.005):
            self._cloud_is_stale, self._cloud_from_world = False, snapshot.map_from_world
            self._send("cloud", conversions.cloud_message(*self._memory.cloud(snapshot.id), conversions.header(self._frame, 0)))
