"""The command line. Each command imports what it needs when it runs, so that the quick ones stay quick."""

import argparse
import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scene_reasoning.config import Settings, checked, default_store, read_parameters
from scene_reasoning.errors import SceneReasoningError, SettingsError

if TYPE_CHECKING:
    from scene_reasoning.memory import SceneMemory

Lines = Iterator[tuple[dict[str, Any], str]]
"""What a command prints: each line for a program, and for a person."""

_FLAGS = ("camera", "fixed", "period", "captioner", "engine", "device")
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    own = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    options = _parser().parse_args(arguments[:own], argparse.Namespace(ros_arguments=arguments[own:]))
    logging.basicConfig(format="%(message)s")
    # By default torch's idle threads spin, which starves its own work as soon as anything else needs the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    output = sys.stdout
    try:
        # Whatever a library prints must not land among the results.
        with redirect_stdout(sys.stderr):
            for record, text in options.command(options) or ():
                print(json.dumps(record) if options.json else text, file=output, flush=True)
    except SceneReasoningError as error:
        print(f"scene-reasoning: {error}", file=sys.stderr)
        return 1
    except ImportError as error:
        print(f"scene-reasoning: {sys.executable} cannot import {error.name} ({error}). See docs/install.md.", file=sys.stderr)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return 0


def _replay(options: argparse.Namespace) -> Lines:
    with _memory(options, create=True) as memory:
        step = None
        for step in memory.replay(options.bags, progress=sys.stderr.isatty()):
            count = len(step.changes)
            head = f"Snapshot {step.snapshot.id}, {_clock(step.snapshot.stamp)}: {count or 'no'} change{'' if count == 1 else 's'}"
            yield step.to_json(), "\n  ".join([head, *(change.caption for change in step.changes)])
        if step is None:
            print("The store already holds all of this.", file=sys.stderr)


def _changes(options: argparse.Namespace) -> Lines:
    with _memory(options) as memory:
        scene = memory.scene(options.at)
        since = None if options.since is None else _when(options.since, scene.snapshot.stamp if scene else 0)
        for change in memory.changes(since, options.at):
            yield change.to_json(), f"{_clock(change.latest)}  {change.caption}"


def _objects(options: argparse.Namespace) -> Lines:
    with _memory(options) as memory:
        for thing in memory.objects(options.at):
            name = f"{thing.color or ''} {thing.label}".strip()
            place, size = " ".join(f"{value:6.2f}" for value in thing.position), " x ".join(f"{value:.2f}" for value in thing.size)
            yield thing.to_json(), f"{thing.id:4}  {name:28} at {place}   {size} m   {thing.state}, last seen {_clock(thing.last_seen)}"


def _ask(options: argparse.Namespace) -> Lines:
    with _memory(options) as memory:
        memory.scene(options.at)
        for question in options.questions or _prompt():
            answer = memory.ask(question, options.at)
            yield answer.to_json(), answer.sentence


def _relabel(options: argparse.Namespace) -> Lines:
    with _memory(options) as memory:
        thing = memory.relabel(options.id, " ".join(options.name))
        yield thing.to_json(), f"Object {thing.id} is now called {thing.label}."


def _fetch_models(options: argparse.Namespace) -> Lines:
    for name, folder in _fetch(_settings(options)[0]).items():
        yield {"model": name, "folder": str(folder)}, f"{name} is in {folder}"


def _run(options: argparse.Namespace) -> None:
    from scene_reasoning.ros.processes import run

    run(*_settings(options), options.namespace, options.bag, options.ros_arguments)


def _node(options: argparse.Namespace) -> None:
    from scene_reasoning.ros.main import run_node

    run_node(options.role, options.ros_arguments)


def _demo(options: argparse.Namespace) -> Lines:
    from scene_reasoning.ros.demo import demo

    settings, store = _settings(options)
    _fetch(settings)  # Here, where its progress shows
    yield from demo(settings, store)


def _fetch(settings: Settings) -> dict[str, Path]:
    from scene_reasoning.perception.pretrained import CONFIG, TOKENIZER, WEIGHTS, fetch

    files = {settings.segmenter_model: (CONFIG, WEIGHTS), settings.naming_model: (CONFIG, WEIGHTS, TOKENIZER)}
    return {name: fetch(name, needed) for name, needed in files.items()}


def _settings(options: argparse.Namespace) -> tuple[Settings, str]:
    """The settings, and the store if one was named. Flags override the file."""
    values = read_parameters(options.params_file) if options.params_file else {}
    values |= {name: value for name in (*_FLAGS, "store") if (value := getattr(options, name, None)) is not None}
    values.pop("use_sim_time", None)
    store = str(values.pop("store", ""))
    return checked(values), store


@contextmanager
def _memory(options: argparse.Namespace, create: bool = False) -> Iterator["SceneMemory"]:
    from scene_reasoning.memory import SceneMemory

    settings, store = _settings(options)
    with SceneMemory(store or default_store(), settings, create=create) as memory:
        yield memory


def _prompt() -> Iterator[str]:
    """Questions typed at a terminal, or piped in one a line."""
    typing = sys.stdin.isatty()
    if typing:
        print("Ask about the scene. Ctrl-D ends.", file=sys.stderr)
    while True:
        print("> " if typing else "", end="", file=sys.stderr, flush=True)
        line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
        if not line:
            return
        if line.strip():
            yield line.strip()


def _when(text: str, last: int) -> int:
    """Nanoseconds from a number of seconds, a local date and time, or a span before the last snapshot."""
    if match := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([smhd]?)", text.strip()):
        return last - round(float(match[1]) * _UNITS[match[2]] * 1e9) if match[2] else round(float(match[1]) * 1e9)
    try:
        return round(datetime.fromisoformat(text.strip().replace("Z", "+00:00")).timestamp() * 1e9)
    except (ValueError, OverflowError):
        raise SettingsError(
            f"--since '{text}' is not a time. Give a span such as 10m, 2h or 1d, a date such as 2026-05-01T09:00, or seconds."
        ) from None


def _clock(stamp: int) -> str:
    return datetime.fromtimestamp(stamp / 1e9).strftime("%Y-%m-%d %H:%M:%S")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scene-reasoning", description="Remembers what is where, says what changed, and answers questions."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, command: Callable[[argparse.Namespace], Lines | None], summary: str, *flags: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        sub.set_defaults(command=command)
        for flag in flags:
            if flag in _FLAGS:
                field = Settings.model_fields[flag]
                kind: dict[str, Any] = {"action": "store_true"} if field.annotation is bool else {}
                sub.add_argument(f"--{flag}", default=None, help=f"{field.description} (default: {field.default})", **kind)
            else:
                sub.add_argument(f"--{flag}", **shared[flag])
        return sub

    shared: dict[str, dict[str, Any]] = {
        "store": {"metavar": "DIR", "help": "The folder of the memory (default: under ~/.ros/scene_reasoning)"},
        "at": {"metavar": "SNAPSHOT", "type": int, "help": "Use only what was known when this snapshot closed"},
        "params-file": {"metavar": "FILE", "help": "Settings, as in config/params.yaml"},
        "json": {"action": "store_true", "help": "Print one JSON object a line"},
    }
    usual = ("store", "params-file", "json")
    replay = add(
        "replay", _replay, "add bags to the memory, and print what changed", *usual, "camera", "fixed", "period", "captioner", "device"
    )
    replay.add_argument("bags", nargs="+", metavar="BAG", help="A bag's folder, or an .mcap, .db3 or .bag file; oldest first")
    changes = add("changes", _changes, "list the changes", *usual, "at")
    changes.add_argument("--since", metavar="WHEN", help="A span before the last snapshot (10m, 2h, 1d), a date and time, or seconds")
    add("objects", _objects, "list the objects", *usual, "at")
    ask = add("ask", _ask, "answer questions", *usual, "at", "engine")
    ask.add_argument("questions", nargs="*", metavar="QUESTION", help="Each in quotes; with none, they are read one a line")
    relabel = add("relabel", _relabel, "correct an object's name", *usual)
    relabel.add_argument("id", type=int, metavar="ID", help="As `objects` lists it")
    relabel.add_argument("name", nargs="+", metavar="NAME", help="What to call it")
    run = add("run", _run, "run the three nodes without ros2 launch", "store", "params-file", *_FLAGS)
    run.add_argument("--namespace", default="", metavar="NS", help="The robot's namespace")
    run.add_argument("--bag", default="", help="Read this bag instead of topics, into a fresh store unless one is named")
    add("node", _node, "run one node, as the launch file does").add_argument("role", choices=("fusion", "captioning", "questions"))
    add("demo", _demo, "show the nodes a simulated room, and ask them about it", *usual, "device")
    add("fetch-models", _fetch_models, "download the models, for use without a network", "params-file", "json")
    return parser
