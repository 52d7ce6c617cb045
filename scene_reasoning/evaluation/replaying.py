"""Brings a store up to date with some bags, and times it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.evaluation.recordings import bags_of
from scene_reasoning.evaluation.timeline import Span
from scene_reasoning.memory import SceneMemory
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Step
from scene_reasoning.sensors import check_bag, read_frames


class Timing(NamedTuple):
    seconds: float | None
    """Of the whole replay, with the loading of models. None if the store held a part already."""
    processing: dict[int, float]
    """Seconds from each snapshot's close to its captions."""


class _TimedMemory(SceneMemory):
    def __init__(self, store: Path, settings: Settings) -> None:
        super().__init__(store, settings)
        self.processing: dict[int, float] = {}

    def process(self) -> Iterator[Step]:
        started = time.monotonic()
        for step in super().process():
            self.processing[step.snapshot.id] = time.monotonic() - started
            yield step
            started = time.monotonic()

    def holds_whole(self, span: Span) -> bool:
        # A bag's last images may have been thinned out.
        slack = (1 / self.settings.frame_rate + self.settings.max_skew) * SECOND
        reaches = (scene := self.scene()) is not None and span.end <= scene.snapshot.stamp + slack
        return reaches and self._snapshots.began_with(next(read_frames(span.bag, self.settings)))


def readable(bags: Sequence[Path], settings: Settings) -> tuple[list[Span], list[str]]:
    """The bags that give frames, oldest first, and what is wrong with the others."""
    spans, errors = [], []
    for bag in bags:
        try:
            spans.append(Span(bag, *check_bag(bag, settings)))
        except SensorError as error:
            errors.append(str(error))
    return sorted(spans, key=lambda span: span.start), errors


def catch_up(store: Path, spans: Sequence[Span], settings: Settings, progress: bool) -> Timing | None:
    """None if the store holds all of the bags already, in which case no model is loaded."""
    with closing(_TimedMemory(store, settings)) as memory:
        if all(map(memory.holds_whole, spans)):
            return None
        started, fresh = time.monotonic(), memory.latest() is None
        for _ in memory.replay([span.bag for span in spans], progress):
            pass
        return Timing(time.monotonic() - started if fresh else None, memory.processing)


def replay_all(store: Path, paths: Sequence[Path], settings: Settings, progress: bool) -> None:
    """Every bag must be readable."""
    spans, errors = readable(bags_of(paths), settings)
    if errors:
        raise SensorError("\n".join(errors))
    catch_up(store, spans, settings, progress)
