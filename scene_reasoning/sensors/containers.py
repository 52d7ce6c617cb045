"""The three file formats of bags, each as serialised messages by topic and time.

MCAP and SQLite are read here because rosbags unpacks without limit, opens only named files, and refuses a whole file over the type of
one topic, such as a service's events.
"""

import heapq
import struct
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from typing import NamedTuple

from rosbags import rosbag1
from rosbags.rosbag1.reader import decompressors

from scene_reasoning.sensors.salvage import DAMAGE, MCAP, MESSAGE, ROS1, McapChannels, Record, mcap_records, scan, sized
from scene_reasoning.sensors.unpacking import SQLITE, BagFile, unpacked_whole

_CHUNK_INDEX, _STATISTICS = 8, 11
_FOOTER_BYTES = 37


class Container:
    """A file that is read from its start for every request. Its subclasses use an index."""

    def __init__(self, file: BagFile) -> None:
        self.file = file
        head = file.head()
        self.is_ros1 = head.startswith(ROS1) or (head.startswith(MCAP) and b"\4\0\0\0ros1" in head[:25])
        self.types: dict[str, str] = {}
        self.counts = Counter[str]()
        self.definitions: dict[str, str] = {}
        """The text of each type's .msg file, where the bag holds it."""
        self.start, self.end = 2**63, 0
        self.damage = ""
        """Why it is not read to its end, if it is not."""

    def count_by_scanning(self) -> None:
        try:
            for topic, kind, time, _ in scan(self.file):
                self._note(topic, kind, 1, time, time)
        except DAMAGE as error:
            self.damage = reason(error)

    def records(self, topics: Collection[str], start: int) -> Iterator[Record]:
        """Those of these topics, from a time of recording on."""
        with suppress(*DAMAGE):
            yield from (record for record in scan(self.file) if record.time >= start and absolute(record.topic) in topics)

    def _note(self, topic: str, kind: str, messages: int, start: int, end: int) -> None:
        if messages:
            self.types[absolute(topic)] = kind
            self.counts[absolute(topic)] += messages
            self.start, self.end = min(self.start, start), max(self.end, end)


def open_container(file: BagFile, stack: ExitStack) -> Container:
    """By its index, or else as far as it is whole."""
    head, trouble = file.head(), "its recorder was killed" if file.has_journal() else ""
    try:
        if head.startswith(ROS1):
            return _Ros1(file, stack)
        if head.startswith(SQLITE) and not trouble:
            return _Sqlite(file)
        if head.startswith(MCAP):
            # An intact MCAP file need not have an index, so only the scan can call it damaged.
            with suppress(*DAMAGE):
                return _Mcap(file)
    except (rosbag1.ReaderError, AssertionError, *DAMAGE) as error:
        trouble = reason(error)
    container = Container(file)
    container.count_by_scanning()
    container.damage = trouble or container.damage
    return container


def absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def reason(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


class _Chunk(NamedTuple):
    start: int
    end: int
    offset: int
    length: int
    channels: set[int]


class _Mcap(Container):
    def __init__(self, file: BagFile) -> None:
        super().__init__(file)
        self._known, self._chunks = McapChannels(), list[_Chunk]()
        size = file.path.stat().st_size
        summary, magic = struct.unpack("<9xQ12x8s", self._read(size - _FOOTER_BYTES, _FOOTER_BYTES))
        if magic != MCAP or not 0 < summary < size:
            raise ValueError("it has no summary")
        counts: dict[int, int] = {}
        for operation, body in mcap_records(self._read(summary, size - len(MCAP) - summary)):
            self._known.note(operation, body)
            if operation == _CHUNK_INDEX:
                start, end, offset, length = struct.unpack_from("<4Q", body)
                channels = {channel for channel, _ in struct.iter_unpack("<HQ", sized(body, 32))}
                self._chunks.append(_Chunk(start, end, offset, min(length, size), channels))
            elif operation == _STATISTICS:
                counts = dict(struct.iter_unpack("<HQ", sized(body, 42)))
        if not (counts and self._chunks):
            raise ValueError("it has no index")
        self._chunks.sort(key=lambda chunk: (chunk.start, chunk.offset))
        end, self.definitions = max(chunk.end for chunk in self._chunks), self._known.definitions
        for channel, messages in counts.items():
            self._note(*self._known.channels[channel], messages, self._chunks[0].start, end)

    def records(self, topics: Collection[str], start: int) -> Iterator[Record]:
        wanted = {channel for channel, (topic, _) in self._known.channels.items() if absolute(topic) in topics}
        # Chunks may overlap in time, so a message waits until no later chunk can hold an earlier one.
        waiting, order = list[tuple[int, int, Record]](), count()
        for chunk in self._chunks:
            if chunk.end >= start and (not chunk.channels or chunk.channels & wanted):
                while waiting and waiting[0][0] <= chunk.start:
                    yield heapq.heappop(waiting)[2]
                for operation, body in mcap_records(self._unpack(chunk)):
                    if operation == MESSAGE and struct.unpack_from("<H", body)[0] in wanted:
                        record = self._known.record(body)
                        if record.time >= start:
                            heapq.heappush(waiting, (record.time, next(order), record))
        yield from (record for *_, record in sorted(waiting))

    def _unpack(self, chunk: _Chunk) -> memoryview:
        body = self._read(chunk.offset, chunk.length)[9:]
        (size, checksum), compression = struct.unpack_from("<QI", body, 16), str(sized(body, 28), "utf-8")
        data = unpacked_whole(compression, body[40 + len(compression) :], size)
        if len(data) != size or (checksum and zlib.crc32(data) != checksum):
            raise ValueError("a chunk fails its check of size and checksum")
        return memoryview(data)

    def _read(self, offset: int, length: int) -> memoryview:
        with self.file.path.open("rb") as stream:
            stream.seek(offset)
            return memoryview(stream.read(length))


class _Sqlite(Container):
    def __init__(self, file: BagFile) -> None:
        super().__init__(file)
        self._database = database = file.database()
        if file.path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
            raise ValueError("it ends within a page")
        self._topics = {key: (name, kind) for key, name, kind in database.execute("SELECT id, name, type FROM topics")}
        for key, *span in database.execute("SELECT topic_id, count(*), min(timestamp), max(timestamp) FROM messages GROUP BY topic_id"):
            self._note(*self._topics[key], *span)
        # Before Iron, a bag held no definitions.
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'").fetchone():
            query = "SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding = 'ros2msg'"
            self.definitions = dict(database.execute(query))

    def records(self, topics: Collection[str], start: int) -> Iterator[Record]:
        keys = [key for key, (topic, _) in self._topics.items() if absolute(topic) in topics]
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE timestamp >= ? AND topic_id IN ({','.join('?' * len(keys))})"
        for key, time, data in self._database.execute(f"{query} ORDER BY timestamp", [start, *keys]):
            yield Record(*self._topics[key], time, data)


class _Ros1(Container):
    def __init__(self, file: BagFile, stack: ExitStack) -> None:
        super().__init__(file)
        self._reader = reader = stack.enter_context(rosbag1.Reader(file.path))
        limited = {unlimited: partial(unpacked_whole, name) for name, unlimited in decompressors.items()}
        reader.chunks = {at: chunk._replace(decompressor=limited[chunk.decompressor]) for at, chunk in reader.chunks.items()}
        for one in reader.connections:
            self._note(one.topic, one.msgtype, one.msgcount, reader.start_time, reader.end_time)
            self.definitions[one.msgtype] = one.msgdef.data

    def records(self, topics: Collection[str], start: int) -> Iterator[Record]:
        for one, time, data in self._reader.messages([one for one in self._reader.connections if absolute(one.topic) in topics], start):
            yield Record(one.topic, one.msgtype, time, data)
