"""Deletes history on request: all after a snapshot, or all that is known of a place. No byte of it stays in the store."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from scene_reasoning.errors import StoreError
from scene_reasoning.scene.frame import Frame, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.places import MARGIN, Places, Zone, moved_point
from scene_reasoning.scene.records import Point
from scene_reasoning.scene.transforms import inverse
from scene_reasoning.store.codecs import skipping_damage, unpack_change
from scene_reasoning.store.erasure import blank_keyframes, delete_images
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.images import GRAY
from scene_reasoning.store.snapshots import Snapshots
from scene_reasoning.store.zones import ZoneTable

# fmt: off
_BY_SNAPSHOT = (
    "keyframes", "keyframe_moves", "withdrawn", "glances", "graph_edges", "clock_offsets", "unblanked", "passers", "processed", "objects",
    "changes", "zones", "alerts", "watch_progress", "unpublished",
)
# fmt: on
_RUNS = ("keyframe_runs", "object_runs", "doubt_runs")


@dataclass(frozen=True)
class Forgotten:
    """How many of each were deleted. `images` also counts keyframes that were only partly blanked."""

    snapshots: int
    images: int
    objects: int
    changes: int

    def to_json(self) -> dict[str, int]:
        return asdict(self)


def forget_after(snapshots: Snapshots, last: int) -> Forgotten:
    """Takes back every snapshot after one. Watches stay, and so do the names of the objects that were known by then."""
    if last:
        snapshots.get(last)
    with snapshots.database.erasing() as connection:
        before = _counts(connection)
        later = [one for (one,) in connection.execute("SELECT id FROM keyframes WHERE snapshot > ?", (last,)).fetchall()]
        delete_images(connection, later)
        connection.executemany("DELETE FROM graph_members WHERE keyframe = ?", [(one,) for one in later])
        if connection.execute("DELETE FROM snapshots WHERE id > ?", (last,)).rowcount:
            # Both describe the map frame as it was at the end of the history.
            connection.execute("DELETE FROM epoch")
            connection.execute("DELETE FROM graph_edges WHERE kind = 'map'")
        for table in _BY_SNAPSHOT:
            connection.execute(f"DELETE FROM {table} WHERE snapshot > ?", (last,))
        for table in _RUNS:
            connection.execute(f"DELETE FROM {table} WHERE first > ?", (last,))
            connection.execute(f"UPDATE {table} SET last = :last WHERE last > :last", {"last": last})
        for table in ("names", "lessons", "watches"):
            connection.execute(f"UPDATE {table} SET snapshot = :last WHERE snapshot > :last", {"last": last})
        return _finish(connection, before)


def forget_zone(snapshots: Snapshots, zone: Zone, anchors: Sequence[Pose]) -> Forgotten:
    """Erases a zone under each of these `world_from_map`: from the images, and with its objects and its changes."""

    def holds(point: Point | None) -> bool:
        return point is not None and any(zone.holds(np.array([moved_point(inverse(one), point)]), MARGIN)[0] for one in anchors)

    def blanked(frame: Frame, key: Keyframe) -> Frame:
        kept = replace(frame, color=np.ones_like(frame.color))
        for anchor in anchors:
            kept = Places(ignore={"zone": zone}).blanked(replace(kept, map_from_camera=inverse(anchor) @ key.world_from_camera))
        # Gray, since fusion never asks for a new image of what is black.
        return replace(frame, color=np.where(kept.color > 0, frame.color, np.uint8(GRAY)), depth=kept.depth)

    with snapshots.database.erasing() as connection:
        before = _counts(connection)
        touched = blank_keyframes(snapshots, [key.id for key in snapshots.kept(snapshots.latest() or 0)], blanked)
        ending_inside: dict[int, bool] = {}
        query = "SELECT rowid, id, record FROM objects WHERE record IS NOT NULL ORDER BY id, snapshot"
        for row, identity, record in connection.execute(query).fetchall():
            ending_inside[identity] = True
            with skipping_damage(f"a record of object {identity}"):
                ending_inside[identity] = holds(json.loads(record)["position"])
            if ending_inside[identity]:
                connection.execute("UPDATE objects SET record = NULL, embedding = NULL, body = NULL WHERE rowid = ?", (row,))
        erased = {identity for identity, inside in ending_inside.items() if inside}
        # The rows stay, empty, so that their ids are never given again.
        connection.executemany("UPDATE objects SET record = NULL, embedding = NULL, body = NULL WHERE id = ?", [(one,) for one in erased])
        for identity, record in connection.execute("SELECT id, record FROM changes").fetchall():
            inside = True
            with skipping_damage(f"change {identity}"):
                change = unpack_change(record)
                inside = holds(change.source) or holds(change.target) or bool(erased & {change.object, change.old_object})
            if inside:
                connection.execute("DELETE FROM changes WHERE id = ?", (identity,))
        # These hold coarse depth, or events that wait to become alerts.
        connection.execute("DELETE FROM glances")
        connection.execute("DELETE FROM watch_progress")
        emptied = "json_replace(state, '$.conflicts', json('[]'), '$.disputes', json('[]'))"
        connection.execute(f"UPDATE epoch SET state = {emptied} WHERE json_valid(state)")
        return replace(_finish(connection, before), images=len(touched))


def find_zone(snapshots: Snapshots, places: Places, name: str) -> tuple[Zone, list[Pose]]:
    """A zone of the places file or of the store, with each `world_from_map` under which it may be meant."""
    latest, ignored = snapshots.latest() or 0, ZoneTable(snapshots.database).all()
    stored = Places(zones=json.loads(Findings(snapshots.database).zones(latest))).zones
    zones = stored | {one: known.zone for one, known in ignored.items()} | places.zones | places.ignore
    if name not in zones:
        names = ", ".join(f'"{one}"' for one in sorted(zones)) or "none"
        raise StoreError(f'There is no zone "{name}". The known zones are: {names}. Draw it in the places file, and give --params-file.')
    pins = [pin for zone, pin in ignored.values() if zone == zones[name] and pin is not None]
    return zones[name], [inverse(snapshots.get(latest).map_from_world) if latest else np.eye(4), *pins]


def _counts(connection: sqlite3.Connection) -> list[int]:
    tables = ("snapshots", "images", "(SELECT DISTINCT id FROM objects WHERE record IS NOT NULL)", "changes")
    return [connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


def _finish(connection: sqlite3.Connection, before: Sequence[int]) -> Forgotten:
    """Deletes what belonged to the deleted objects and changes, and counts what has gone."""
    for table in ("pictures", "alerts"):
        connection.execute(f"DELETE FROM {table} WHERE change NOT IN (SELECT id FROM changes)")
    for table in ("names", "lessons"):
        connection.execute(f"DELETE FROM {table} WHERE object NOT IN (SELECT id FROM objects WHERE record IS NOT NULL)")
    # Their ids will be used again. A watch that has lost its objects goes by its description.
    known = "SELECT json_group_array(value) FROM json_each(reading, '$.objects') WHERE value IN (SELECT id FROM objects)"
    connection.execute(f"UPDATE watches SET reading = json_set(reading, '$.objects', json(({known})))")
    return Forgotten(*(old - new for old, new in zip(before, _counts(connection), strict=True)))
