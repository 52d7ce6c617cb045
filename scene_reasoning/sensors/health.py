"""How a camera fares, in words that name the cause and the fix. `doctor`, /diagnostics and the logs all say these."""

import re
from collections import Counter, deque
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sensors.stream import Stream

SILENCE = 3.0
"""Seconds without a frame, at the usual frame rate, before a camera is in trouble."""
_LONG_SILENCE = 10 * SECOND
_FEW_DROPS = 2
"""Images usually start a frame or two before the first transform."""
_LARGE_OFFSET = 2.0
_LASTING = 4
_IN_TRANSIT = "their camera_info came, but not both images. Unless the images are throttled, give the driver the Fast DDS profile"
_BEST_EFFORT = (
    "its QoS is best effort, which loses large images. Make the driver reliable and leave the setting best_effort off, "
    "or enlarge the DDS buffers"
)


class Finding(NamedTuple):
    """How one part of the system fares."""

    part: str
    ok: bool
    message: str
    values: Mapping[str, object] = {}


class Troubles:
    """Chooses what to log from a report each second: a trouble that has lasted a while, again each minute, and its end."""

    def __init__(self) -> None:
        self._lasted: Counter[str] = Counter()
        self._told: dict[tuple[str, str], int] = {}

    def news(self, findings: Sequence[Finding]) -> list[Finding]:
        news = [finding for finding in findings if finding.ok and self._lasted[finding.part] >= _LASTING]
        self._lasted = Counter({finding.part: self._lasted[finding.part] + 1 for finding in findings if not finding.ok})
        self._told = {cause: age + 1 for cause, age in self._told.items() if age < 59 and cause[0] in self._lasted}
        for finding in findings:
            # Counts and rates change, while the cause stays.
            cause = finding.part, re.sub(r"\d+", "", finding.message)
            if self._lasted[finding.part] >= _LASTING and cause not in self._told:
                self._told[cause] = 0
                news.append(finding)
        return news


class _Tally(NamedTuple):
    time: float
    received: Counter[str]
    frames: int
    dropped: int
    lost: int = 0


class Watch:
    """Judges a live camera by its last few seconds."""

    def __init__(self, stream: Stream, frame_rate: float, now: float) -> None:
        self._stream, self._frame_rate = stream, frame_rate
        self._window = max(SILENCE, 2 / frame_rate)
        self._tallies = deque([_Tally(now, Counter(), 0, 0)])

    def look(self, now: float, best_effort: Collection[str] = (), lateness: float = 0.0) -> Finding:
        """`now` is steady time, and `lateness` is how far this computer's clock was ahead of the last depth image's stamp."""
        stream, camera = self._stream, self._stream.camera
        while len(self._tallies) > 1 and now - self._tallies[1].time >= self._window:
            self._tallies.popleft()
        # Frames that wait for another camera are no fault of this one.
        before, tally = (
            self._tallies[0],
            _Tally(now, stream.received.copy(), stream.frames + len(stream.ready), stream.dropped, stream.losses.count),
        )
        self._tallies.append(tally)
        rates = {topic: (tally.received[topic] - before.received[topic]) / max(now - before.time, 0.1) for topic in camera.topics}
        # A driver sends a camera_info with each image, and those are too small to be lost.
        sent = {camera.color: rates[camera.color_info], camera.depth: rates[camera.depth_info or camera.color_info]}
        lossy = [topic for topic in sent if topic in best_effort and rates[topic] < min(sent[topic] / 2, 2 * self._frame_rate)]
        troubles = [
            f"only {rates[topic]:.1f} of {sent[topic]:.1f} images a second arrive on {topic}: {_BEST_EFFORT}" for topic in lossy[:1]
        ]
        stopped = [topic for topic in sent if stream.received[topic] and not rates[topic]]
        if tally.frames > before.frames:
            # Images that came before the first pose, as while a pose topic is being found, are no lasting trouble.
            if before.frames and stream.dropped > max(before.dropped, _FEW_DROPS):
                troubles.append(f"{stream.dropped} frames were dropped: {stream.loss}")
            if tally.lost > max(before.lost, _FEW_DROPS) and not lossy:
                troubles.append(f"{tally.lost} frames were lost on the way here: {_IN_TRANSIT}")
        # Lost images also look like a silent topic, or like colour and depth far apart.
        elif not (lossy and (stopped or stream.pairing.skew)):
            troubles.append(_stopped(stopped) if stopped else stream.trouble() or "waiting for the first frame")
        values = {
            topic: f"{stream.received[topic]} messages, {rate:.1f} Hz, {'best effort' if topic in best_effort else 'reliable'}"
            for topic, rate in rates.items()
        }
        losses = {"dropped": stream.dropped + tally.lost, "lost in transit": tally.lost}
        return _finding(stream, [*troubles, stream.hint], "receiving", {**losses, **values}, lateness, "this computer's clock")


def recorded(stream: Stream, counts: Counter[str], last_stamp: int, last_recorded: int) -> Finding:
    """Judges a camera that was read to the end of a bag, given the bag's last image stamp and the time of its last message."""
    troubles = []
    if not stream.frames or stream.dropped > _FEW_DROPS:
        troubles.append(f"it gave {stream.frames} frames and lost {stream.dropped}: {stream.loss or stream.trouble()}")
    elif last_stamp - stream.last_frame > _LONG_SILENCE:
        stopped = [topic for topic, stamp in stream.newest.items() if last_stamp - stamp > _LONG_SILENCE]
        reason = _stopped(stopped) if stopped else stream.trouble() or "frame_rate is low"
        troubles.append(f"it gave no frame in the last {(last_stamp - stream.last_frame) / SECOND:.0f} s: {reason}")
    if stream.blind_frames > stream.frames / 2:
        troubles.append(f"nothing can be learnt from {stream.blind_frames} of its {stream.frames} frames: the view is {stream.blindness}")
    elif stream.fault and not troubles:
        troubles.append(stream.fault)
    troubles += [*stream.doubts, stream.clock_hint]
    values = {topic: f"{counts[topic]} messages" for topic in stream.camera.topics}
    return _finding(stream, troubles, f"{stream.frames} frames", values, (last_recorded - last_stamp) / SECOND, "the end of the recording")


def _stopped(topics: list[str]) -> str:
    return f"nothing is arriving on {' or '.join(topics)}; check that the camera is plugged in and that its driver runs"


def _finding(stream: Stream, troubles: list[str], fine: str, values: Mapping[str, object], lateness: float, clock: str) -> Finding:
    troubles = list(dict.fromkeys(filter(None, troubles)))
    sentences = [*(troubles or [fine]), *stream.notes]
    # A RealSense Viewer file counts the time of recording from zero.
    if abs(lateness) > _LARGE_OFFSET and not stream.camera.extrinsics:
        sentences = [
            *sentences,
            f"The images are stamped {abs(lateness):.1f} s {'before' if lateness > 0 else 'after'} {clock}. Such a clock offset does no "
            "harm if the transforms share it; otherwise synchronise the clocks, as with chrony, or set use_sim_time alike everywhere",
        ]
    message = ". ".join([sentences[0], *(sentence[0].upper() + sentence[1:] for sentence in sentences[1:])])
    counts = {"frames": stream.frames, "dropped": stream.dropped, "clock offset": f"{-lateness:+.2f} s"}
    return Finding(f"camera {stream.camera.name}", not troubles, message, {**counts, **values})
