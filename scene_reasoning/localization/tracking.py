"""Whether the reported poses still belong to the stored map. While nobody looked, SLAM may have restarted with another origin."""

import math
from dataclasses import dataclass, field

from scene_reasoning.scene.frame import SECOND, Frame

GAP = 5 * SECOND
STRIDE, FASTEST = 0.5, 3.0
"""A camera that has moved more than this many metres, plus this many a second, did not drive there."""


@dataclass
class TrackingState:
    anchor: int = 0
    """The last keyframe before the poses broke off, or 0 once a view has fitted one of those. Later keyframes are on trial."""
    lost: bool = False
    """Something shows that the origin may be another, so nothing new is stored."""
    steady: bool = False
    """Whether the odometry came through the break without a jump."""
    sweep: int = 0
    """The keyframe at which the search through the whole map goes on."""
    last: dict[str, tuple[int, list[float]]] = field(default_factory=dict)
    """Each camera's last time and position."""

    def follow(self, frame: Frame, keyframe: int, opens_step: bool, jumped: bool, carried: bool) -> bool:
        """Notes a frame that comes after a keyframe, and tells whether the poses broke off before it.

        `jumped` is whether the map jumped against the odometry, and `carried` whether that could carry the world across.
        """
        position = frame.map_from_camera[:3, 3].tolist()
        stamp, before = self.last.get(frame.camera, (frame.stamp - GAP * opens_step, position))
        self.last[frame.camera] = int(frame.stamp), position
        paused = frame.stamp - stamp >= GAP
        if not (jumped or paused or math.dist(position, before) > STRIDE + FASTEST * (frame.stamp - stamp) / SECOND):
            return False
        # A trial that has lasted through a whole outing ends in its favour, or a second floor would be on trial for ever.
        if not self.anchor or (paused and opens_step):
            self.anchor, self.sweep = keyframe, 0
        self.lost |= bool(self.anchor) and jumped and not carried
        self.steady = frame.map_from_odom is not None and not jumped
        return True

    def contradicted(self) -> None:
        self.lost |= bool(self.anchor) and not self.steady

    def clear(self) -> None:
        self.anchor, self.lost, self.sweep = 0, False, 0
