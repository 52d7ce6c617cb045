"""Answers through the service and the topic, while captioning runs and while it rests, and the memory that all of it takes."""

import time
from dataclasses import replace
from itertools import cycle

import numpy as np
from scene_reasoning_interfaces.msg import Answer
from std_msgs.msg import String

from scene_reasoning.bench.figures import MOST_GIGABYTES, Figure, Figures, median, seconds
from scene_reasoning.bench.inputs import Simulated
from scene_reasoning.bench.stores import shifted
from scene_reasoning.ros.bench.session import Session, session

_PAUSE = 0.05
_UNHEARD_OF = "Is there a sextant?"
"""No shipped vector has this noun, so it loads the text model."""


def answers(given: Simulated) -> Figures:
    """The nodes start with a snapshot waiting: the tour of a room that they have never seen."""
    with given.memory(store := given.copy(given.store), period=0.0) as memory:
        for frame in given.other_room.tour(2):
            memory.observe(replace(frame, map_from_camera=shifted(frame.map_from_camera, -2)))
    with given.memory(store) as memory, session(given, store) as running:
        client, questions, busy = running.client, cycle(given.questions), []
        client.ask(given.questions[0])
        while memory.processed() != memory.latest():
            busy.append(seconds(client.ask, next(questions)))
            running.spin_to(time.monotonic() + _PAUSE)
        slow = 1000 * float(np.percentile(busy, 95)) if busy else None
        yield Figure(f"the service while captioning runs, 95th percentile of {len(busy)}", slow, "ms", most=300)
        running.show_cloud()
        yield Figure("the service, median", median((seconds(client.ask, one) for one in given.questions), 1000), "ms", most=20)
        yield Figure("the topic, median", median(_by_topic(running, given.questions), 1000), "ms")
        yield Figure("`get_objects`", median((seconds(client.objects) for _ in range(3)), 1000), "ms")
        yield Figure("`get_changes`", median((seconds(client.changes) for _ in range(3)), 1000), "ms")
        yield Figure("the first noun that is not in the vocabulary", seconds(client.ask, _UNHEARD_OF), "s")
        times = [seconds(client.ask, one, 0, "transvqa3d") for one in given.questions][1:]
        yield Figure(f"the service with transvqa3d and {len(client.objects())} objects, median", median(times, 1000), "ms", most=150)
        running.spin_to(time.monotonic() + 0.2)
        yield Figure("peak memory of all nodes", running.peak, "GB", most=MOST_GIGABYTES)


def _by_topic(running: Session, questions: list[str]) -> list[float]:
    node, heard = running.client.node, list[Answer]()
    asking = node.create_publisher(String, "scene_reasoning/questions", 10)
    node.create_subscription(Answer, "scene_reasoning/answers", heard.append, 10)
    running.client.spin_until(asking.get_subscription_count, "the questions node to listen")
    running.spin_to(time.monotonic() + 0.5)

    def ask(question: str) -> None:
        heard.clear()
        asking.publish(String(data=question))
        running.client.spin_until(lambda: heard, "an answer")

    return [seconds(ask, question) for question in questions]
