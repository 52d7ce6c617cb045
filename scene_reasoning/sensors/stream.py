"""One camera: its paired images wait for their calibration and pose, and become frames."""

import math
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import SECOND, Array, Frame, Pose
from scene_reasoning.sensors.calibration import Lens, lens_of, register_depth, undistort_color
from scene_reasoning.sensors.images import decode_color, decode_depth
from scene_reasoning.sensors.messages import Message, frame_of, stamp_of
from scene_reasoning.sensors.pairing import Pair, Pairing
from scene_reasoning.sensors.topics import Camera
from scene_reasoning.sensors.transforms import CLOCKS, NoPathError, NoTransformYetError, Transforms
from scene_reasoning.sensors.upright import upright_pose

_PATIENCE = 4
"""Seconds' worth of frames that may wait for a transform, or for a slower camera."""
_LONGEST_LEAD = 2 * SECOND
"""Of transforms over images, as they arrive. AMCL dates its transform a second ahead."""


class Posed(NamedTuple):
    """All that a frame needs, still undecoded."""

    pair: Pair
    color_info: Message
    depth_info: Message
    color_from_depth: Pose
    map_from_camera: Pose | None
    map_from_odom: Pose | None


class Stream:
    def __init__(self, camera: Camera, settings: Settings, transforms: Transforms) -> None:
        self.camera = camera
        self.pairing = Pairing(settings.frame_rate, settings.max_skew)
        self.capacity = max(8, math.ceil(_PATIENCE * settings.frame_rate))
        self.ready: deque[Posed] = deque()
        self.received: Counter[str] = Counter()
        self.newest: dict[str, int] = {}
        """The last stamp on each image topic."""
        self.frames = 0
        self.last_frame = 0
        self.dropped = 0
        self.loss = ""
        """Why the last frame was dropped."""
        self._delay = ""
        self._losing = False
        self._looks_up = False
        self._frame = ""
        self._leads: deque[int] = deque(maxlen=8)
        self._settings = settings
        self._transforms = transforms
        self._infos: dict[str, Message] = {}
        self._waiting: deque[Pair] = deque()
        self._fixed_pose: Pose | None = None

    def add(self, topic: str, message: Message) -> None:
        self.received[topic] += 1
        restarts = self.pairing.restarts
        if topic == self.camera.color:
            self.pairing.add_color(message)
        if topic == self.camera.depth:
            self.pairing.add_depth(message)
            if (known := self._transforms.newest(self._frame)) is not None:
                self._leads.append(known - stamp_of(message))
        if topic in (self.camera.color_info, self.camera.depth_info):
            self._infos[topic] = message
        elif stamp := stamp_of(message):
            self.newest[topic] = stamp
        if self.pairing.restarts != restarts:
            self._waiting.clear()
            self.ready.clear()

    def advance(self, flush: bool = False) -> None:
        """Moves to `ready` the pairs whose calibration and pose have come."""
        self._waiting.extend(self.pairing.pairs(flush))
        while self._waiting:
            try:
                self.ready.append(self._pose(self._waiting[0]))
            except NoTransformYetError as error:
                self._delay = str(error)
                if len(self._waiting) <= self.capacity:
                    return
                self.drop(self._delay)
            except SensorError as error:
                self.drop(str(error))
            self._waiting.popleft()

    def drop(self, reason: str) -> None:
        self.dropped += 1
        self.loss, self._losing = reason, True

    def give_up(self) -> None:
        """Counts as lost what still waits at the end of a bag."""
        while self._waiting:
            self._waiting.popleft()
            self.drop(self._delay)

    @property
    def hint(self) -> str:
        """Why the frames that do come may have wrong poses."""
        if len(self._leads) == self._leads.maxlen and min(self._leads) > _LONGEST_LEAD:
            return (
                f"the transforms are stamped {min(self._leads) / SECOND:.1f} s ahead of the images that arrive with them. "
                f"Unless the images really take that long, the poses are that old; {CLOCKS}"
            )
        return _BODY_AXES if self._looks_up else ""

    @property
    def horizon(self) -> int:
        """No frame will come with an earlier stamp."""
        return self.ready[0].pair.stamp if self.ready else self._waiting[0].stamp if self._waiting else self.pairing.horizon

    def decode(self, posed: Posed) -> Frame:
        camera, pair = self.camera, posed.pair
        color, color_lens = _read(camera.color, decode_color, pair.color, posed.color_info, camera.color_rectified)
        depth, depth_lens = _read(camera.depth, decode_depth, pair.depth, posed.depth_info, camera.depth_rectified)
        color, lens = undistort_color(color, color_lens, self._settings.image_size)
        depth = register_depth(depth, depth_lens, lens, posed.color_from_depth)
        pose = self._fixed_pose if posed.map_from_camera is None else posed.map_from_camera
        if pose is None:
            pose = self._fixed_pose = upright_pose(depth, lens.intrinsics)
        self._looks_up = pose[2, 2] > 0.95
        self.frames, self.last_frame, self._losing = self.frames + 1, pair.stamp, False
        return Frame(camera.name, pair.stamp, color, depth, lens.intrinsics, pose, posed.map_from_odom)

    def trouble(self) -> str:
        """Why frames may not be coming, as far as the messages so far tell."""
        silent = [topic for topic in self.camera.topics if not self.received[topic]]
        if silent:
            counts = ", ".join(f"{self.received[topic]} on {topic}" for topic in self.camera.topics)
            return f"nothing has arrived on {' or '.join(silent)} (messages: {counts}); check that the driver publishes it"
        if self.pairing.repeats > 2:
            return f"the stamps on {self.camera.depth} do not advance; if its driver has use_sim_time, publish /clock"
        if self.pairing.skew is not None:
            return (
                f"colour and depth are stamped {self.pairing.skew / SECOND:.3f} s apart, and max_skew allows {self._settings.max_skew} s; "
                "turn on the driver's synchronisation, or raise max_skew"
            )
        return self.loss if self._losing else self._delay if self._waiting else ""

    def _pose(self, pair: Pair) -> Posed:
        camera, lookup = self.camera, self._transforms.lookup
        for topic in filter(None, (camera.color_info, camera.depth_info)):
            if topic not in self._infos:
                raise NoTransformYetError(f"nothing has arrived on {topic}")
        color_info, depth_info = self._infos[camera.color_info], self._infos[camera.depth_info or camera.color_info]
        color_frame = frame_of(pair.color) or frame_of(color_info) or frame_of(pair.depth)
        depth_frame = frame_of(pair.depth) or frame_of(depth_info) or color_frame
        frame = camera.frame or color_frame
        color_from_depth = np.eye(4)
        if depth_frame != color_frame:
            try:
                color_from_depth = lookup(frame, depth_frame, pair.stamp)
            except NoTransformYetError as error:
                raise NoTransformYetError(f"depth is not registered to colour, and {error}; publish it, or turn on {_REGISTER}") from None
            if not camera.depth_info and np.abs(color_from_depth - np.eye(4)).max() > 1e-4:
                raise SensorError(
                    f"depth is not registered to colour, and has no camera_info of its own; publish it, or turn on {_REGISTER}"
                )
        if self._settings.fixed:
            return Posed(pair, color_info, depth_info, color_from_depth, None, None)
        if not frame:
            raise SensorError(f"the images name no frame; give one in the setting topics, or {_FIXED}")
        self._frame = frame
        try:
            map_from_camera = lookup(self._settings.map_frame, frame, pair.stamp)
        except NoPathError as error:
            raise NoTransformYetError(f"{error}. Publish it, set map_frame to a frame that exists, or {_FIXED}") from None
        map_from_odom = self._transforms.first_link(self._settings.map_frame, frame, pair.stamp)
        return Posed(pair, color_info, depth_info, color_from_depth, map_from_camera, map_from_odom)


_REGISTER = "the driver's depth registration"
_FIXED = "use fixed:=true (--fixed) for a camera that never moves"
_BODY_AXES = (
    "the camera seems to look straight up; if its images carry a frame with x forward, as simulators' often do, "
    "name its optical frame (z forward) in the setting topics"
)


def _read(topic: str, decode: Callable[[Message], Array], message: Message, info: Message, rectified: bool) -> tuple[Array, Lens]:
    try:
        image = decode(message)
        return image, lens_of(info, rectified, image)
    except SensorError as error:
        raise SensorError(f"the image on {topic} cannot be used: {error}") from None
