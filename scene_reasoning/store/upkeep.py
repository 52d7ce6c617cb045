"""Keeps a store within the user's budget, and off the last of the disk."""

import logging
from collections.abc import Callable, Collection

from scene_reasoning.config import Settings
from scene_reasoning.errors import StoreError
from scene_reasoning.store.database import Database
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.pruning import prune
from scene_reasoning.store.snapshots import Snapshots

log = logging.getLogger(__name__)

MEGABYTE = 1_000_000
SLACK = 0.1
"""The share of the budget that is freed at once, so that not every step prunes."""


class Upkeep:
    """Decides when to prune."""

    def __init__(self, database: Database, settings: Settings, needed: Callable[[int], Collection[int]]) -> None:
        """`needed` gives the keyframes that the objects of a snapshot cannot do without."""
        self._database, self._needed = database, needed
        self._budget, self._reserve = round(settings.budget * MEGABYTE), settings.keep_free
        self._limit = self._budget
        self._pruned_at: tuple[int, int] | None = None

    def lack_of_space(self, more: int = 0) -> str:
        """Why this many more bytes of images should not be stored, or nothing. Outdated images are given up first."""
        if self._has_room(more) or (self._make_room() and self._has_room(more)):
            return ""
        return (
            f"The store's disk has under {self._reserve:g} MB free, so no more images are stored and no new change is found. "
            "Free some space, run `prune --budget`, or lower keep_free."
        )

    def require_space(self, more: int) -> str:
        """`lack_of_space` as an error, for `replay`: a second run would skip a step that had been stored without its images."""
        if trouble := self.lack_of_space(more):
            raise StoreError(f"{trouble} Then replay the same bags again.")
        return ""

    def prune(self, at: int, slack: float = 0.0) -> str:
        """Down to the budget, or without one only what is outdated. Returns why the budget cannot be met, or nothing."""
        prune(self._database, at, self._needed(at), round(self._budget * (1 - slack)) if self._budget else None)
        if not self._budget or (size := self._database.size()) <= self._budget:
            return ""
        return (
            f"The store takes {size / MEGABYTE:.1f} MB, over its budget of {self._budget / MEGABYTE:g} MB. The rest is the history, "
            "the images by which objects are known and those that wait for captioning. Raise the budget."
        )

    def hold_budget(self, at: int) -> None:
        if not self._budget or self._database.size() <= self._limit:
            return
        if shortfall := self.prune(at, SLACK):
            log.warning(shortfall)
        # Where the budget cannot be met, the next try waits until there may be something new to delete.
        self._limit = max(self._budget, self._database.size() + round(SLACK * self._budget))

    def _has_room(self, more: int) -> bool:
        return self._database.room() - more >= self._reserve * MEGABYTE

    def _make_room(self) -> bool:
        """Deletes the outdated keyframes. False if none can have become outdated since the last time."""
        snapshots, at = Snapshots(self._database), Findings(self._database).processed() or 0
        newest = snapshots.latest_keyframe()
        if not at or self._pruned_at == (progress := (newest, min(at, snapshots.header(newest).snapshot + 1))):
            return False
        self._pruned_at = progress
        prune(self._database, at, self._needed(at), None)
        return True
