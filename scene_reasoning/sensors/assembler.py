"""Messages in, frames out: the one path behind live topics and bags."""

from collections.abc import Iterator, Sequence

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.sensors.messages import Message
from scene_reasoning.sensors.stream import Stream
from scene_reasoning.sensors.topics import Camera
from scene_reasoning.sensors.transforms import Transforms


class Assembler:
    """Gives the frames of all cameras in the order of their header times, which go back only when the source's clock does."""

    def __init__(self, settings: Settings, sampling: bool = False) -> None:
        """With `sampling`, it decodes only the frames that the plausibility checks want."""
        self.streams: list[Stream] = []
        self._settings, self._sampling = settings, sampling
        self._transforms = Transforms()
        self._last = -1
        self._left_behind: dict[Stream, int] = {}
        """Cameras that kept the others waiting too long, with their horizons. They are waited for again once those move."""

    def use(self, cameras: Sequence[Camera]) -> None:
        """Sets the cameras. One that was in use keeps its queues."""
        known = {stream.camera: stream for stream in self.streams}
        self.streams = [known.get(camera) or Stream(camera, self._settings, self._transforms) for camera in cameras]
        for stream, camera in zip(self.streams, cameras, strict=True):
            stream.camera, stream.tree.pose_topics = camera, camera.pose_topics

    def add(self, topic: str, message: Message) -> None:
        """Takes a message. It is quick, since nothing is decoded yet."""
        if hasattr(message, "transforms") or hasattr(message, "transform") or hasattr(message, "pose"):
            self._transforms.add(topic, message)
        for stream in self.streams:
            if topic in stream.camera.topics:
                restarts = stream.pairing.restarts
                stream.add(topic, message)
                if stream.pairing.restarts != restarts:
                    self._last = -1

    def frames(self, flush: bool = False) -> Iterator[Frame]:
        """The frames that are due. With `flush`, also those that wait only for a slower camera or a closer colour image."""
        for stream in self.streams:
            stream.advance(flush)
        while ready := [stream for stream in self.streams if stream.ready]:
            first = min(ready, key=_turn)
            slower = [one for one in self.streams if _turn(one) < _turn(first) and self._left_behind.get(one) != one.horizon]
            if slower and not flush:
                if all(len(stream.ready) <= stream.capacity for stream in ready):
                    return
                self._left_behind |= {stream: stream.horizon for stream in slower}
            posed = first.ready.popleft()
            if posed.pair.stamp < self._last:
                first.drop(f"its images are {(self._last - posed.pair.stamp) / SECOND:.1f} s behind another camera's; check its clock")
                continue
            if self._sampling and not first.is_due(posed):
                first.frames += 1
                continue
            try:
                frame = first.decode(posed)
            except SensorError as error:
                first.drop(error)
                continue
            self._last = frame.stamp
            yield frame


def _turn(stream: Stream) -> tuple[int, str]:
    return stream.horizon, stream.camera.name
