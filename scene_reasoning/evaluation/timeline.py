"""Where the times and visits of a truth file fall among a store's snapshots."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from scene_reasoning.evaluation.truth import Moment, Truth
from scene_reasoning.evaluation.truth_file import Place
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Step

_EPOCH_TIME = 1e9
"""A time of at least this many seconds is a header time. A smaller one counts from the first frame."""
_PAUSE = 5 * SECOND
"""A longer gap between two steps is a pause in the recording, and does not count as recorded time."""


class Span(NamedTuple):
    """A bag's header times."""

    bag: Path
    start: int
    end: int


def is_called(bag: Path, visit: str) -> bool:
    return visit in (bag.name, bag.stem)


def stamp_of(seconds: float, began: int) -> int:
    return round(seconds * SECOND) + (0 if seconds >= _EPOCH_TIME else began)


def elapsed(nanoseconds: int) -> str:
    """A duration as a truth file writes it: 1:15.5, or 2:01:15.5."""
    minutes, tenths = divmod(nanoseconds * 10 // SECOND, 600)
    return (f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)) + f":{tenths / 10:04.1f}"


def misfits(truth: Truth, bags: Sequence[Path], began: int, ended: int | None) -> Iterator[tuple[Place, str]]:
    """The labels whose visit is not exactly one bag, or whose time lies outside the recording. Times pass if `ended` is None."""
    until = None if truth.until is None else truth.moment(truth.until)
    for place, moment in truth.moments():
        if isinstance(moment, str):
            count = sum(is_called(bag, moment) for bag in bags)
            if count > 1:
                yield place, f"{count} bags are called '{moment}'. Rename them, or give a time"
            elif not count and moment not in truth.visits:
                known = ", ".join(truth.visits or [bag.name for bag in bags])
                yield place, f"'{moment}' is not one of the bags, {known}" if known else f"'{moment}' names a bag, so give the bags too"
        elif ended is not None:
            stamp, slack = stamp_of(moment, began), truth.tolerance * SECOND
            unscored = place == ("until",) or (isinstance(until, float) and stamp > stamp_of(until, began))
            if stamp < began - slack or (stamp > ended + slack and not unscored):
                yield (
                    place,
                    f"it lies outside the recording, which begins at header time {began / SECOND:.1f} and lasts {elapsed(ended - began)}",
                )


class Timeline:
    """The steps that are scored: those of the given bags, or all if none is given, up to the truth's `until`."""

    def __init__(self, history: Sequence[Step], spans: Sequence[Span], truth: Truth) -> None:
        self.began, self._spans = history[0].snapshot.start, spans
        self.steps = [step for step in history if not spans or any(span.start <= step.snapshot.start <= span.end for span in spans)]
        self._starts, self._last = [step.snapshot.start for step in self.steps], None
        if truth.until is not None and (last := self.at(truth.moment(truth.until))):
            self._last = last.snapshot.stamp
            self.steps = [step for step in self.steps if step.snapshot.stamp <= self._last]
            self._starts = self._starts[: len(self.steps)]

    def span(self, moment: Moment) -> tuple[int, int] | None:
        """None for a bag that could not be read."""
        if isinstance(moment, str):
            return next(((span.start, span.end) for span in self._spans if is_called(span.bag, moment)), None)
        return stamp_of(moment, self.began), stamp_of(moment, self.began)

    def covers(self, moment: Moment | None) -> bool:
        span = None if moment is None else self.span(moment)
        return span is None or self._last is None or span[0] <= self._last

    def at(self, moment: Moment | None) -> Step | None:
        """The step that was open at a time, a visit's last step, or by default the very last."""
        if moment is None:
            return self.steps[-1]
        return self.steps[max(bisect_right(self._starts, span[1]) - 1, 0)] if (span := self.span(moment)) else None

    def before(self, moment: Moment) -> Step | None:
        """The last step that closed before a time or a visit."""
        span = self.span(moment)
        count = bisect_left(self.steps, span[0], key=lambda step: step.snapshot.stamp) if span else 0
        return self.steps[count - 1] if count else None

    @property
    def duration(self) -> int:
        """The time recorded, without the pauses between visits."""
        gaps = (later.snapshot.start - earlier.snapshot.stamp for earlier, later in pairwise(self.steps))
        return sum(step.snapshot.stamp - step.snapshot.start for step in self.steps) + sum(gap for gap in gaps if gap <= _PAUSE)
