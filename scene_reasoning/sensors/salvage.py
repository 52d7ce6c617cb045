"""Reads a bag's file from its start, without its index, which a file that was cut off lacks."""

import mmap
import sqlite3
import struct
from collections.abc import Iterator
from typing import NamedTuple

from scene_reasoning.sensors import unpacking
from scene_reasoning.sensors.unpacking import SQLITE, BagFile, unpacked

ROS1, MCAP = b"#ROSBAG V2.0\n", b"\x89MCAP0\r\n"
_FOOTER, _SCHEMA, _CHANNEL, MESSAGE, _CHUNK = range(2, 7)
"""MCAP's record types."""
DAMAGE = (struct.error, LookupError, ValueError, sqlite3.Error, *unpacking.DAMAGE)


class Record(NamedTuple):
    """One message, still serialised."""

    topic: str
    kind: str
    time: int
    """When it was recorded."""
    data: bytes | memoryview


def type_name(kind: str) -> str:
    """As ROS 2 spells it."""
    return kind.replace("/", "/msg/") if kind.count("/") == 1 else kind


def scan(file: BagFile) -> Iterator[Record]:
    """The messages of an MCAP, SQLite or ROS 1 file in the order of writing. At the first damage it raises one of `DAMAGE`."""
    with file.path.open("rb") as stream:
        data = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
    if data[: len(MCAP)] == MCAP:
        yield from _mcap(data[len(MCAP) :])
    elif data[: len(ROS1)] == ROS1:
        yield from _ros1(data[len(ROS1) :], {})
    elif data[: len(SQLITE)] == SQLITE:
        yield from _sqlite(file)
    else:
        raise ValueError("it is no MCAP, SQLite or ROS 1 file")


def sized(data: memoryview, at: int) -> memoryview:
    """Bytes that follow their length. They are fewer where the data was cut."""
    return data[at + 4 : at + 4 + struct.unpack_from("<I", data, at)[0]]


class McapChannels:
    """The topic and type of each channel, from an MCAP file's schema and channel records."""

    def __init__(self) -> None:
        self.channels: dict[int, tuple[str, str]] = {}
        self.definitions: dict[str, str] = {}
        self._kinds: dict[int, str] = {}

    def note(self, operation: int, body: memoryview) -> None:
        if operation == _SCHEMA:
            name = sized(body, 2)
            form = sized(body, 6 + len(name))
            kind = self._kinds[struct.unpack_from("<H", body)[0]] = type_name(str(name, "utf-8"))
            if form in (b"ros1msg", b"ros2msg"):
                self.definitions[kind] = str(sized(body, 10 + len(name) + len(form)), "utf-8", "replace")
        elif operation == _CHANNEL:
            channel, schema = struct.unpack_from("<HH", body)
            self.channels[channel] = str(sized(body, 4), "utf-8"), self._kinds.get(schema, "")

    def record(self, body: memoryview) -> Record:
        channel, _, time = struct.unpack_from("<HIQ", body)
        return Record(*self.channels[channel], time, body[22:])


def _mcap(data: memoryview) -> Iterator[Record]:
    known = McapChannels()
    for operation, body in mcap_records(data):
        if operation == MESSAGE:
            yield known.record(body)
        elif operation == _FOOTER:
            return
        known.note(operation, body)
    raise EOFError("it ends early")


def mcap_records(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    """With each chunk's records in its place. A power cut may leave zeros, which begin no record."""
    while len(data) and data[0]:
        operation, size = struct.unpack_from("<BQ", data)
        body, data = data[9 : 9 + size], data[9 + size :]
        if operation == _CHUNK:
            compression = str(sized(body, 28), "utf-8")
            yield from mcap_records(unpacked(compression, body[40 + len(compression) :], struct.unpack_from("<Q", body, 16)[0]))
        elif len(body) == size:
            yield operation, body


def _ros1(data: memoryview, connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    while len(data):
        head = sized(data, 0)
        fields, body, (size,) = _ros1_fields(head), sized(data, 4 + len(head)), struct.unpack_from("<I", data, 4 + len(head))
        data = data[8 + len(head) + size :]
        if fields[b"op"] == b"\5":
            yield from _ros1(unpacked(fields[b"compression"].decode(), body, *struct.unpack("<I", fields[b"size"])), connections)
        elif len(body) == size and fields[b"op"] == b"\7":
            connections[fields[b"conn"]] = fields[b"topic"].decode(), type_name(_ros1_fields(body)[b"type"].decode())
        elif len(body) == size and fields[b"op"] == b"\2":
            seconds, nanoseconds = struct.unpack("<II", fields[b"time"])
            yield Record(*connections[fields[b"conn"]], seconds * 10**9 + nanoseconds, body)


def _ros1_fields(data: memoryview) -> dict[bytes, bytes]:
    fields = {}
    while len(data):
        field = bytes(sized(data, 0))
        name, fields[name] = field.split(b"=", 1)
        data = data[4 + len(field) :]
    return fields


def _sqlite(file: BagFile) -> Iterator[Record]:
    database = file.database()
    # Without this, SQLite refuses a file that is shorter than its header says. Nothing is written.
    database.execute("PRAGMA writable_schema = ON")
    try:
        (page,) = database.execute("PRAGMA page_size").fetchone()
        topics = {key: (name, kind) for key, name, kind in database.execute("SELECT id, name, type FROM topics")}
        # SQLite fills a cut page with zeros, which may be the end of the last large message, so each waits for the next.
        torn, held = file.path.stat().st_size % page, list[Record]()
        for key, time, data in database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id"):
            record = Record(*topics[key], time, data)
            if torn and len(data) > page // 2:
                yield from held
                held = [record]
            else:
                yield record
    finally:
        database.execute("PRAGMA writable_schema = OFF")
