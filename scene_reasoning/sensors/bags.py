"""Frames from a bag, and what is wrong with it."""

import logging
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.sensors.assembler import Assembler
from scene_reasoning.sensors.health import Finding, recorded
from scene_reasoning.sensors.messages import TRANSFORMS, stamp_of
from scene_reasoning.sensors.plausibility import Plausibility
from scene_reasoning.sensors.recording import Recording, opened
from scene_reasoning.sensors.samples import sample_of
from scene_reasoning.sensors.stream import Stream
from scene_reasoning.sensors.topics import Camera, find_cameras, transform_topics, worth_sampling
from scene_reasoning.sensors.unpacking import identity, release
from scene_reasoning.sensors.viewer import as_stated

_log = logging.getLogger(__name__)
_SURVEY_FRAMES = 120
"""The look ahead ends after so many frames of one camera, or once no camera's checks are open."""
_MOST_PLANS = 256


def read_frames(bag: str | Path, settings: Settings, progress: bool = False) -> Iterator[Frame]:
    """A bag's frames in header-time order, thinned to the frame rate. It is an error if there are none, and a warning if some are lost."""
    with opened(bag) as recording:
        reading = _Reading(recording, _plan(recording, settings))
        yield from reading.frames(Path(bag).name if progress else None)
        reading.insist()
    release()
    for finding in reading.findings():
        if not finding.ok or finding.part in reading.noted:
            _log.warning("%s: %s%s.", bag, "" if finding.part == "bag" else f"{finding.part}: ", finding.message.rstrip("."))


def check_bag(bag: str | Path, settings: Settings) -> tuple[int, int]:
    """Makes sure that a bag gives frames. Returns the header times of its first frame and of its last depth image."""
    with opened(bag) as recording:
        if (plan := _plan(recording, settings)).start is None:
            reading = _Reading(recording, plan)
            frame = next(reading.frames(None), None)
            reading.insist()
            assert frame
            plan.start = frame.stamp
        depths = [camera.depth for camera in plan.cameras]
        window, stamps = SECOND, list[int]()
        while not stamps and window < 64 * (recording.end - recording.start + SECOND):
            stamps = [stamp_of(message) for _, message in recording.messages(depths, max(0, recording.end - window))]
            window *= 8
        return plan.start, max([plan.start, *stamps])


def examine_bag(bag: str | Path, settings: Settings, progress: bool = False) -> list[Finding]:
    """Reads all of a bag, and tells how it and each of its cameras fare."""
    try:
        with opened(bag) as recording:
            reading = _Reading(recording, _plan(recording, settings))
            for _ in reading.frames(Path(bag).name if progress else None):
                pass
        release()
    except SensorError as error:
        return [Finding("bag", False, str(error))]
    return reading.findings()


@dataclass
class _Plan:
    """How to read one bag, as a look at its start has shown."""

    settings: Settings
    cameras: list[Camera]
    faults: str
    """Of the cameras that are left out."""
    pose_topics: list[str]
    learnt: dict[str, Plausibility]
    note: str = ""
    start: int | None = None
    """The time of its first frame."""


_PLANS: dict[object, _Plan] = {}
"""A command checks every bag before it reads any, and need not look at one twice."""


def _plan(recording: Recording, settings: Settings) -> _Plan:
    if (key := (tuple(map(identity, recording.files)), settings)) not in _PLANS:
        if len(_PLANS) == _MOST_PLANS:
            del _PLANS[next(iter(_PLANS))]
        _PLANS[key] = _surveyed(recording, _Plan(settings, *_cameras(recording, settings), [], {}))
    return _PLANS[key]


def _surveyed(recording: Recording, plan: _Plan) -> _Plan:
    """Runs the plausibility checks over the bag's start, so that its first frame already profits from them."""
    streams = _Reading(recording, plan, sampling=True).survey()
    if pose_topics := sorted({topic for one in streams if one.tree.wants_poses for topic in one.camera.pose_topics}):
        plan.pose_topics = pose_topics
        streams = _Reading(recording, plan, sampling=True).survey()
    if len(fallbacks := {one.tree.fallback for one in streams}) == 1 and (frame := fallbacks.pop()):
        plan.note = f"positions are in '{frame}', since the poses lead to no '{plan.settings.map_frame}' that is fixed in the room"
        plan.settings = plan.settings.model_copy(update={"map_frame": frame})
        streams = _Reading(recording, plan, sampling=True).survey()
    for stream in streams:
        # A fault that came and went, as when two publishers overlap for a moment, costs only its own frames.
        if fault := stream.plausibility.fault or (stream.fault if stream.dropped >= stream.frames else ""):
            plan.cameras.remove(stream.camera)
            plan.faults = f"{plan.faults} The camera '{stream.camera.name}' cannot be used: {fault}.".strip()
        plan.learnt[stream.camera.name] = stream.plausibility
        stream.plausibility.close_survey()
    if not plan.cameras:
        raise SensorError(_with_notes(plan.faults, recording))
    starts = (one.first_frame for one in streams if one.camera in plan.cameras and one.first_frame is not None)
    plan.start = min(starts, default=None)
    return plan


def _cameras(recording: Recording, settings: Settings) -> tuple[list[Camera], str]:
    types = recording.types
    samples = {topic: sample_of(message) for topic in worth_sampling(types, settings) if (message := recording.first(topic))}
    no_tf = not settings.fixed and TRANSFORMS not in types.values()
    advice = "has no /tf or /tf_static, so the camera's poses are missing. Record them, or use --fixed for a camera that never moved."
    try:
        cameras, faults = find_cameras(types, settings, samples=samples)
    except SensorError as error:
        raise SensorError(_with_notes(f"{error} The bag also {advice}" if no_tf else str(error), recording)) from None
    if no_tf and not any(camera.pose_topics for camera in cameras):
        raise SensorError(_with_notes(f"It {advice}", recording))
    return [as_stated(camera, recording) for camera in cameras], faults


def _with_notes(text: str, recording: Recording) -> str:
    return " ".join([text, *(f"Also, {note}." for note in recording.notes)])


class _Reading:
    """One pass through a recording."""

    def __init__(self, recording: Recording, plan: _Plan, sampling: bool = False) -> None:
        self._recording, self._plan = recording, plan
        self.assembler = Assembler(plan.settings, sampling)
        self.assembler.use(plan.cameras)
        for stream in self.assembler.streams:
            stream.plausibility = deepcopy(plan.learnt.get(stream.camera.name, stream.plausibility))
            stream.tree.notes |= {"map": plan.note} if plan.note else {}

    @property
    def noted(self) -> set[str]:
        """The findings that hold a note."""
        return {f"camera {stream.camera.name}" for stream in self.assembler.streams if stream.notes}

    def survey(self) -> list[Stream]:
        streams = self.assembler.streams
        for _ in self._feed(None):
            for _frame in self.assembler.frames():
                pass
            if any(one.frames + one.dropped >= _SURVEY_FRAMES for one in streams):
                break
            if all(one.plausibility.is_settled for one in streams):
                break
        for _frame in self.assembler.frames(flush=True):
            pass
        return streams

    def frames(self, label: str | None) -> Iterator[Frame]:
        for _ in self._feed(label):
            yield from self.assembler.frames()
        yield from self.assembler.frames(flush=True)
        for stream in self.assembler.streams:
            stream.give_up()

    def insist(self) -> None:
        """Raises unless some camera has given a frame."""
        if not any(stream.frames for stream in self.assembler.streams):
            reasons = [f"The camera '{stream.camera.name}' gave no frame: {stream.trouble()}." for stream in self.assembler.streams]
            raise SensorError(_with_notes(" ".join(reasons), self._recording))

    def findings(self) -> list[Finding]:
        recording, streams, faults = self._recording, self.assembler.streams, self._plan.faults
        whole = f"{recording.counts.total()} messages in {(recording.end - recording.start) / SECOND:.1f} s"
        left_out = [Finding("cameras", False, f"a camera was left out. {faults}")] if faults else []
        end = max((stamp for stream in streams for stamp in stream.newest.values()), default=0)
        cameras = [recorded(stream, recording.counts, end, recording.end) for stream in streams]
        return [Finding("bag", not recording.notes, "; ".join(recording.notes) or whole), *left_out, *cameras]

    def _feed(self, label: str | None) -> Iterator[None]:
        """Gives the assembler one message at each step."""
        recording, assembler, cameras = self._recording, self.assembler, self._plan.cameras
        transforms = transform_topics(cameras)
        # Static transforms and calibrations hold from the start, wherever the recorder put them.
        for topic, message in recording.messages([topic for topic in transforms if topic.endswith("static")]):
            assembler.add(topic, message)
        for info in {topic for camera in cameras if not camera.combined for topic in (camera.color_info, camera.depth_info)}:
            if first := recording.first(info):
                assembler.add(info, first)
        topics = {*transforms, *self._plan.pose_topics, *(topic for camera in cameras for topic in camera.topics)}
        total = sum(recording.counts[topic] for topic in topics)
        for topic, message in tqdm(recording.messages(topics), label, total, leave=False, disable=label is None, unit=" messages"):
            assembler.add(topic, message)
            yield
