"""Whole replays, beside those of an earlier release, and as slower kinds of processor would run them."""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from scene_reasoning.bench.figures import MOST_CAPTION_SECONDS, Figure, Figures, median
from scene_reasoning.bench.inputs import Input, Simulated
from scene_reasoning.bench.programs import Program, Run, limiter
from scene_reasoning.config import Settings
from scene_reasoning.process import has_bfloat16
from scene_reasoning.sim import tiny, write_recording


class Times(NamedTuple):
    """One replay's, in seconds."""

    whole: float
    inventory: float | None
    """From the cold start to the first snapshot's result."""
    caption: float | None
    """The median of the later snapshots with a change, each from the result before it. That includes reading and fusing its bag."""
    changes: int

    @classmethod
    def of(cls, run: Run) -> "Times":
        steps = [(at, len(json.loads(line)["changes"])) for at, line in run.lines]
        captions = (at - before for (before, _), (at, changes) in pairwise(steps) if changes)
        return cls(run.seconds, steps[0][0] if steps else None, median(captions), sum(changes for _, changes in steps))


class Comparison:
    """The `replay` row. Each version replays the same bags in a process of its own, one after the other."""

    def __init__(self, baseline: Program | None, cpus: Sequence[str], settings: Settings, folder: Path) -> None:
        self._baseline, self._cpus, self._warm_up = baseline, cpus, Simulated("small", 0, settings, folder)
        self._preloads = {cpu: {"LD_PRELOAD": limiter(cpu, folder)} for cpu in cpus if cpu != "native"}

    @cached_property
    def _programs(self) -> list[Program]:
        """Ours, then any baseline. Each has run once, so that none is timed while it compiles kernels or prepares models."""
        programs = [Program(), *filter(None, [self._baseline])]
        if self._preloads:
            # Numba compiles anew for each processor that it sees. So that one warm-up serves all, it always compiles for AVX2.
            programs = [program.with_variables(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="") for program in programs]
        bags = write_recording(self._warm_up.fresh(), tiny())
        for program in programs:
            _replay(self._warm_up, program, bags)
        return programs

    def __call__(self, given: Input) -> Figures:
        ours, *baselines = self._programs
        results: dict[str, Run] = {}
        for cpu in self._cpus:
            # This version never computes in bfloat16, so hiding that would only repeat the native run.
            if (seen := "native" if cpu == "float32" else cpu) not in results:
                run = results[seen] = _replay(given, ours.with_variables(**self._preloads.get(seen, {})), given.visits)
                yield from _figures(seen, run, given, MOST_CAPTION_SECONDS if isinstance(given, Simulated) and not given.large else None)
            for baseline in baselines:
                theirs = _replay(given, baseline.with_variables(**self._preloads.get(cpu, {})), given.visits)
                yield from _figures(f"{cpu}, baseline", theirs, given)
                yield from _gains(cpu, Times.of(results[seen]), Times.of(theirs))


def _replay(given: Input, program: Program, bags: Sequence[Path]) -> Run:
    return given.command("replay", *bags, "--period", "0", "--json", "--store", given.fresh(), program=program)


def _figures(name: str, run: Run, given: Input, most_caption: float | None = None) -> Figures:
    times = Times.of(run)
    yield Figure(f"{name}: {len(given.visits)} visits, in which it finds {times.changes} changes", times.whole, "s")
    yield Figure(f"{name}: the first inventory", times.inventory, "s")
    yield Figure(f"{name}: a later visit to its captions, median", times.caption, "s", most=most_caption)
    yield Figure(f"{name}: peak memory", run.gigabytes, "GB")


def _gains(cpu: str, ours: Times, theirs: Times) -> Figures:
    """The targets are lower where the baseline, 0.2.0, computes in bfloat16."""
    targets = (2, None, None) if cpu == "native" and has_bfloat16() else (3, 4, None)
    for name, new, old, least in zip(("the replay", "the first inventory", "a caption"), ours[:3], theirs[:3], targets, strict=True):
        yield Figure(f"{cpu}: {name}, faster than the baseline", old / new if old and new else None, "times", least=least)
