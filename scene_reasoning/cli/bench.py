"""`bench`: how fast each feature is on this computer, beside its target and its baseline."""

import argparse
import os
import platform
import secrets
import tempfile
from collections.abc import Collection, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from scene_reasoning.cli.options import READING, Add, Lines, settings_of
from scene_reasoning.config import Settings
from scene_reasoning.errors import SceneReasoningError, SettingsError
from scene_reasoning.files import absolute
from scene_reasoning.process import cpu_info

if TYPE_CHECKING:
    from scene_reasoning.bench.inputs import Input
    from scene_reasoning.bench.replays import Comparison

ROWS = {
    "replay": "bench.replays",
    "integrate": "bench.integration",
    "inventory": "bench.visits",
    "revisit": "bench.visits",
    "live": "ros.bench.cameras",
    "cameras": "ros.bench.cameras",
    "caption": "ros.bench.cameras",
    "answers": "ros.bench.answers",
    "commands": "bench.interfaces",
    "python": "bench.interfaces",
    "networks": "bench.interfaces",
    "growth": "bench.growth",
    "report": "bench.growth",
}
"""Each but the first is a function of that name in that module, which is imported only to run it."""
_ON_BAGS = ("integrate", "inventory", "revisit")
_SIZES = ("small", "large")
_CPUS = ("native", "float32", "avx2")
_INSTRUCTIONS = ("avx2", "avx_vnni", "avx512f", "avx512_vnni", "avx512_bf16", "amx_int8", "asimd", "asimddp", "i8mm")
"""Those that decide how fast a network runs, on x86 and on Arm."""


def register(add: Add) -> None:
    flag = add("bench", _bench, "time every feature against its target", "params-file", "json", *READING, "device", "threads").add_argument
    flag("rows", nargs="*", metavar="ROW", help=f"Any of {', '.join(ROWS)} (default: all)")
    flag("--size", choices=(*_SIZES, "none"), help="Only the small or the large simulated input, or neither (default: both)")
    flag("--bags", nargs="+", default=[], metavar="BAG", help="Also a recording: a first visit, then a second with nothing changed")
    flag("--scenes", nargs="+", default=[], metavar="DIR", help="For the row replay, also these folders, each with a bag for each visit")
    flag("--baseline", metavar="PATH", help="For the row replay, a checkout or an installation of 0.2.0 to compare with")
    flag("--cpu", nargs="+", choices=_CPUS, default=["native"], help="For the row replay: as it is, without bfloat16, or with only AVX2")
    flag("--seed", type=int, metavar="N", help="Of the simulated rooms (default: a fresh one)")


def _bench(options: argparse.Namespace) -> Lines:
    rows = list(dict.fromkeys(options.rows or ROWS))
    if unknown := [row for row in rows if row not in ROWS]:
        raise SettingsError(f"No row is called {unknown[0]}. Choose from {', '.join(ROWS)}.")
    if options.size == "none" and not ((options.bags and set(rows) & set(_ON_BAGS)) or options.scenes):
        raise SettingsError(f"--size none leaves nothing to time. Give --scenes, or --bags and one of {', '.join(_ON_BAGS)}.")
    if "replay" not in rows and (options.scenes or options.baseline or options.cpu != ["native"]):
        raise SettingsError("--scenes, --baseline and --cpu are for the row replay. Add that row.")
    if (seed := secrets.randbelow(10**6) if options.seed is None else options.seed) < 0:
        raise SettingsError("--seed must not be negative.")
    settings, missed, failed = settings_of(options)[0], [], []
    with tempfile.TemporaryDirectory(prefix="scene_reasoning_bench_") as folder:
        inputs, comparison = _inputs(options, seed, settings, Path(folder)), _comparison(options, settings, Path(folder))
        about = _machine(settings) | {"seed": seed}
        yield about, "{processor} with {instructions}, {cores} cores; networks on {device} in {precision}; seed {seed}".format_map(about)
        for row, given in ((row, given) for row in rows for given, its_rows in inputs if row in its_rows):
            where, margin = {"row": row, "input": given.name}, f"{row:10} {given.name:6}"
            try:
                measure = comparison if row == "replay" else getattr(import_module(f"scene_reasoning.{ROWS[row]}"), row)
                for figure in measure(given):
                    missed += [row] if figure.met is False else []
                    yield where | figure.to_json(), f"{margin} {figure}"
            except (SceneReasoningError, ImportError) as error:
                # A computer without ROS or Open3D can still run the other rows.
                failed.append(row)
                yield where | {"error": str(error)}, f"{margin} FAILED: {error}"
    faults = [f"{text}: {', '.join(dict.fromkeys(names))}." for text, names in (("Targets missed", missed), ("Not run", failed)) if names]
    if faults:
        raise SceneReasoningError(" ".join([*faults, "See docs/speed.md."]))


def _inputs(options: argparse.Namespace, seed: int, settings: Settings, folder: Path) -> list[tuple["Input", Collection[str]]]:
    """Each with the rows that take it."""
    from scene_reasoning.bench.inputs import Input, Simulated
    from scene_reasoning.sensors import bags_in, check_bag

    def recording(name: str, paths: Sequence[str]) -> Input:
        bags = {absolute(bag) for path in paths for bag in bags_in(path)}
        return Input(name, settings, folder, [bag for _, bag in sorted((check_bag(bag, settings), bag) for bag in bags)])

    if len((pair := recording("bags", options.bags)).bags) > 2:
        raise SettingsError(f"--bags names {len(pair.bags)} bags. Give a first visit, and at most one more.")
    return [
        *((Simulated(size, seed, settings, folder), ROWS) for size in _SIZES if options.size in (None, size)),
        (pair, _ON_BAGS if pair.bags else ()),
        *((recording(absolute(scene).name, [scene]), ["replay"]) for scene in options.scenes),
    ]


def _comparison(options: argparse.Namespace, settings: Settings, folder: Path) -> "Comparison":
    from scene_reasoning.bench.programs import Program
    from scene_reasoning.bench.replays import Comparison

    return Comparison(Program.at(options.baseline) if options.baseline else None, list(dict.fromkeys(options.cpu)), settings, folder)


def _machine(settings: Settings) -> dict[str, object]:
    from scene_reasoning.perception.backends.session import cuda_device

    gpu, flags = cuda_device(settings), (cpu_info("flags") or cpu_info("Features")).split()
    return {
        "processor": cpu_info("model name") or platform.machine(),
        "instructions": " ".join(flag for flag in _INSTRUCTIONS if flag in flags) or "no fast vector instructions",
        "cores": len(os.sched_getaffinity(0)),
        "device": "cpu" if gpu is None else f"cuda:{gpu}",
        "precision": "int8" if gpu is None else "float32",
    }
