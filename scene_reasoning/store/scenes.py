"""The store as its readers see it: a Scene for each snapshot, in that snapshot's map frame."""

import json
import math
import threading
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np

from scene_reasoning.errors import SettingsError, StoreError
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.lessons import taught
from scene_reasoning.scene.places import Places, in_map, moved_point
from scene_reasoning.scene.records import Change, Point, Scene, SceneObject, Step
from scene_reasoning.scene.transforms import inverse, transform
from scene_reasoning.store.codecs import skipping_damage
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.lessons import LessonTable
from scene_reasoning.store.snapshots import Snapshots

LONGEST_NAME = 60


class _Steps(Sequence[tuple[int, int]]):
    """The times of the first snapshots, read when they are first used. There are thousands a day, and few readers need them."""

    def __init__(self, times: Callable[[int], tuple[Sequence[int], Sequence[int]]], count: int) -> None:
        self._times, self._count = times, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        (starts, stamps), chosen = self._times(self._count), range(self._count)[index]
        return [(starts[one], stamps[one]) for one in chosen] if isinstance(chosen, range) else (starts[chosen], stamps[chosen])

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return islice(zip(*self._times(self._count), strict=False), self._count)


class Scenes:
    """Builds scenes incrementally. The history only grows, so each change and each snapshot's time is read once."""

    def __init__(
        self, snapshots: Snapshots, findings: Findings, lessons: LessonTable, zones: Callable[[], str | None] = lambda: None
    ) -> None:
        """`zones` gives the user's present zones as JSON. They replace those that were stored with a snapshot."""
        self._snapshots, self._findings, self._lessons, self._zones = snapshots, findings, lessons, zones
        self._changes: list[Change] = []
        self._read = 0
        self._starts, self._stamps = array("q"), array("q")
        self._frame: tuple[bytes, str, int] | None = None
        """The map frame, the zones and the last move of keyframes for which the next two hold."""
        self._mapped_changes: list[Change] = []
        self._mapped_objects: dict[int, tuple[SceneObject, SceneObject]] = {}
        """Each as it is stored, and as users see it."""
        self._turn = threading.RLock()
        self._cached = lru_cache(maxsize=8)(self._build)

    def at(self, snapshot: int) -> Scene:
        with self._turn:
            return self._cached(snapshot, self._findings.last_naming(), self._lessons.last(), self._zones())

    def step(self, number: int) -> Step:
        """A processed snapshot with the changes that it revealed, in its own map frame."""
        snapshot, changes = self._snapshots.get(number), self._findings.changes(number - 1, number)
        return Step(snapshot, tuple(changes and changes_in_map(changes, snapshot.map_from_world, self.places(number))))

    def places(self, at: int) -> Places:
        """The user's zones, from the places file or else as a snapshot knew them."""
        return Places(zones=json.loads(self._zones() or self._findings.zones(at)))

    def relabel(self, identity: int, name: str) -> SceneObject:
        """Stores a user's name for an object, and returns the object under it."""
        name = " ".join(name.lower().split())
        if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
            raise SettingsError(f"A name has 1 to {LONGEST_NAME} printable characters.")
        at = self._findings.processed() or 0
        if all(thing.id != identity for thing in self._findings.objects(at)):
            raise StoreError(f"There is no object {identity}. `objects` lists the ids.")
        self._findings.rename(identity, name, at)
        scene = self.at(at)
        return next(thing for thing in (*scene.objects, *scene.gone) if thing.id == identity)

    def _build(self, at: int, _naming: int, _lesson: int, zones: str | None) -> Scene:
        snapshot, zones, floor = self._snapshots.get(at), zones or self._findings.zones(at), self._findings.floor(at)
        if (frame := (snapshot.map_from_world.tobytes(), zones, self._snapshots.last_move(at))) != self._frame:
            self._frame, self._mapped_changes, self._mapped_objects = frame, [], {}
        places = Places()
        with skipping_damage("the named zones"):
            places = Places(zones=json.loads(zones))
        changes = self._log(at, snapshot.map_from_world, places)
        things = taught(self._objects(at, snapshot.map_from_world, places), self._lessons.until(at), changes)

        def earlier(stamp: int) -> Scene | None:
            count = min(at, self._snapshots.closed_by(stamp))
            return self.at(count) if count else None

        def views(points: Array) -> list[Keyframe]:
            in_world = transform(inverse(snapshot.map_from_world), points)
            return self._snapshots.around(in_world.min(axis=0), in_world.max(axis=0), at, most=64) if len(points) else []

        return Scene(
            snapshot,
            objects=[thing for thing in things if thing.state != "gone"],
            gone=[thing for thing in things if thing.state == "gone"],
            changes=changes,
            zones=list(places.zones),
            floor=None if floor is None else floor + float(snapshot.map_from_world[:3, 2] @ snapshot.map_from_world[:3, 3]),
            began=self._snapshots.times(0, 1)[0][0],
            steps=_Steps(self._times, at),
            earlier=earlier,
            body=partial(self._findings.body, at=at),
            outlines=places.zones,
            views=views,
            images=lambda keyframe: self._snapshots.keyframe(keyframe)[1:],
        )

    def _objects(self, at: int, map_from_world: Pose, places: Places) -> list[SceneObject]:
        stored, mapped = self._findings.objects(at), self._mapped_objects
        new = [thing for thing in stored if thing.id not in mapped or mapped[thing.id][0] is not thing]
        mapped.update((thing.id, (thing, shown)) for thing, shown in zip(new, in_map(new, map_from_world, places), strict=True))
        return [mapped[thing.id][1] for thing in stored]

    def _log(self, at: int, map_from_world: Pose, places: Places) -> list[Change]:
        if at > self._read:
            self._changes += self._findings.changes(self._read, at)
            self._read = at
        count = bisect_right(self._changes, at, key=lambda change: change.snapshot)
        self._mapped_changes += changes_in_map(
            self._corrected(self._changes[len(self._mapped_changes) : count], at), map_from_world, places
        )
        return self._mapped_changes[:count]

    def _corrected(self, changes: list[Change], at: int) -> list[Change]:
        """Each end of a change rides on the nearest keyframe of the snapshot that revealed it."""
        last_move, header = self._snapshots.last_move(at), cache(self._snapshots.header)

        def corrected(point: Point | None, snapshot: int) -> Point | None:
            if point is None or not (keys := [header(one, snapshot) for one in self._snapshots.get(snapshot).keyframes]):
                return point
            key = min(keys, key=lambda key: math.dist(key.world_from_camera[:3, 3], point))
            return moved_point(header(key.id, last_move).world_from_camera @ inverse(key.world_from_camera), point)

        return [
            replace(one, source=corrected(one.source, one.snapshot), target=corrected(one.target, one.snapshot))
            if one.snapshot < last_move
            else one
            for one in changes
        ]

    def _times(self, at: int) -> tuple[Sequence[int], Sequence[int]]:
        with self._turn:
            if at > len(self._starts):
                starts, stamps = zip(*self._snapshots.times(len(self._starts), at), strict=True)
                self._starts.extend(starts)
                self._stamps.extend(stamps)
            return self._starts, self._stamps


def changes_in_map(changes: list[Change], map_from_world: Pose, places: Places) -> list[Change]:
    """Stored changes as users see them: in the map frame, each with its zones."""
    if np.array_equal(map_from_world, np.eye(4)) and not places.zones:
        return changes
    ends = [end and moved_point(map_from_world, end) for one in changes for end in (one.source, one.target)]
    zones = places.zones_at([end or (np.nan, np.nan, np.nan) for end in ends])
    return [
        replace(one, source=source, target=target, source_zone=was, zone=now if target else was)
        for one, source, target, was, now in zip(changes, ends[::2], ends[1::2], zones[::2], zones[1::2], strict=True)
    ]
