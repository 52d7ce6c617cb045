"""The scene graph: objects at one moment, with their relations worked out when first needed."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from scene_reasoning.query.grounding.history import History
from scene_reasoning.query.grounding.nouns import Encoder, Nouns
from scene_reasoning.query.parse.words import squeezed
from scene_reasoning.query.program import Things
from scene_reasoning.query.times import Calendar
from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import radius
from scene_reasoning.scene.english import singular
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import Point, Scene, SceneObject
from scene_reasoning.scene.relations import Support
from scene_reasoning.scene.vocabulary import Vocabulary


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
    def __init__(self, objects: Sequence[SceneObject], floor: float | None, moment: int | None = None) -> None:
        """`moment` is None for the present."""
        self.objects, self.floor, self.moment = objects, floor, moment
        self._supports: dict[tuple[int, Point], Support | None] = {}

    @cached_property
    def ids(self) -> set[int]:
        return {thing.id for thing in self.objects}

    @cached_property
    def _footprints(self) -> Array:
        return _circles(self.objects)

    def around(self, thing: SceneObject, margin: float) -> list[SceneObject]:
        """All whose circle comes within a margin of its centre."""
        x, y, radii = self._footprints.T
        close = np.hypot(x - thing.position[0], y - thing.position[1]) <= radii + margin
        return [self.objects[index] for index in np.flatnonzero(close).tolist()]

    def support(self, thing: SceneObject) -> Support | None:
        key = thing.id, thing.position
        if key not in self._supports:
            self._supports[key] = relations.support_of(thing, self.around(thing, relations.UNSEEN_EDGE), self.floor)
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

    @cached_property
    def history(self) -> History:
        return History(self.scene.changes)

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.scene)

    def zone_named(self, things: Things) -> str | None:
        """The user's zone that a description names. Its name may hold what looks like an attribute: "the blue room"."""
        said = squeezed("".join(condition.value for condition in things.conditions) + things.noun)
        return next((zone for zone in self.scene.zones if squeezed(singular(zone.lower())) == said), None)

    def _at(self, moment: int) -> Room:
        return Room(self.history.rewound(self.everything, moment), self.scene.floor, moment)
