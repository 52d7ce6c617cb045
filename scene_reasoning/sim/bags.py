"""Frames as ROS 2 bags, and scenarios as labelled recordings."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Frame
from scene_reasoning.sim.messages import frame_messages
from scene_reasoning.sim.scenario import Scenario


def write_bag(path: str | Path, frames: Iterable[Frame], jpeg: bool = False, compressed_depth: bool = False) -> Path:
    """An MCAP bag in a new folder."""
    from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    if Path(path).exists():
        raise SensorError(f"{path} exists already. Name a new folder for the bag.")
    types, never = get_typestore(Stores.ROS2_JAZZY), QosTime(0, 0)
    # A player must latch /tf_static, or listeners that start later never get it.
    latched = Qos(
        QosHistory.KEEP_LAST,
        100,
        QosReliability.RELIABLE,
        QosDurability.TRANSIENT_LOCAL,
        never,
        never,
        QosLiveliness.AUTOMATIC,
        never,
        False,
    )
    connections: dict[str, Any] = {}
    cameras: set[str] = set()
    with Writer(Path(path), version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        for frame in frames:
            for topic, message in frame_messages(frame, lambda name, /, **fields: types.types[name](**fields), jpeg, compressed_depth):
                static = topic == "/tf_static"
                if topic not in connections:
                    qos = [latched] if static else []
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=types, offered_qos_profiles=qos)
                if not (static and frame.camera in cameras):
                    writer.write(connections[topic], frame.stamp, types.serialize_cdr(message, message.__msgtype__))
            cameras.add(frame.camera)
    return Path(path)


def write_recording(folder: str | Path, scenario: Scenario, jpeg: bool = False, compressed_depth: bool = False) -> list[Path]:
    """A bag for each visit, and a truth.json."""
    truth = scenario.truth()
    bags = [write_bag(Path(folder, name), scenario.frames(visit), jpeg, compressed_depth) for visit, name in enumerate(truth["visits"])]
    Path(folder, "truth.json").write_text(json.dumps(truth, indent=1) + "\n")
    return bags
