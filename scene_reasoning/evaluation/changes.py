"""The three simulated suites for change captions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from scene_reasoning import sim
from scene_reasoning.evaluation.metrics import End, Record, Say, change_figures, match, named, ratios, score_changes, score_objects
from scene_reasoning.evaluation.suite import Suite, Target, Trial
from scene_reasoning.sim.mesh import moved

if TYPE_CHECKING:
    from scene_reasoning.memory import SceneMemory

_PEOPLE = ("person", "man", "woman", "hand", "arm", "leg")
_PERSON_RADIUS = 0.25
"""A false end this near to where a person's surface has been is put down to that person, in metres."""


def watch(scenario: sim.Scenario, memory: "SceneMemory") -> Iterator[list[Record]]:
    """The changes reported in each visit. In an unbroken stream, the memory has to close the step of each action by itself."""
    for visit in range(len(scenario.visits)):
        for frame in scenario.frames(visit):
            memory.observe(frame)
        if not scenario.continuous or visit in (0, len(scenario.visits) - 1):
            memory.close_step()
        yield [change.to_json() for step in memory.process() for change in step.changes]


def score_visits(scenario: sim.Scenario, reported: Iterable[Sequence[Record]], say: Say) -> Counter[str]:
    truth, tally = scenario.truth(), Counter[str]()
    for number, (name, visit, reports) in enumerate(zip(truth["visits"], scenario.visits, reported, strict=True)):

        def note(text: str, name: str = name) -> None:
            say(f"{name}: {text}")

        due = [change for change in truth["changes"] if change["visit"] == name]
        tally.update(score_changes(due, reports, note))
        _, false = match(due, reports)
        tally.update(
            optional_ends=sum(change["optional"] for change in due), people_ends=sum(_by_person(scenario, number, e) for e in false)
        )
        if visit.event:
            told = [report["type"] for report in reports] or ["none"]
            tally.update(pairs=1, right_pairs=int(told == [visit.event] and not false))
            if told != [visit.event]:
                note(f"the pair's {visit.event} told as: {', '.join(told)}")
        if visit.event == "none":
            tally.update(unchanged_pairs=1, alarmed_pairs=int(bool(reports)))
    return tally


def _by_person(scenario: sim.Scenario, visit: int, end: End) -> bool:
    """A person "appears" where one is in this visit, and "leaves" where one was in any visit so far."""
    point = moved(np.linalg.inv(scenario.visits[visit].shots[-1].map_from_world), end.position)
    visits = scenario.visits[0 if end.side == "from" else visit : visit + 1]
    surfaces = (moved(person.world_from_model, person.mesh.corners) for v in visits for shot in v.shots for person in shot.people)
    return named(end.get("label"), _PEOPLE) or any(np.linalg.norm(surface - point, axis=-1).min() < _PERSON_RADIUS for surface in surfaces)


def run(scenario: sim.Scenario, trial: Trial) -> Counter[str]:
    with trial.memory() as memory:
        tally = score_visits(scenario, watch(scenario, memory), trial.say)
        tally.update(score_objects(scenario.truth()["objects"], [thing.to_json() for thing in memory.objects()], trial.say))
    return tally


def _ceiling(seed: int, trial: Trial) -> Counter[str]:
    return run(sim.ceiling(seed, sim.read_catalog(trial.assets) if trial.assets else None), trial)


def figures(tally: Counter[str]) -> dict[str, float]:
    pairs = ratios(tally, {"pair_type": ("right_pairs", "pairs"), "unchanged_alarms": ("alarmed_pairs", "unchanged_pairs")})
    return change_figures(tally) | pairs | {count: tally[count] for count in ("pairs", "optional_ends", "people_ends")}


_LONG_RUN = (Target("f1", 0.9), Target("type", 0.9), Target("people_ends", most=0))
_PAIRS = (
    Target("type", 0.97),
    Target("pair_type", 0.97),
    Target("name", 0.8),
    Target("color", 0.85),
    Target("unchanged_alarms", most=0.01),
)
CEILING = Suite("ceiling", range(20), _ceiling, figures, _PAIRS)
PATROL = Suite("patrol", range(3), lambda seed, trial: run(sim.patrol(seed), trial), figures, _LONG_RUN)
FIXED = Suite("fixed", range(4), lambda seed, trial: run(sim.bench(seed), trial), figures, _LONG_RUN)
