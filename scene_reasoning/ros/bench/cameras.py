"""Live cameras: the cost of an unchanged scene, whether the nodes keep up, and how soon a change is told."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from scene_reasoning_interfaces.msg import Change

from scene_reasoning.bench.figures import MOST_CAPTION_SECONDS, MOST_GIGABYTES, Figure, Figures, median, seconds
from scene_reasoning.bench.inputs import Simulated
from scene_reasoning.ros.bench.driver import Driver, Story, thinned
from scene_reasoning.ros.bench.session import Session, session
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.sim import write_bag
from scene_reasoning.sim.render import Lens
from scene_reasoning.sim.scenario import START

AZURE_KINECT = Lens(2048, 1536, 970.0)
_FIRST, _THEN = START + 100_000 * SECOND, START + 100_003 * SECOND
"""The stamps at which the cameras first look at the table, and at which the timed stream begins. Every store's history ends before."""
_LOOK = 2.0
_MOST_BEHIND = 2.0


class _Watch(NamedTuple):
    session: Session
    driver: Driver
    store: Path


def live(given: Simulated) -> Figures:
    story, hold = given.room.story(1, Lens(), 0), 12.0
    with _watching(given, given.store, story, 30) as watch:
        before = watch.session.cpu_seconds()
        rate = watch.driver.play(story, hold, _THEN)
        share = (watch.session.cpu_seconds() - before) / (time.monotonic() - watch.driver.began)
        yield Figure("one 640x480 camera", rate, "Hz", least=28.5)
        yield Figure("all nodes, of one core", 100 * share, "%", most=50)
        yield from _backlog(given, watch.session, story, 30, hold)


def cameras(given: Simulated) -> Figures:
    """Small is four cameras, and large one Azure Kinect. A thing comes and moves, and then the scene rests."""
    count, lens, rate = (1, AZURE_KINECT, 30) if given.large else (4, Lens(), 15)
    story, hold = given.room.story(count, lens, 2), 3.0
    story.append(story[-1])
    with _watching(given, given.inventory[0], story, rate) as watch:
        yield Figure(f"{count} at {lens.width}x{lens.height}", watch.driver.play(story, hold, _THEN), "Hz", least=0.95 * rate)
        yield from _backlog(given, watch.session, story, rate, hold)
        told = Counter((change.type, change.label) for change in watch.session.client.changes())
        yield Figure("peak memory of all nodes", watch.session.peak, "GB", most=MOST_GIGABYTES)
    bags = [write_bag(given.fresh(), frames) for frames in _due(given, story, rate, hold)]
    with given.memory(given.copy(given.inventory[0])) as memory:
        replayed = Counter((change.type, change.label) for step in memory.replay(bags) for change in step.changes)
    for bag in bags:
        shutil.rmtree(bag)
    yield Figure("changes that a replay finds", replayed.total(), least=1)
    yield Figure("changes that only one of live and replay finds", (told - replayed).total() + (replayed - told).total(), most=0)


def caption(given: Simulated) -> Figures:
    """From the stamp of a step's last frame to the first of its changes on the topic, while the camera goes on."""
    story, heard = given.room.story(1, Lens(), 6), dict[int, float]()
    with _watching(given, given.store, story, 30) as watch:
        node = watch.session.client.node
        node.create_subscription(Change, "scene_reasoning/changes", lambda change: heard.setdefault(change.snapshot, time.monotonic()), 100)
        watch.session.spin_to(time.monotonic() + 0.5)
        watch.driver.play(story, 3.0, _THEN)
        watch.session.catch_up()
    with given.memory(watch.store) as memory:
        closes = {number: scene.snapshot.stamp for number in heard if (scene := memory.scene(number))}
    delays = [heard[number] - watch.driver.began - (stamp - _THEN) / SECOND for number, stamp in closes.items()]
    name = f"from a step's close to its caption, median of {len(delays)} for {len(story) - 1} events"
    yield Figure(name, median(delays), "s", most=MOST_CAPTION_SECONDS)
    yield Figure("the slowest", max(delays, default=None), "s")


@contextmanager
def _watching(given: Simulated, store: Path, story: Story, rate: int) -> Iterator[_Watch]:
    """The nodes, once they know what the cameras first show."""
    with session(given, store := given.copy(store)) as running:
        driver = Driver(running, story, rate)
        driver.play(story[:1], _LOOK, _FIRST)
        running.catch_up()
        yield _Watch(running, driver, store)


def _due(given: Simulated, story: Story, rate: int, hold: float) -> list[list[Frame]]:
    """The frames that the nodes should use, of the first look and of the timed stream."""
    parts = ((story[:1], _LOOK, _FIRST), (story, hold, _THEN))
    return [thinned(part, rate, held, start, given.settings.frame_rate) for part, held, start in parts]


def _backlog(given: Simulated, running: Session, story: Story, rate: int, hold: float) -> Figures:
    yield Figure("from the last frame until all is processed", seconds(running.catch_up), "s", most=_MOST_BEHIND)
    # Health comes once a second.
    running.spin_to(time.monotonic() + 1.2)
    due = sum(map(len, _due(given, story, rate, hold)))
    used = sum(int(values["frames"]) for part, values in running.health.items() if part.startswith("camera "))
    yield Figure(f"frames lost, of {due}", due - used + int(running.health["fusion"]["frames dropped"]), most=0)
