"""Scans from the released files. As in the paper, the network gets each object's true points and nothing of its annotation."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from scene_reasoning.errors import SettingsError
from scene_reasoning.query.lexicon import ATTRIBUTE_WORDS
from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.boxes import bottom
from scene_reasoning.scene.records import COLORS, SceneObject
from scene_reasoning.scene.transforms import turn, upright_box
from scene_reasoning.scene.vocabulary import ROOT
from scene_reasoning.sim.questions.generator import Question
from scene_reasoning.sim.questions.graph import is_structure
from scene_reasoning.training.vqa import clevr3d
from scene_reasoning.training.vqa.manipulation import variants
from scene_reasoning.training.vqa.pool import Item, Placed, Split
from scene_reasoning.training.vqa.recipe import Data, Released
from scene_reasoning.training.vqa.scans import Scan, questioned, scene_of
from scene_reasoning.training.vqa.sensing import complete

_EYE = 1.4
"""A scan has no viewer, so one stands in its middle, at this height."""


class _Files:
    def __init__(self, files: Released) -> None:
        self.objects, self.relationships = clevr3d.read_objects(files.objects), clevr3d.read_relationships(files.relationships)
        train, test = clevr3d.read_splits(files.questions, files.train, files.test)
        if both := train.keys() & test.keys():
            raise SettingsError(f"{files.train} and {files.test} both ask about the scan {min(both)}. Training must not see test rooms.")
        if missing := (train.keys() | test.keys()) - self.objects.keys():
            raise SettingsError(f"{files.objects} lacks the scan {min(missing)}, which has questions. Give 3DSSG's whole objects.json.")
        self.questions: dict[str, list[Question]] = train | test
        mixed = sorted(train, key=lambda scan: (zlib.crc32(scan.encode()), scan))
        held = -(-len(mixed) // 10)
        self.splits = {"train": mixed[held:], "valid": mixed[:held], "test": sorted(test)}


_files = lru_cache(maxsize=1)(_Files)


def _attribute(annotation: clevr3d.Annotation, kind: str) -> str | None:
    """None unless it is exactly one of the product's values."""
    meanings = [ATTRIBUTE_WORDS.get(word, ("", ())) for word in annotation.attributes.get(kind, [])]
    return meanings[0][1][0] if len(meanings) == 1 and meanings[0][0] == kind and len(meanings[0][1]) == 1 else None


def _room(files: Released, scan: str, most: int) -> list[Placed]:
    """Boxes are taken before the points are normalised. An object with no vertices is left out."""
    cloud, room = clevr3d.read_cloud(files.scans, scan), []
    for annotation in _files(files).objects[scan]:
        if len(points := cloud.points[cloud.instances == annotation.id]):
            centre, size, yaw = upright_box(points[:, :3])
            points = np.random.default_rng(annotation.id).permutation(points)[:most]
            points[:, :3] = (points[:, :3] - (*centre[:2], centre[2] - size[2] / 2)) @ turn(yaw)[:3, :3]
            blank = SceneObject(0, ROOT, None, (0.0, 0.0, float(size[2]) / 2), tuple(size.tolist()))
            color, material, shape = (_attribute(annotation, kind) for kind in ("color", "material", "shape"))
            truth = replace(blank, label=annotation.label.lower(), color=color, material=material, shape=shape)
            item = Item(f"{scan}/{annotation.id}", truth, [Body(blank, points, np.zeros(len(COLORS)))])
            room.append(item.at(annotation.id, float(centre[0]), float(centre[1]), float(centre[2] - size[2] / 2), yaw))
    return room


def items(files: Released, most: int, which: slice) -> list[Item]:
    """The objects of some of the training scans."""
    return [item for scan in _files(files).splits["train"][which] for item, thing in _room(files, scan, most) if not is_structure(thing)]


def _annotated(files: Released, scan: str, room: Sequence[Placed]) -> dict[str, list[list[int]]]:
    if scan not in _files(files).relationships:
        return {}
    places = {thing.id: place for place, (_, thing) in enumerate(room)}
    relations: dict[str, list[list[int]]] = {name: [[], []] for name in clevr3d.PREDICATES}
    for first, predicate, second in sorted(_files(files).relationships[scan]):
        if first in places and second in places:
            relations[predicate][0].append(places[first])
            relations[predicate][1].append(places[second])
    return relations


def room_scans(pool: Sequence[Item], files: Released, data: Data, split: Split, manipulated: bool, number: int) -> list[Scan]:
    """A scan with its released questions, or its variants with questions of ours. Both keep its annotated relations."""
    names = _files(files).splits[split]
    if number >= len(names) or not (room := _room(files, names[number], data.points)):
        return []
    name, rng = names[number], np.random.default_rng([data.seed, number])
    floor, (x, y, _) = min(bottom(thing) for _, thing in room), np.mean([thing.position for _, thing in room], axis=0).tolist()
    viewer = (x, y, floor + _EYE)
    if not manipulated:
        bodies = [replace(body, record=replace(body.record, id=at)) for at, (_, body) in enumerate(complete(room, data.points, rng))]
        return [
            Scan(
                name,
                bodies,
                viewer,
                floor,
                [thing.label for _, thing in room],
                _annotated(files, name, room),
                _files(files).questions[name],
            )
        ]
    room, scans = [placed for placed in room if not is_structure(placed.truth)], []
    for index, layout in enumerate(variants(room, pool, random.Random(f"{data.seed} {name}")) if room else ()):
        truth = scene_of([thing for _, thing in layout], viewer, floor)
        scan = questioned(f"{name}-{index}", truth, complete(layout, data.points, rng), data.rounds, data.seed)
        scans.append(replace(scan, relations=_annotated(files, name, layout)))
    return scans
