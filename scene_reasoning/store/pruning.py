"""Makes a store smaller by deleting images. Objects, changes and snapshots stay."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from sqlite3 import Connection

import numpy as np

from scene_reasoning.geometry.covisibility import in_sight
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.store.database import Database
from scene_reasoning.store.snapshots import Snapshots

SPOT = 0.1
"""Places that objects have left count as one if they lie in one voxel of this size, in metres."""
_VACATED = """SELECT snapshot, json_extract(record, '$.source') AS place FROM changes WHERE json_valid(record) AND place IS NOT NULL
    UNION ALL SELECT min(snapshot), json_extract(record, '$.position') AS place FROM objects
        WHERE json_valid(record) AND json_extract(record, '$.state') = 'gone' GROUP BY id, place
    ORDER BY 1"""


def prune(database: Database, at: int, needed: Collection[int], size: int | None) -> None:
    """Deletes what is least missed first, until the store takes at most `size` bytes. With no size, only outdated keyframes go.

    `at` is the last snapshot processed, and `needed` are the keyframes by which its objects are known.
    """
    from scene_reasoning.store.erasure import delete_images

    def images(connection: Connection, keyframe: int) -> None:
        delete_images(connection, [keyframe])

    def statement(sql: str) -> Callable[[Connection, int], object]:
        return lambda connection, one: connection.execute(sql, (one,))

    outdated, others = _keyframes(Snapshots(database), at, needed)
    bodies = "SELECT rowid FROM objects o WHERE length(body) AND snapshot < (SELECT max(snapshot) FROM objects WHERE id = o.id)"
    pictures = "SELECT change FROM pictures WHERE change IN (SELECT id FROM changes WHERE snapshot < ?) ORDER BY change"
    stages: list[tuple[Callable[[Connection, int], object], Sequence[int]]] = [(images, outdated)]
    if size is not None:
        stages += [
            (statement("UPDATE objects SET body = NULL WHERE rowid = ?"), [one for (one,) in database.rows(bodies)]),
            (statement("DELETE FROM pictures WHERE change = ?"), [one for (one,) in database.rows(pictures, (at,))]),
            (images, others),
        ]
    for delete, ids in stages:
        for one in ids:
            if size is not None and database.size() <= size:
                return
            # One at a time, so that a disk with little room can take the commit and the nodes do not wait.
            with database.transaction() as connection:
                delete(connection, one)
            database.flush()


def _keyframes(snapshots: Snapshots, at: int, needed: Collection[int]) -> tuple[list[int], list[int]]:
    """Those that may go, the longest unseen first: the outdated ones, and the rest.

    Of each viewpoint, the first is what later poses are aligned to, and the last two are what changes are told against.
    """
    withdrawn, viewpoints = set(snapshots.withdrawn(0, at)), defaultdict[tuple[int, ...], list[Keyframe]](list)
    keys = sorted(snapshots.kept(at, seen_by=snapshots.latest()), key=lambda key: (key.seen, key.id))
    for key in keys:
        if key.id not in withdrawn:
            viewpoints[key.viewpoint].append(key)
    useful = {key.id for group in viewpoints.values() for key in (min(group, key=lambda key: key.id), *group[-2:])}
    protected = {*needed, *_showing_empty(snapshots, keys)}
    spare = [key.id for key in keys if key.id not in protected and key.seen < at]
    return [one for one in spare if one not in useful], [one for one in spare if one in useful]


def _showing_empty(snapshots: Snapshots, keys: Sequence[Keyframe]) -> list[int]:
    """For each place that an object has left, the keyframes that last showed this.

    Without them an older keyframe, which still shows the object, would be the latest evidence, and the object's return would be no change.
    """
    latest: dict[tuple[int, ...], tuple[int, list[float]]] = {}
    for snapshot, text in snapshots.database.rows(_VACATED):
        place = json.loads(text)
        latest[tuple(round(value / SPOT) for value in place)] = snapshot, place
    places = defaultdict[int, list[list[float]]](list)
    for snapshot, place in latest.values():
        places[snapshot].append(place)
    then = (snapshots.header(key.id, key.snapshot) for key in keys if key.snapshot in places)
    return [key.id for key in then if in_sight(np.array(places[key.snapshot]), key).any()]
