"""The order in which bags enter a store."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from scene_reasoning.config import Settings, expanded
from scene_reasoning.errors import StoreError
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sensors import check_bag, read_frames
from scene_reasoning.store.snapshots import Snapshots

UNSET = 946_684_800 * SECOND
"""A time before the year 2000 comes from a clock that starts at zero: a simulator's, or that of a computer that was never set."""


def admitted(bags: Sequence[str | Path], snapshots: Snapshots, settings: Settings) -> list[str | Path]:
    """The bags in time order, once all are known to be readable, and either new to the store or already in it."""
    ordered, latest = in_order(bags, settings), snapshots.latest()
    reach = snapshots.get(latest).stamp - snapshots.clock_offset() if latest else 0
    for start, bag in ordered:
        if UNSET <= start <= reach and snapshots.offset_of(next(read_frames(bag, settings))) is None:
            raise StoreError(f"{bag} starts at {start / SECOND:.3f}, which is older than the store's history. Replay it into a new store.")
    return [bag for _, bag in ordered]


def in_order(bags: Sequence[str | Path], settings: Settings) -> list[tuple[int, str | Path]]:
    """Checks every bag before anything is stored. Returns each with its first time.

    Where a clock that starts at zero leaves their order open, they keep the order in which they were given.
    """
    given = [(*check_bag(bag, settings), bag) for bag in {expanded(bag).resolve(): bag for bag in bags}.values()]
    spans = sorted(given, key=lambda one: one[:2])
    in_turn = True
    for (first, end, earlier), (start, _, later) in pairwise(spans):
        if first >= UNSET and start <= end:
            raise StoreError(f"{earlier} and {later} overlap in time. Merge them into one bag, or replay each into its own store.")
        in_turn &= first >= UNSET or end < start < UNSET
    return [(start, bag) for start, _, bag in (spans if in_turn else given)]
