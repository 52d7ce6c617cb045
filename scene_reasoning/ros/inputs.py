"""Live camera and transform topics: finds them, subscribes as their publishers allow, and says why frames are not coming."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from scene_reasoning.errors import SensorError
from scene_reasoning.ros.node import OK, WARN, SceneNode
from scene_reasoning.scene.frame import Frame
from scene_reasoning.sensors import Assembler, find_cameras
from scene_reasoning.sensors.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, TRANSFORMS
from scene_reasoning.sensors.topics import of_type, transform_topics

_CLASSES = {IMAGE: Image, COMPRESSED_IMAGE: CompressedImage, CAMERA_INFO: CameraInfo, TRANSFORMS: TFMessage}
_SILENCE = 3.0
"""Seconds without a frame, at the usual frame rate, before a camera is in trouble."""


class Inputs:
    def __init__(self, node: SceneNode, deliver: Callable[[Frame], None]) -> None:
        self.messages = 0
        self._node = node
        self._deliver = deliver
        self._assembler = Assembler(node.settings)
        self._subscriptions: dict[tuple[str, Any, Any], Subscription] = {}
        self._types: dict[str, str] = {}
        self._missing = "Looking for a camera."
        self._last_frame: dict[str, float] = {}
        self._last_message = self._last_report = time.monotonic()
        self._counted: dict[str, int] = {}
        node.every(0.5, self._discover)

    def flush(self) -> None:
        self._pass_on(flush=True)

    def health(self) -> list[DiagnosticStatus]:
        now = time.monotonic()
        elapsed, self._last_report = now - self._last_report, now
        statuses = [self._node.status("cameras", WARN, self._missing)] if self._missing else []
        for stream in self._assembler.streams:
            camera = stream.camera
            rates = {topic: (count - self._counted.get(topic, 0)) / elapsed for topic, count in stream.received.items()}
            self._counted.update(stream.received)
            trouble = stream.hint
            if now - self._last_frame.get(camera.name, -1e9) > max(_SILENCE, 2 / self._node.settings.frame_rate):
                stopped = [topic for topic in (camera.color, camera.depth) if stream.received[topic] and rates[topic] <= 0]
                trouble = f"nothing is arriving on {' or '.join(stopped)}" if stopped else stream.trouble() or "waiting for the first frame"
                if any(not stream.received[topic] for topic in camera.topics):
                    trouble += f". Topics of these types: {of_type(self._types, IMAGE, COMPRESSED_IMAGE, CAMERA_INFO)}"
            values = {topic: f"{stream.received[topic]} messages, {max(rates.get(topic, 0), 0):.1f} Hz" for topic in camera.topics}
            counts = {"frames": stream.frames, "dropped": stream.dropped}
            statuses.append(self._node.status(f"camera {camera.name}", WARN if trouble else OK, trouble or "receiving", counts | values))
        return statuses

    def _discover(self) -> None:
        node = self._node
        if time.monotonic() - self._last_message > _SILENCE:
            self.flush()
        listed = node.get_topic_names_and_types()
        types = {topic: kinds[0] for topic, kinds in listed if kinds[0] in _CLASSES and node.count_publishers(topic)}
        # A driver's topics appear one by one, so choose only from a list that has stopped changing.
        settled, self._types = types == self._types, types
        if not settled:
            return
        try:
            cameras, self._missing = find_cameras(types, node.settings, node.get_namespace())
        except SensorError as error:
            self._missing = str(error)
            return
        # A camera that vanishes stays in use, so that its silence is reported.
        old = {stream.camera.name: stream.camera for stream in self._assembler.streams}
        for camera in cameras:
            if old.get(camera.name) != camera:
                node.get_logger().info(f"Camera {camera.name}: {', '.join(camera.topics)}")
        cameras = list((old | {camera.name: camera for camera in cameras}).values())
        self._assembler.use(cameras)
        self._subscribe([*transform_topics(cameras), *(topic for camera in cameras for topic in camera.topics)])

    def _subscribe(self, topics: list[str]) -> None:
        """Reliable wherever a publisher is, since best effort loses large images, and latched wherever all publishers are."""
        wanted = {key for key in self._subscriptions if key[0] in topics and key[0] not in self._types}
        for topic in topics:
            offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(topic)] if topic in self._types else []
            if offers:
                reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
                reliable &= not (self._node.settings.best_effort and self._types[topic] in (IMAGE, COMPRESSED_IMAGE))
                latched = [offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers]
                wanted |= {(topic, reliable, each) for each in (latched if self._types[topic] == TRANSFORMS else [all(latched)])}
        for key in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(key))
        for key in sorted(wanted - self._subscriptions.keys()):
            topic, kind = key[0], self._types[key[0]]
            qos = QoSProfile(
                depth=200 if kind == TRANSFORMS else 15,
                reliability=ReliabilityPolicy.RELIABLE if key[1] else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL if key[2] else DurabilityPolicy.VOLATILE,
            )
            self._subscriptions[key] = self._node.create_subscription(_CLASSES[kind], topic, partial(self._receive, topic), qos)

    def _receive(self, topic: str, message: Any) -> None:
        self.messages += 1
        if not isinstance(message, TFMessage):
            self._last_message = time.monotonic()
        self._assembler.add(topic, message)
        self._pass_on(flush=False)

    def _pass_on(self, flush: bool) -> None:
        for frame in self._assembler.frames(flush):
            self._last_frame[frame.camera] = time.monotonic()
            self._deliver(frame)
