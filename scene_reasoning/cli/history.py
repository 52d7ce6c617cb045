"""The commands that read what the memory holds, and the one that corrects it."""

import argparse
import sys
from collections.abc import Iterator

from scene_reasoning.cli.options import ANSWERING, USUAL, Add, Lines, add_since, clock, memory_of, since_of


def register(add: Add) -> None:
    changes = add("changes", _changes, "list the changes", *USUAL, "at")
    add_since(changes)
    add_since(add("summary", _summary, "tell the net change, place by place", *USUAL, "at"))
    add("objects", _objects, "list the objects", *USUAL, "at")
    ask = add("ask", _ask, "answer questions", *USUAL, "at", *ANSWERING)
    ask.add_argument("questions", nargs="*", metavar="QUESTION", help="Each in quotes; with none, they are read one a line")
    relabel = add("relabel", _relabel, "correct an object's kind", *USUAL)
    relabel.add_argument("id", type=int, metavar="ID", help="As `objects` lists it")
    relabel.add_argument("name", nargs="+", metavar="NAME", help="What to call it")


def _changes(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        for change in memory.changes(since_of(options, memory), options.at):
            yield change.to_json(), f"{clock(change.latest)}  {change.caption}"


def _summary(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        summary = memory.summary(since_of(options, memory), options.at)
        yield summary.to_json(), summary.sentence


def _objects(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        for thing in memory.objects(options.at):
            name = f"{thing.color or ''} {thing.label}".strip() + (f" ({thing.name})" if thing.name else "")
            place, size = " ".join(f"{value:6.2f}" for value in thing.position), " x ".join(f"{value:.2f}" for value in thing.size)
            yield thing.to_json(), f"{thing.id:4}  {name:28} at {place}   {size} m   {thing.state}, last seen {clock(thing.last_seen)}"


def _ask(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        memory.scene(options.at)
        for question in options.questions or _prompt():
            answer = memory.ask(question, options.at, conversation="command line")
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
