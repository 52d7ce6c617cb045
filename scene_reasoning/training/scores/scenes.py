"""Labelled scenes to fit on: simulated ones, whose every pixel is known, and recordings, whose labels give positions and sizes."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from zlib import crc32

import cv2
import numpy as np

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.geometry.view import View
from scene_reasoning.scene.frame import Array, Frame
from scene_reasoning.sensors import read_frames
from scene_reasoning.sim.assets import Asset
from scene_reasoning.sim.names import accepted_names
from scene_reasoning.sim.oracle import Oracle

SIMULATED = "simulated"


class Label(NamedTuple):
    """One true object at one place."""

    identity: int
    centre: Sequence[float]
    size: float
    names: Sequence[str]
    colors: Sequence[str]


class LabelledScene(Protocol):
    """Visits count from 0."""

    @property
    def name(self) -> str: ...

    @property
    def group(self) -> str:
        """Scenes of one group share objects or a room, and are left out together."""

    @property
    def truth(self) -> dict[str, Any]:
        """As in a truth.json."""

    @property
    def has_masks(self) -> bool: ...

    def visits(self) -> Iterator[Iterable[Frame]]: ...

    def labels(self, visit: int) -> list[Label]: ...

    def ids(self, view: View) -> Array:
        """Of a scene that has masks: the identity at each pixel, with 0 for walls and floors."""


@dataclass
class Simulated:
    seed: int
    assets: Sequence[Asset]
    group: str = SIMULATED
    has_masks: bool = True

    @property
    def name(self) -> str:
        return f"clutter-{self.seed}"

    @cached_property
    def _scenario(self) -> sim.Scenario:
        # One in six has procedural things.
        return sim.clutter(self.seed, self.assets if self.seed // 4 % 6 else None, visits=2)

    @cached_property
    def _oracle(self) -> Oracle:
        return Oracle(self._scenario)

    @property
    def truth(self) -> dict[str, Any]:
        return self._scenario.truth() | {"radius": 0.08}

    def visits(self) -> Iterator[Iterable[Frame]]:
        return map(self._scenario.frames, range(len(self._scenario.visits)))

    def labels(self, visit: int) -> list[Label]:
        return [
            Label(
                one.id,
                one.centre.tolist(),
                one.model.size.max(),
                accepted_names(one.model.label),
                [one.model.color] if one.model.color else [],
            )
            for one in self._scenario.visits[visit].shots[-1].things
        ]

    def ids(self, view: View) -> Array:
        return self._oracle.ids(view.stamp, view.shape)


@dataclass
class Recorded:
    """A folder of bags with a truth.json, and perhaps a masks.png for its one frame."""

    folder: Path
    group: str

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def truth(self) -> dict[str, Any]:
        content: dict[str, Any] = json.loads((self.folder / "truth.json").read_bytes())
        return content

    def visits(self) -> Iterator[Iterable[Frame]]:
        return (
            read_frames(next(path for path in self.folder.iterdir() if path.stem == visit), Settings()) for visit in self.truth["visits"]
        )

    def labels(self, visit: int) -> list[Label]:
        """The listed objects, with the changes up to a visit applied."""
        changes = [(self.truth["visits"].index(one["visit"]), one) for one in self.truth["changes"]]
        found = {(label := _label(one, "position")).identity: label for one in self.truth["objects"] if not changes}
        for _, change in reversed(changes):
            found |= {label.identity: label for label in [_label(change, "from")] if change["from"]}
            if not change["from"]:
                found.pop(_label(change, "to").identity, None)
        for change in (change for number, change in changes if number <= visit):
            found.pop(_label(change, "to" if change["to"] else "from").identity, None)
            found |= {label.identity: label for label in [_label(change, "to")] if change["to"]}
        moving = [_label(one, "from") for _, one in changes if one["from"]]
        listed = [_label(one, "position") for one in self.truth["objects"] if changes]
        return [*found.values(), *(one for one in listed if not any(_is_at(one, other) for other in moving))]

    @property
    def has_masks(self) -> bool:
        return (self.folder / "masks.png").exists()

    def ids(self, view: View) -> Array:
        masks = np.asarray(cv2.imread(str(self.folder / "masks.png"), cv2.IMREAD_UNCHANGED))
        return cv2.resize(masks, view.shape[::-1], interpolation=cv2.INTER_NEAREST)


def _label(record: dict[str, Any], place: str) -> Label:
    """A thing that changes is known by its description, and one that stays by its position."""
    identity = crc32(repr(record[place] if place == "position" else (record["names"][0], record["colors"])).encode())
    return Label(identity, record[place], record["size"], record["names"], record.get("colors", ()))


def _is_at(label: Label, other: Label) -> bool:
    return math.dist(label.centre, other.centre) < label.size / 2 and abs(math.log(label.size / other.size)) < 0.3
