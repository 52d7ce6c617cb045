"""Counts the frames that were lost on the way here. A driver sends a camera_info with each image, which is small and seldom lost."""

from collections import deque

from scene_reasoning.scene.frame import SECOND

_DELAY = 5 * SECOND
"""A frame counts as lost once a camera_info this much later has come."""


class Losses:
    """Compares the slots of header time that had a camera_info with those that gave a pair of images."""

    def __init__(self, frame_rate: float) -> None:
        self._slot = round(SECOND / frame_rate)
        self._announced: deque[int] = deque()
        self._paired: deque[int] = deque(maxlen=2 + 4 * _DELAY // self._slot)
        self._last = 0
        self._is_fast = False
        """Whether the camera has a frame for every slot."""
        self.count = 0

    def announce(self, stamp: int) -> None:
        slot, gap, self._last = stamp // self._slot, stamp - self._last, stamp
        self._is_fast |= 0 < gap < 0.9 * self._slot
        if abs(gap) > _DELAY:
            self._announced.clear()
        if not self._announced or slot > self._announced[-1]:
            # A full transport loses even a camera_info.
            self._announced.extend(range(self._announced[-1] + 1 if self._announced and self._is_fast else slot, slot + 1))
        while (slot - self._announced[0]) * self._slot > _DELAY:
            self._settle()

    def flush(self) -> None:
        """After a silence. Only the latest images may still be on their way."""
        while len(self._announced) > 1:
            self._settle()

    def pair(self, stamp: int) -> None:
        """Images come in order, so an earlier slot that has no pair by now never will."""
        self._paired.append(slot := stamp // self._slot)
        while len(self._announced) > 1 and self._announced[0] < slot:
            self._settle()

    def _settle(self) -> None:
        slot = self._announced.popleft()
        # Images usually start a little after the camera_info.
        self.count += bool(self._paired) and slot > self._paired[0] and slot not in self._paired
