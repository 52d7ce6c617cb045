"""Reads a bag's file from its start as far as it is whole. A file that was cut off lacks the index that rosbags needs."""

import bz2
import mmap
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import lz4.frame
from backports import zstd

from scene_reasoning.errors import SensorError

MOST_BYTES = 2**29
"""That a chunk or a message may unpack to. The largest image takes half."""
_PIECE = 2**22
_ROS1, _MCAP, _SQLITE = b"#ROSBAG V2.0\n", b"\x89MCAP0\r\n", b"SQLite format 3\0"
_UNPACKERS: dict[str, Any] = {"zstd": zstd.ZstdDecompressor, "lz4": lz4.frame.LZ4FrameDecompressor, "bz2": bz2.BZ2Decompressor}
# lz4 raises RuntimeError, and bz2 OSError.
_DAMAGE = (struct.error, LookupError, ValueError, RuntimeError, OSError, sqlite3.Error, zstd.ZstdError)


class Record(NamedTuple):
    topic: str
    kind: str
    time: int
    """When it was recorded."""
    data: bytes | memoryview


def is_ros1(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_ROS1)) == _ROS1


def has_journal(file: Path) -> bool:
    """A recorder with SQLite's resilient preset leaves its last messages in a second file when it is killed."""
    journal = file.with_name(f"{file.name}-wal")
    return journal.is_file() and journal.stat().st_size > 0


def whole_records(file: Path) -> Iterator[Record]:
    """The messages of an MCAP, SQLite or ROS 1 file, up to the first damage."""
    with suppress(*_DAMAGE), file.open("rb") as stream:
        data = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
        if data[: len(_MCAP)] == _MCAP:
            yield from _mcap(data[len(_MCAP) :])
        elif data[: len(_ROS1)] == _ROS1:
            yield from _ros1(data[len(_ROS1) :], {})
        elif data[: len(_SQLITE)] == _SQLITE:
            yield from _sqlite(file)


def unpacked(compression: str, data: bytes | memoryview, size: int) -> memoryview:
    """As much as the data holds, and never more than its declared size."""
    return memoryview(data if compression in ("", "none") else _UNPACKERS[compression]().decompress(data, min(size, MOST_BYTES)))


def unpacked_whole(compression: str, data: bytes | memoryview, size: int = MOST_BYTES) -> bytes:
    """All that the data holds, in one frame or several. It is refused as soon as it outgrows its declared size or the limit."""
    room, parts = min(size, MOST_BYTES), []
    while data:
        unpacker = _UNPACKERS[compression]()
        while not unpacker.eof:
            # In pieces, since lz4 takes at once all the memory that it is allowed.
            parts.append(part := unpacker.decompress(data, min(room + 1, _PIECE)))
            data, room = b"", room - len(part)
            if room < 0:
                raise SensorError(f"A compressed part of it holds more than it declares, or over {MOST_BYTES >> 20} MiB, so it is refused.")
            if not part and not unpacker.eof:
                raise EOFError("a compressed part of it ends early")
        data = unpacker.unused_data
    return b"".join(parts)


def _sized(data: memoryview, at: int) -> memoryview:
    """Bytes that follow their length. They are fewer where the data was cut."""
    return data[at + 4 : at + 4 + struct.unpack_from("<I", data, at)[0]]


def _mcap(data: memoryview) -> Iterator[Record]:
    kinds: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    for operation, body in _mcap_records(data):
        if operation == 3:
            kinds[struct.unpack_from("<H", body)[0]] = str(_sized(body, 2), "utf-8")
        elif operation == 4:
            channel, schema = struct.unpack_from("<HH", body)
            channels[channel] = str(_sized(body, 4), "utf-8"), kinds.get(schema, "")
        elif operation == 5:
            channel, _, time = struct.unpack_from("<HIQ", body)
            yield Record(*channels[channel], time, body[22:])


def _mcap_records(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    """With each chunk's records in its place. A power cut may leave zeros, which begin no record."""
    while len(data) and data[0]:
        operation, size = struct.unpack_from("<BQ", data)
        body, data = data[9 : 9 + size], data[9 + size :]
        if operation == 6:
            compression = str(_sized(body, 28), "utf-8")
            yield from _mcap_records(unpacked(compression, body[40 + len(compression) :], struct.unpack_from("<Q", body, 16)[0]))
        elif len(body) == size:
            yield operation, body


def _ros1(data: memoryview, connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    while len(data):
        head = _sized(data, 0)
        fields, body, (size,) = _ros1_fields(head), _sized(data, 4 + len(head)), struct.unpack_from("<I", data, 4 + len(head))
        data = data[8 + len(head) + size :]
        if fields[b"op"] == b"\5":
            yield from _ros1(unpacked(fields[b"compression"].decode(), body, *struct.unpack("<I", fields[b"size"])), connections)
        elif len(body) == size and fields[b"op"] == b"\7":
            connections[fields[b"conn"]] = fields[b"topic"].decode(), _ros1_fields(body)[b"type"].decode().replace("/", "/msg/")
        elif len(body) == size and fields[b"op"] == b"\2":
            seconds, nanoseconds = struct.unpack("<II", fields[b"time"])
            yield Record(*connections[fields[b"conn"]], seconds * 10**9 + nanoseconds, body)


def _ros1_fields(data: memoryview) -> dict[bytes, bytes]:
    fields = {}
    while len(data):
        field = bytes(_sized(data, 0))
        name, fields[name] = field.split(b"=", 1)
        data = data[4 + len(field) :]
    return fields


def _sqlite(file: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?{'mode=ro' if has_journal(file) else 'immutable=1'}", uri=True)) as database:
        # Without this, SQLite refuses a file that is shorter than its header says. Nothing is written.
        database.execute("PRAGMA writable_schema = ON")
        (page,) = database.execute("PRAGMA page_size").fetchone()
        topics = {key: (name, kind) for key, name, kind in database.execute("SELECT id, name, type FROM topics")}
        # SQLite fills a cut page with zeros, which may be the end of the last large message, so each waits for the next.
        torn, held = file.stat().st_size % page, list[Record]()
        for key, time, data in database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id"):
            record = Record(*topics[key], time, data)
            if torn and len(data) > page // 2:
                yield from held
                held = [record]
            else:
                yield record
