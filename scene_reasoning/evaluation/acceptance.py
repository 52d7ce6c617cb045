"""Runs the long simulated suites at default settings, and prints their figures beside the targets. A run that is stopped resumes."""

import argparse
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.evaluation.changes import CEILING, FIXED, PATROL
from scene_reasoning.evaluation.question_engine import GRAPH_QUESTIONS, QUESTIONS
from scene_reasoning.evaluation.results import Results
from scene_reasoning.evaluation.suite import Suite
from scene_reasoning.evaluation.tables import cell, markdown, number
from scene_reasoning.sim import read_catalog

SUITES = {suite.name: suite for suite in (CEILING, PATROL, FIXED, GRAPH_QUESTIONS, QUESTIONS)}


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scene_reasoning.evaluation.acceptance", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--seeds", nargs="+", type=int, metavar="N", help="run these instead of each suite's own")
    parser.add_argument("--assets", type=Path, metavar="DIR", help="models for the ceiling suite (default: procedural objects)")
    parser.add_argument("--results", type=Path, default=Path(".acceptance"), metavar="DIR", help="where results are kept (%(default)s)")
    parser.add_argument("--keep-stores", action="store_true", help="keep each seed's store beside its result")
    parser.add_argument("--verbose", action="store_true", help="list every mistake")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"no suite is called {unknown[0]}; choose from {', '.join(SUITES)}")
    if options.seeds and min(options.seeds) < 0:
        parser.error("seeds must not be negative")
    return options


def table(measured: Sequence[tuple[Suite, Mapping[str, float]]]) -> str:
    """In Markdown, with a row for each figure and a column for each suite."""
    names = dict.fromkeys(name for suite, figures in measured for name in (*figures, *(target.figure for target in suite.targets)))
    rows = [["figure", *(suite.name for suite, _ in measured)]]
    return markdown(rows + [[name, *(cell(name, figures, suite.targets) for suite, figures in measured)] for name in names])


def _measure(suite: Suite, results: Results, options: argparse.Namespace) -> dict[str, float]:
    total, seeds = Counter[str](), dict.fromkeys(options.seeds or suite.seeds)
    for done, seed in enumerate(seeds, 1):
        print(f"{suite.name} seed {seed} ({done} of {len(seeds)}): ", end="", flush=True)
        result = results.of(suite, seed, options.keep_stores)
        total.update(result.tally)
        figures = suite.figures(result.tally)
        print(*(f"{target.figure} {number(figures.get(target.figure))}" for target in suite.targets), f"{result.seconds:.0f} s", sep=", ")
        for mistake in result.mistakes if options.verbose else ():
            print(f"  {mistake}")
    return suite.figures(total)


def main(arguments: Sequence[str] | None = None) -> int:
    """0 if every target is met, 1 if one is missed, and 2 if the run fails."""
    options = _parse(arguments)
    try:
        if options.assets:
            read_catalog(options.assets)
        results = Results(options.results, options.assets)
        print(f"Results are kept in {results.folder}. Ceiling objects: {options.assets or 'procedural'}.")
        measured = [(SUITES[name], _measure(SUITES[name], results, options)) for name in options.suites or SUITES]
    except (SceneReasoningError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    print(f"\n{table(measured)}")
    return int(not all(target.met_by(figures.get(target.figure)) for suite, figures in measured for target in suite.targets))


if __name__ == "__main__":
    sys.exit(main())
