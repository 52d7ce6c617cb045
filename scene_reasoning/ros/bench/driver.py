"""Simulated cameras that publish raw images in real time, as drivers do."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from scene_reasoning.ros.bench.session import Session
from scene_reasoning.ros.conversions import time_message
from scene_reasoning.ros.messages import make_message
from scene_reasoning.ros.node import LATCHED
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.sim import frame_messages

Story = Sequence[Sequence[Sequence[Frame]]]
"""For each state of the scene and each camera, a few frames that take turns."""


def ticks(story: Story, rate: int, hold: float, start: int) -> Iterator[tuple[int, list[Frame]]]:
    """Each exposure's stamp and frames, with each state held for so many seconds."""
    each = round(hold * rate)
    for tick in range(each * len(story)):
        yield start + tick * SECOND // rate, [frames[tick % len(frames)] for frames in story[tick // each]]


def thinned(story: Story, rate: int, hold: float, start: int, frame_rate: float) -> list[Frame]:
    """The frames that the nodes use if none is lost: the first of each slot of time."""
    slots: dict[int, list[Frame]] = {}
    for stamp, frames in ticks(story, rate, hold, start):
        slots.setdefault(stamp // round(SECOND / frame_rate), [replace(frame, stamp=stamp) for frame in frames])
    return [frame for frames in slots.values() for frame in frames]


class Driver:
    def __init__(self, session: Session, story: Story, rate: int) -> None:
        """Returns once the fusion node listens."""
        self._session, self._rate = session, rate
        self._messages = {frame: frame_messages(frame, make_message) for state in story for frames in state for frame in frames}
        firsts = [item for frames in story[0] for item in self._messages[frames[0]]]
        self._publishers = {}
        for topic, message in dict(firsts).items():
            node, qos = (session.locator, 100) if topic == "/tf" else (session.client.node, LATCHED if topic == "/tf_static" else 10)
            self._publishers[topic] = node.create_publisher(type(message), topic, qos)
        links = [link for topic, message in firsts if topic == "/tf_static" for link in message.transforms]
        self._publishers["/tf_static"].publish(make_message("tf2_msgs/msg/TFMessage", transforms=links))
        session.client.spin_until(
            lambda: all(out.get_subscription_count() for out in self._publishers.values()), "the fusion node to listen"
        )
        session.spin_to(time.monotonic() + 0.5)
        self.began = 0.0
        """The `time.monotonic` of the last stream's first stamp."""

    def play(self, story: Story, hold: float, start: int) -> float:
        """Returns the rate that it reached, in Hz."""
        self.began, count = time.monotonic(), 0
        for count, (stamp, frames) in enumerate(ticks(story, self._rate, hold, start), 1):
            for topic, message in (item for frame in frames for item in self._messages[frame] if item[0] != "/tf_static"):
                _restamp(message, stamp)
                self._publishers[topic].publish(message)
            self._session.spin_to(self.began + count / self._rate)
        return count / (time.monotonic() - self.began)


def _restamp(message: Any, stamp: int) -> None:
    for part in getattr(message, "transforms", [message]):
        part.header.stamp = make_message("builtin_interfaces/msg/Time", **time_message(stamp))
