"""Frames from a bag, and what is wrong with it."""

import logging
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.sensors.assembler import Assembler
from scene_reasoning.sensors.health import Finding, recorded
from scene_reasoning.sensors.messages import TRANSFORMS, stamp_of
from scene_reasoning.sensors.recording import Recording, opened
from scene_reasoning.sensors.topics import Camera, find_cameras, transform_topics

_log = logging.getLogger(__name__)


def read_frames(bag: str | Path, settings: Settings, progress: bool = False) -> Iterator[Frame]:
    """A bag's frames in header-time order, thinned to the frame rate. It is an error if there are none, and a warning if some are lost."""
    with opened(bag) as recording:
        reading = _Reading(recording, settings)
        yield from reading.frames(Path(bag).name if progress else None)
        reading.insist()
    for finding in reading.findings():
        if not finding.ok:
            _log.warning("%s: %s%s.", bag, "" if finding.part == "bag" else f"{finding.part}: ", finding.message.rstrip("."))


def check_bag(bag: str | Path, settings: Settings) -> tuple[int, int]:
    """Makes sure that a bag gives frames. Returns the header times of its first frame and of its last depth image."""
    with opened(bag) as recording:
        reading = _Reading(recording, settings)
        frame = next(reading.frames(None), None)
        reading.insist()
        assert frame
        depths = [stream.camera.depth for stream in reading.assembler.streams]
        window, stamps = SECOND, list[int]()
        while not stamps and window < 64 * (recording.end - recording.start + SECOND):
            stamps = [stamp_of(message) for _, message in recording.messages(depths, max(0, recording.end - window))]
            window *= 8
        return frame.stamp, max([frame.stamp, *stamps])


def examine_bag(bag: str | Path, settings: Settings, progress: bool = False) -> list[Finding]:
    """Reads all of a bag, and tells how it and each of its cameras fare."""
    try:
        with opened(bag) as recording:
            reading = _Reading(recording, settings)
            for _ in reading.frames(Path(bag).name if progress else None):
                pass
    except SensorError as error:
        return [Finding("bag", False, str(error))]
    return reading.findings()


class _Reading:
    """One pass through a recording."""

    def __init__(self, recording: Recording, settings: Settings) -> None:
        self._recording = recording
        cameras, self._faults = self._cameras(settings)
        self.assembler = Assembler(settings)
        self.assembler.use(cameras)

    def frames(self, label: str | None) -> Iterator[Frame]:
        recording, assembler = self._recording, self.assembler
        cameras = [stream.camera for stream in assembler.streams]
        transforms = transform_topics(cameras)
        # Static transforms and calibrations hold from the start, wherever the recorder put them.
        for topic, message in recording.messages([topic for topic in transforms if topic.endswith("static")]):
            assembler.add(topic, message)
        for info in {topic for camera in cameras for topic in (camera.color_info, camera.depth_info)}:
            if first := next(recording.messages([info]), None):
                assembler.add(*first)
        topics = {*transforms, *(topic for camera in cameras for topic in camera.topics)}
        total = sum(recording.counts[topic] for topic in topics)
        for topic, message in tqdm(recording.messages(topics), label, total, leave=False, disable=label is None, unit=" messages"):
            assembler.add(topic, message)
            yield from assembler.frames()
        yield from assembler.frames(flush=True)
        for stream in assembler.streams:
            stream.give_up()

    def insist(self) -> None:
        """Raises unless some camera has given a frame."""
        if not any(stream.frames for stream in self.assembler.streams):
            reasons = [f"The camera '{stream.camera.name}' gave no frame: {stream.trouble()}." for stream in self.assembler.streams]
            raise SensorError(self._with_notes(" ".join(reasons)))

    def findings(self) -> list[Finding]:
        recording, streams = self._recording, self.assembler.streams
        whole = f"{recording.counts.total()} messages in {(recording.end - recording.start) / SECOND:.1f} s"
        left_out = [Finding("cameras", False, f"a camera was left out. {self._faults}")] if self._faults else []
        end = max((stamp for stream in streams for stamp in stream.newest.values()), default=0)
        cameras = [recorded(stream, recording.counts, end, recording.end) for stream in streams]
        return [Finding("bag", not recording.notes, "; ".join(recording.notes) or whole), *left_out, *cameras]

    def _cameras(self, settings: Settings) -> tuple[list[Camera], str]:
        no_poses = not settings.fixed and TRANSFORMS not in self._recording.types.values()
        advice = "has no /tf or /tf_static, so the camera's poses are missing. Record them, or use --fixed for a camera that never moved."
        try:
            found = find_cameras(self._recording.types, settings)
        except SensorError as error:
            raise SensorError(self._with_notes(f"{error} The bag also {advice}" if no_poses else str(error))) from None
        if no_poses:
            raise SensorError(self._with_notes(f"It {advice}"))
        return found

    def _with_notes(self, text: str) -> str:
        return " ".join([text, *(f"Also, {note}." for note in self._recording.notes)])
