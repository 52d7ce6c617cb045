"""Fusion's half of the store: snapshots and keyframes."""

import json
import struct
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from scene_reasoning.errors import DamagedStoreError, StoreError
from scene_reasoning.scene.frame import Array, Frame, Intrinsics, Pose
from scene_reasoning.scene.keyframe import Glance, Keyframe
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.scene.transforms import inverse, transform
from scene_reasoning.store.codecs import pack_calibration, pack_pose, report_damage, skipping_damage, unpack_calibration, unpack_pose
from scene_reasoning.store.database import Database, extend_runs, last_seen

_LAST = 2**63 - 1
_POSE = """coalesce((SELECT m.world_from_camera FROM keyframe_moves m WHERE m.keyframe = k.id AND m.snapshot <= :posed
    ORDER BY m.snapshot DESC LIMIT 1), k.world_from_camera)"""
_KEYFRAMES = f"""SELECT k.id, camera, stamp, calibration, map_from_camera, {_POSE}, alignment, quality, differs, snapshot,
    {last_seen("keyframe_runs", "k.id")} AS seen FROM keyframes k"""
"""Keyframes with their poses as of the snapshot :posed, and their last sighting as of :at."""
_STANDING = """EXISTS (SELECT 1 FROM keyframe_places p WHERE p.id = k.id)
    AND NOT EXISTS (SELECT 1 FROM withdrawn w WHERE w.keyframe = k.id AND w.snapshot <= :at)"""


class NewKeyframe(NamedTuple):
    """A keyframe with its packed images, before it is stored."""

    keyframe: Keyframe
    color: bytes
    depth: bytes
    low: Array
    """The low corner of the box around what it sees, in the world."""
    high: Array
    moving: bytes = b""
    """The packed mask of what moved before the camera, which may be a person."""


class Snapshots:
    """Reads and writes the tables of snapshots and keyframes."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, snapshot: Snapshot, new: Sequence[NewKeyframe], first_frame: int, state: str, glances: Sequence[Glance] = ()) -> None:
        """`first_frame` is the `fingerprint` of the frame that opened the step, and `state` is fusion's, as JSON."""
        with self.database.transaction() as connection:
            poses = pack_pose(snapshot.map_from_camera), pack_pose(snapshot.map_from_world)
            row = (snapshot.id, snapshot.start, snapshot.stamp, *poses, json.dumps(snapshot.warnings), first_frame)
            connection.execute("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            for key, color, depth, low, high, moving in new:
                calibration = pack_calibration(key.intrinsics, key.shape)
                fit = pack_pose(key.map_from_camera), pack_pose(key.world_from_camera), key.alignment, key.quality, key.differs
                connection.execute(
                    "INSERT INTO keyframes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (key.id, snapshot.id, key.camera, key.stamp, calibration, *fit),
                )
                # A failed keyframe's pose is wrong, so nothing can use its images, and ignored zones may show in them.
                if key.alignment != "failed":
                    connection.execute("INSERT INTO images VALUES (?, ?, ?, ?)", (key.id, color, depth, checksum(color, depth)))
                    connection.execute("INSERT INTO keyframe_places VALUES (?, ?, ?, ?, ?, ?, ?)", (key.id, *_bounds(low, high).values()))
                    if moving:
                        connection.execute("INSERT INTO unblanked VALUES (?, ?, ?)", (key.id, snapshot.id, moving))
            extend_runs(connection, "keyframe_runs", snapshot.keyframes, snapshot.id)
            for pose, intrinsics, readings in glances:
                values = snapshot.id, pack_calibration(intrinsics, readings.shape), pack_pose(pose), readings.astype("<f2").tobytes()
                connection.execute("INSERT INTO glances VALUES (?, ?, ?, ?)", values)
            connection.execute("REPLACE INTO epoch VALUES (1, ?)", (state,))

    def withdraw(self, keyframes: Collection[int], snapshot: int) -> None:
        with self.database.transaction() as connection:
            connection.executemany("INSERT INTO withdrawn VALUES (?, ?)", [(one, snapshot) for one in sorted(keyframes)])

    def move(self, poses: Mapping[int, Pose], snapshot: int) -> None:
        """Gives keyframes a new `world_from_camera` from a snapshot on."""
        with self.database.transaction() as connection:
            for keyframe, pose in poses.items():
                if (box := self.box(keyframe)) is not None:
                    # The index covers the old place too, since captioning may still be at an earlier snapshot.
                    both = np.vstack([box, moved_box(pose @ inverse(self.header(keyframe).world_from_camera), box)])
                    bounds = _bounds(both.min(axis=0), both.max(axis=0)).values()
                    connection.execute("REPLACE INTO keyframe_places VALUES (?, ?, ?, ?, ?, ?, ?)", (keyframe, *bounds))
                connection.execute("INSERT INTO keyframe_moves VALUES (?, ?, ?)", (keyframe, snapshot, pack_pose(pose)))

    def moves(self, after: int, at: int) -> dict[int, Pose]:
        """The keyframes that the snapshots after one id and up to another moved, each with its `new_world_from_old_world`."""
        moved = self.database.rows("SELECT DISTINCT keyframe FROM keyframe_moves WHERE snapshot > ? AND snapshot <= ?", (after, at))
        return {one: self.header(one, at).world_from_camera @ inverse(self.header(one, after).world_from_camera) for (one,) in moved}

    def last_move(self, at: int) -> int:
        """The last snapshot up to this one that moved keyframes, or 0."""
        return self.database.value("SELECT max(snapshot) FROM keyframe_moves WHERE snapshot <= ?", (at,)) or 0

    def box(self, keyframe: int) -> Array | None:
        """The low and the high corner (2 x 3) of a box in the world around what a keyframe sees. None once its images are gone."""
        found = self.database.rows("SELECT x0, y0, z0, x1, y1, z1 FROM keyframe_places WHERE id = ?", (keyframe,))
        return np.reshape(found, (2, 3)) if found else None

    def unblanked(self, at: int) -> list[tuple[int, bytes]]:
        """The keyframes up to a snapshot whose images still show a person or something that moved, each with the packed mask."""
        return self.database.rows("SELECT keyframe, mask FROM unblanked WHERE snapshot <= ?", (at,))

    def epoch(self) -> str | None:
        """Fusion's state, as it was when the last snapshot closed."""
        found: str | None = self.database.value("SELECT state FROM epoch")
        return found

    def latest(self) -> int | None:
        found: int | None = self.database.value("SELECT max(id) FROM snapshots")
        return found

    def latest_keyframe(self) -> int:
        return self.database.value("SELECT max(id) FROM keyframes") or 0

    def get(self, snapshot: int) -> Snapshot:
        found = self.database.rows("SELECT * FROM snapshots WHERE id = ?", (snapshot,)) if 0 < snapshot < 2**63 else []
        if not found:
            held = f"It holds 1 to {last}." if (last := self.latest()) else "It holds none yet."
            raise StoreError(f"The store {self.database.folder} has no snapshot {snapshot}. {held}")
        _, start, stamp, camera, world, warnings, _ = found[0]
        listed = self.database.rows("SELECT id FROM keyframe_runs WHERE last >= :at AND first <= :at", {"at": snapshot})
        keyframes = tuple(sorted(one for (one,) in listed))
        with skipping_damage(f"the poses and warnings of snapshot {snapshot}"):
            return Snapshot(snapshot, start, stamp, unpack_pose(camera), unpack_pose(world), keyframes, tuple(json.loads(warnings)))
        before = self.get(snapshot - 1) if snapshot > 1 else Snapshot(0, 0, 0, np.eye(4), np.eye(4))
        return Snapshot(snapshot, start, stamp, before.map_from_camera, before.map_from_world, keyframes)

    def times(self, after: int, at: int) -> list[tuple[int, int]]:
        """The start and stamp of the snapshots after one id and up to another."""
        return self.database.rows("SELECT start, stamp FROM snapshots WHERE id > ? AND id <= ? ORDER BY id", (after, at))

    def warning_counts(self, after: int, at: int, most: int = 20) -> list[tuple[str, int]]:
        """The commonest warnings of the snapshots after one id and up to another."""
        query = """SELECT value, count(*) FROM snapshots s, json_each(warnings)
            WHERE s.id > ? AND s.id <= ? AND warnings != '[]' AND json_valid(warnings) GROUP BY 1 ORDER BY 2 DESC LIMIT ?"""
        return self.database.rows(query, (after, at, most))

    def closed_by(self, stamp: int) -> int:
        """The last snapshot that had closed at this time, or 0."""
        query = "SELECT id FROM snapshots WHERE stamp <= ? ORDER BY stamp DESC LIMIT 1"
        return self.database.value(query, (max(-1, min(stamp, 2**63 - 1)),)) or 0

    def start_of(self, stamp: int) -> int:
        """The start of the time step that holds this time."""
        return self.database.value("SELECT start FROM snapshots WHERE stamp >= ? ORDER BY stamp LIMIT 1", (stamp,)) or 0

    def clock_offset(self) -> int:
        """What was added to the header times of the last snapshot's frames."""
        return self.database.value("SELECT nanoseconds FROM clock_offsets ORDER BY snapshot DESC LIMIT 1") or 0

    def set_clock_offset(self, snapshot: int, offset: int) -> None:
        if offset != self.clock_offset():
            with self.database.transaction() as connection:
                connection.execute("INSERT INTO clock_offsets VALUES (?, ?)", (snapshot, offset))

    def offset_of(self, frame: Frame) -> int | None:
        """If this very frame opened a stored time step, what was added to its header time then."""
        query = "SELECT start, fingerprint FROM snapshots WHERE stamp >= ? ORDER BY stamp LIMIT 1"
        for (offset,) in self.database.rows("SELECT 0 UNION SELECT nanoseconds FROM clock_offsets"):
            stamp = int(frame.stamp) + offset
            if any(start == stamp and mark == fingerprint(frame) for start, mark in self.database.rows(query, (min(stamp, _LAST),))):
                return int(offset)
        return None

    def header(self, keyframe: int, posed: int | None = None) -> Keyframe:
        """With its pose as of a snapshot, by default the last. A damaged one counts as failed."""
        values = {"id": keyframe, "at": _LAST, "posed": _LAST if posed is None else posed}
        if found := _keyframes(self.database.rows(f"{_KEYFRAMES} WHERE k.id = :id", values)):
            return found[0]
        # Objects' masks may refer to its pixels, so it keeps its size, which a PNG states in these bytes.
        size = self.database.value("SELECT substr(depth, 17, 8) FROM images WHERE keyframe = ?", (keyframe,))
        width, height = struct.unpack(">II", size) if size else (16, 16)
        return Keyframe(keyframe, "", 0, Intrinsics(1, 1, 0, 0), (height, width), np.eye(4), np.eye(4), "failed", 0.0, False, 0, 0)

    def keyframe(self, keyframe: int) -> tuple[Keyframe, bytes, bytes]:
        """With its packed colour and depth. They are black and empty if they are damaged or pruned, which may happen at any moment."""
        from scene_reasoning.store.images import pack_color, pack_depth, unpack_color, unpack_depth

        key = self.header(keyframe)
        try:
            for color, depth, due in self.database.rows("SELECT color, depth, checksum FROM images WHERE keyframe = ?", (keyframe,)):
                # Images from before format 3 have no checksum, and must at least decode.
                whole = checksum(color, depth) == due if due is not None else unpack_color(color).shape[:2] == unpack_depth(depth).shape
                if whole and key.alignment != "failed":
                    return key, color, depth
                report_damage(f"the images of keyframe {keyframe}")
        except (ValueError, TypeError, DamagedStoreError):
            report_damage(f"the images of keyframe {keyframe}")
        return key, pack_color(np.zeros((*key.shape, 3), np.uint8)), pack_depth(np.zeros(key.shape, np.float32))

    def kept(self, at: int, seen_by: int | None = None) -> list[Keyframe]:
        """Those up to a snapshot that still have their images, oldest first. `seen` is as of that snapshot, or of another."""
        query = f"{_KEYFRAMES} WHERE snapshot <= :posed AND k.id IN (SELECT id FROM keyframe_places) ORDER BY k.id"
        return _keyframes(self.database.rows(query, {"posed": at, "at": seen_by or at}))

    def images(self, keyframe: int) -> tuple[bytes, bytes]:
        if not 0 < keyframe < _LAST or not self.database.value("SELECT 1 FROM images WHERE keyframe = ?", (keyframe,)):
            raise StoreError(f"The store {self.database.folder} has no images of keyframe {keyframe}.")
        return self.keyframe(keyframe)[1:]

    def around(self, low: Array, high: Array, at: int, most: int = 400, posed: int | None = None) -> list[Keyframe]:
        """The trusted keyframes that may see into a box, as of a snapshot: the most recently seen first.

        They have the poses of the snapshot `posed`, and those withdrawn by then are left out. By default it is the same.
        """
        rows = self.database.rows(
            f"""{_KEYFRAMES} JOIN keyframe_places p ON p.id = k.id WHERE snapshot <= :at
            AND x1 >= :x0 AND x0 <= :x1 AND y1 >= :y0 AND y0 <= :y1 AND z1 >= :z0 AND z0 <= :z1
            AND NOT EXISTS (SELECT 1 FROM withdrawn w WHERE w.keyframe = k.id AND w.snapshot <= :posed)
            ORDER BY seen DESC, k.id DESC LIMIT :most""",
            _bounds(low, high) | {"at": at, "posed": posed or at, "most": most},
        )
        return _keyframes(rows)

    def stored(self, after: int, at: int) -> list[int]:
        """The keyframes that the snapshots after one id and up to another stored, and that are still evidence."""
        query = f"SELECT id FROM keyframes k WHERE snapshot > :after AND snapshot <= :at AND {_STANDING} ORDER BY id"
        return [one for (one,) in self.database.rows(query, {"after": after, "at": at})]

    def standing(self, low: int, high: int, most: int = -1) -> list[int]:
        """The keyframes with ids above one and up to another that are still evidence, the newest first."""
        query = f"SELECT id FROM keyframes k WHERE id > :low AND id <= :high AND {_STANDING} ORDER BY id DESC LIMIT :most"
        return [one for (one,) in self.database.rows(query, {"low": low, "high": high, "at": self.latest(), "most": most})]

    def withdrawn(self, after: int, at: int) -> list[int]:
        """The keyframes that the snapshots after one id and up to another found to be misplaced."""
        return [one for (one,) in self.database.rows("SELECT keyframe FROM withdrawn WHERE snapshot > ? AND snapshot <= ?", (after, at))]

    def withdrawn_with_images(self, at: int) -> list[int]:
        """Those up to a snapshot whose images have yet to be deleted."""
        query = "SELECT keyframe FROM withdrawn WHERE snapshot <= ? AND keyframe IN (SELECT keyframe FROM images)"
        return [one for (one,) in self.database.rows(query, (at,))]

    def glances(self, snapshot: int) -> list[Glance]:
        """Of a snapshot that has not been processed."""
        found = []
        for _, calibration, pose, depth in self.database.rows("SELECT * FROM glances WHERE snapshot = ?", (snapshot,)):
            with skipping_damage(f"a glance of snapshot {snapshot}"):
                intrinsics, shape = unpack_calibration(calibration)
                found.append(Glance(unpack_pose(pose), intrinsics, np.frombuffer(depth, "<f2").reshape(shape)))
        return found


def fingerprint(frame: Frame) -> int:
    """Tells a recording that the store holds from another one made at the same times."""
    return zlib.crc32(frame.depth.tobytes())


def checksum(color: bytes, depth: bytes) -> int:
    return zlib.crc32(depth, zlib.crc32(color))


def moved_box(pose: Pose, box: Array) -> Array:
    """The box (2 x 3) around a moved box."""
    corners = transform(pose, np.array(list(product(*box.T))))
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _bounds(low: Array, high: Array) -> dict[str, float]:
    return {f"{axis}{end}": float(corner[index]) for index, axis in enumerate("xyz") for end, corner in enumerate((low, high))}


def _keyframes(rows: Iterable[Any]) -> list[Keyframe]:
    found = []
    for identity, camera, stamp, calibration, reported, corrected, alignment, quality, differs, snapshot, seen in rows:
        with skipping_damage(f"keyframe {identity}"):
            geometry = *unpack_calibration(calibration), unpack_pose(reported), unpack_pose(corrected)
            found.append(Keyframe(identity, camera, stamp, *geometry, alignment, quality, bool(differs), snapshot, seen or snapshot))
    return found
