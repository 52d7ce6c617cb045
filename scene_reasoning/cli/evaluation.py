"""`eval`: recordings against their truth."""

import argparse
import math
import os
import shlex
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from scene_reasoning.cli.options import READING, Add, Lines, settings_of
from scene_reasoning.config import Settings, checked
from scene_reasoning.errors import SceneReasoningError, SettingsError
from scene_reasoning.files import absolute, make_room, write_whole

if TYPE_CHECKING:
    from scene_reasoning.evaluation.driver import Job, Run
    from scene_reasoning.evaluation.figures import Target
    from scene_reasoning.evaluation.outcome import Outcome

_MOST_JOBS = 4
"""The most replays that run at a time by default. Each takes about 2 GB."""


def register(add: Add) -> None:
    settings = (*READING, "period", "captioner-weights", "vqa-weights", "device")
    flag = add("eval", _eval, "score recordings against a truth file", "params-file", "json", *settings).add_argument
    flag("bags", nargs="*", metavar="BAG", help="A bag, or a folder of bags. Without --truth, each has its own truth file in or beside it")
    flag("--truth", metavar="FILE", help="The YAML or JSON labels of all the bags, which are then one history")
    flag("--draft", metavar="FILE", help="Write a new truth file from what the replay finds, instead of scoring")
    flag("--store", metavar="DIR", help="Score this store, replaying only what it lacks (default: a fresh one)")
    flag("--output", metavar="DIR", help="Where results.json and fresh stores are kept (default: a new temporary folder)")
    flag("--report", metavar="FILE", help="Also write an HTML page with every mistake")
    for kind in ("captioner", "engine"):
        flag(f"--{kind}", action="append", default=[], metavar="NAME[,NAME]", help=f"The {kind}s to compare (default: the setting)")
    for bound, side in (("min", "below"), ("max", "above")):
        flag(f"--{bound}", action="append", default=[], metavar="FIGURE=VALUE", help=f"Fail if the figure is {side} this; may be repeated")
    flag("--jobs", type=int, metavar="N", help=f"Replays at a time (default: as the cores allow, up to {_MOST_JOBS})")
    flag("--scheduler", default="", metavar="ADDRESS", help="Run them on the Dask cluster with this scheduler")
    flag("--no-cache", action="store_true", help="Run the networks on every input and keep none of their outputs, so that all is timed")
    flag("--verbose", action="store_true", help="List every mistake")


def _eval(options: argparse.Namespace) -> Lines:
    from joblib import cpu_count

    from scene_reasoning.evaluation.driver import evaluate
    from scene_reasoning.evaluation.figures import TIMED
    from scene_reasoning.evaluation.outcome import FILE, Outcome
    from scene_reasoning.outputs.report import check_page, write_report

    # A parameter file's store is the robot's own, so it is ignored here.
    settings, _ = settings_of(options)
    if not (options.bags or options.truth or (options.draft and options.store)):
        raise SettingsError("Give the bags to score, or a truth file with --truth.")
    if options.jobs is not None and options.jobs < 1:
        raise SettingsError("--jobs must be 1 or more.")
    if options.draft:
        yield from _draft(options, settings)
        return
    targets = [_target(text, bound) for bound in ("min", "max") for text in getattr(options, bound)]
    if options.report:
        check_page(absolute(options.report))
    folder = _folder(options)
    if (options.store and absolute(options.store) == folder) or any(folder.glob("scene.db")):
        raise SettingsError("--output must not be a store, which `report` would then take for an evaluation. Name another folder.")
    Outcome.make_room(folder)
    cache = not options.no_cache and not any(target.figure in TIMED for target in targets)
    jobs = [job._replace(cache=cache) for job in _jobs(options, settings, folder)]
    workers = options.jobs or min(max(cpu_count() // settings.threads, 1), _MOST_JOBS)
    if not options.scheduler and min(workers, len(jobs)) == 1:
        jobs = [job._replace(progress=sys.stderr.isatty()) for job in jobs]

    def tell(done: int, run: "Run") -> None:
        if len(jobs) > 1:
            verdict = "failed" if not run.scores else "scored in part" if run.errors else "scored"
            print(f"{done} of {len(jobs)}: {run.job.source.name} with {run.job.settings.captioner} {verdict}", file=sys.stderr)

    outcome = evaluate(jobs, folder, targets, workers, options.scheduler, tell)
    if any(row.store for row in outcome.rows):
        yield from _lines(outcome, options)
        print(*outcome.notes, f"The results are in {folder / FILE}", sep="\n", file=sys.stderr)
        if options.report:
            print(f"The report is {write_report(folder, options.report, settings).as_uri()}", file=sys.stderr)
        else:
            print(f"To see the mistakes: scene-reasoning report --store {shlex.quote(str(folder))} --output score.html", file=sys.stderr)
    if faults := [*outcome.errors, *outcome.misses()]:
        raise SceneReasoningError("\n".join(faults))


def _folder(options: argparse.Namespace) -> Path:
    return absolute(options.output or tempfile.mkdtemp(prefix="scene_reasoning_eval_"))


def names_in(given: list[str], *default: str) -> list[str]:
    """The values of a flag that may be repeated and may hold commas."""
    return list(dict.fromkeys(name.strip() for text in given for name in text.split(","))) or list(default)


def _jobs(options: argparse.Namespace, settings: Settings, folder: Path) -> list["Job"]:
    from scene_reasoning.evaluation.driver import plan
    from scene_reasoning.evaluation.recordings import as_one, by_truth, without_truths

    truth = absolute(options.truth) if options.truth else None
    paths = without_truths(list(dict.fromkeys(map(absolute, options.bags))), truth)
    if not (paths or truth):
        raise SettingsError(f"{options.bags[0]} is a truth file. Give it with --truth, or give its bags.")
    recordings = [as_one(paths, truth)] if truth else by_truth(paths)
    jobs = list(
        plan(recordings, settings, names_in(options.captioner, settings.captioner), names_in(options.engine, settings.engine), folder)
    )
    if options.store and len(jobs) > 1:
        raise SettingsError("A store holds one recording by one captioner. Give --truth and one captioner, or leave out --store.")
    return [jobs[0]._replace(store=absolute(options.store), given=True)] if options.store else jobs


def _target(text: str, bound: str) -> "Target":
    from scene_reasoning.evaluation.figures import BY_TYPE, FIGURES, Target

    figure, _, given = (part.strip() for part in text.rpartition("="))
    try:
        value = float(given)
    except ValueError:
        value = math.nan
    if not figure or not math.isfinite(value):
        raise SettingsError(f"--{bound} '{text}' is not a figure and a number. Give, for example, --{bound} f1=0.9.")
    if figure not in FIGURES and not figure.startswith(BY_TYPE):
        raise SettingsError(f"--{bound}: no figure is called '{figure}'. Choose from {', '.join(FIGURES)} and {BY_TYPE}TYPE.")
    if (figure not in FIGURES or FIGURES[figure].is_share) and not 0 <= value <= 1:
        raise SettingsError(f"--{bound} {text}: {figure} is a share from 0 to 1. For 90 %, give 0.9.")
    return Target(figure, least=value) if bound == "min" else Target(figure, most=value)


def _lines(outcome: "Outcome", options: argparse.Namespace) -> Lines:
    if options.json:
        yield from ((row.model_dump() | {"version": outcome.version}, "") for row in (*outcome.rows, *outcome.totals))
        return
    for row in outcome.rows if options.verbose else ():
        mistakes = (f"  snapshot {mistake['snapshot'] or '-'}: {mistake['text']}" for mistake in row.mistakes)
        yield {}, "\n".join([f"{row.recording}, {row.title}", *mistakes, ""])
    yield {}, "\n\n".join(outcome.tables())


def _draft(options: argparse.Namespace, settings: Settings) -> Lines:
    from scene_reasoning.evaluation.draft import draft
    from scene_reasoning.evaluation.recordings import bags_of
    from scene_reasoning.evaluation.replaying import refuse_stale, replay_all
    from scene_reasoning.memory import SceneMemory

    file, (captioner, *others) = absolute(options.draft), names_in(options.captioner, settings.captioner)
    if others or options.truth or options.min or options.max or options.report:
        raise SettingsError("--draft scores nothing. Give it one captioner, and no --truth, --min, --max or --report.")
    if os.path.lexists(file) or file.suffix.lower() == ".json":
        raise SettingsError(f"--draft writes a new YAML file, and {file} {'exists' if file.exists() else 'is not one'}. Name another.")
    make_room(file)
    settings = checked(settings.model_dump() | {"captioner": captioner})
    store = absolute(options.store) if options.store else _folder(options) / "store"
    if options.bags:
        refuse_stale(store)
        replay_all(store, bags_of(list(map(absolute, options.bags))), settings, sys.stderr.isatty(), not options.no_cache)
    with SceneMemory(store, settings, create=False) as memory:
        write_whole(file, draft(memory))
    same = [f"--captioner={captioner}"] * bool(options.captioner) + [f"--params-file={options.params_file}"] * bool(options.params_file)
    then = shlex.join(["scene-reasoning", "eval", "--truth", str(file), "--store", str(store), *same])
    yield {"draft": str(file), "store": str(store)}, f"Correct {file}, and then score it with:\n  {then}"
