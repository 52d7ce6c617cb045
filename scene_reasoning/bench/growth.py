"""How a step and an answer grow with the store."""

from collections.abc import Sequence
from pathlib import Path

from scene_reasoning.bench.figures import Figure, Figures, median, seconds
from scene_reasoning.bench.inputs import MOST_OBJECTS, MOST_SNAPSHOTS, Simulated, step
from scene_reasoning.bench.stores import age, grow
from scene_reasoning.scene.frame import Frame


def growth(given: Simulated) -> Figures:
    """A step is the first tour again, with nothing changed, so that no network's time hides the store's."""
    tours = [given.room.tour(number) for number in range(2, 5)]
    for kind, many in (("rooms", 10), ("snapshots", MOST_SNAPSHOTS), ("objects", MOST_OBJECTS)):
        times = []
        for amount in (many // 10, many):
            grow(store := given.copy(given.inventory[0]), **{kind: amount})
            times.append(_times(given, store, tours))
        for what, few, more in zip(("a step", "an answer"), *times, strict=True):
            yield Figure(f"{what} with {many} {kind}", more, "ms")
            yield Figure(f"that, against {many // 10}", more and few and more / few, "times", most=1.5)


def report(given: Simulated) -> Figures:
    """From a cold start, on a store of ten rooms and 90 days."""
    age(store := given.copy(given.inventory[0]), days=90)
    for since in ((), ("--since", "1d")):
        run = given.command("report", *since, "--store", store, "--output", given.fresh().with_suffix(".html"))
        yield Figure(f"`{' '.join(['report', *since])}` on 90 days", run.seconds, "s", most=30)


def _times(given: Simulated, store: Path, tours: Sequence[Sequence[Frame]]) -> tuple[float | None, float | None]:
    """The medians, without the first tour and its questions, which load what the others use."""
    with given.memory(store, period=0.0) as memory:
        rounds = [(seconds(step, memory, tour), [seconds(memory.ask, question) for question in given.questions]) for tour in tours][1:]
    return median((taken for taken, _ in rounds), 1000), median((one for _, answers in rounds for one in answers), 1000)
