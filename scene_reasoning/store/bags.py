"""The order in which bags enter a store."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from scene_reasoning.config import Settings, expanded
from scene_reasoning.errors import StoreError
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sensors import check_bag, read_frames
from scene_reasoning.store.snapshots import Snapshots


def admitted(bags: Sequence[str | Path], snapshots: Snapshots, settings: Settings) -> list[str | Path]:
    """The bags in time order, once all are known to be readable, and either new to the store or already in it."""
    ordered, latest = in_order(bags, settings), snapshots.latest()
    for start, bag in ordered:
        if latest and start <= snapshots.get(latest).stamp and not snapshots.began_with(next(read_frames(bag, settings))):
            raise StoreError(f"{bag} starts at {start / SECOND:.3f}, which is older than the store's history. Replay it into a new store.")
    return [bag for _, bag in ordered]


def in_order(bags: Sequence[str | Path], settings: Settings) -> list[tuple[int, str | Path]]:
    """Checks every bag before anything is stored. Returns each with its first time."""
    distinct = {expanded(bag).resolve(): bag for bag in bags}.values()
    spans = sorted(((*check_bag(bag, settings), bag) for bag in distinct), key=lambda one: one[:2])
    for (_, end, earlier), (start, _, later) in pairwise(spans):
        if start <= end:
            raise StoreError(f"{earlier} and {later} overlap in time. Merge them into one bag, or replay each into its own store.")
    return [(start, bag) for start, _, bag in spans]
