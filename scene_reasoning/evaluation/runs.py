"""One recording through one captioner: the job that a worker does."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from scene_reasoning.config import Settings, checked
from scene_reasoning.errors import SceneReasoningError, StoreError, TruthError
from scene_reasoning.evaluation.recordings import Recording, bags_of
from scene_reasoning.evaluation.replaying import Timing, catch_up, readable
from scene_reasoning.evaluation.scoring import Score, score_answers, score_detection, score_inventory
from scene_reasoning.evaluation.timeline import Span, Timeline, is_called, misfits
from scene_reasoning.evaluation.truth import Truth
from scene_reasoning.evaluation.truth_file import faulty, read_truth
from scene_reasoning.memory import SceneMemory


class Job(NamedTuple):
    recording: Recording
    settings: Settings
    engines: tuple[str, ...]
    store: Path
    given: bool = False
    """Whether the user named the store. If not, it does not exist yet."""
    progress: bool = False


@dataclass
class Run:
    job: Job
    scores: dict[str, Score] = field(default_factory=dict)
    """For each engine, or none if it failed."""
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    bags: list[Path] = field(default_factory=list)


def perform(job: Job) -> Run:
    """It never raises, so that the other recordings go on."""
    run = Run(job)
    try:
        _perform(run)
    except SceneReasoningError as error:
        run.errors.append(str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("An unexpected failure:")
        run.errors.append(f"{job.recording.name} failed with {type(error).__name__}: {error}")
    return run


def _perform(run: Run) -> None:
    job, (name, paths, file) = run.job, run.job.recording
    if file is None:
        lack = "has no truth.json or truth.yaml" if paths[0].exists() else "does not exist"
        raise TruthError(f"{paths[0]} {lack}. Name a truth file with --truth, or make one with --draft.")
    truth = read_truth(file)
    run.notes += [f"The labels of {name} are {truth.labels}."] if truth.labels else []
    run.bags = bags_of(paths or ([file.parent] if truth.visits else []), truth.visits)
    if not run.bags and not job.given:
        raise TruthError(f"{file} lists no `visits`. Give the bags to replay, or a store with --store.")
    truth = _narrowed(truth, run)
    if truth.visits or any(label.visit for label in truth.changes):
        # A visit is one time step, unless the user says otherwise.
        run.job = job = job._replace(settings=checked({"period": 0} | job.settings.model_dump(exclude_unset=True)))
    spans, faults = readable(run.bags, job.settings)
    run.errors += faults
    if run.bags and not spans:
        return
    began, ended = (spans[0].start, spans[-1].end) if spans else (0, 0)
    with _workplace(job) as store:
        with SceneMemory(store, job.settings, create=bool(spans)) as memory:
            if scene := memory.scene():
                began, ended = scene.began, ended or scene.snapshot.stamp
                if others := {change.engine for change in scene.changes} - {job.settings.captioner}:
                    raise StoreError(f"The captions in {store} are by {min(others)}. Give --captioner {min(others)}, or leave out --store.")
            elif not spans:
                raise StoreError(f"The store {store} holds nothing to score yet. Give the bags to replay.")
        if wrong := list(misfits(truth, run.bags, began, None if run.errors else ended)):
            raise faulty(file, wrong)
        timing = catch_up(store, spans, job.settings, job.progress) if spans else None
        _score(run, truth, store, spans, timing)


def _narrowed(truth: Truth, run: Run) -> Truth:
    """The first few visits may be scored alone. One that is left out before others is missing."""
    given = [any(is_called(bag, visit) for bag in run.bags) for visit in truth.visits]
    if strangers := [bag for bag in run.bags if truth.visits and not any(is_called(bag, visit) for visit in truth.visits)]:
        raise TruthError(f"{strangers[0]} is not among the visits of {run.job.recording.truth}: {', '.join(truth.visits)}.")
    count = max((number for number, there in enumerate(given, 1) if there), default=0)
    run.errors += [f"The visit {visit} has no bag." for visit, there in zip(truth.visits[:count], given, strict=False) if not there]
    if not (later := truth.visits[count:]):
        return truth
    run.notes.append(f"The labels of {', '.join(later)} are left out, since no bag was given for them.")
    kept = {key: [label for label in getattr(truth, key) if label.visit not in later] for key in ("changes", "questions")}
    kept["questions"] = [label for label in kept["questions"] if label.when is not None]
    if truth.objects_at is None or truth.moment(truth.objects_at) in later:
        truth = truth.model_copy(update={"objects": [], "complete": None})
    return truth.model_copy(update={key: labels for key, labels in kept.items() if key in truth.model_fields_set})


@contextmanager
def _workplace(job: Job) -> Iterator[Path]:
    """A new store is made on the worker's own disk, since SQLite cannot work on a cluster's shared one."""
    if job.given:
        yield job.store
        return
    with tempfile.TemporaryDirectory(prefix="scene_reasoning_") as scratch:
        store = Path(scratch, "store")
        try:
            yield store
        finally:
            if store.exists():
                shutil.move(store, job.store)


def _score(run: Run, truth: Truth, store: Path, spans: list[Span], timing: Timing | None) -> None:
    with SceneMemory(store, run.job.settings, create=False) as memory:
        history = list(memory.history())
        timeline = Timeline(history, spans, truth)
        common = score_detection(truth, timeline, timing.processing if timing else {}) if truth.labels_changes else Score()
        common.add(score_inventory(truth, timeline, memory))
        if timing and timing.seconds is not None:
            common.tally.update(
                replay_ms=round(1000 * timing.seconds), replayed_ms=sum(end - start for _, start, end in spans) // 1_000_000
            )
        else:
            held = "part of " if timing else ""
            run.notes.append(f"The store already held {held}{run.job.recording.name}, made with whatever version and settings it was then.")
        run.scores = {engine: Score().add(common).add(score_answers(truth, timeline, memory, engine)) for engine in run.job.engines}
