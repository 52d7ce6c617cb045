"""A bag as messages: MCAP, sqlite3 or ROS 1; a folder or a bare file; split, compressed or cut off."""

import heapq
import re
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from backports import zstd
from rosbags.highlevel import AnyReader
from rosbags.rosbag1.reader import decompressors as ros1_unpackers
from rosbags.rosbag2.storage_mcap import DECOMPRESSORS
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from scene_reasoning.config import expanded, read_yaml
from scene_reasoning.errors import SensorError, SettingsError
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sensors.messages import TRANSFORMS, Message
from scene_reasoning.sensors.salvage import has_journal, is_ros1, unpacked_whole, whole_records

_ENDINGS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_SPLIT = re.compile(r"_\d+(?=\.(mcap|db3))")
_OLD_TRANSFORMS = "tf/msg/tfMessage"
_FORMS = "Give a bag's folder, or an .mcap, .db3 or .bag file."
_Timed = tuple[int, str, Message]

# rosbags unpacks a chunk to its end, however far that is, and has no option for a limit.
DECOMPRESSORS.update({name: partial(unpacked_whole, name) for name in ("lz4", "zstd")})
ros1_unpackers.update({name: partial(unpacked_whole, name) for name in ("lz4", "bz2")})


class Recording:
    def __init__(self, parts: list["_Whole | _Cut"], notes: list[str]) -> None:
        if not any(part.counts for part in parts):
            raise SensorError(f"Nothing in it is whole: {'; '.join(notes)}." if notes else "It is empty: no message was recorded.")
        self.notes = notes
        """What is missing from it."""
        self.types = {topic: TRANSFORMS if kind == _OLD_TRANSFORMS else kind for part in parts for topic, kind in part.types.items()}
        self.counts = sum((part.counts for part in parts), Counter[str]())
        self.start, self.end = min(part.start for part in parts), max(part.end for part in parts)
        self._parts = [(part, set(part.types)) for part in parts]

    def borrow_static(self, part: "_Whole | _Cut") -> None:
        """Takes another file's static transforms, and nothing else of it."""
        static = {topic for topic in part.types if topic.endswith("/tf_static")}
        self.types |= dict.fromkeys(static, TRANSFORMS)
        self._parts.insert(0, (part, static))

    def messages(self, topics: Collection[str], start: int = 0) -> Iterator[tuple[str, Message]]:
        """In the order of recording, from that time of recording on."""
        sources = [part.messages(wanted, start) for part, own in self._parts if part.end >= start and (wanted := own.intersection(topics))]
        return ((topic, message) for _, topic, message in heapq.merge(*sources, key=lambda item: item[0]))


def bags_in(path: str | Path) -> list[Path]:
    """The bags in a folder of bags, by name. Anything else is taken for one bag."""
    path = expanded(path)
    with _reachable(path):
        files = _files_in(path)
        inside = [one for one in sorted(path.glob("[!.]*")) if one in files or one.suffix == ".bag" or _files_in(one)]
    # Without metadata, only their names tell one bag's splits from recordings that were put in one folder.
    are_splits = inside == files and len({_SPLIT.sub("", file.name).removesuffix(".zstd") for file in files}) == 1
    return [path] if not inside or are_splits or (files and (path / "metadata.yaml").exists()) else inside


@contextmanager
def opened(bag: str | Path) -> Iterator[Recording]:
    """Puts the bag's name on every error from reading it."""
    path = expanded(bag)
    with _reachable(path):
        if not path.exists():
            raise SensorError(f"There is no bag at {bag}. {_FORMS}")
        path = path.parent if path.name == "metadata.yaml" else path
        files, notes = _listed(path) if path.is_dir() else ([path], [])
    if not any(file.stat().st_size for file in files):
        held = "a folder of bags" if bags_in(path) != [path] else "empty: it holds no recording"
        raise SensorError(f"{bag} is {held}. {_FORMS}")
    try:
        with ExitStack() as stack:
            recording = Recording([_part(file, stack, notes) for file in files], notes)
            # A recorder puts /tf_static in a split bag's first file only.
            first = path.with_name(_SPLIT.sub("_0", path.name)) if path.is_file() else path
            if first != path and first.is_file() and not any(topic.endswith("/tf_static") for topic in recording.types):
                recording.borrow_static(_part(first, stack, []))
            yield recording
    except SensorError as error:
        raise SensorError(f"Cannot read {bag}. {error}") from None
    except Exception as error:  # A damaged file fails in rosbags, SQLite, zstd or lz4, each with errors of its own.
        raise SensorError(f"Cannot read {bag}: {_reason(error)}. If it is damaged, try `mcap recover` or SQLite's `.recover`.") from error


@contextmanager
def _reachable(path: Path, advice: str = "Check the path and its permissions.") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SensorError(f"Cannot use {path}: {error.strerror}. {advice}") from None


def _reason(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


def _files_in(folder: Path) -> list[Path]:
    """A player leaves an unpacked copy beside a compressed file, and that counts once."""
    files = [file for file in sorted(folder.glob("*")) if file.name.endswith(_ENDINGS) and not file.name.startswith(".") and file.is_file()]
    return [file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files]


def _listed(folder: Path) -> tuple[list[Path], list[str]]:
    """A bag's files, and a note on each that is missing. The files describe themselves, and a killed recorder writes no metadata."""
    try:
        metadata = read_yaml(folder / "metadata.yaml")["rosbag2_bagfile_information"]
        files = [folder / Path(name).name for name in metadata["relative_file_paths"]]
    except (SettingsError, LookupError, TypeError):
        files = []
    if not any(file.is_file() for file in files):
        return _files_in(folder), []
    return [file for file in files if file.is_file()], [f"its file {file.name} is missing" for file in files if not file.is_file()]


def _part(file: Path, stack: ExitStack, notes: list[str]) -> "_Whole | _Cut":
    name = file.name
    if file.suffix == ".zstd":
        packed, file = file, Path(stack.enter_context(TemporaryDirectory()), file.stem)
        advice = "A bag that is compressed as a whole is unpacked there; set TMPDIR to a disk with room."
        with zstd.open(packed) as source, _reachable(file, advice), file.open("wb") as target, suppress(EOFError):
            shutil.copyfileobj(source, target)
    reason = "its recorder was killed"
    if not has_journal(file):
        try:
            return _Whole(stack.enter_context(AnyReader([file], default_typestore=_types(ros1=False))))
        except PermissionError:
            raise
        except Exception as error:  # As in `opened`
            reason = _reason(error)
    part = _Cut(file)
    kept = f", so it is read as far as it is whole: {part.counts.total()} messages in {(part.end - part.start) / SECOND:.1f} s"
    notes.append(f"{name} is cut off or damaged ({reason}){kept if part.counts else ''}")
    return part


@cache
def _types(ros1: bool) -> Typestore:
    """For files that hold no definitions. Those of images and transforms are the same in every distribution."""
    types = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    for kind in (TRANSFORMS, _OLD_TRANSFORMS):
        types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", kind))
    return types


def _absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _plain(data: bytes | memoryview) -> memoryview:
    """A ROS 2 message begins with a zero, so one that was compressed by itself shows."""
    return memoryview(unpacked_whole("zstd", data) if data[:4] == b"\x28\xb5\x2f\xfd" else data)


class _Whole:
    def __init__(self, reader: AnyReader) -> None:
        self._reader = reader
        self._connections = [connection for connection in reader.connections if connection.msgcount]
        self.types = {_absolute(connection.topic): connection.msgtype for connection in self._connections}
        self.counts = sum((Counter({_absolute(one.topic): one.msgcount}) for one in self._connections), Counter[str]())
        self.start, self.end = reader.start_time, reader.end_time

    def messages(self, topics: Collection[str], start: int) -> Iterator[_Timed]:
        reader = self._reader
        for connection, time, data in reader.messages([one for one in self._connections if _absolute(one.topic) in topics], start):
            message: Message = _plain(data) if reader.is2 else data
            yield time, _absolute(connection.topic), reader.deserialize(message, connection.msgtype)


class _Cut:
    def __init__(self, file: Path) -> None:
        self._file = file
        self.types: dict[str, str] = {}
        self.counts = Counter[str]()
        self.start, self.end = 2**63, 0
        for record in whole_records(file):
            self.types[_absolute(record.topic)] = record.kind
            self.counts[_absolute(record.topic)] += 1
            self.start, self.end = min(self.start, record.time), max(self.end, record.time)

    def messages(self, topics: Collection[str], start: int) -> Iterator[_Timed]:
        types = _types(ros1 := is_ros1(self._file))
        for topic, kind, time, data in whole_records(self._file):
            if time >= start and _absolute(topic) in topics:
                with suppress(SerdeError):
                    message = types.deserialize_ros1(data, kind) if ros1 else types.deserialize_cdr(_plain(data), kind)
                    yield time, _absolute(topic), message
