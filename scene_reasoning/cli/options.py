"""What the commands share: their common flags, and the settings and the memory that those name."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

from scene_reasoning.config import Settings, Source, default_store, parted, read_parameters
from scene_reasoning.errors import SettingsError
from scene_reasoning.scene.times import read_stamp

if TYPE_CHECKING:
    from scene_reasoning.memory import SceneMemory

Lines = Iterator[tuple[dict[str, Any], str]]
"""What a command prints: each line for a program, and for a person."""
Add = Callable[..., argparse.ArgumentParser]
"""`add_command` with its first argument given."""

USUAL = ("store", "params-file", "json")
READING = ("camera", "fixed", "map-frame", "depth-scale")
WATCHING = (*READING, "period", "captioner", "captioner-weights", "device")
ANSWERING = ("engine", "vqa-weights", "vlm-url", "vlm-model")
_SHARED: dict[str, dict[str, Any]] = {
    "store": {"metavar": "DIR", "help": "The folder of the memory (default: under ~/.ros/scene_reasoning)"},
    "at": {"metavar": "SNAPSHOT", "type": int, "help": "Use only what was known when this snapshot closed"},
    "params-file": {"metavar": "FILE", "help": "Settings, as in config/params.yaml"},
    "json": {"action": "store_true", "help": "Print one JSON object a line"},
}


def add_command(
    commands: Any, name: str, command: Callable[[argparse.Namespace], Lines | None] | None, summary: str, *flags: str
) -> argparse.ArgumentParser:
    """Each flag is a shared one or a setting, without its leading dashes. The parser takes the command's own arguments."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    settings = [flag.replace("-", "_") for flag in flags if flag not in _SHARED]
    parser.set_defaults(command=command, setting_flags=settings, json=False)
    for flag in flags:
        if flag in _SHARED:
            parser.add_argument(f"--{flag}", **_SHARED[flag])
    for setting in settings:
        field = Settings.model_fields[setting]
        kind: dict[str, Any] = {"action": "store_true"} if field.annotation is bool else {}
        default = "" if field.default in ("", False) else f" (default: {field.default})"
        parser.add_argument(f"--{setting.replace('_', '-')}", default=None, help=f"{field.description}{default}", **kind)
    return parser


def settings_of(options: argparse.Namespace) -> tuple[Settings, str]:
    """The settings, and the store if one was named."""
    return parameters_of(options)[:2]


def parameters_of(options: argparse.Namespace) -> tuple[Settings, str, Source]:
    """Flags override the file. The file's store is the robot's own, so `--bag` leaves it aside."""
    file = getattr(options, "params_file", None)
    values = read_parameters(file, getattr(options, "namespace", None)) if file else {}
    if getattr(options, "bag", None):
        values.pop("store", None)
    flags = (*options.setting_flags, "store", *Source.model_fields)
    return parted(values | {name: value for name in flags if (value := getattr(options, name, None)) is not None})


@contextmanager
def memory_of(options: argparse.Namespace, create: bool = False) -> Iterator["SceneMemory"]:
    from scene_reasoning.memory import SceneMemory

    settings, store = settings_of(options)
    with SceneMemory(store or default_store(), settings, create=create) as memory:
        yield memory


def add_since(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", metavar="WHEN", help="A span before the last snapshot (10m, 2h), a date or time (9:30), or seconds")


def since_of(options: argparse.Namespace, memory: "SceneMemory | None") -> int | None:
    """The stamp that `--since` names, counted from the snapshot that is asked about, or from now if there is none."""
    if options.since is None:
        return None
    scene = memory.scene(getattr(options, "at", None)) if memory else None
    try:
        return read_stamp(options.since, scene.snapshot.stamp, scene.began) if scene else read_stamp(options.since, time.time_ns())
    except ValueError as error:
        raise SettingsError(f"--since {error}. Give a span such as 10m, 2h or 1d, a date such as 2026-05-01T09:00, or seconds.") from None


def clock(stamp: int) -> str:
    return datetime.fromtimestamp(stamp / 1e9).strftime("%Y-%m-%d %H:%M:%S")
