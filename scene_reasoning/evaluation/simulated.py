"""A simulated scenario as a source, scored for its changes and objects."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scene_reasoning.evaluation.driver import Run, Trial
from scene_reasoning.evaluation.metrics import End, Record, match
from scene_reasoning.evaluation.names import named
from scene_reasoning.evaluation.scoring import Score, score_store
from scene_reasoning.evaluation.timeline import Span
from scene_reasoning.evaluation.truth import Truth
from scene_reasoning.memory import SceneMemory
from scene_reasoning.sim import Scenario
from scene_reasoning.sim.mesh import moved

_PEOPLE = ("person", "man", "woman", "hand", "arm", "leg")
_PERSON_RADIUS = 0.25
"""A false end within this many metres of where a person has been is blamed on that person."""


class Simulation(NamedTuple):
    """Its frames go straight to the memory, without a bag."""

    name: str
    scenario: Callable[[], Scenario]

    def prepare(self, run: Run, store: Path) -> Trial:
        scenario = self.scenario()
        truth = Truth.model_validate(scenario.truth())
        visits = zip(truth.visits, scenario.visits, strict=True)
        spans = [Span(Path(name), visit.shots[0].stamp, visit.shots[-1].stamp) for name, visit in visits]

        def score(memory: SceneMemory, processing: Mapping[int, float], engine: str) -> Score:
            scored = score_store(truth, spans, memory, processing, engine)
            told = [(step.snapshot.stamp, change.to_json()) for step in memory.history() for change in step.changes]
            by_visit = ([change for stamp, change in told if start <= stamp <= end] for _, start, end in spans)
            # The simulator writes no captions to compare with.
            scored.captions.clear()
            return scored.add(Score(pair_counts(scenario, by_visit)))

        return Trial(partial(watch, scenario), score, self.name, sum(end - start for _, start, end in spans))


def watch(scenario: Scenario, memory: SceneMemory) -> Iterator[list[Record]]:
    """Feeds each visit and yields its changes. In a continuous scenario, the memory has to close each action's step by itself."""
    for visit in range(len(scenario.visits)):
        for frame in scenario.frames(visit):
            memory.observe(frame)
        if not scenario.continuous or visit in (0, len(scenario.visits) - 1):
            memory.close_step()
        yield [change.to_json() for step in memory.process() for change in step.changes]


def pair_counts(scenario: Scenario, reported: Iterable[Sequence[Record]]) -> Counter[str]:
    """The counts that only a simulator can give, from the changes reported in each visit."""
    truth, tally = scenario.truth(), Counter[str]()
    for number, (name, visit, reports) in enumerate(zip(truth["visits"], scenario.visits, reported, strict=True)):
        due = [change for change in truth["changes"] if change["visit"] == name]
        _, false = match(due, reports)
        tally.update(optional_ends=sum(one["optional"] for one in due), people_ends=sum(_by_person(scenario, number, e) for e in false))
        if visit.event:
            told = [report["type"] for report in reports] or ["none"]
            tally.update(pairs=1, right_pairs=int(told == [visit.event] and not false))
        if visit.event == "none":
            tally.update(unchanged_pairs=1, alarmed_pairs=int(bool(reports)))
    return tally


def _by_person(scenario: Scenario, visit: int, end: End) -> bool:
    """A person can cause a false arrival where they are in this visit, and a false departure where they were in any visit so far."""
    point = moved(np.linalg.inv(scenario.visits[visit].shots[-1].map_from_world), end.position)
    visits = scenario.visits[0 if end.side == "from" else visit : visit + 1]
    surfaces = (moved(person.world_from_model, person.mesh.corners) for v in visits for shot in v.shots for person in shot.people)
    return named(end.get("label"), _PEOPLE) or any(np.linalg.norm(surface - point, axis=-1).min() < _PERSON_RADIUS for surface in surfaces)
