"""The first inventory of a place, beside segmenting and naming everything, and a second visit with nothing changed."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from scene_reasoning.bench.figures import Figure, Figures, seconds
from scene_reasoning.bench.inputs import Input, step
from scene_reasoning.config import Settings
from scene_reasoning.geometry.view import View
from scene_reasoning.memory import SceneMemory
from scene_reasoning.scene.frame import SECOND, Array, Frame
from scene_reasoning.scene.keyframe import Glance
from scene_reasoning.scene.transforms import transform
from scene_reasoning.sensors import read_frames
from scene_reasoning.store.database import Database
from scene_reasoning.store.keyframe_cache import KeyframeCache
from scene_reasoning.store.snapshots import Snapshots

GRID, LEAST_SCORE, LEAST_STABILITY = 32, 0.88, 0.95
"""The defaults of Segment Anything's automatic masks."""
SAMPLED = 12
"""The baseline is timed on one keyframe in so many."""
KNOWN = 0.9


def inventory(given: Input) -> Figures:
    store, run = given.inventory
    with given.memory(store) as memory:
        found = len(memory.objects())
    views = _keyframes(store, given.settings)
    yield Figure(f"{found} objects from {len(views)} keyframes, by `replay` from a cold start", run.seconds, "s", most=90)
    yield Figure("its peak memory", run.gigabytes, "GB")
    if views:
        sample = views[min(SAMPLED, len(views)) // 2 :: SAMPLED]
        baseline = _everything(sample, given.settings) * len(views) / len(sample)
        yield Figure(f"a {GRID}x{GRID} grid of prompts and a name for each mask, timed on {len(sample)} of them and scaled", baseline, "s")
        yield Figure("faster than that", baseline / run.seconds, "times", least=10)


def revisit(given: Input) -> Figures:
    """A recording's second visit may go to new places. So the frames that do not get a run too, and so does a third pass."""
    if len(given.bags) < 2:
        return
    frames, first = list(read_frames(given.bags[1], given.settings)), given.inventory[0]
    interval = (frames[-1].stamp - frames[0].stamp) / SECOND / max(1, len(frames) - 1)
    glances = [Glance(view.pose, view.intrinsics, view.depth) for view in _keyframes(first, given.settings)]
    shares = [_share_seen(frame, glances, given.settings) for frame in frames]
    yield Figure("of the second visit's surfaces, the first saw", 100 * float(np.mean(shares)), "%")
    known = [frame for frame, share in zip(frames, shares, strict=True) if share >= KNOWN]
    if 0 < len(known) < len(frames):
        with given.memory(given.copy(first), period=0.0) as memory:
            yield _pace(f"its frames of which the first saw {KNOWN:.0%}", memory, known, len(known) * interval)
    with given.memory(given.copy(first), period=0.0) as memory:
        yield _pace("the whole second visit", memory, frames, len(frames) * interval)
        stored, later = {(key.camera, key.stamp) for key in memory.keyframes()}, frames[-1].stamp - frames[0].stamp + 3600 * SECOND
        if others := [replace(frame, stamp=frame.stamp + later) for frame in frames if (frame.camera, frame.stamp) not in stored]:
            yield _pace("then again, by the frames that it did not keep", memory, others, len(others) * interval)


def _pace(name: str, memory: SceneMemory, frames: Sequence[Frame], lasting: float) -> Figure:
    memory.claim("captioning")
    objects, changes, taken = len(memory.objects()), len(memory.changes()), seconds(step, memory, frames)
    found = f"{len(memory.objects()) - objects} more objects, {len(memory.changes()) - changes} changes"
    return Figure(f"{name} ({len(frames)} frames in {taken:.1f} s; {found}), against real time", lasting / taken, "times", least=2)


def _share_seen(frame: Frame, earlier: Sequence[Glance], settings: Settings) -> float:
    """Of a frame's surfaces, to within the error of its pose."""
    points = transform(frame.map_from_camera, View(frame, frame.map_from_camera, settings.max_range).sample)
    return float(np.any([np.abs(one.gaps(points, 0.08, 0.05)) < 1 for one in earlier], axis=0).mean()) if len(points) and earlier else 0.0


def _keyframes(store: Path, settings: Settings) -> list[View]:
    with closing(Database(store, create=False)) as database:
        snapshots = Snapshots(database)
        return list(map(KeyframeCache(snapshots, settings.max_range).view, snapshots.stored(0, snapshots.latest() or 0)))


def _everything(views: Sequence[View], settings: Settings) -> float:
    """The seconds that the product's own two networks take, once loaded. Nothing is lifted to 3D, aligned or joined."""
    from scene_reasoning.objects.perceiver import NEAR
    from scene_reasoning.perception.backends.loading import load_models
    from scene_reasoning.perception.masks import Candidate, distinct
    from scene_reasoning.perception.models import Crop, Window

    segmenter, encoder = load_models(settings)

    def look(view: View) -> None:
        features = segmenter.encode(Window(view, 0, 0, *view.shape[::-1]))
        grid: Array = (np.indices((GRID, GRID)).transpose(1, 2, 0) + 0.5) / GRID * view.shape
        masks = (one for row in grid for one in segmenter.around(features, row, view.shape))
        kept = distinct([Candidate(*one, ["point"]) for one in masks if one.score >= LEAST_SCORE and one.stability >= LEAST_STABILITY])
        if kept:
            encoder.embed([Crop(view, one.mask, NEAR) for one in kept])

    return sum(seconds(look, view) for view in views)
