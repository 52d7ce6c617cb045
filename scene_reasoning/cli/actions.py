"""The commands that act on the memory: `find`, `picture`, `watch`, `alerts`, `teach` and `mcp`."""

import argparse
import math
import sys
from contextlib import redirect_stdout
from functools import partial

from scene_reasoning.cli.options import ANSWERING, USUAL, Add, Lines, add_command, add_since, clock, memory_of, since_of
from scene_reasoning.errors import SettingsError
from scene_reasoning.files import absolute, atomic_write, writing


def register(add: Add) -> None:
    flag = add("find", _find, "find objects, and where to go for them", *USUAL, "at", "fixed", "robot-radius", "reach").add_argument
    flag("description", nargs="+", metavar="DESCRIPTION", help="Such as: the red mug")
    flag("--most", type=int, default=20, metavar="N", help="List at most this many (default: %(default)s)")
    flag = add("picture", _picture, "write an object's best view, and give its points", *USUAL, "at").add_argument
    flag("id", type=int, metavar="ID", help="As `objects` lists it")
    flag("--output", required=True, metavar="FILE", help="A new .jpg or .png file")

    verbs = add("watch", None, "add, list or remove watches").add_subparsers(required=True, metavar="VERB")
    verb = partial(add_command, verbs)
    verb("add", _add, "set a watch", *USUAL).add_argument("rule", nargs="+", metavar="RULE", help="Such as: the laptop leaves the desk")
    verb("list", _list, "list the watches", *USUAL)
    verb("remove", _remove, "remove a watch", *USUAL).add_argument("id", type=int, metavar="ID", help="As `watch list` gives it")
    add_since(add("alerts", _alerts, "list what the watches have reported", *USUAL, "at"))

    flag = add("teach", _teach, "give an object a name beside its label", *USUAL).add_argument
    flag("id", type=int, metavar="ID", help="As `objects` lists it")
    flag("name", nargs="+", metavar="NAME", help="A name of its own, or a kind that its look-alikes share: a defibrillator")
    add("mcp", _mcp, "serve the Model Context Protocol on standard input and output", "store", "params-file", *ANSWERING)


def _find(options: argparse.Namespace) -> Lines:
    if options.most < 1:
        raise SettingsError("--most must be 1 or more.")
    with memory_of(options) as memory:
        found = memory.find(description := " ".join(options.description), options.at, most=options.most)
        if not found:
            print(memory.resolve(description, options.at).sentence, file=sys.stderr)
        for one in found:
            thing, goal = one.object, one.approach
            name = thing.name or f"{thing.color or ''} {thing.label}".strip()
            way = (
                f"go to {goal.position[0]:.2f} {goal.position[1]:.2f}, heading {math.degrees(goal.yaw):.0f} degrees"
                if goal
                else "no approach"
            )
            yield one.to_json(), f"{thing.id:4}  {name:28} at {' '.join(f'{value:6.2f}' for value in thing.position)}   {way}"


def _picture(options: argparse.Namespace) -> Lines:
    from PIL import Image

    file = absolute(options.output)
    if file.suffix.lower() not in (".jpg", ".jpeg", ".png") or file.exists():
        raise SettingsError(f"{file} exists already or is no picture's name. Name a new .jpg or .png file.")
    with memory_of(options) as memory:
        picture, points = memory.picture(options.id, options.at), memory.points(options.id, options.at)
    with writing(file), atomic_write(file, private=True) as draft:
        Image.fromarray(picture).save(draft, quality=92)
    yield {"file": str(file), "points": points.astype(float).round(3).tolist()}, str(file)


def _add(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        watch = memory.watch(" ".join(options.rule))
        yield watch.to_json(), f"Watch {watch.id}: {watch.sentence}"


def _list(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        for watch in memory.watches():
            yield watch.to_json(), f"{watch.id:4}  {watch.sentence}"


def _remove(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        watch = memory.unwatch(options.id)
        yield watch.to_json(), f"Removed watch {watch.id}: {watch.rule}"


def _alerts(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        for alert in memory.alerts(since_of(options, memory), options.at):
            yield alert.to_json(), f"{clock(alert.stamp)}  watch {alert.watch}  {alert.sentence}"


def _teach(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        thing, sentence = memory.teach(options.id, " ".join(options.name))
        yield thing.to_json(), sentence


def _mcp(options: argparse.Namespace) -> None:
    from scene_reasoning.outputs.mcp_server import server

    # The SDK takes the real standard output for the protocol, and itself sends stray prints to standard error.
    with memory_of(options) as memory, redirect_stdout(sys.__stdout__):
        memory.claim("mcp")
        server(memory).run()
