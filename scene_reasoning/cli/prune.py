"""The commands that delete from a store."""

import argparse

from scene_reasoning.cli.options import USUAL, Add, Lines, memory_of
from scene_reasoning.errors import StoreError


def register(add: Add) -> None:
    add("prune", _prune, "delete old images; the objects and the changes stay", *USUAL, "budget")
    what = add("forget", _forget, "erase the latest snapshots, or a place", *USUAL).add_mutually_exclusive_group(required=True)
    what.add_argument("--after", metavar="SNAPSHOT", type=int, help="Take back every snapshot after this one")
    what.add_argument("--zone", metavar="NAME", help="Erase a named or ignored zone from the images, with its objects and changes")
    add("unignore", _unignore, "let the store see an ignored zone again", *USUAL).add_argument("name", help="The zone's name")


def _prune(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        before = memory.megabytes()
        shortfall = memory.prune()
        after = memory.megabytes()
        yield {"before": round(before, 3), "after": round(after, 3)}, f"The store took {before:.1f} MB, and now takes {after:.1f} MB."
        if shortfall:
            raise StoreError(shortfall)


def _forget(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        counts = (memory.forget_after(options.after) if options.zone is None else memory.forget_zone(options.zone)).to_json()
    yield counts, "Erased: " + ", ".join(f"{name} {count}" for name, count in counts.items()) + "."


def _unignore(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        memory.unignore(options.name)
    yield {"zone": options.name}, f'The store no longer ignores "{options.name}", unless a places file lists it again.'
