"""Feeds frames to a store, through the cache of network outputs, and times it."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError, StoreError
from scene_reasoning.evaluation.cache import outputs_file, versions
from scene_reasoning.evaluation.timeline import Span
from scene_reasoning.files import write_whole
from scene_reasoning.memory import SceneMemory
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Step
from scene_reasoning.sensors import check_bag, read_frames

Feed: TypeAlias = Callable[[SceneMemory], Iterable[object]]
"""Gives a memory its frames and has it process them, as the result is iterated."""
_MADE_BY = "code-hash"
"""A file in each store that was filled here, with the hash of the package that filled it."""


class Timing(NamedTuple):
    seconds: float | None = None
    """Of the whole replay, with the loading of models. None if the store held a part already, or the cache was read."""
    processing: Mapping[int, float] = {}
    """Seconds from each snapshot's close to its captions."""
    cached: bool = False
    """Whether outputs were read from the cache, in which case nothing was timed."""


class _TimedMemory(SceneMemory):
    processing: dict[int, float]

    def process(self) -> Iterator[Step]:
        started = time.monotonic()
        for step in super().process():
            self.processing[step.snapshot.id] = time.monotonic() - started
            yield step
            started = time.monotonic()

    def holds_whole(self, span: Span) -> bool:
        # The `frame_rate` setting may have skipped a bag's last images.
        slack = (1 / self.settings.frame_rate + self.settings.max_skew) * SECOND
        reaches = (scene := self.scene()) is not None and span.end <= scene.snapshot.stamp + slack
        return reaches and self._snapshots.offset_of(next(read_frames(span.bag, self.settings))) is not None


def replay(store: Path, settings: Settings, feed: Feed, cache_key: str | None) -> Timing:
    """A recording's first replay only writes to the cache, so that its timing is true. With no key, the cache is not used."""
    from scene_reasoning.perception.backends.cached import cached_models

    try:
        file = outputs_file(cache_key, settings.captioner) if cache_key else None
    except OSError as error:
        logging.getLogger(__name__).warning("The networks' outputs are not cached: %s. Set ROS_HOME to a writable folder.", error)
        file = None
    warm = file is not None and file.exists()
    with closing(_TimedMemory(store, settings, models=partial(cached_models, file, reuse=warm) if file else None)) as memory:
        started, fresh, memory.processing = time.monotonic(), memory.latest() is None, {}
        if fresh:
            write_whole(store / _MADE_BY, versions()["code"])
        try:
            for _ in feed(memory):
                pass
        except sqlite3.Error as error:
            if file is None:
                raise
            raise StoreError(f"Cannot use the cache {file}: {error}. Delete that file, or give --no-cache.") from error
        return Timing(cached=True) if warm else Timing(time.monotonic() - started if fresh else None, memory.processing)


def refuse_stale(store: Path) -> None:
    """Bags that a store holds are not replayed again, so after an edit to the code its score would be that of the old code."""
    if (file := store / _MADE_BY).is_file() and file.read_text(encoding="utf-8") != versions()["code"]:
        advice = "Name a new store to replay the bags with this one, or give --truth and no bags to score the store as it is."
        raise StoreError(f"{store} was filled by another version of the code. {advice}")


def readable(bags: Sequence[Path], settings: Settings) -> tuple[list[Span], list[str]]:
    """The bags that give frames, oldest first, and what is wrong with the others."""
    spans, errors = [], []
    for bag in bags:
        try:
            spans.append(Span(bag, *check_bag(bag, settings)))
        except SensorError as error:
            errors.append(str(error))
    return sorted(spans, key=lambda span: span.start), errors


def bag_feed(store: Path, spans: Sequence[Span], settings: Settings, progress: bool) -> Feed | None:
    """None if the store holds all of the bags already."""
    with closing(_TimedMemory(store, settings)) as memory:
        held = all(map(memory.holds_whole, spans))
    return None if held else lambda memory: memory.replay([span.bag for span in spans], progress)


def replay_all(store: Path, bags: Sequence[Path], settings: Settings, progress: bool, cache: bool = False) -> None:
    """Every bag must be readable."""
    spans, errors = readable(bags, settings)
    if errors:
        raise SensorError("\n".join(errors))
    if feed := bag_feed(store, spans, settings, progress):
        replay(store, settings, feed, str(spans[0].bag) if cache else None)
