"""Captioning's half of the store: objects and changes, in the world frame. Also the names that users give."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from scene_reasoning.errors import StoreError
from scene_reasoning.scene.records import Change, SceneObject
from scene_reasoning.store.codecs import pack_change, pack_object, skipping_damage, unpack_change, unpack_object
from scene_reasoning.store.database import Database, extend_runs, last_seen
from scene_reasoning.store.snapshots import Snapshots

_LATEST = "FROM objects o JOIN (SELECT id, max(snapshot) snapshot FROM objects WHERE snapshot <= :at GROUP BY id) USING (id, snapshot)"
_TOUCHED = """FROM (SELECT id touched FROM objects WHERE snapshot > :after AND snapshot <= :at
    UNION SELECT object FROM names WHERE snapshot > :after AND snapshot <= :at
    UNION SELECT id FROM object_runs INDEXED BY object_runs_by_last WHERE last > :after AND first <= :at
    UNION SELECT id FROM doubt_runs INDEXED BY doubt_runs_by_last WHERE last > :after AND first <= :at)
    CROSS JOIN objects o ON o.id = touched AND o.snapshot = (SELECT max(snapshot) FROM objects WHERE id = touched AND snapshot <= :at)"""
_NAMING = "INSERT INTO names VALUES (NULL, ?, ?, ?)"


@dataclass
class Results:
    """All that one snapshot revealed."""

    snapshot: int
    floor: float | None
    zones: str
    objects: dict[int, tuple[SceneObject, bytes] | None] = field(default_factory=dict)
    """New versions with their packed bodies. None for an id that turned out to be another object's."""
    seen: list[int] = field(default_factory=list)
    doubted: list[int] = field(default_factory=list)
    changes: list[tuple[Change, bytes, bytes]] = field(default_factory=list)
    """With the pictures from before and after."""
    passers: dict[int, bytes] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    """A user's names that pass to the objects that the named ones turned out to be."""
    warnings: list[str] = field(default_factory=list)
    """About what could not be judged. They join the snapshot's own."""


class Findings:
    """Reads and writes the tables of objects, changes and names."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._turn = threading.Lock()
        self._known: dict[int, SceneObject] = {}
        self._known_at = self._known_naming = 0

    def add(self, results: Results) -> None:
        snapshot = results.snapshot
        with self._database.transaction() as connection:
            connection.execute("INSERT INTO processed VALUES (?, ?)", (snapshot, results.floor))
            connection.execute("DELETE FROM glances WHERE snapshot = ?", (snapshot,))
            for warning in results.warnings:
                connection.execute("UPDATE snapshots SET warnings = json_insert(warnings, '$[#]', ?) WHERE id = ?", (warning, snapshot))
            if results.zones != self.zones(snapshot):
                connection.execute("INSERT INTO zones VALUES (?, ?)", (snapshot, results.zones))
            self._erase(results)
            for identity, version in results.objects.items():
                values = (*pack_object(version[0]), version[1]) if version else (None, None, None)
                connection.execute("INSERT INTO objects VALUES (?, ?, ?, ?, ?)", (identity, snapshot, *values))
            extend_runs(connection, "object_runs", results.seen, snapshot)
            extend_runs(connection, "doubt_runs", results.doubted, snapshot)
            for change, before, after in results.changes:
                connection.execute("INSERT INTO changes VALUES (?, ?, ?)", (change.id, snapshot, pack_change(change)))
                connection.execute("INSERT INTO pictures VALUES (?, ?, ?)", (change.id, before, after))
            for identity, name in results.names.items():
                connection.execute(_NAMING, (identity, snapshot, name))

    def _erase(self, results: Results) -> None:
        """Blanks people in the stored images, and deletes those of withdrawn keyframes. Call it before storing this snapshot's pictures."""
        snapshots, at = Snapshots(self._database), results.snapshot
        masks, withdrawn = [*results.passers.items(), *snapshots.unblanked(at)], snapshots.withdrawn_with_images(at)
        if not masks and not withdrawn:
            return
        from scene_reasoning.store.erasure import blank_people, delete_images

        with self._database.erasing() as connection:
            blank_people(snapshots, masks)
            connection.execute("DELETE FROM unblanked WHERE snapshot <= ?", (at,))
            connection.executemany("INSERT INTO passers VALUES (?, ?, ?)", [(one, at, mask) for one, mask in results.passers.items()])
            delete_images(connection, withdrawn)

    def unpublished(self) -> int | None:
        """The snapshot that the captioning node was to publish next."""
        found: int | None = self._database.value("SELECT snapshot FROM unpublished")
        return found

    def publish_next(self, snapshot: int) -> None:
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO unpublished VALUES (1, ?)", (snapshot,))

    def processed(self) -> int | None:
        found: int | None = self._database.value("SELECT max(snapshot) FROM processed")
        return found

    def floor(self, at: int) -> float | None:
        found: float | None = self._database.value("SELECT floor FROM processed WHERE snapshot = ?", (at,))
        return found

    def zones(self, at: int) -> str:
        return self._database.value("SELECT zones FROM zones WHERE snapshot <= ? ORDER BY snapshot DESC LIMIT 1", (at,)) or "{}"

    def last_ids(self) -> tuple[int, int]:
        """Of objects, and of changes."""
        return self._database.value("SELECT max(id) FROM objects") or 0, self._database.value("SELECT max(id) FROM changes") or 0

    def objects(self, at: int) -> list[SceneObject]:
        """Each object as a snapshot knew it, gone or not, under the name that a user gave it if there is one.

        Going forward reads only the objects that the new snapshots touched. The others are the very same records.
        """
        with self._turn:
            if (naming := self.last_naming()) != self._known_naming:
                self._known, self._known_at, self._known_naming = {}, 0, naming
            if not self._known_at <= at <= (self.processed() or 0):
                return list(self._read({}, 0, at).values())
            if at > self._known_at:
                self._known, self._known_at = self._read(self._known, self._known_at, at), at
            return list(self._known.values())

    def _read(self, known: dict[int, SceneObject], after: int, at: int) -> dict[int, SceneObject]:
        """The objects of one snapshot from those of an earlier one, in the order of their ids."""
        rows = self._database.rows(
            f"""SELECT o.id, record, embedding, seen.stamp, {last_seen("doubt_runs", "o.id")} > seen.id {_TOUCHED if after else _LATEST}
            LEFT JOIN snapshots seen ON seen.id = {last_seen("object_runs", "o.id")} ORDER BY o.id""",
            {"after": after, "at": at},
        )
        names, found = self.names(at), dict(known)
        for identity, record, embedding, seen, doubted in rows:
            if record is None:
                found.pop(identity, None)
                continue
            with skipping_damage(f"the last record of object {identity}"):
                thing = unpack_object(record, embedding)
                if thing.state != "gone":
                    thing = replace(thing, state="unconfirmed" if doubted else "present", last_seen=seen or thing.last_seen)
                if name := names.get(identity):
                    thing = replace(thing, label=name, confidence=1.0, alternatives=((name, 1.0),))
                found[identity] = thing
        return found

    def bodies(self, at: int) -> dict[int, bytes]:
        return dict(self._database.rows(f"SELECT o.id, body {_LATEST} WHERE record IS NOT NULL", {"at": at}))

    def body(self, identity: int, at: int) -> bytes | None:
        query = "SELECT body FROM objects WHERE id = ? AND snapshot <= ? ORDER BY snapshot DESC LIMIT 1"
        found: bytes | None = self._database.value(query, (identity, at))
        return found

    def changes(self, after: int, at: int) -> list[Change]:
        """Of the snapshots after one id and up to another."""
        query, found = "SELECT id, record FROM changes WHERE snapshot > ? AND snapshot <= ? ORDER BY id", []
        for identity, record in self._database.rows(query, (after, at)):
            with skipping_damage(f"change {identity}"):
                found.append(self._sized(unpack_change(record)))
        return found

    def _sized(self, change: Change) -> Change:
        """With the size that its object had then."""
        query = "SELECT json_extract(record, '$.size') FROM objects WHERE id = ? AND snapshot <= ? AND json_valid(record)"
        size = self._database.value(f"{query} ORDER BY snapshot DESC LIMIT 1", (change.object, change.snapshot))
        return replace(change, size=tuple(json.loads(size))) if size else change

    def first_add(self, identity: int) -> int | None:
        """The change that first told of an object, if one did."""
        told = "json_valid(record) AND json_extract(record, '$.object') = :id AND json_extract(record, '$.type') IN ('add', 'replace')"
        since = "(SELECT min(snapshot) FROM objects WHERE id = :id)"
        return next(
            (one for (one,) in self._database.rows(f"SELECT id FROM changes WHERE snapshot = {since} AND {told}", {"id": identity})), None
        )

    def pictures(self, change: int) -> tuple[bytes, bytes]:
        found = self._database.rows("SELECT before, after FROM pictures WHERE change = ?", (change,)) if 0 < change < 2**63 else []
        if not found:
            if 0 < change <= self.last_ids()[1]:
                raise StoreError(f"The pictures of change {change} have been pruned or erased from the store {self._database.folder}.")
            raise StoreError(f"The store {self._database.folder} has no change {change}.")
        return found[0][0], found[0][1]

    def passers(self, keyframe: int, at: int) -> list[bytes]:
        """The packed masks of the people in a keyframe."""
        return [mask for (mask,) in self._database.rows("SELECT mask FROM passers WHERE keyframe = ? AND snapshot <= ?", (keyframe, at))]

    def names(self, at: int) -> Mapping[int, str]:
        return dict(self._database.rows("SELECT object, name FROM names WHERE snapshot <= ? ORDER BY id", (at,)))

    def naming_model(self) -> tuple[str, str] | None:
        """The name and the fingerprint of the model that the embeddings belong to."""
        return next(iter(self._database.rows("SELECT name, fingerprint FROM naming_model")), None)

    def adopt(self, name: str, fingerprint: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO naming_model VALUES (1, ?, ?)", (name, fingerprint))

    def last_naming(self) -> int:
        return self._database.value("SELECT max(id) FROM names") or 0

    def rename(self, identity: int, name: str, at: int) -> None:
        with self._database.transaction() as connection:
            connection.execute(_NAMING, (identity, at, name))
