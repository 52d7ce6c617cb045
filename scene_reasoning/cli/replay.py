"""`replay`: bags into the memory."""

import argparse
import sys

from scene_reasoning.cli.options import USUAL, Add, Lines, clock, memory_of


def register(add: Add) -> None:
    settings = ("camera", "fixed", "period", "captioner", "captioner-weights", "device")
    replay = add("replay", _replay, "add bags to the memory, and print what changed", *USUAL, *settings)
    replay.add_argument("bags", nargs="+", metavar="BAG", help="A bag's folder, or an .mcap, .db3 or .bag file; oldest first")


def _replay(options: argparse.Namespace) -> Lines:
    with memory_of(options, create=True) as memory:
        step = None
        for step in memory.replay(options.bags, progress=sys.stderr.isatty()):
            count = len(step.changes)
            head = f"Snapshot {step.snapshot.id}, {clock(step.snapshot.stamp)}: {count or 'no'} change{'' if count == 1 else 's'}"
            yield step.to_json(), "\n  ".join([head, *(change.caption for change in step.changes)])
        if step is None:
            print("The store already holds all of this.", file=sys.stderr)
