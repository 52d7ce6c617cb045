"""The store as its readers see it: a Scene for each snapshot, in that snapshot's map frame."""

import json
import threading
from bisect import bisect_right
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.places import Places, in_map, moved_point
from scene_reasoning.scene.records import Change, Scene
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.snapshots import Snapshots


class Scenes:
    """The history only grows, so each change and each snapshot's time is read once."""

    def __init__(self, snapshots: Snapshots, findings: Findings) -> None:
        self._snapshots, self._findings = snapshots, findings
        self._changes: list[Change] = []
        self._steps: list[tuple[int, int]] = []
        self._turn = threading.RLock()
        self._cached = lru_cache(maxsize=8)(self._build)

    def at(self, snapshot: int) -> Scene:
        with self._turn:
            return self._cached(snapshot, self._findings.last_naming())

    def _build(self, at: int, _naming: int) -> Scene:
        snapshot = self._snapshots.get(at)
        if at > len(self._steps):
            changes, steps = self._findings.changes(len(self._steps), at), self._snapshots.times(len(self._steps), at)
            self._changes += changes
            self._steps += steps
        steps, changes = self._steps[:at], self._changes[: bisect_right(self._changes, at, key=lambda change: change.snapshot)]
        places, floor = Places(zones=json.loads(self._findings.zones(at))), self._findings.floor(at)
        things = in_map(self._findings.objects(at), snapshot.map_from_world, places)

        def earlier(stamp: int) -> Scene | None:
            count = bisect_right(steps, stamp, key=lambda step: step[1])
            return self.at(count) if count else None

        return Scene(
            snapshot,
            objects=[thing for thing in things if thing.state != "gone"],
            gone=[thing for thing in things if thing.state == "gone"],
            changes=changes_in_map(changes, snapshot.map_from_world),
            zones=list(places.zones),
            floor=None if floor is None else floor + float(snapshot.map_from_world[2, 3]),
            began=steps[0][0],
            steps=steps,
            earlier=earlier,
            body=partial(self._findings.body, at=at),
        )


def changes_in_map(changes: list[Change], map_from_world: Pose) -> list[Change]:
    if np.array_equal(map_from_world, np.eye(4)):
        return changes
    return [
        replace(
            one,
            source=one.source and moved_point(map_from_world, one.source),
            target=one.target and moved_point(map_from_world, one.target),
        )
        for one in changes
    ]
