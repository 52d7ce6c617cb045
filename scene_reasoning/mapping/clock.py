"""Puts frames on the history's timeline, which only goes forward, whatever the cameras' clock does."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from scene_reasoning.localization.tracking import REBOOT
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.store.snapshots import Snapshots

LATE = SECOND
"""A frame that is more than this behind the one before is a step of the clock, or a stray."""
LEAP = 300 * SECOND
"""A frame that is more than this ahead waits for the next one to confirm it."""
YEAR = 365 * 86400 * SECOND
STEPPED_BACK = "The clock stepped back. The history goes on in order, with times {:.0f} s later than the images' stamps."


class Timed(NamedTuple):
    """A frame whose stamp is history time: its header time plus an offset."""

    frame: Frame
    offset: int


class Clock:
    """Leaves out stray stamps, and continues the history after a clock that stepped back."""

    def __init__(self, snapshots: Snapshots, warn: Callable[[str], None]) -> None:
        self._snapshots, self._warn = snapshots, warn
        latest = snapshots.latest()
        self._offset = snapshots.clock_offset()
        self._reach = snapshots.get(latest).stamp if latest else None
        """The latest history time so far."""
        self._last: int | None = None
        """The header time of the last frame that this run accepted."""
        self._held: list[tuple[Frame, bool]] = []

    def add(self, frame: Frame, live: bool) -> list[Timed]:
        """The frames that are due. Unless they are `live`, frames that the store holds already get the times that they had then."""
        due = []
        if self._held:
            stamp, last = self._held[0][0].stamp, self._expected
            returned = self._last is not None and stamp < self._last - LATE <= frame.stamp
            if returned or frame.stamp < stamp - (LEAP if last is None else LATE):
                self._drop()
            elif frame.stamp < stamp + LATE and all(frame.camera != one.camera for one, _ in self._held):
                # One computer stamps several cameras, so they do not confirm each other.
                self._held.append((frame, live))
                return []
            else:
                due = self._release()
        if (last := self._expected) is not None and last - LATE <= frame.stamp <= last + LEAP:
            return [*due, self._timed(frame, live)]
        self._held = [(frame, live)]
        return due

    def flush(self, in_step: bool) -> list[Timed]:
        """Decides on the frames that nothing has confirmed, as a step closes. `in_step` is whether other frames came in that step."""
        if self._held and (last := self._expected) is not None:
            stamp = self._held[0][0].stamp
            if stamp > max(last, self._reach or 0) + YEAR or (in_step and stamp < last):
                self._drop()
        return self._release()

    def restart(self) -> None:
        """Before another recording, whose times need not follow on from the last."""
        self._last = None

    @property
    def _expected(self) -> int | None:
        return self._last if self._last is not None or self._reach is None else self._reach - self._offset

    def _drop(self) -> None:
        stamp, self._held = self._held[0][0].stamp, []
        self._warn(f"A frame stamped {stamp / SECOND:.0f} s was left out, since the frames around it have other times. Check the clock.")

    def _release(self) -> list[Timed]:
        held, self._held = self._held, []
        return [self._timed(*one) for one in held]

    def _timed(self, frame: Frame, live: bool) -> Timed:
        if self._reach is not None and (self._last is None or not self._last - LATE <= frame.stamp <= self._last + LEAP):
            self._offset = self._offset_for(frame, live, self._reach)
        self._last, stamp = int(frame.stamp), int(frame.stamp) + self._offset
        self._reach = max(self._reach or 0, stamp)
        return Timed(replace(frame, stamp=stamp) if self._offset else frame, self._offset)

    def _offset_for(self, frame: Frame, live: bool, reach: int) -> int:
        """For the first frame of a run, and after each break in header time."""
        if not live and (known := self._snapshots.offset_of(frame)) is not None:
            return known
        if frame.stamp > reach:
            return 0
        rereading = not live and self._last is not None and self._last < frame.stamp
        if rereading or frame.stamp + self._offset >= reach - LATE:
            return self._offset
        # A restart may have come with it, so the step counts as a pause that is long enough for one.
        return reach + REBOOT - int(frame.stamp)
