"""Writes a bag of what the nodes would publish, for RViz or Foxglove. It needs no ROS."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from scene_reasoning.config import expanded
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.files import atomic_write
from scene_reasoning.memory import SceneMemory
from scene_reasoning.ros import conversions
from scene_reasoning.ros.conversions import ANSWER, CHANGE, Fields
from scene_reasoning.ros.display import LATCHED_TOPICS, TOPICS, Display
from scene_reasoning.ros.markers import answer_markers
from scene_reasoning.scene.records import Step
from scene_reasoning.sensors.messages import TRANSFORMS

_TOPICS = TOPICS | {"answers": ANSWER, "/tf": TRANSFORMS}
_VIEWPOINT = "scene_reasoning_camera"


class Recorder:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._types = get_typestore(Stores.ROS2_JAZZY)
        for kind in (CHANGE, ANSWER):
            definition = files("scene_reasoning").joinpath(f"data/{kind.rpartition('/')[2]}.msg").read_text(encoding="utf-8")
            self._types.register(get_types_from_msg(definition, kind))
        self._connections = {
            topic: writer.add_connection(
                str("/scene_reasoning" / Path(topic)), kind, typestore=self._types, offered_qos_profiles=[_qos(topic in LATCHED_TOPICS)]
            )
            for topic, kind in _TOPICS.items()
        }
        self._time = 0

    def record(self, memory: SceneMemory, snapshots: range, questions: Sequence[str]) -> None:
        """Each snapshot goes in at its header time, with the answers as of then. With no questions, it is asked what changed."""
        display, frame = Display(memory, self._send), memory.settings.map_frame
        for number in snapshots:
            scene = memory.scene(number)
            assert scene
            step = Step(scene.snapshot, tuple(change for change in scene.changes if change.snapshot == number))
            self._time = max(self._time, step.snapshot.stamp)
            header = conversions.header(frame, step.snapshot.stamp)
            # Viewers know a frame only from a transform that names it.
            self._send("/tf", conversions.transforms_message(step.snapshot.map_from_camera, _VIEWPOINT, header))
            display.tell(step)
            display.draw(scene)
            display.draw_cloud(scene)
            for question in questions or (["What changed?"] if step.changes else []):
                answer = memory.ask(question, number)
                self._send("answers", conversions.answer_message(answer, header))
                self._send("markers", answer_markers(answer, frame))

    def _send(self, topic: str, fields: Fields) -> None:
        kind = _TOPICS[topic]
        self._writer.write(self._connections[topic], self._time, self._types.serialize_cdr(self._message(kind, fields), kind))
        # Players order by time alone, and an answer's markers must come after those that clear the view.
        self._time += 1000

    def _message(self, kind: str, fields: Fields) -> Any:
        return self._types.types[kind](**{name: self._value(form, fields.get(name)) for name, form in self._types.fielddefs[kind][1]})

    def _value(self, form: Any, given: Any) -> Any:
        """rosbags has no defaults for the fields that are left out, and wants arrays for numbers."""
        shape, detail = form
        if shape == Nodetype.NAME:
            return self._message(detail, given or {})
        if shape == Nodetype.BASE:
            return given if given is not None else "" if detail[0] == "string" else 0
        (inner, _), items = detail, [] if given is None else given
        return [self._value(inner, item) for item in items] if inner[0] == Nodetype.NAME else np.asarray(items, inner[1][0])


@contextmanager
def recorder(output: str | Path) -> Iterator[Recorder]:
    """The bag is a folder, or one file if its name ends in .mcap. It appears whole or not at all."""
    path = expanded(output)
    if path.exists():
        raise SceneReasoningError(f"{output} exists already. Name a new folder or .mcap file for the bag.")
    try:
        with atomic_write(path, private=True) as draft:
            folder = draft.with_suffix("") if path.suffix == ".mcap" else draft
            # Version 8 is the last whose metadata has the form that Humble knows.
            writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
            writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
            with writer:
                yield Recorder(writer)
            if folder != draft:
                next(folder.glob("*.mcap")).rename(draft)
    except OSError as error:
        raise SceneReasoningError(f"Cannot write {output}: {error.strerror}. Name another place for the bag.") from None


def _qos(latched: bool) -> Qos:
    """RViz's configuration asks for latched topics, and would not hear a player that offers less."""
    durability, never = QosDurability.TRANSIENT_LOCAL if latched else QosDurability.VOLATILE, QosTime(0, 0)
    return Qos(QosHistory.KEEP_LAST, 10, QosReliability.RELIABLE, durability, never, never, QosLiveliness.AUTOMATIC, never, False)
