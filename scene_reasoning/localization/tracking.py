"""The tracking state: whether the reported poses are known to belong to the stored map."""

import math
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from scene_reasoning.scene.frame import SECOND, Frame

PAUSE = 5 * SECOND
"""After this long without a frame, SLAM may have restarted with another origin."""
REBOOT = 30 * SECOND
"""A shorter pause is unlikely to hide a second restart, while the poses are still unverified from an earlier break."""
STRIDE, FASTEST = 0.5, 3.0
"""A camera that has moved more than this many metres, plus this many a second, did not drive there."""


class TrackingState(Enum):
    TRACKING = "tracking"
    """The poses have been continuous since a view last fitted the stored map."""
    RESUMED = "resumed"
    """There was a break, but the odometry shows no sign of a restart."""
    UNVERIFIED = "unverified"
    """There was a break, and there is no odometry to judge it by."""
    LOST = "lost"
    """Something shows that the map frame has another origin. Nothing new is stored."""


class Event(Enum):
    BREAK = "a pause or a leap, with map -> odom unchanged"
    JUMP = "a jump of map -> odom, with smooth odometry"
    BLIND_BREAK = "a pause or a leap, without odometry"
    RESET = "a jump of map -> odom during a pause or a leap"
    CONTRADICTION = "a view contradicts the stored map"
    RECOGNITION = "a view fits a keyframe from before the break"


_T, _R, _U, _L = TrackingState
# fmt: off
TRANSITIONS = {event: dict(zip(TrackingState, row, strict=True)) for event, *row in (
    # From:               TRACKING, RESUMED, UNVERIFIED, LOST
    (Event.BREAK,         _R, _R, _R, _L),
    (Event.JUMP,          _R, _R, _U, _L),
    (Event.BLIND_BREAK,   _U, _U, _U, _L),
    (Event.RESET,         _L, _L, _L, _L),
    (Event.CONTRADICTION, _T, _R, _L, _L),
    (Event.RECOGNITION,   _T, _T, _T, _T),
)}
# fmt: on


@dataclass
class Tracking:
    """The tracking state, and the breaks in each camera's poses that change it."""

    state: TrackingState = TrackingState.TRACKING
    trusted: int = 0
    """The last keyframe before the break, or 0 while tracking. Later keyframes cannot verify a pose."""
    last: dict[str, tuple[int, list[float]]] = field(default_factory=dict)
    """Each camera's last stamp and position in the map."""

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Tracking":
        last = {camera: (one["stamp"], one["position"]) for camera, one in stored["last"].items()}
        return cls(TrackingState(stored["state"]), stored["trusted"], last)

    def stored(self) -> dict[str, Any]:
        last = {camera: {"stamp": stamp, "position": position} for camera, (stamp, position) in self.last.items()}
        return {"state": self.state.value, "trusted": self.trusted, "last": last}

    @property
    def verified(self) -> bool:
        return self.state is TrackingState.TRACKING

    def apply(self, event: Event) -> None:
        self.state = TRANSITIONS[event][self.state]
        if self.verified:
            self.trusted = 0

    def follow(self, frame: Frame, keyframe: int, opens_step: bool, jump: Event | None) -> Event | None:
        """Notes a frame that comes after a keyframe, with any jump of the map before it. Returns the break in the poses, if any."""
        position = frame.map_from_camera[:3, 3].tolist()
        stamp, before = self.last.get(frame.camera, (frame.stamp - REBOOT * opens_step, position))
        self.last[frame.camera] = int(frame.stamp), position
        gap = frame.stamp - stamp
        paused = gap >= (PAUSE if self.verified else REBOOT)
        if not keyframe or not (jump or paused or is_leap(math.dist(position, before), gap)):
            return None
        # What an earlier outing stored counts as the map, even if it was never verified. Otherwise a second floor never would.
        if self.verified or (paused and opens_step):
            self.trusted = keyframe
        self.apply(event := jump or (Event.BLIND_BREAK if frame.map_from_odom is None else Event.BREAK))
        return event


def is_leap(metres: float, nanoseconds: int) -> bool:
    return metres > STRIDE + FASTEST * nanoseconds / SECOND
