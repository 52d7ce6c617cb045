"""`replay`: bags into the memory."""

import argparse
import sys
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from scene_reasoning.cli.options import ANSWERING, USUAL, WATCHING, Add, Lines, clock, memory_of
from scene_reasoning.errors import SettingsError

if TYPE_CHECKING:
    from scene_reasoning.memory import SceneMemory
    from scene_reasoning.scene.records import Step


def register(add: Add) -> None:
    replay = add("replay", _replay, "add bags to the memory, and print what changed", *USUAL, *WATCHING, *ANSWERING)
    replay.add_argument("bags", nargs="+", metavar="BAG", help="A bag's folder, an .mcap, .db3 or .bag file, or a folder of bags")
    replay.add_argument("--output", metavar="BAG", help="Write the changes, answers, cloud and markers to this new folder or .mcap file")
    replay.add_argument(
        "--ask", action="append", default=[], metavar="QUESTION", help="Answer this in the output at each snapshot; may be repeated"
    )


def _replay(options: argparse.Namespace) -> Lines:
    from scene_reasoning.ros.recorder import recorder
    from scene_reasoning.sensors import bags_in

    if options.ask and not options.output:
        raise SettingsError("--ask puts answers in the bag that --output names. To read them here, use the command `ask`.")
    bags = [bag for given in options.bags for bag in bags_in(given)]
    with recorder(options.output) if options.output else nullcontext() as output, memory_of(options, create=True) as memory:
        step = None
        for step in memory.replay(bags, progress=sys.stderr.isatty()):
            head = f"Snapshot {step.snapshot.id}, {clock(step.snapshot.stamp)}: {_verdict(step)}"
            yield step.to_json(), "\n  ".join([head, *(change.caption for change in step.changes)])
        if step is None:
            print("The store already holds all of this.", file=sys.stderr)
        if output:
            output.record(memory, _snapshots_of(bags, memory), options.ask)
    if output:
        print(f"Wrote {options.output}. Play it with `ros2 bag play`, or open it in Foxglove.", file=sys.stderr)


def _verdict(step: "Step") -> str:
    """Not judged is not unchanged."""
    if count := len(step.changes):
        return f"{count} change{'' if count == 1 else 's'}"
    if not step.snapshot.warnings:
        return "no changes"
    return "no changes in what could be judged" if step.snapshot.keyframes else "nothing could be judged"


def _snapshots_of(bags: Sequence[Path], memory: "SceneMemory") -> range:
    """Those of these bags' time, whether this run stored them or an earlier one."""
    from scene_reasoning.sensors import check_bag

    def stamp(number: int) -> int:
        scene = memory.scene(number)
        assert scene
        return scene.snapshot.stamp

    starts, ends = zip(*(check_bag(bag, memory.settings) for bag in bags), strict=True)
    numbers = range(1, (memory.processed() or 0) + 1)
    return numbers[bisect_left(numbers, min(starts), key=stamp) : bisect_left(numbers, max(ends) + 1, key=stamp)]
