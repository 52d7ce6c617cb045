"""The objects that captioning knows, and what it decides about them."""

from dataclasses import dataclass

from scene_reasoning.change.presence import Evidence
from scene_reasoning.objects.instances import Instance
from scene_reasoning.scene.records import ChangeType, SceneObject


@dataclass(eq=False)
class Track:
    record: SceneObject
    """In the world frame."""
    body: Instance


@dataclass(frozen=True, eq=False)
class Sighting:
    """An instance, with what the other time says about its place."""

    body: Instance
    evidence: Evidence
    track: Track | None = None
    """The object that it is, if it is already known."""


@dataclass(frozen=True, eq=False)
class Event:
    """A change before it is put into words. `old` left a place, and `new` came to one."""

    type: ChangeType
    old: Sighting | None
    new: Sighting | None
    returning: Track | None = None
    """For `new`: the object, reported removed earlier, that it is."""
    odds: float = 0.0
    """For a move: that both ends are one object."""
