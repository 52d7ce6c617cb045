"""Fusion's half of the store: snapshots and keyframes."""

import json
import zlib
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from scene_reasoning.errors import StoreError
from scene_reasoning.scene.frame import Array, Frame, Intrinsics, Pose
from scene_reasoning.scene.keyframe import Glance, Keyframe
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.store.database import Database, extend_runs, last_seen

_KEYFRAMES = f"""SELECT k.id, camera, stamp, calibration, map_from_camera, world_from_camera, alignment, quality, differs, snapshot,
    {last_seen("keyframe_runs", "k.id")} AS seen FROM keyframes k"""
_STANDING = """EXISTS (SELECT 1 FROM keyframe_places p WHERE p.id = k.id)
    AND NOT EXISTS (SELECT 1 FROM withdrawn w WHERE w.keyframe = k.id AND w.snapshot <= :at)"""


class NewKeyframe(NamedTuple):
    keyframe: Keyframe
    color: bytes
    depth: bytes
    low: Array
    """The corners of the box around what it sees."""
    high: Array


class Snapshots:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        snapshot: Snapshot,
        new: Sequence[NewKeyframe],
        first_frame: int,
        epoch: str,
        glances: Sequence[Glance] = (),
        withdrawn: Collection[int] = (),
    ) -> None:
        with self._database.transaction() as connection:
            poses = _pack(snapshot.map_from_camera), _pack(snapshot.map_from_world)
            row = (snapshot.id, snapshot.start, snapshot.stamp, *poses, json.dumps(snapshot.warnings), first_frame)
            connection.execute("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            for key, color, depth, low, high in new:
                calibration = _calibration(key.intrinsics, key.shape)
                fit = _pack(key.map_from_camera), _pack(key.world_from_camera), key.alignment, key.quality, key.differs
                connection.execute(
                    "INSERT INTO keyframes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (key.id, snapshot.id, key.camera, key.stamp, calibration, *fit),
                )
                # Its pose is wrong, so nothing can use its images, and ignored zones may show in them.
                if key.alignment != "failed":
                    connection.execute("INSERT INTO images VALUES (?, ?, ?)", (key.id, color, depth))
                    connection.execute("INSERT INTO keyframe_places VALUES (?, ?, ?, ?, ?, ?, ?)", (key.id, *_bounds(low, high).values()))
            extend_runs(connection, "keyframe_runs", snapshot.keyframes, snapshot.id)
            for pose, intrinsics, readings in glances:
                values = snapshot.id, _calibration(intrinsics, readings.shape), _pack(pose), readings.astype("<f2").tobytes()
                connection.execute("INSERT INTO glances VALUES (?, ?, ?, ?)", values)
            connection.executemany("INSERT INTO withdrawn VALUES (?, ?)", [(one, snapshot.id) for one in sorted(withdrawn)])
            connection.execute("REPLACE INTO epoch VALUES (1, ?)", (epoch,))

    def epoch(self) -> str | None:
        """Fusion's state, as it was when the last snapshot closed."""
        found: str | None = self._database.value("SELECT state FROM epoch")
        return found

    def latest(self) -> int | None:
        found: int | None = self._database.value("SELECT max(id) FROM snapshots")
        return found

    def latest_keyframe(self) -> int:
        return self._database.value("SELECT max(id) FROM keyframes") or 0

    def get(self, snapshot: int) -> Snapshot:
        found = self._database.rows("SELECT * FROM snapshots WHERE id = ?", (snapshot,)) if 0 < snapshot < 2**63 else []
        if not found:
            held = f"It holds 1 to {last}." if (last := self.latest()) else "It holds none yet."
            raise StoreError(f"The store {self._database.folder} has no snapshot {snapshot}. {held}")
        _, start, stamp, camera, world, warnings, _ = found[0]
        listed = self._database.rows("SELECT id FROM keyframe_runs WHERE last >= :at AND first <= :at", {"at": snapshot})
        keyframes = tuple(sorted(one for (one,) in listed))
        return Snapshot(snapshot, start, stamp, _unpack(camera), _unpack(world), keyframes, tuple(json.loads(warnings)))

    def times(self, after: int, at: int) -> list[tuple[int, int]]:
        """The start and stamp of the snapshots after one id and up to another."""
        return self._database.rows("SELECT start, stamp FROM snapshots WHERE id > ? AND id <= ? ORDER BY id", (after, at))

    def warning_counts(self, after: int, at: int, most: int = 20) -> list[tuple[str, int]]:
        """The commonest warnings of the snapshots after one id and up to another."""
        query = """SELECT value, count(*) FROM snapshots s, json_each(warnings)
            WHERE s.id > ? AND s.id <= ? AND warnings != '[]' AND json_valid(warnings) GROUP BY 1 ORDER BY 2 DESC LIMIT ?"""
        return self._database.rows(query, (after, at, most))

    def closed_by(self, stamp: int) -> int:
        """The last snapshot that had closed at this time, or 0."""
        query = "SELECT id FROM snapshots WHERE stamp <= ? ORDER BY stamp DESC LIMIT 1"
        return self._database.value(query, (max(-1, min(stamp, 2**63 - 1)),)) or 0

    def start_of(self, stamp: int) -> int:
        """The start of the time step that holds this time."""
        return self._database.value("SELECT start FROM snapshots WHERE stamp >= ? ORDER BY stamp LIMIT 1", (stamp,)) or 0

    def began_with(self, frame: Frame) -> bool:
        """Whether this very frame opened a stored time step."""
        found = self._database.rows("SELECT start, fingerprint FROM snapshots WHERE stamp >= ? ORDER BY stamp LIMIT 1", (frame.stamp,))
        return found == [(frame.stamp, fingerprint(frame))]

    def header(self, keyframe: int) -> Keyframe:
        return _keyframe(self._database.rows(f"{_KEYFRAMES} WHERE k.id = :id", {"id": keyframe, "at": self.latest()})[0])

    def keyframe(self, keyframe: int) -> tuple[Keyframe, bytes, bytes]:
        """A trusted one, with its packed colour and depth. They are blank once it is pruned, which may happen at any moment."""
        key = self.header(keyframe)
        if found := self._database.rows("SELECT color, depth FROM images WHERE keyframe = ?", (keyframe,)):
            return key, found[0][0], found[0][1]
        from scene_reasoning.store.images import pack_color, pack_depth

        return key, pack_color(np.zeros((*key.shape, 3), np.uint8)), pack_depth(np.zeros(key.shape, np.float32))

    def kept(self, at: int, seen_by: int | None = None) -> list[Keyframe]:
        """Those up to a snapshot that still have their images, oldest first. `seen` is as of that snapshot, or of another."""
        query = f"{_KEYFRAMES} WHERE snapshot <= :last AND k.id IN (SELECT id FROM keyframe_places) ORDER BY k.id"
        return [_keyframe(row) for row in self._database.rows(query, {"last": at, "at": seen_by or at})]

    def images(self, keyframe: int) -> tuple[bytes, bytes]:
        found = self._database.rows("SELECT color, depth FROM images WHERE keyframe = ?", (keyframe,)) if 0 < keyframe < 2**63 else []
        if not found:
            raise StoreError(f"The store {self._database.folder} has no images of keyframe {keyframe}.")
        return found[0][0], found[0][1]

    def around(self, low: Array, high: Array, at: int, most: int = 400) -> list[Keyframe]:
        """The trusted keyframes that may see into a box, as of a snapshot: the most recently seen first.

        They are the past of the next snapshot, so those that it withdraws are left out too.
        """
        rows = self._database.rows(
            f"""{_KEYFRAMES} JOIN keyframe_places p ON p.id = k.id WHERE snapshot <= :at
            AND x1 >= :x0 AND x0 <= :x1 AND y1 >= :y0 AND y0 <= :y1 AND z1 >= :z0 AND z0 <= :z1
            AND NOT EXISTS (SELECT 1 FROM withdrawn w WHERE w.keyframe = k.id AND w.snapshot <= :at + 1)
            ORDER BY seen DESC, k.id DESC LIMIT :most""",
            _bounds(low, high) | {"at": at, "most": most},
        )
        return [_keyframe(row) for row in rows]

    def stored(self, after: int, at: int) -> list[int]:
        """The keyframes that the snapshots after one id and up to another stored, and that are still evidence."""
        query = f"SELECT id FROM keyframes k WHERE snapshot > :after AND snapshot <= :at AND {_STANDING} ORDER BY id"
        return [one for (one,) in self._database.rows(query, {"after": after, "at": at})]

    def standing(self, low: int, high: int, most: int = -1) -> list[int]:
        """The keyframes with ids above one and up to another that are still evidence, the newest first."""
        query = f"SELECT id FROM keyframes k WHERE id > :low AND id <= :high AND {_STANDING} ORDER BY id DESC LIMIT :most"
        return [one for (one,) in self._database.rows(query, {"low": low, "high": high, "at": self.latest(), "most": most})]

    def withdrawn(self, after: int, at: int) -> list[int]:
        """The keyframes that the snapshots after one id and up to another found to be misplaced."""
        return [one for (one,) in self._database.rows("SELECT keyframe FROM withdrawn WHERE snapshot > ? AND snapshot <= ?", (after, at))]

    def glances(self, snapshot: int) -> list[Glance]:
        """Of a snapshot that has not been processed."""
        found = []
        for _, calibration, pose, depth in self._database.rows("SELECT * FROM glances WHERE snapshot = ?", (snapshot,)):
            *pinhole, rows, columns = json.loads(calibration)
            found.append(Glance(_unpack(pose), Intrinsics(*pinhole), np.frombuffer(depth, "<f2").reshape(rows, columns)))
        return found


def fingerprint(frame: Frame) -> int:
    """Tells a recording that the store holds from another one made at the same times."""
    return zlib.crc32(frame.depth.tobytes())


def _calibration(intrinsics: Intrinsics, shape: tuple[int, ...]) -> str:
    return json.dumps([*map(float, intrinsics), *shape])


def _bounds(low: Array, high: Array) -> dict[str, float]:
    return {f"{axis}{end}": float(corner[index]) for index, axis in enumerate("xyz") for end, corner in enumerate((low, high))}


def _pack(pose: Pose) -> bytes:
    return pose.astype("<f8").tobytes()


def _unpack(data: bytes) -> Pose:
    return np.frombuffer(data, "<f8").reshape(4, 4).copy()


def _keyframe(row: Any) -> Keyframe:
    identity, camera, stamp, calibration, reported, corrected, alignment, quality, differs, snapshot, seen = row
    *pinhole, rows, columns = json.loads(calibration)
    poses = _unpack(reported), _unpack(corrected)
    return Keyframe(
        identity, camera, stamp, Intrinsics(*pinhole), (rows, columns), *poses, alignment, quality, bool(differs), snapshot, seen
    )
