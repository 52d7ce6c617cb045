"""The command that makes a store smaller."""

import argparse

from scene_reasoning.cli.options import USUAL, Add, Lines, memory_of
from scene_reasoning.errors import StoreError


def register(add: Add) -> None:
    add("prune", _prune, "delete old images; the objects and the changes stay", *USUAL, "budget")


def _prune(options: argparse.Namespace) -> Lines:
    with memory_of(options) as memory:
        before = memory.megabytes()
        shortfall = memory.prune()
        after = memory.megabytes()
        yield {"before": round(before, 3), "after": round(after, 3)}, f"The store took {before:.1f} MB, and now takes {after:.1f} MB."
        if shortfall:
            raise StoreError(shortfall)
