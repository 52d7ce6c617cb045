"""The evaluation driver: replays each source into a store, scores the store, and saves the outcome."""

import logging
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count, product
from pathlib import Path
from typing import NamedTuple, Protocol

from scene_reasoning.config import Settings, checked
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.evaluation.cache import versions
from scene_reasoning.evaluation.captions import left_out
from scene_reasoning.evaluation.figures import TIMED, Target
from scene_reasoning.evaluation.outcome import Outcome, Row
from scene_reasoning.evaluation.parallel import spread
from scene_reasoning.evaluation.replaying import Feed, Timing, replay
from scene_reasoning.evaluation.scoring import Score
from scene_reasoning.memory import SceneMemory


class Trial(NamedTuple):
    """A source that is ready to be replayed and scored."""

    feed: Feed | None
    """None if there is nothing to replay."""
    score: Callable[[SceneMemory, Mapping[int, float], str], Score]
    """Takes the filled memory, the seconds that each snapshot took to process, and the answer engine."""
    cache_key: str = ""
    duration: int = 0
    """Nanoseconds of recording that `feed` gives."""


class Source(Protocol):
    """Frames with their truth: labelled bags, or a simulated scenario."""

    @property
    def name(self) -> str: ...

    def prepare(self, run: "Run", store: Path) -> Trial | None:
        """None if nothing can be scored, with the reasons in `run.errors`."""


class Job(NamedTuple):
    """One source through one captioner, and then through each answer engine."""

    source: Source
    settings: Settings
    engines: tuple[str, ...]
    store: Path
    given: bool = False
    """Whether the user named the store. If not, it does not exist yet."""
    progress: bool = False
    cache: bool = True


@dataclass
class Run:
    """What came of a job."""

    job: Job
    scores: dict[str, Score] = field(default_factory=dict)
    """By engine. Empty if the job failed."""
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    bags: list[Path] = field(default_factory=list)
    truth: Path | None = None


def plan(sources: Sequence[Source], settings: Settings, captioners: Sequence[str], engines: Sequence[str], folder: Path) -> Iterator[Job]:
    """A job for each source and captioner, each with a new store in `folder`."""
    for engine in engines:
        checked({"engine": engine})
    taken = {path.name for path in folder.glob("*")}
    for source, captioner in product(sources, captioners):
        chosen = checked(settings.model_dump(exclude_unset=True) | {"captioner": captioner})
        stem = re.sub(r"[^\w-]+", "_", f"{source.name[-50:]}-{captioner}")
        name = next(name for number in count(1) if (name := stem if number == 1 else f"{stem}-{number}") not in taken)
        taken.add(name)
        yield Job(source, chosen, tuple(engines), folder / name)


def evaluate(
    jobs: Sequence[Job],
    folder: Path,
    targets: Sequence[Target],
    workers: int = 1,
    scheduler: str = "",
    tell: Callable[[int, Run], object] = lambda *_: None,
) -> Outcome:
    """Runs the jobs and saves the outcome in `folder`. As each job ends, `tell` gets the number that have ended, and its run."""
    made, version, ended = datetime.now().astimezone().isoformat(timespec="seconds"), versions(), {}
    for index, run in spread(perform, jobs, workers, scheduler):
        died = f"The process that replayed {jobs[index].source.name} died. It may have run out of memory."
        ended[index] = run or Run(jobs[index], errors=[died])
        tell(len(ended), ended[index])
    runs = [ended[index] for index in range(len(jobs))]
    pairs = dict.fromkeys((job.settings.captioner, engine) for job in jobs for engine in job.engines)
    rows = [_row(run, engine, folder) for run in runs for engine in run.job.engines]
    totals = [_total([run for run in runs if run.job.settings.captioner == captioner], engine) for captioner, engine in pairs]
    notes = [note for run in runs for note in run.notes]
    if any(score.captions for run in runs for score in run.scores.values()):
        notes += [f"{name} is left out: {reason.rstrip('.')}." for name, reason in left_out().items()]
    outcome = Outcome(made=made, version=version, targets=list(targets), notes=list(dict.fromkeys(notes)), rows=rows, totals=totals)
    outcome.save(folder)
    return outcome


def perform(job: Job) -> Run:
    """A failure goes into the run's errors and is not raised, so that the other jobs go on."""
    run = Run(job)
    try:
        with _workplace(job) as store:
            if trial := job.source.prepare(run, store):
                _replay_and_score(run, trial, store)
    except SceneReasoningError as error:
        run.errors.append(str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("An unexpected failure:")
        run.errors.append(f"{job.source.name} failed with {type(error).__name__}: {error}")
    return run


def _replay_and_score(run: Run, trial: Trial, store: Path) -> None:
    job = run.job
    timing = replay(store, job.settings, trial.feed, trial.cache_key if job.cache else None) if trial.feed else Timing()
    if timing.cached:
        run.notes.append(f"Where the networks' outputs came from the cache, {', '.join(TIMED)} are left out. --no-cache measures them.")
    with SceneMemory(store, job.settings) as memory:
        run.scores = {engine: trial.score(memory, timing.processing, engine) for engine in job.engines}
    if timing.seconds is not None:
        for score in run.scores.values():
            score.tally.update(replay_ms=round(1000 * timing.seconds), replayed_ms=trial.duration // 1_000_000)


@contextmanager
def _workplace(job: Job) -> Iterator[Path]:
    """A new store is filled on the worker's own disk and then moved, since SQLite cannot work on a cluster's shared disk."""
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


def _row(run: Run, engine: str, folder: Path) -> Row:
    job, score = run.job, run.scores.get(engine)
    store = str(job.store) if job.given else os.path.relpath(job.store, folder)
    return Row(
        recording=job.source.name,
        captioner=job.settings.captioner,
        engine=engine,
        figures=score.figures() if score else {},
        counts=score.tally if score else {},
        errors=run.errors,
        mistakes=score.mistakes if score else [],
        bags=list(map(str, run.bags)),
        truth=str(run.truth) if run.truth else None,
        store=store if score else None,
        settings=job.settings.model_dump(mode="json") | {"engine": engine},
    )


def _total(runs: Sequence[Run], engine: str) -> Row:
    """Only totals have METEOR, which takes seconds to start. They have no timings if only some replays were timed."""
    total, scores = Score(), [run.scores[engine] for run in runs if run.scores]
    for score in scores:
        total.add(score)
    partly_timed = len({"replay_ms" in score.tally for score in scores}) > 1
    figures = {name: value for name, value in total.figures(meteor=True).items() if not (partly_timed and name in TIMED)}
    errors, captioner = [error for run in runs for error in run.errors], runs[0].job.settings.captioner
    return Row(recording=None, captioner=captioner, engine=engine, figures=figures, counts=total.tally, errors=errors)
