"""The user's own places: named zones, zones that are never stored, and labels that are never captioned."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from scene_reasoning.config import expanded, explain, read_yaml
from scene_reasoning.errors import SettingsError
from scene_reasoning.scene.frame import Array, Frame, Pose
from scene_reasoning.scene.records import Point, SceneObject
from scene_reasoning.scene.transforms import heading, transform, unproject

_Span: TypeAlias = tuple[float, float]
MARGIN = 0.05
"""Ignored zones grow by this many metres, since poses and depth are never exact."""


class Zone(BaseModel):
    """An upright prism in the map frame."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    x: _Span | None = None
    y: _Span | None = None
    polygon: Annotated[tuple[_Span, ...], Field(min_length=3, max_length=100)] | None = None
    z: _Span = (-1e6, 1e6)

    @model_validator(mode="after")
    def _has_outline(self) -> "Zone":
        if [self.x is None, self.y is None] != [self.polygon is not None] * 2:
            raise ValueError("give either x and y, each as [from, to], or polygon as [[x, y], ...]")
        if self.area == 0 or self.z[0] == self.z[1]:
            raise ValueError("it is empty: each range needs two different ends, and a polygon its corners in order")
        sides = zip(self.outline, np.roll(self.outline, 1, axis=0), strict=True)
        if any(_straddles(*one, *other) and _straddles(*other, *one) for one, other in combinations(sides, 2)):
            raise ValueError("its sides cross: list the corners in order around it")
        return self

    @property
    def outline(self) -> Array:
        if self.x and self.y:
            return np.array([(self.x[i], self.y[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))])
        return np.array(self.polygon)

    @property
    def area(self) -> float:
        x, y = self.outline.T
        return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)

    def holds(self, points: Array, margin: float = 0.0) -> Array:
        corners = self.outline
        low, high = np.append(corners.min(axis=0), min(self.z)) - margin, np.append(corners.max(axis=0), max(self.z)) + margin
        held: Array = ((points >= low) & (points <= high)).all(axis=-1)
        flat = points[held][:, :2]
        inside, near = np.zeros(len(flat), bool), np.zeros(len(flat), bool)
        for a, b in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            edge, offsets = b - a, flat - a
            inside ^= ((a[1] > flat[:, 1]) != (b[1] > flat[:, 1])) & ((offsets[:, 0] * edge[1] < offsets[:, 1] * edge[0]) == (edge[1] > 0))
            along = np.clip(offsets @ edge / max(edge @ edge, 1e-12), 0, 1)
            near |= np.hypot(*(offsets - along[:, None] * edge).T) <= margin
        held[held.copy()] = inside | near
        return held


def _straddles(a: Array, b: Array, c: Array, d: Array) -> bool:
    """Whether c and d lie on opposite sides of the line through a and b."""
    return bool(np.linalg.det([b - a, c - a]) * np.linalg.det([b - a, d - a]) < -1e-12)


def _or_empty(kind: type) -> Any:
    """A heading with nothing under it is empty, and a list of words may lack its brackets."""
    return BeforeValidator(
        lambda value: kind() if value is None else value.split(",") if kind is list and isinstance(value, str) else value
    )


class Places(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True, str_min_length=1)

    zones: Annotated[dict[str, Zone], _or_empty(dict)] = {}
    ignore: Annotated[dict[str, Zone], _or_empty(dict)] = {}
    mute: Annotated[list[str], _or_empty(list)] = []

    def zones_at(self, positions: list[Point]) -> list[str | None]:
        """For each position, the smallest zone that holds it."""
        points = np.array(positions).reshape(-1, 3)
        names = np.full(len(points), None, object)
        for name, zone in sorted(self.zones.items(), key=lambda item: -item[1].area):
            names[zone.holds(points)] = name
        return list(names)

    def blanked(self, frame: Frame) -> Frame:
        """The frame without what it shows of ignored zones. A pixel with no depth goes if its ray passes through one."""
        if not self.ignore:
            return frame
        import cv2

        def ignored(points: Array, margin: float) -> Array:
            in_map = transform(frame.map_from_camera, points)
            return np.logical_or.reduce([zone.holds(in_map, margin) for zone in self.ignore.values()])

        rays = unproject(np.ones_like(frame.depth), frame.intrinsics)
        # Rays 0.03 radians apart, each tried at ranges 8 % apart: the margin covers the gaps between them.
        step = max(1, round(0.03 * min(frame.intrinsics[:2])))
        few = cv2.resize(rays, [-(-side // step) for side in frame.depth.shape[::-1]])
        crossing = np.logical_or.reduce([ignored(few * z, MARGIN + 0.04 * z) for z in np.geomspace(0.2, 60, 75).tolist()])
        crossing = cv2.resize(
            cv2.dilate(crossing.view(np.uint8), np.ones((3, 3))), frame.depth.shape[::-1], interpolation=cv2.INTER_NEAREST
        )
        hidden = np.where(frame.depth > 0, ignored(rays * frame.depth[..., None], MARGIN), crossing > 0)
        # Colour and depth never line up exactly.
        hidden = cv2.dilate(hidden.view(np.uint8), np.ones((5, 5))) > 0
        return replace(frame, color=frame.color * ~hidden[..., None], depth=frame.depth * ~hidden)


def moved_point(pose: Pose, point: Point) -> Point:
    x, y, z = transform(pose, np.array(point, float)).tolist()
    return x, y, z


def in_map(things: Sequence[SceneObject], map_from_world: Pose, places: Places) -> list[SceneObject]:
    """Stored objects as users see them: in the map frame, each with its zone."""
    positions = [moved_point(map_from_world, thing.position) for thing in things]
    return [
        replace(thing, position=position, yaw=thing.yaw + heading(map_from_world), zone=zone)
        for thing, position, zone in zip(things, positions, places.zones_at(positions), strict=True)
    ]


def load_places(path: str) -> Places:
    if not path:
        return Places()
    try:
        return Places.model_validate(read_yaml(path))
    except ValidationError as error:
        raise SettingsError(f"Wrong places in {path}: {explain(error)}") from None


class PlacesFile:
    """The user's places file, read again whenever it changes."""

    def __init__(self, path: str) -> None:
        self._path, self._version = path, self._version_of(path)
        self._places = load_places(path)

    @staticmethod
    def _version_of(path: str) -> tuple[int, int] | None:
        try:
            return (status := expanded(path).stat()).st_mtime_ns, status.st_size
        except OSError:
            return None

    def current(self) -> Places:
        """A file that has become wrong is reported once, and its last good content stays in force."""
        if self._path and (version := self._version_of(self._path)) != self._version:
            self._version = version
            try:
                self._places = load_places(self._path)
            except SettingsError as error:
                logging.getLogger(__name__).warning("The earlier places stay in force. %s", error)
        return self._places

    def zones(self) -> str | None:
        """The named zones as JSON, as the store keeps them. None if there is no file."""
        return json.dumps({name: zone.model_dump() for name, zone in self.current().zones.items()}) if self._path else None
