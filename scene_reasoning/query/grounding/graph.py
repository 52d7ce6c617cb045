"""The scene graph: objects at one moment, with their relations worked out when first needed."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from scene_reasoning.query.grounding import uses
from scene_reasoning.query.grounding.history import History
from scene_reasoning.query.grounding.nouns import Encoder, Nouns
from scene_reasoning.query.grounding.sight import Sight, box_points, sight_of
from scene_reasoning.query.lexicon import PEOPLE, PILES, is_room
from scene_reasoning.query.parse.words import squeezed
from scene_reasoning.query.program import VIEWER, Things
from scene_reasoning.query.times import Calendar
from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import radius
from scene_reasoning.scene.english import singular
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import Point, Scene, SceneObject
from scene_reasoning.scene.relations import Support
from scene_reasoning.scene.vocabulary import Vocabulary


def _grid(count: int, extent: float, height: float) -> Array:
    """(count * count, 3) shares of a box's sides: a level grid that reaches `extent` from its centre."""
    steps = np.linspace(-extent, extent, count)
    return np.stack(np.meshgrid(steps, steps, [height]), -1).reshape(-1, 3)


def _circles(things: Sequence[SceneObject]) -> Array:
    """A row of x, y and radius for each footprint."""
    return np.array([(*thing.position[:2], radius(thing)) for thing in things], float).reshape(-1, 3)


def clearances(things: Sequence[SceneObject], others: Sequence[SceneObject]) -> Array:
    """The gaps between their circles, a row for each thing. Their boxes are no closer."""
    ours = _circles(things)
    (x, y, radii), theirs = ours.T[..., None], (ours if others is things else _circles(others)).T.copy()
    gaps: Array = np.sqrt((x - theirs[0]) ** 2 + (y - theirs[1]) ** 2) - radii - theirs[2]
    return gaps


class Room:
    """The objects at one moment, with what carries each."""

    def __init__(self, objects: Sequence[SceneObject], floor: float | None, moment: int | None = None) -> None:
        """`moment` is None for the present."""
        self.objects, self.floor, self.moment = objects, floor, moment
        self._supports: dict[tuple[int, Point], Support | None] = {}

    @cached_property
    def _by_id(self) -> dict[int | None, SceneObject]:
        return {thing.id: thing for thing in self.objects}

    @cached_property
    def _footprints(self) -> Array:
        return _circles(self.objects)

    def around(self, thing: SceneObject, margin: float) -> list[SceneObject]:
        """All whose circle comes within a margin of its centre."""
        x, y, radii = self._footprints.T
        close = np.hypot(x - thing.position[0], y - thing.position[1]) <= radii + margin
        return [self.objects[index] for index in np.flatnonzero(close).tolist()]

    def support(self, thing: SceneObject) -> Support | None:
        """The one that the map recorded. Where it has none, and in the past, the boxes decide."""
        key = thing.id, thing.position
        if key not in self._supports:
            base = self._by_id.get(thing.support) if self.moment is None else None
            found = relations.support_of(thing, [base] if base else self.around(thing, relations.UNSEEN_EDGE), self.floor)
            self._supports[key] = found or (Support("on", base) if base else None)
        return self._supports[key]

    def supports(self, thing: SceneObject) -> list[Support]:
        """From what carries it downwards: the bowl, then the table."""
        found: list[Support] = []
        while len(found) < 5 and (below := self.support(found[-1].base if found else thing)) and below.base.id != thing.id:
            found.append(below)
        return found

    def is_stacked(self, first: SceneObject, second: SceneObject) -> bool:
        return any(below.base.id == b.id for a, b in ((first, second), (second, first)) for below in self.supports(a))

    def neighbours(self, thing: SceneObject) -> list[SceneObject]:
        return [other for other in self.around(thing, radius(thing) + 1.5) if other.id != thing.id]


class Index:
    """All that is worked out once for a scene."""

    def __init__(self, scene: Scene, vocabulary: Vocabulary, encoder: Encoder | None) -> None:
        self.scene, self.vocabulary = scene, vocabulary
        self.everything = [*scene.objects, *scene.gone]
        self.nouns = Nouns(self.everything, vocabulary, encoder)
        self.now = Room(scene.objects, scene.floor)
        self.at = lru_cache(maxsize=32)(self._at)
        pose = scene.snapshot.map_from_camera
        x, y, z = (float(value) for value in pose[:3, 3])
        # The image's right-hand axis gives the heading even when the camera looks straight down; a camera on its side has only its view.
        (right_x, right_y), (view_x, view_y) = pose[:2, 0], pose[:2, 2]
        heading = math.atan2(view_y, view_x) if math.hypot(view_x, view_y) > 0.3 else math.atan2(right_x, -right_y)
        self.robot = SceneObject(-1, "robot", None, (x, y, z), (0.3, 0.3, 4.0), heading)
        """As tall as the room, so that distances to it are measured along the floor."""
        self.areas = {name: self._area(-2 - number, name) for number, name in enumerate(scene.outlines)}
        """Each zone as the box around it, so that it can be found and measured from as an object can. Their ids are negative."""
        self.sight = lru_cache(maxsize=64)(self._sight)

    def _area(self, identity: int, name: str) -> SceneObject:
        zone, ground = self.scene.outlines[name], self.scene.floor
        base = max(min(zone.z), self.robot.position[2] - 1.2 if ground is None else ground)
        low, high = np.append(zone.outline.min(axis=0), base), np.append(zone.outline.max(axis=0), min(max(zone.z), base + 2))
        return SceneObject(identity, name, None, tuple(((low + high) / 2).tolist()), tuple(np.abs(high - low).tolist()))

    def zone_of(self, area: SceneObject) -> str | None:
        """The zone that one of `areas` stands for. None for a real object."""
        return area.label if area.id < -1 else None

    def is_within(self, thing: SceneObject, zone: str, touching: bool = False) -> bool:
        """Whether its centre is in a zone, or if `touching`, any of its base. Zones may lie inside each other."""
        if zone not in self.scene.outlines:
            return thing.zone == zone
        return bool(
            self.scene.outlines[zone].holds(box_points(thing, _grid(3, 0.45, -0.4)) if touching else np.array([thing.position])).any()
        )

    def _sight(self, place: SceneObject) -> Sight:
        """How well the space just above a zone's floor or an object's top was seen. For a door, it is the space before its foot."""
        if zone := self.zone_of(place):
            points = box_points(place, _grid(12, 0.45, -0.4))
            return sight_of(points[self.scene.outlines[zone].holds(points)], self.scene)
        if not any(self.vocabulary.is_a(place.label, kind) for kind in uses.table("kinds")["passage"]):
            return sight_of(box_points(place, _grid(6, 0.35, 0.5)) + np.array([0, 0, 0.03]), self.scene)
        toward = np.append(np.subtract(self.robot.position, place.position)[:2], 0)
        return sight_of(box_points(place, _grid(6, 0.35, -0.4)) + 0.3 * toward / (np.linalg.norm(toward) + 1e-9), self.scene)

    @cached_property
    def history(self) -> History:
        return History(self.scene.changes)

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.scene)

    def knows(self, things: Things) -> bool:
        """Whether a description's noun is a word of the vocabulary, of an object's label or of a place."""
        noun = things.noun
        placed = noun in PEOPLE | PILES | {"", VIEWER} or is_room(noun) or self.zone_named(things)
        return bool(things.ids or placed or self.nouns.is_known(noun))

    def zone_named(self, things: Things) -> str | None:
        """The user's zone that a description names. Its name may hold what looks like an attribute: "the blue room"."""
        if any(condition.anchors for condition in things.conditions):
            return None
        said = squeezed("".join(condition.value for condition in things.conditions) + singular(things.noun))
        return next((zone for zone in self.scene.zones if squeezed(singular(zone.lower())) == said), None)

    def _at(self, moment: int) -> Room:
        return Room(self.history.rewound(self.everything, moment), self.scene.floor, moment)
