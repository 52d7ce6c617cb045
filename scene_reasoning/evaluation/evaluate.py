"""Recordings through each captioner and engine, to an outcome that is saved with what it was made by."""

import os
import platform
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from importlib.metadata import version
from itertools import count, product
from pathlib import Path

import scene_reasoning
from scene_reasoning.config import Settings, checked
from scene_reasoning.evaluation.captions import left_out
from scene_reasoning.evaluation.figures import figures
from scene_reasoning.evaluation.outcome import Outcome, Row
from scene_reasoning.evaluation.parallel import spread
from scene_reasoning.evaluation.recordings import Recording
from scene_reasoning.evaluation.results import fingerprint
from scene_reasoning.evaluation.runs import Job, Run, perform
from scene_reasoning.evaluation.scoring import Score
from scene_reasoning.evaluation.suite import Target


def plan(
    recordings: Sequence[Recording], settings: Settings, captioners: Sequence[str], engines: Sequence[str], folder: Path
) -> Iterator[Job]:
    """A job for each recording and captioner, each with a store of its own. Those of an earlier evaluation are left alone."""
    for engine in engines:
        checked({"engine": engine})
    taken = {path.name for path in folder.glob("*")}
    for recording, captioner in product(recordings, captioners):
        chosen = checked(settings.model_dump(exclude_unset=True) | {"captioner": captioner})
        stem = re.sub(r"[^\w-]+", "_", f"{recording.name[-50:]}-{captioner}")
        name = next(name for number in count(1) if (name := stem if number == 1 else f"{stem}-{number}") not in taken)
        taken.add(name)
        yield Job(recording, chosen, tuple(engines), folder / name)


def evaluate(
    jobs: Sequence[Job], folder: Path, targets: Sequence[Target], workers: int, scheduler: str, tell: Callable[[int, Run], object]
) -> Outcome:
    """`tell` hears of each run as it ends, with the number that have ended."""
    made, versions, ended = datetime.now().astimezone().isoformat(timespec="seconds"), _versions(), {}
    for index, run in spread(perform, jobs, workers, scheduler):
        died = f"The process that replayed {jobs[index].recording.name} died. It may have run out of memory."
        ended[index] = run or Run(jobs[index], errors=[died])
        tell(len(ended), ended[index])
    runs = [ended[index] for index in range(len(jobs))]
    pairs = dict.fromkeys((job.settings.captioner, engine) for job in jobs for engine in job.engines)
    rows = [_row(run, engine, folder) for run in runs for engine in run.job.engines]
    totals = [_total([run for run in runs if run.job.settings.captioner == captioner], engine) for captioner, engine in pairs]
    notes = [note for run in runs for note in run.notes]
    if any(score.captions for run in runs for score in run.scores.values()):
        notes += [f"{name} is left out: {reason.rstrip('.')}." for name, reason in left_out().items()]
    outcome = Outcome(made=made, version=versions, targets=list(targets), notes=list(dict.fromkeys(notes)), rows=rows, totals=totals)
    outcome.save(folder)
    return outcome


def _versions() -> dict[str, str]:
    """`code` is a hash of the package's files, the shipped weights among them."""
    own = {"scene_reasoning": version("scene_reasoning"), "code": fingerprint(Path(scene_reasoning.__file__).parent)}
    libraries = {name: version(name) for name in ("torch", "transformers", "numpy")}
    return own | libraries | {"python": platform.python_version(), "platform": platform.platform()}


def _row(run: Run, engine: str, folder: Path) -> Row:
    job, score = run.job, run.scores.get(engine)
    store = str(job.store) if job.given else os.path.relpath(job.store, folder)
    return Row(
        recording=job.recording.name,
        captioner=job.settings.captioner,
        engine=engine,
        figures=figures(score, meteor=False) if score else {},
        counts=+score.tally if score else {},
        errors=run.errors,
        mistakes=score.mistakes if score else [],
        bags=list(map(str, run.bags)),
        truth=str(job.recording.truth) if job.recording.truth else None,
        store=store if score else None,
        settings=job.settings.model_dump(mode="json") | {"engine": engine},
    )


def _total(runs: Sequence[Run], engine: str) -> Row:
    """METEOR takes seconds to start, so only totals have it."""
    score = Score()
    for run in runs:
        score.add(run.scores.get(engine, Score()))
    errors, captioner = [error for run in runs for error in run.errors], runs[0].job.settings.captioner
    return Row(recording=None, captioner=captioner, engine=engine, figures=figures(score, meteor=True), counts=+score.tally, errors=errors)
