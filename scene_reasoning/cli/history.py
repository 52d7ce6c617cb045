"""The commands that read what the memory holds, and the one that corrects it."""

import argparse
import re
import sys
from collections.abc import Iterator
from datetime import datetime

from scene_reasoning.cli.options import USUAL, Add, Lines, clock, memory_of
from scene_reasoning.errors import SettingsError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def register(add: Add) -> None:
    changes = add("changes", _changes, "list the changes", *USUAL, "at")
    changes.add_argument("--since", metavar="WHEN", help="A span before the last snapshot (10m, 2h, 1d), a date and time, or seconds")
    add("objects", _objects, "list the objects", *USUAL, "at")
    ask = add("ask", _ask, "answer questions", *USUAL, "at", "engine", "vqa-weights")
    ask.add_argument("questions", nargs="*", metavar="QUESTION", help="Each in quotes; with none, they are read one a line")
    relabel = add("relabel", _relabel, "correct an object's name", *USUAL)
    relabel.add_argument("id", type=int, metavar="ID", help="As `objects` lists it")
    relabel.add_argument("name", nargs="+", metavar="NAME", help="What to call it")


def _changes(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        scene = memory.scene(options.at)
        since = None if options.since is None else _when(options.since, scene.snapshot.stamp if scene else 0)
        for change in memory.changes(since, options.at):
            yield change.to_json(), f"{clock(change.latest)}  {change.caption}"


def _objects(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        for thing in memory.objects(options.at):
            name = f"{thing.color or ''} {thing.label}".strip()
            place, size = " ".join(f"{value:6.2f}" for value in thing.position), " x ".join(f"{value:.2f}" for value in thing.size)
            yield thing.to_json(), f"{thing.id:4}  {name:28} at {place}   {size} m   {thing.state}, last seen {clock(thing.last_seen)}"


def _ask(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        memory.scene(options.at)
        for question in options.questions or _prompt():
            answer = memory.ask(question, options.at)
            yield answer.to_json(), answer.sentence


def _relabel(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        thing = memory.relabel(options.id, " ".join(options.name))
        yield thing.to_json(), f"Object {thing.id} is now called {thing.label}."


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
