"""One camera: its paired images wait for their calibration and pose, and become frames."""

import math
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.geometry.blindness import blindness
from scene_reasoning.scene.frame import SECOND, Array, Frame, Pose
from scene_reasoning.scene.transforms import inverse
from scene_reasoning.sensors.calibration import Lens, lens_of, rectification, register_depth, size_mismatch, undistort_color
from scene_reasoning.sensors.gravity import BODY_FROM_OPTICAL
from scene_reasoning.sensors.images import decode_color, depth_values
from scene_reasoning.sensors.links import CLOCKS, ImplausibleError, NoTransformYetError
from scene_reasoning.sensors.losses import Losses
from scene_reasoning.sensors.messages import Message, frame_of, parts_of, stamp_of
from scene_reasoning.sensors.pairing import Pair, Pairing
from scene_reasoning.sensors.plausibility import Plausibility
from scene_reasoning.sensors.topics import Camera, transform_topics
from scene_reasoning.sensors.transforms import Located, NoPathError, Transforms, Tree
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
    located: Located | None
    """None for a camera that is `fixed`."""


class Stream:
    """Pairs, poses, decodes and checks one camera's images, and counts what is lost on the way."""

    def __init__(self, camera: Camera, settings: Settings, transforms: Transforms) -> None:
        self.camera = camera
        self.tree = Tree(transforms, transform_topics([camera]), camera.pose_topics)
        self.plausibility = Plausibility(settings, camera.depth_scale)
        self.pairing = Pairing(settings.frame_rate, settings.max_skew)
        self.losses = Losses(settings.frame_rate)
        self.capacity = max(8, math.ceil(_PATIENCE * settings.frame_rate))
        self.ready: deque[Posed] = deque()
        self.received: Counter[str] = Counter()
        self.newest: dict[str, int] = {}
        """The last stamp on each image topic."""
        self.frames = 0
        self.first_frame: int | None = None
        self.last_frame = 0
        self.dropped = 0
        self.loss = ""
        """Why the last frame was dropped."""
        self.fault = ""
        """The last reason for a drop that was in the set-up, and not in one frame."""
        self.doubts: dict[str, None] = {}
        """Every doubt that the plausibility checks have had."""
        self.blind_frames = 0
        self.blindness = ""
        """Why nothing could be learnt from the last such frame."""
        self._delay = ""
        self._losing = self._is_blind = False
        self._frame = ""
        self._leads: deque[int] = deque(maxlen=8)
        self._settings = settings
        self._color_info: Message = None
        self._depth_info: Message = None
        self._waiting: deque[Pair] = deque()
        self._fixed_pose: Pose | None = None

    def add(self, topic: str, message: Message) -> None:
        self.received[topic] += 1
        restarts = self.pairing.restarts
        camera = self.camera
        roles = (camera.color, camera.depth, camera.color_info, camera.depth_info or camera.color_info)
        color, depth, color_info, depth_info = (
            parts_of(message) if camera.combined else (message if topic == one else None for one in roles)
        )
        self._color_info, self._depth_info = color_info or self._color_info, depth_info or self._depth_info
        if depth_info:
            self.losses.announce(stamp_of(depth_info))
        if color:
            self.pairing.add_color(color)
        if depth:
            self.pairing.add_depth(depth)
            if (known := self.tree.newest(self._frame, stamp_of(depth))) is not None:
                self._leads.append(known - stamp_of(depth))
        if (color or depth) and (stamp := stamp_of(message)):
            self.newest[topic] = stamp
        if self.pairing.restarts != restarts:
            self._waiting.clear()
            self.ready.clear()

    def advance(self, flush: bool = False) -> None:
        """Moves to `ready` the pairs whose calibration and pose have come."""
        for pair in self.pairing.pairs(flush):
            self.losses.pair(pair.stamp)
            self._waiting.append(pair)
        if flush:
            self.losses.flush()
        while self._waiting:
            try:
                self.ready.append(self._pose(self._waiting[0], flush))
            except NoTransformYetError as error:
                self._delay = str(error)
                if len(self._waiting) <= self.capacity:
                    return
                self.drop(self._delay)
            except SensorError as error:
                self.drop(error)
            self._waiting.popleft()

    def drop(self, reason: str | SensorError) -> None:
        self.dropped += 1
        self.loss, self._losing = str(reason), True
        if isinstance(reason, ImplausibleError):
            self.fault = self.loss

    def give_up(self) -> None:
        """Counts as lost what still waits at the end of a bag."""
        while self._waiting:
            self._waiting.popleft()
            self.drop(self._delay)

    @property
    def hint(self) -> str:
        """Why the frames that come now may be wrong or useless."""
        return self.clock_hint or (f"its view is {self.blindness}" if self._is_blind else self.plausibility.doubt)

    @property
    def clock_hint(self) -> str:
        if len(self._leads) == self._leads.maxlen and min(self._leads) > _LONGEST_LEAD:
            return (
                f"the transforms are stamped {min(self._leads) / SECOND:.1f} s ahead of the images that arrive with them. "
                f"Unless the images really take that long, the poses are that old; {CLOCKS}"
            )
        return ""

    @property
    def notes(self) -> list[str]:
        """What is unusual, but handled."""
        return [*self.tree.notes.values(), *self.plausibility.notes]

    @property
    def horizon(self) -> int:
        """No frame will come with an earlier stamp."""
        return self.ready[0].pair.stamp if self.ready else self._waiting[0].stamp if self._waiting else self.pairing.horizon

    def is_due(self, posed: Posed) -> bool:
        """Whether the plausibility checks want this frame."""
        return self.plausibility.is_due(posed.pair.stamp, posed.located.map_from_camera if posed.located else np.eye(4))

    def decode(self, posed: Posed) -> Frame:
        frame, checks = self._as_reported(posed), self.plausibility
        blind = blindness(frame, self._settings.max_range)
        if not blind and self.is_due(posed):
            checks.learn(frame, self._frame, mobile=bool(posed.located and posed.located.mobile))
        if checks.fault:
            raise SensorError(checks.fault)
        self._is_blind, self.blindness, self.blind_frames = bool(blind), blind or self.blindness, self.blind_frames + bool(blind)
        self.doubts |= dict.fromkeys(filter(None, [checks.doubt]))
        self.frames, self.last_frame, self._losing = self.frames + 1, frame.stamp, False
        self.first_frame = frame.stamp if self.first_frame is None else self.first_frame
        return checks.corrected(frame)

    def _as_reported(self, posed: Posed) -> Frame:
        camera, pair, unit = self.camera, posed.pair, self.plausibility.unit
        color_from_depth = _between_optical_frames(posed.color_from_depth, self.plausibility.gravity.body_axes)
        if not camera.depth_info and np.abs(color_from_depth - np.eye(4)).max() > 1e-4:
            raise SensorError(f"depth is not registered to colour, and has no camera_info of its own; publish it, or turn on {_REGISTER}")
        color, color_lens = self._read(camera.color, lambda: decode_color(pair.color), posed.color_info, camera.color_rectified)
        depth, depth_lens = self._read(
            camera.depth, lambda: unit.to_metres(depth_values(pair.depth)), posed.depth_info, camera.depth_rectified
        )
        view_from_color = rectification(posed.color_info, camera.color_rectified)
        view_from_depth = view_from_color @ color_from_depth @ rectification(posed.depth_info, camera.depth_rectified).T
        color, lens = undistort_color(color, color_lens, self._settings.image_size)
        depth = register_depth(depth, depth_lens, lens, view_from_depth)
        if posed.located:
            pose, map_from_odom = posed.located.map_from_camera @ view_from_color.T, posed.located.map_from_odom
        else:
            self._fixed_pose = upright_pose(depth, lens.intrinsics) if self._fixed_pose is None else self._fixed_pose
            pose, map_from_odom = self._fixed_pose, None
        return Frame(camera.name, pair.stamp, color, depth, lens.intrinsics, pose, map_from_odom)

    def _read(self, topic: str, decode: Callable[[], Array], info: Message, rectified: bool) -> tuple[Array, Lens]:
        try:
            lens = lens_of(info, rectified, image := decode())
        except SensorError as error:
            raise type(error)(f"the image on {topic} cannot be used: {error}") from None
        if self._settings.plausibility and (mismatch := size_mismatch(info, rectified)):
            raise ImplausibleError(f"the calibration in the camera_info of {topic} {mismatch}")
        return image, lens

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

    def _pose(self, pair: Pair, flush: bool) -> Posed:
        camera, color_info, depth_info = self.camera, self._color_info, self._depth_info
        if not (color_info and depth_info):
            raise NoTransformYetError(f"nothing has arrived on {camera.depth_info if color_info else camera.color_info}")
        color_frame = frame_of(pair.color) or frame_of(color_info) or frame_of(pair.depth)
        depth_frame = frame_of(pair.depth) or frame_of(depth_info) or color_frame
        frame = camera.frame or color_frame
        color_from_depth = np.reshape(camera.extrinsics, (4, 4)) if camera.extrinsics else np.eye(4)
        if depth_frame != color_frame and not camera.extrinsics:
            try:
                color_from_depth = self.tree.lookup(frame, depth_frame, pair.stamp)
            except NoTransformYetError as error:
                raise NoTransformYetError(f"depth is not registered to colour, and {error}; publish it, or turn on {_REGISTER}") from None
        if self._settings.fixed:
            return Posed(pair, color_info, depth_info, color_from_depth, None)
        if not frame:
            raise SensorError(f"the images name no frame; give one in the setting topics, or {_FIXED}")
        self._frame = frame
        try:
            located = self.tree.locate(self._settings.map_frame, frame, pair.stamp, flush)
        except NoPathError as error:
            # A camera that hangs on a moving link is not fixed.
            advice = f", or {_FIXED}" if self.tree.newest(frame, pair.stamp) is None else ""
            publish = "Otherwise publish" if "--map-frame" in str(error) else "Publish"
            raise NoTransformYetError(f"{error}. {publish} the missing transform{advice}") from None
        return Posed(pair, color_info, depth_info, color_from_depth, located)


_REGISTER = "the driver's depth registration"
_FIXED = "use fixed:=true (--fixed) for a camera that never moves"


def _between_optical_frames(color_from_depth: Pose, body_axes: bool) -> Pose:
    """Colour and depth look the same way, which shows whether either's frame has x forward. `body_axes` says that colour's has."""
    turned = inverse(BODY_FROM_OPTICAL) @ color_from_depth
    readings = [turned, turned @ BODY_FROM_OPTICAL] if body_axes else [color_from_depth, color_from_depth @ BODY_FROM_OPTICAL, turned]
    return next((pose for pose in readings if pose[2, 2] > 0.7), color_from_depth)
