"""Pairs one camera's colour and depth images and thins them to the frame rate, before anything is decoded.

Every choice follows from header times alone, so it is the same however the two streams interleave on the way here.
"""

from collections import deque
from typing import NamedTuple

from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sensors.messages import Message, stamp_of

_QUEUE = 32
_TOGETHER = SECOND // 125
"""Images this close were exposed together, so a closer one is not worth waiting for."""
RESTART = SECOND
"""An image this much older than the one before means that time began again, as in a looping bag."""


class Pair(NamedTuple):
    stamp: int
    """The depth image's, since geometry needs the pose more than colour does."""
    color: Message
    depth: Message


class Pairing:
    def __init__(self, frame_rate: float, max_skew: float) -> None:
        self._slot = round(SECOND / frame_rate)
        self._max_skew = round(max_skew * SECOND)
        self._colors: deque[tuple[int, Message]] = deque(maxlen=_QUEUE)
        self._depths: deque[tuple[int, Message]] = deque(maxlen=_QUEUE)
        self._last_depth = -1
        self._next_slot = 0
        self.restarts = 0
        self.repeats = 0
        """How many depth images in a row had the stamp of the one before."""
        self.skew: int | None = None
        """How far the nearest colour image was from the last depth image, if that was too far."""

    def add_color(self, message: Message) -> None:
        # One Kinect v1 driver leaves the colour header empty.
        stamp = stamp_of(message) or max(self._last_depth, 0)
        if self._colors and stamp < self._colors[-1][0] - RESTART:
            self._colors.clear()
        if not self._colors or stamp > self._colors[-1][0]:
            self._colors.append((stamp, message))

    def add_depth(self, message: Message) -> None:
        stamp = stamp_of(message)
        if stamp < self._last_depth - RESTART:
            self._depths.clear()
            if self._colors and self._colors[0][0] > stamp + RESTART:
                self._colors.clear()
            self._last_depth, self._next_slot = -1, 0
            self.restarts += 1
        self.repeats = self.repeats + 1 if stamp == self._last_depth else 0
        if stamp > self._last_depth:
            if len(self._depths) == _QUEUE and self._colors:
                self.skew = self._last_depth - self._colors[-1][0]
            self._last_depth = stamp
            self._depths.append((stamp, message))

    def pairs(self, flush: bool = False) -> list[Pair]:
        """The first pair of each slot of time. With `flush`, it does not wait for a closer colour image."""
        pairs = []
        while self._depths:
            stamp, depth = self._depths[0]
            if stamp >= self._next_slot:
                match = self._match(stamp, flush)
                if match is None:
                    break
                self.skew = abs(match[0] - stamp) if abs(match[0] - stamp) > self._max_skew else None
                if self.skew is None:
                    pairs.append(Pair(stamp, match[1], depth))
                    self._next_slot = (stamp // self._slot + 1) * self._slot
            self._depths.popleft()
            while len(self._colors) > 1 and self._colors[1][0] < stamp - _TOGETHER:
                self._colors.popleft()
        return pairs

    @property
    def horizon(self) -> int:
        """No pair will come with an earlier stamp."""
        return self._depths[0][0] if self._depths else max(self._last_depth + 1, self._next_slot)

    def _match(self, stamp: int, flush: bool) -> tuple[int, Message] | None:
        before = None
        for color in self._colors:
            if color[0] >= stamp - min(_TOGETHER, self._max_skew):
                return color if before is None or color[0] - stamp < stamp - before[0] else before
            before = color
        if flush and before:
            self.skew = stamp - before[0] if stamp - before[0] > self._max_skew else None
            return before if self.skew is None else None
        return None
