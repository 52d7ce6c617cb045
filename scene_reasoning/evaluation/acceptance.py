"""Runs the long simulated suites at default settings, and prints their figures beside the targets. A run that is stopped resumes."""

import argparse
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.evaluation.cache import fingerprint, versions
from scene_reasoning.evaluation.driver import Job, Source, evaluate
from scene_reasoning.evaluation.figures import TIMED, Target, counted, number, side_by_side
from scene_reasoning.evaluation.outcome import FILE, Outcome, Row
from scene_reasoning.evaluation.question_engine import GeneratedQuestions
from scene_reasoning.evaluation.simulated import Simulation


class Suite(NamedTuple):
    seeds: Sequence[int]
    source: Callable[[str, int, Path | None], Source]
    """From a name, a seed and the folder of assets."""
    targets: Sequence[Target]


def _ceiling(name: str, seed: int, assets: Path | None) -> Source:
    return Simulation(name, partial(sim.ceiling, seed, sim.read_catalog(assets) if assets else None))


_PAIRS = (*map(Target, ("type", "pair_type", "name", "color"), (0.97, 0.97, 0.8, 0.85)), Target("unchanged_alarms", most=0.01))
_LONG_RUN = (Target("f1", 0.93), Target("type", 0.9), Target("people_ends", most=0))
SUITES = {
    "ceiling": Suite(range(20), _ceiling, _PAIRS),
    "patrol": Suite(range(3), lambda name, seed, _: Simulation(name, partial(sim.patrol, seed)), _LONG_RUN),
    "fixed": Suite(range(4), lambda name, seed, _: Simulation(name, partial(sim.bench, seed)), _LONG_RUN),
    "questions-graph": Suite(range(100, 120), lambda name, seed, _: GeneratedQuestions(name, seed, False), [Target("qa_right", 0.99)]),
    "questions": Suite(range(100, 104), lambda name, seed, _: GeneratedQuestions(name, seed, True), [Target("qa_right", 0.75)]),
}


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scene_reasoning.evaluation.acceptance", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--seeds", nargs="+", type=int, metavar="N", help="run these instead of each suite's own")
    parser.add_argument("--assets", type=Path, metavar="DIR", help="models for the ceiling suite (default: procedural objects)")
    parser.add_argument("--results", type=Path, default=Path(".acceptance"), metavar="DIR", help="where results are kept (%(default)s)")
    parser.add_argument("--keep-stores", action="store_true", help="keep each seed's store beside its result")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache of the networks' outputs")
    parser.add_argument("--verbose", action="store_true", help="list every mistake")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"no suite is called {unknown[0]}; choose from {', '.join(SUITES)}")
    if options.seeds and min(options.seeds) < 0:
        parser.error("seeds must not be negative")
    return options


def _result(source: Source, folder: Path, options: argparse.Namespace) -> Row:
    """Evaluates one seed, unless `folder` holds its result, and its store if that is wanted."""
    store, settings = folder / "store", Settings()
    if (folder / FILE).exists() and not (kept := Outcome.read(folder)).errors and (store.exists() or not options.keep_stores):
        return kept.rows[0]
    shutil.rmtree(store, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    outcome = evaluate([Job(source, settings, (settings.engine,), store, cache=not options.no_cache)], folder, ())
    if not options.keep_stores:
        shutil.rmtree(store, ignore_errors=True)
    if outcome.errors:
        raise SceneReasoningError("\n".join(outcome.errors))
    return outcome.rows[0]


def _measure(name: str, folder: Path, options: argparse.Namespace) -> dict[str, float]:
    """The figures of a suite's summed counts. Timings are left out, since some seeds may come from earlier runs or the cache."""
    suite, total = SUITES[name], Counter[str]()
    seeds = dict.fromkeys(options.seeds or suite.seeds)
    for done, seed in enumerate(seeds, 1):
        print(f"{name} seed {seed} ({done} of {len(seeds)}): ", end="", flush=True)
        started, source = time.monotonic(), suite.source(f"{name}-{seed}", seed, options.assets)
        row = _result(source, folder / source.name, options)
        total.update(row.counts)
        figures = (f"{target.figure} {number(row.figures.get(target.figure))}" for target in suite.targets)
        print(*figures, f"{time.monotonic() - started:.0f} s", sep=", ")
        for mistake in row.mistakes if options.verbose else ():
            print(f"  snapshot {mistake['snapshot'] or '-'}: {mistake['text']}")
    return {figure: value for figure, value in counted(total).items() if figure not in TIMED}


def main(arguments: Sequence[str] | None = None) -> int:
    """0 if every target is met, 1 if one is missed, and 2 if the run fails."""
    options = _parse(arguments)
    try:
        if options.assets:
            sim.read_catalog(options.assets)
        folder = options.results / fingerprint(options.assets, versions())
        folder.mkdir(parents=True, exist_ok=True)
        print(f"Results are kept in {folder}. Ceiling objects: {options.assets or 'procedural'}.")
        measured = {name: (_measure(name, folder, options), SUITES[name].targets) for name in options.suites or SUITES}
    except (SceneReasoningError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    print(f"\n{side_by_side(measured)}")
    return int(not all(target.met_by(figures.get(target.figure)) for figures, targets in measured.values() for target in targets))


if __name__ == "__main__":
    sys.exit(main())
