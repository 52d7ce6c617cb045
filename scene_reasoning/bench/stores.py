"""Large stores, made quickly from a real one: its room is repeated along a corridor, and its history goes on."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np

from scene_reasoning.change.pictures import HEIGHT, WIDTH
from scene_reasoning.config import Settings
from scene_reasoning.objects.instances import Instance
from scene_reasoning.scene.frame import SECOND, Array, Pose
from scene_reasoning.scene.records import Change, SceneObject
from scene_reasoning.store.database import Database
from scene_reasoning.store.findings import Findings, Results
from scene_reasoning.store.images import pack_color
from scene_reasoning.store.keyframe_cache import KeyframeCache
from scene_reasoning.store.snapshots import NewKeyframe, Snapshots

APART = 5.0
"""From one room to the next, in metres. No simulated room is wider."""


def shifted(pose: Pose, rooms: float) -> Pose:
    moved = pose.copy()
    moved[0, 3] += rooms * APART
    return moved


def grow(store: Path, rooms: int = 1, objects: int = 0, snapshots: int = 0) -> None:
    """To so many rooms, objects and snapshots. Objects beyond those of the rooms stand further along, and each snapshot has one change."""
    with closing(Database(store, create=False)) as database:
        growth = _Growth(Snapshots(database), Findings(database))
        for room in range(1, rooms):
            growth.add_room(room)
        growth.add_objects(rooms, objects)
        growth.add_history(snapshots)


def age(store: Path, days: int, rooms: int = 10) -> None:
    """Adds days of patrols through so many rooms: a snapshot every 10 s, and every 20 minutes a change with a new keyframe."""
    grow(store, rooms)
    with closing(Database(store, create=False)) as database:
        growth, rng = _Growth(Snapshots(database), Findings(database)), np.random.default_rng(0)
        for _ in range(days * 72):
            growth.add_event(rng.integers(rooms) + rng.normal(0, 0.05), rng)
            growth.add_quiet_steps(database, 119)


class _Growth:
    def __init__(self, snapshots: Snapshots, findings: Findings) -> None:
        self._snapshots, self._findings = snapshots, findings
        self._first = self._last = snapshots.get(snapshots.latest() or 0)
        self._things = [
            (thing, Instance.unpack(findings.body(thing.id, self._first.id) or b"")) for thing in findings.objects(self._first.id)
        ]
        self._cache = KeyframeCache(snapshots, Settings().max_range)
        self._picture = pack_color(np.full((HEIGHT, WIDTH, 3), 128, np.uint8))
        self._ids = count(findings.last_ids()[0] + 1)

    def add_room(self, room: int) -> None:
        skip = self._snapshots.latest_keyframe()
        new = [self._copy_keyframe(keyframe, keyframe + skip, room) for keyframe in self._snapshots.stored(0, self._first.id)]
        self._step(new, [one.keyframe.id for one in new], [self._copy(*one, room, skip) for one in self._things])

    def add_objects(self, rooms: int, total: int) -> None:
        copies = (self._copy(*one, room, 0) for room in count(rooms) for one in self._things)
        if self._things and (missing := total - rooms * len(self._things)) > 0:
            self._step(things=list(islice(copies, missing)))

    def add_history(self, total: int) -> None:
        for thing, _ in islice(cycle(self._things), max(0, total - self._last.id)):
            self._step(listed=self._first.keyframes, changes=[self._move(thing)])

    def add_event(self, room: float, rng: np.random.Generator) -> None:
        """A change, and one of the first room's keyframes again, so many rooms further along."""
        new = self._copy_keyframe(int(rng.choice(self._snapshots.stored(0, 1))), self._snapshots.latest_keyframe() + 1, room)
        thing, body = self._things[rng.integers(len(self._things))]
        self._step([new], [new.keyframe.id], [(thing, body.pack())], [self._move(thing)])

    def add_quiet_steps(self, database: Database, many: int) -> None:
        """Copies of the last snapshot's rows, 10 s apart. A commit for each would take hours."""
        last = self._last
        with database.transaction() as connection:
            for table, width in (("snapshots", 3), ("processed", 1)):
                row = connection.execute(f"SELECT * FROM {table} WHERE rowid = ?", (last.id,)).fetchone()
                heads = [(last.id + step, *[last.stamp + 10 * SECOND * step] * 2) for step in range(1, many + 1)]
                connection.executemany(
                    f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", [h[:width] + row[width:] for h in heads]
                )
        self._last = self._snapshots.get(last.id + many)

    def _move(self, thing: SceneObject) -> Change:
        identity, times = self._findings.last_ids()[1] + 1, (self._last.stamp, self._last.stamp + SECOND)
        what = thing.id, thing.label, thing.color, thing.position, thing.position, f"The {thing.label} was moved.", 1.0
        return Change(identity, self._last.id + 1, "move", *what, *times)

    def _copy_keyframe(self, keyframe: int, identity: int, room: float) -> NewKeyframe:
        (key, color, depth), number = self._snapshots.keyframe(keyframe), self._last.id + 1
        key = replace(key, map_from_camera=shifted(key.map_from_camera, room), world_from_camera=shifted(key.world_from_camera, room))
        box = self._cache.extent(keyframe) + _offset(room)
        return NewKeyframe(replace(key, id=identity, snapshot=number, seen=number), color, depth, *box)

    def _copy(self, thing: SceneObject, body: Instance, room: int, skip: int) -> tuple[SceneObject, bytes]:
        offset, (x, y, z) = _offset(room), thing.position
        detections = tuple(replace(one, keyframe=one.keyframe + skip, points=one.points + offset) for one in body.detections)
        record = replace(thing, id=next(self._ids), position=(x + room * APART, y, z))
        return record, replace(body, detections=detections, points=body.points + offset).pack()

    def _step(
        self,
        new: Sequence[NewKeyframe] = (),
        listed: Sequence[int] = (),
        things: Sequence[tuple[SceneObject, bytes]] = (),
        changes: Sequence[Change] = (),
    ) -> None:
        stamp = self._last.stamp + SECOND
        self._last = replace(self._last, id=self._last.id + 1, start=stamp, stamp=stamp, keyframes=tuple(listed))
        self._snapshots.add(self._last, new, 0, self._snapshots.epoch() or "{}")
        results = Results(self._last.id, self._findings.floor(self._first.id), self._findings.zones(self._first.id))
        results.objects = {thing.id: (thing, body) for thing, body in things}
        results.seen = [thing.id for thing, _ in things or self._things]
        results.changes = [(change, self._picture, self._picture) for change in changes]
        self._findings.add(results)


def _offset(room: float) -> Array:
    return np.array([room * APART, 0, 0], np.float32)
