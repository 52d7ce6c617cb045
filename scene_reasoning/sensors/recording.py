"""A bag as messages: MCAP, sqlite3 or ROS 1; a folder or a bare file; split, compressed or cut off."""

import heapq
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import pairwise
from pathlib import Path

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from scene_reasoning.config import expanded, read_yaml
from scene_reasoning.errors import SensorError, SettingsError
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sensors.containers import Container, absolute, open_container, reason
from scene_reasoning.sensors.messages import DRIVER_RGBD, RGBD, TRANSFORMS, Message
from scene_reasoning.sensors.unpacking import ZSTD_MAGIC, bag_file, release, unpacked_whole

_ENDINGS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_SPLIT = re.compile(r"_\d+(?=\.(mcap|db3))")
_LONGEST_SPLIT_GAP = 10 * SECOND
"""A recorder goes from one split to the next at once, so files with a longer pause between them are separate recordings."""
_OLD_TRANSFORMS = "tf/msg/tfMessage"
_FORMS = "Give a bag's folder, or an .mcap, .db3 or .bag file."
_RGBD_FIELDS = (
    "std_msgs/Header header; sensor_msgs/CameraInfo rgb_camera_info; sensor_msgs/CameraInfo depth_camera_info;"
    "sensor_msgs/Image rgb; sensor_msgs/Image depth"
)
# The nested types of RTAB-Map's features are unused, and stand here as flat ones of the same layout.
_RTABMAP_FIELDS = (
    "sensor_msgs/CompressedImage rgb_compressed; sensor_msgs/CompressedImage depth_compressed; Key[] key_points;"
    "geometry_msgs/Point32[] points; uint8[] descriptors; std_msgs/Header global_header; int32 global_type; uint8[] info; uint8[] data"
)


class Recording:
    """The files of one bag, as one sequence of messages."""

    def __init__(self, files: list[Path], parts: list[Container], notes: list[str]) -> None:
        if not any(part.counts for part in parts):
            raise SensorError(f"Nothing in it is whole: {'; '.join(notes)}." if notes else "It is empty: no message was recorded.")
        self.files = files
        self.notes = notes
        """What is missing from it."""
        self.types = {topic: TRANSFORMS if kind == _OLD_TRANSFORMS else kind for part in parts for topic, kind in part.types.items()}
        self.counts = sum((part.counts for part in parts), Counter[str]())
        self.start, self.end = min(part.start for part in parts), max(part.end for part in parts)
        self._parts = [(part, set(part.types)) for part in parts]

    def borrow_static(self, part: Container) -> None:
        """Takes another file's static transforms, and nothing else of it."""
        static = {topic for topic in part.types if topic.endswith("/tf_static")}
        self.types |= dict.fromkeys(static, TRANSFORMS)
        self._parts.insert(0, (part, static))

    def messages(self, topics: Collection[str], start: int = 0) -> Iterator[tuple[str, Message]]:
        """In the order of recording, from that time of recording on."""
        parts = [(part, own.intersection(topics)) for part, own in self._parts if part.end >= start]
        sources = [_deserialized(part, wanted, start) for part, wanted in parts if wanted]
        return ((topic, message) for _, topic, message in heapq.merge(*sources, key=lambda item: item[0]))

    def first(self, topic: str) -> Message | None:
        return next((message for _, message in self.messages([topic])), None)


def bags_in(path: str | Path) -> list[Path]:
    """The bags in a folder of bags, by name. Anything else is taken for one bag."""
    path = expanded(path)
    with _reachable(path):
        files = _files_in(path)
        inside = [one for one in sorted(path.glob("[!.]*")) if one in files or one.suffix == ".bag" or _files_in(one)]
        is_one = not inside or (files and (path / "metadata.yaml").exists()) or (inside == files and _are_splits(files))
    return [path] if is_one else inside


def _are_splits(files: list[Path]) -> bool:
    """Whether their names differ only in a last number, and each begins where another ends."""
    if len({_SPLIT.sub("", file.name).removesuffix(".zstd") for file in files}) > 1:
        return False
    if len(files) == 1:
        return True
    with _named(files[0].parent), ExitStack() as stack:
        spans = sorted((part.start, part.end) for part in (_part(file, stack, []) for file in files) if part.counts)
    return all(start - end <= _LONGEST_SPLIT_GAP for (_, end), (start, _) in pairwise(spans))


def _files_of(bag: str | Path) -> tuple[list[Path], list[str]]:
    """A bag's own files, and a note on each that is missing."""
    path = expanded(bag)
    with _reachable(path):
        if not path.exists():
            raise SensorError(f"There is no bag at {bag}. {_FORMS}")
        path = path.parent if path.name == "metadata.yaml" else path
        files, notes = _listed(path) if path.is_dir() else ([path], [])
    if not any(file.stat().st_size for file in files):
        held = "a folder of bags" if bags_in(path) != [path] else "empty: it holds no recording"
        raise SensorError(f"{bag} is {held}. {_FORMS}")
    return files, notes


@contextmanager
def opened(bag: str | Path) -> Iterator[Recording]:
    """Puts the bag's name on every error from reading it."""
    path, (files, notes) = expanded(bag), _files_of(bag)
    release(keep=files)
    with _named(bag), ExitStack() as stack:
        recording = Recording(files, [_part(file, stack, notes) for file in files], notes)
        # A recorder puts /tf_static in a split bag's first file only.
        first = path.with_name(_SPLIT.sub("_0", path.name)) if path.is_file() else path
        if first != path and first.is_file() and not any(topic.endswith("/tf_static") for topic in recording.types):
            recording.borrow_static(_part(first, stack, []))
        yield recording


@contextmanager
def _named(bag: str | Path) -> Iterator[None]:
    try:
        yield
    except SensorError as error:
        raise SensorError(f"Cannot read {bag}. {error}") from None
    except PermissionError as error:
        raise SensorError(f"Cannot read {bag}: {error.strerror}. Check its permissions.") from None
    except Exception as error:  # A damaged file fails in rosbags, SQLite, zstd or lz4, each with errors of its own.
        raise SensorError(f"Cannot read {bag}: {reason(error)}. If it is damaged, try `mcap recover` or SQLite's `.recover`.") from error


@contextmanager
def _reachable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SensorError(f"Cannot use {path}: {error.strerror}. Check the path and its permissions.") from None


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


def _part(file: Path, stack: ExitStack, notes: list[str]) -> Container:
    part = open_container(bag_file(file), stack)
    if part.damage:
        kept = f", so it is read as far as it is whole: {part.counts.total()} messages in {(part.end - part.start) / SECOND:.1f} s"
        notes.append(f"{file.name} is cut off or damaged ({part.damage}){kept if part.counts else ''}")
    return part


def _deserialized(part: Container, topics: Collection[str], start: int) -> Iterator[tuple[int, str, Message]]:
    for topic, kind, time, data in part.records(topics, start):
        types = _rgbd_types(part.is_ros1, kind, part.definitions.get(kind, "")) if kind in RGBD else _standard_types(part.is_ros1)
        try:
            if part.is_ros1:
                yield time, absolute(topic), types.deserialize_ros1(data, kind)
            else:
                # A ROS 2 message begins with a zero, so one that was compressed by itself shows.
                yield time, absolute(topic), types.deserialize_cdr(unpacked_whole("zstd", data) if data[:4] == ZSTD_MAGIC else data, kind)
        except SerdeError:
            if not part.damage:
                raise


def _new_types(ros1: bool, definitions: dict[str, str]) -> Typestore:
    types = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    for kind, text in definitions.items():
        types.register({name: fields for name, fields in get_types_from_msg(text, kind).items() if name not in types.fielddefs})
    return types


@cache
def _standard_types(ros1: bool) -> Typestore:
    """Images, transforms and poses are the same in every distribution, so a bag's own definitions of them are not needed."""
    return _new_types(ros1, dict.fromkeys((TRANSFORMS, _OLD_TRANSFORMS), "geometry_msgs/TransformStamped[] transforms"))


@cache
def _rgbd_types(ros1: bool, kind: str, definition: str) -> Typestore:
    """By the bag's definition, or where it has none, as before Iron, by the usual layout."""
    fields = _RGBD_FIELDS if kind in DRIVER_RGBD else f"{_RGBD_FIELDS};{_RTABMAP_FIELDS}"
    usual = {kind: fields.replace(";", "\n"), f"{kind.rpartition('/')[0]}/Key": "float32[7] values"}
    return _new_types(ros1, {kind: definition} if definition else usual)
