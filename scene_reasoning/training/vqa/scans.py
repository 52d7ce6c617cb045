"""A scan is one room's training example: what the network is given, the true scene graph, and questions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.records import Point, Scene, SceneObject, Snapshot
from scene_reasoning.sim.questions.families import FAMILIES
from scene_reasoning.sim.questions.generator import Question, drawn
from scene_reasoning.sim.questions.graph import Graph
from scene_reasoning.sim.questions.wording import LINKS
from scene_reasoning.training.shards import Shard
from scene_reasoning.training.vqa.packing import pack, unpack

PREDICATES = (*LINKS, "same_color", "same_material", "same_shape", "same_size")
"""The predicates of generated scene graphs, named as the executor names them."""


@dataclass(frozen=True, eq=False)
class Scan:
    """One room as a training example. Each body's id is its index in `bodies`."""

    name: str
    bodies: Sequence[Body]
    viewer: Point
    floor: float | None
    labels: Sequence[str]
    """The true class of each body. Empty for one that is no object."""
    relations: dict[str, list[list[int]]]
    """For each predicate, the ids of its subjects and those of their objects."""
    questions: Sequence[Question]

    @cached_property
    def scene(self) -> Scene:
        return scene_of([body.record for body in self.bodies], self.viewer, self.floor)


def scene_of(objects: Sequence[SceneObject], viewer: Point, floor: float | None) -> Scene:
    camera = np.eye(4)
    camera[:3, 3] = viewer
    return Scene(Snapshot(1, 0, 0, camera, np.eye(4)), objects, floor=floor)


def questioned(name: str, truth: Scene, seen: Iterable[tuple[int, Body]], rounds: int, seed: int) -> Scan:
    """Tries each family `rounds` times on the true scene. `seen` gives each body with the id of the true object that it is."""
    graph, pairs = Graph(truth), list(seen)
    labels = {thing.id: thing.label for thing in graph.objects}
    places = {identity: place for place, (identity, _) in enumerate(pairs) if identity in labels}
    renumbered = np.array([places.get(thing.id, -1) for thing in graph.objects], int)
    edges = {kind: renumbered[np.argwhere(graph.degrees(kind) > 0.5)] for kind in PREDICATES}
    questions = [
        replace(one, program=None, roles=tuple(tuple(places[i] for i in role if i in places) for role in one.roles))
        for one in drawn(graph, FAMILIES * rounds, (name, seed), free=True)
    ]
    x, y, z = truth.snapshot.map_from_camera[:3, 3].tolist()
    return Scan(
        name,
        [replace(body, record=replace(body.record, id=place)) for place, (_, body) in enumerate(pairs)],
        (x, y, z),
        truth.floor,
        [labels.get(identity, "") for identity, _ in pairs],
        {kind: ends[(ends >= 0).all(axis=1)].T.tolist() for kind, ends in edges.items()},
        questions,
    )


def pack_scans(scans: Sequence[Scan]) -> Shard:
    notes = [
        (
            scan.name,
            scan.viewer,
            scan.floor,
            scan.labels,
            scan.relations,
            [(q.type, q.text, q.answer, q.family, q.roles) for q in scan.questions],
        )
        for scan in scans
    ]
    return pack(notes, [scan.bodies for scan in scans])


def _question(type: str, text: str, answer: str, family: str, roles: list[list[int]]) -> Question:
    return Question(type, text, answer, family, roles=tuple(map(tuple, roles)))


def unpack_scans(shard: Shard) -> list[Scan]:
    return [
        Scan(name, bodies, tuple(viewer), floor, labels, relations, [_question(*fields) for fields in questions])
        for (name, viewer, floor, labels, relations, questions), bodies in unpack(shard)
    ]
