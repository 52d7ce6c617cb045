"""`bench`: how fast each feature is on this computer, beside its target and its baseline."""

import argparse
import os
import platform
import re
import secrets
import tempfile
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from scene_reasoning.cli.options import Add, Lines, settings_of
from scene_reasoning.config import Settings
from scene_reasoning.errors import SceneReasoningError, SettingsError

if TYPE_CHECKING:
    from scene_reasoning.bench.inputs import Input

ROWS = {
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
}
"""Each is a function of that name in that module, which is imported only to run it."""
_ON_BAGS = ("integrate", "inventory", "revisit")
_SIZES = ("small", "large")


def register(add: Add) -> None:
    flag = add("bench", _bench, "time every feature against its target", "params-file", "json", "device", "threads").add_argument
    flag("rows", nargs="*", metavar="ROW", help=f"Any of {', '.join(ROWS)} (default: all)")
    flag("--size", choices=(*_SIZES, "none"), help="Only the small or the large simulated input, or with --bags neither (default: both)")
    flag("--bags", nargs="+", default=[], metavar="BAG", help="Also a recording: a first visit, then a second with nothing changed")
    flag("--seed", type=int, metavar="N", help="Of the simulated rooms (default: a fresh one)")


def _bench(options: argparse.Namespace) -> Lines:
    rows = list(dict.fromkeys(options.rows or ROWS))
    if unknown := [row for row in rows if row not in ROWS]:
        raise SettingsError(f"No row is called {unknown[0]}. Choose from {', '.join(ROWS)}.")
    if options.size == "none" and not (options.bags and set(rows) & set(_ON_BAGS)):
        raise SettingsError(f"--size none leaves nothing to time. Give --bags, and one of {', '.join(_ON_BAGS)}.")
    if (seed := secrets.randbelow(10**6) if options.seed is None else options.seed) < 0:
        raise SettingsError("--seed must not be negative.")
    settings, missed, failed = settings_of(options)[0], [], []
    with tempfile.TemporaryDirectory(prefix="scene_reasoning_bench_") as folder:
        inputs = _inputs(options, seed, settings, Path(folder))
        about = _machine(settings) | {"seed": seed}
        yield about, "{processor}, {cores} cores; networks on {device} in {precision}; seed {seed}".format_map(about)
        for row, given in ((row, given) for row in rows for given in inputs if given.name in _SIZES or row in _ON_BAGS):
            where, margin = {"row": row, "input": given.name}, f"{row:10} {given.name:6}"
            try:
                for figure in getattr(import_module(f"scene_reasoning.{ROWS[row]}"), row)(given):
                    missed += [row] if figure.met is False else []
                    yield where | figure.to_json(), f"{margin} {figure}"
            except (SceneReasoningError, ImportError) as error:
                # A computer without ROS or Open3D can still run the other rows.
                failed.append(row)
                yield where | {"error": str(error)}, f"{margin} FAILED: {error}"
    faults = [f"{text}: {', '.join(dict.fromkeys(names))}." for text, names in (("Targets missed", missed), ("Not run", failed)) if names]
    if faults:
        raise SceneReasoningError(" ".join([*faults, "See docs/speed.md."]))


def _inputs(options: argparse.Namespace, seed: int, settings: Settings, folder: Path) -> list["Input"]:
    from scene_reasoning.bench.inputs import Input, Simulated
    from scene_reasoning.sensors import bags_in, check_bag

    spans = {Path(bag): check_bag(bag, settings) for path in options.bags for bag in bags_in(path)}
    if len(spans) > 2:
        raise SettingsError(f"--bags names {len(spans)} bags. Give a first visit, and at most one more.")
    recording = [Input("bags", settings, folder, sorted(spans, key=spans.__getitem__))] if spans else []
    return [*(Simulated(size, seed, settings, folder) for size in _SIZES if options.size in (None, size)), *recording]


def _machine(settings: Settings) -> dict[str, object]:
    from scene_reasoning.perception.backends.pretrained import placement

    device, precision = placement(settings)
    named = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor, cores = named[1] if named else platform.machine(), len(os.sched_getaffinity(0))
    return {"processor": processor, "cores": cores, "device": str(device), "precision": str(precision).removeprefix("torch.")}
