"""Live camera and transform topics: finds them, subscribes as their publishers allow, and says why frames are not coming."""

import time
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.ros.messages import message_class
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.sensors import Assembler, Camera, find_cameras
from scene_reasoning.sensors.health import SILENCE, Finding, Watch
from scene_reasoning.sensors.messages import CAMERA_INFO, IMAGES, POSES, RGBD, TRANSFORMS, stamp_of
from scene_reasoning.sensors.samples import Sample, sample_of
from scene_reasoning.sensors.stream import Stream
from scene_reasoning.sensors.topics import of_type, transform_topics, worth_sampling

_IMAGES = (*IMAGES, *RGBD)
_SAMPLING = 2.0
"""Seconds for which frames wait until every image topic has shown what it holds."""
_TF_PATIENCE = 1.5
"""Seconds for which TF may lack a path before pose topics are heard. At start-up it is often only late."""


class _Link(NamedTuple):
    topic: str
    reliable: bool
    latched: bool


class Inputs:
    """Feeds an `Assembler` from the ROS graph. Call `discover` twice a second, and `health` once."""

    def __init__(self, node: Node, settings: Settings, deliver: Callable[[Frame], None]) -> None:
        self.messages = 0
        self._node, self._settings, self._deliver = node, settings, deliver
        self._assembler = Assembler(settings)
        self._subscriptions: dict[_Link, Subscription] = {}
        self._watches: dict[Stream, Watch] = {}
        self._lateness: dict[str, float] = {}
        self._types: dict[str, str] = {}
        self._samples: dict[str, Sample] = {}
        self._probes: dict[str, float] = {}
        """The topics that are heard only until their first message, and since when."""
        self._new_samples = False
        self._lacking_poses: dict[Stream, float] = {}
        self._missing = "Looking for a camera."
        self._last_image = time.monotonic()

    def flush(self) -> None:
        self._pass_on(flush=True)

    def health(self) -> list[Finding]:
        findings = [Finding("cameras", False, self._missing)] if self._missing else []
        best_effort = {link.topic for link in self._subscriptions if not link.reliable}
        for stream, watch in self._watches.items():
            finding = watch.look(time.monotonic(), best_effort, self._lateness.get(stream.camera.depth, 0.0))
            heard = {link.topic for link in self._subscriptions}
            poses = [topic for topic in (*transform_topics([stream.camera]), *stream.camera.pose_topics) if topic in heard]
            finding = finding._replace(values={**finding.values, "pose topics": " ".join(poses)})
            findings.append(finding if finding.ok else finding._replace(message=". ".join([finding.message, *self._clues(stream)])))
        return findings

    def discover(self) -> None:
        node = self._node
        if time.monotonic() - self._last_image > SILENCE:
            self.flush()
        wanted = (*_IMAGES, CAMERA_INFO, TRANSFORMS, *POSES)
        listed = [(topic, kinds[0]) for topic, kinds in node.get_topic_names_and_types() if kinds[0] in wanted]
        types = {topic: kind for topic, kind in listed if node.count_publishers(topic)}
        # A driver's topics appear one by one, so choose only from a list that has stopped changing.
        settled, self._types = types == self._types, types
        if not settled:
            return
        now, candidates = time.monotonic(), worth_sampling(types, self._settings, node.get_namespace())
        self._probes = {topic: self._probes.get(topic, now) for topic in candidates if topic not in self._samples}
        cameras = self._choose()
        streams = self._assembler.streams
        self._lacking_poses = {one: self._lacking_poses.get(one, now) for one in streams if one.tree.wants_poses}
        poses = [topic for one, since in self._lacking_poses.items() if now - since >= _TF_PATIENCE for topic in one.camera.pose_topics]
        self._subscribe([*self._probes, *poses, *transform_topics(cameras), *(topic for camera in cameras for topic in camera.topics)])
        self._pass_on(flush=False)

    def _choose(self) -> list[Camera]:
        """Puts the best cameras to use, by what is known of the topics so far."""
        self._new_samples, old = False, {stream.camera.name: stream.camera for stream in self._assembler.streams}
        readable = {topic: kind for topic, kind in self._types.items() if _is_installed(kind)}
        try:
            cameras, self._missing = find_cameras(readable, self._settings, self._node.get_namespace(), self._samples)
        except SensorError as error:
            cameras, self._missing = [], str(error)
            for topic in sorted(self._types.keys() - readable.keys()):
                self._missing += f" To read {topic}, install and source the package of {self._types[topic]}."
        for camera in cameras:
            if camera.name not in old or old[camera.name].topics != camera.topics:
                self._node.get_logger().info(f"Camera {camera.name}: {', '.join(camera.topics)}")
        # A camera that vanishes stays in use, so that its silence is reported.
        vanished = {name: camera for name, camera in old.items() if not self._types.keys() >= set(camera.topics)}
        cameras = list((vanished | {camera.name: camera for camera in cameras}).values())
        self._assembler.use(cameras)
        rate, now = self._settings.frame_rate, time.monotonic()
        self._watches = {stream: self._watches.get(stream) or Watch(stream, rate, now) for stream in self._assembler.streams}
        return cameras

    def _clues(self, stream: Stream) -> list[str]:
        """What the graph adds to a camera's trouble."""
        clues = []
        if any(not stream.received[topic] for topic in stream.camera.topics):
            clues.append(f"Topics of these types: {of_type(self._types, *_IMAGES, CAMERA_INFO)}")
        volatile = [link.topic for link in self._subscriptions if link.topic.endswith("/tf_static") and not link.latched]
        if volatile and not stream.frames:
            clues.append(f"A publisher's QoS on {volatile[0]} is volatile, so what it sent earlier never comes; make it transient local")
        return clues

    def _subscribe(self, topics: list[str]) -> None:
        """Reliable wherever all publishers are, since best effort loses large images, and latched wherever all are."""
        wanted = {link for link in self._subscriptions if link.topic in topics and link.topic not in self._types}
        for topic in (topic for topic in self._types.keys() & topics if _is_installed(self._types[topic])):
            profiles = [info.qos_profile for info in self._node.get_publishers_info_by_topic(topic)]
            offers = {
                _Link(topic, one.reliability == ReliabilityPolicy.RELIABLE, one.durability == DurabilityPolicy.TRANSIENT_LOCAL)
                for one in profiles
            }
            if self._types[topic] == TRANSFORMS:
                # Each publisher has other links, and one that comes twice does no harm.
                wanted |= offers
            elif offers:
                forced = self._settings.best_effort and self._types[topic] in _IMAGES
                wanted.add(_Link(topic, not forced and all(one.reliable for one in offers), all(one.latched for one in offers)))
        for link in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(link))
        for link in sorted(wanted - self._subscriptions.keys()):
            kind = self._types[link.topic]
            qos = QoSProfile(
                depth=200 if kind in (TRANSFORMS, *POSES) else 15,
                reliability=ReliabilityPolicy.RELIABLE if link.reliable else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL if link.latched else DurabilityPolicy.VOLATILE,
            )
            receive = partial(self._receive, link.topic, kind)
            self._subscriptions[link] = self._node.create_subscription(message_class(kind), link.topic, receive, qos)

    def _receive(self, topic: str, kind: str, message: Any) -> None:
        self.messages += 1
        if kind in _IMAGES:
            self._last_image = time.monotonic()
            # With use_sim_time and no /clock, the time stays 0.
            now = self._node.get_clock().now().nanoseconds
            self._lateness[topic] = (now - stamp_of(message)) / SECOND if now else 0.0
        if self._probes.pop(topic, None) is not None:
            self._samples[topic], self._new_samples = sample_of(message), True
        self._assembler.add(topic, message)
        self._pass_on(flush=False)

    def _pass_on(self, flush: bool) -> None:
        # Names alone may have chosen the wrong topics.
        if not flush and any(time.monotonic() - since < _SAMPLING for since in self._probes.values()):
            return
        if self._new_samples:
            self._choose()
        for frame in self._assembler.frames(flush):
            self._deliver(frame)


@cache
def _is_installed(kind: str) -> bool:
    return find_spec(kind.partition("/")[0]) is not None
