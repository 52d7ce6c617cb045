"""Frames from ROS 2 bags (MCAP or sqlite3; a folder or a bare file; split or compressed) and ROS 1 bags."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore
from tqdm import tqdm

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.sensors.assembler import Assembler
from scene_reasoning.sensors.messages import TRANSFORMS, stamp_of
from scene_reasoning.sensors.topics import Camera, find_cameras, transform_topics

_log = logging.getLogger(__name__)


def read_frames(bag: str | Path, settings: Settings, progress: bool = False) -> Iterator[Frame]:
    """A bag's frames in header-time order, thinned to the frame rate. It is an error if there are none."""
    assembler = Assembler(settings)
    with _opened(bag) as reader:
        yield from _frames(reader, assembler, settings, Path(bag).name if progress else None)
    for stream in assembler.streams:
        # A recording usually starts a frame or two before its first transform.
        if stream.dropped > 2 or not stream.frames:
            _log.warning("%s: %s gave %d frames and lost %d: %s.", bag, stream.camera.name, stream.frames, stream.dropped, stream.trouble())
        if stream.hint:
            _log.warning("%s: %s.", bag, stream.hint)


def check_bag(bag: str | Path, settings: Settings) -> tuple[int, int]:
    """Makes sure that a bag gives frames. Returns the header times of its first frame and of its last depth image."""
    assembler = Assembler(settings)
    with _opened(bag) as reader:
        first = next(_frames(reader, assembler, settings, None)).stamp
        depths = _connections(reader, [stream.camera.depth for stream in assembler.streams])
        window, stamps = SECOND, list[int]()
        while not stamps:
            tail = reader.messages(depths, start=max(reader.start_time, reader.end_time - window))
            stamps = [stamp_of(reader.deserialize(data, connection.msgtype)) for connection, _, data in tail]
            window *= 8
            if window > 64 * max(reader.duration, SECOND):
                break
        return first, max([first, *stamps])


@contextmanager
def _opened(bag: str | Path) -> Iterator[AnyReader]:
    """Puts the bag's name on every error from reading it."""
    path = Path(bag).expanduser()
    if not path.exists():
        raise SensorError(f"There is no bag at {bag}. Give a bag's folder, or an .mcap, .db3 or .bag file.")
    path = path.parent if path.name == "metadata.yaml" else path
    paths = [path]
    if path.is_dir() and not (path / "metadata.yaml").exists():
        paths = sorted(file for file in path.iterdir() if file.suffix in (".mcap", ".db3"))
    if not paths or (path.is_file() and not path.stat().st_size):
        raise SensorError(f"{bag} is empty: it holds no recording. Give a bag's folder, or an .mcap, .db3 or .bag file.")
    try:
        with AnyReader(paths, default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
            if not reader.message_count:
                raise SensorError("It is empty: no message was recorded.")
            yield reader
    except SensorError as error:
        raise SensorError(f"Cannot replay {bag}. {error}") from None
    except Exception as error:  # A damaged file fails in rosbags, SQLite, zstd or lz4, each with errors of its own.
        reason = str(error).rstrip(".") or type(error).__name__
        raise SensorError(
            f"Cannot read {bag}: {reason}. If the recording was cut off, try `ros2 bag reindex` or `mcap recover`."
        ) from error


def _topic(connection: Connection) -> str:
    return "/" + connection.topic.lstrip("/")


def _connections(reader: AnyReader, topics: list[str]) -> list[Connection]:
    return [connection for connection in reader.connections if _topic(connection) in topics]


def _cameras(reader: AnyReader, settings: Settings) -> tuple[list[Camera], str]:
    types = {_topic(connection): connection.msgtype for connection in reader.connections if connection.msgcount}
    no_poses = not settings.fixed and not {TRANSFORMS, "tf/msg/tfMessage"} & set(types.values())
    advice = "has no /tf or /tf_static, so the camera's poses are missing. Record them, or use --fixed for a camera that never moved."
    try:
        cameras, faults = find_cameras(types, settings)
    except SensorError as error:
        raise SensorError(f"{error} The bag also {advice}" if no_poses else str(error)) from None
    if no_poses:
        raise SensorError(f"It {advice}")
    return cameras, faults


def _frames(reader: AnyReader, assembler: Assembler, settings: Settings, label: str | None) -> Iterator[Frame]:
    cameras, faults = _cameras(reader, settings)
    assembler.use(cameras)
    transforms = transform_topics(cameras)
    # Static transforms and calibrations hold from the start, wherever the recorder put them.
    for topic in [topic for topic in transforms if topic.endswith("static")]:
        if static := _connections(reader, [topic]):
            for connection, _, data in reader.messages(static):
                assembler.add(topic, reader.deserialize(data, connection.msgtype))
    for info in _connections(reader, [topic for camera in cameras for topic in (camera.color_info, camera.depth_info)]):
        for _, _, data in reader.messages([info]):
            assembler.add(_topic(info), reader.deserialize(data, info.msgtype))
            break
    connections = _connections(reader, transforms + [topic for camera in cameras for topic in camera.topics])
    total = sum(connection.msgcount for connection in connections)
    for connection, _, data in tqdm(reader.messages(connections), label, total, leave=False, disable=label is None, unit=" messages"):
        assembler.add(_topic(connection), reader.deserialize(data, connection.msgtype))
        yield from assembler.frames()
    yield from assembler.frames(flush=True)
    if faults:
        _log.warning("%s: a camera was left out. %s", reader.paths[0], faults)
    if not any(stream.frames for stream in assembler.streams):
        raise SensorError(" ".join(f"The camera '{stream.camera.name}' gave no frame: {stream.trouble()}." for stream in assembler.streams))
