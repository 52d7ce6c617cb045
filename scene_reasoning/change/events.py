"""The objects that captioning knows, and what it decides about them."""

from dataclasses import dataclass, field

from scene_reasoning.change.presence import Evidence
from scene_reasoning.objects.instances import Instance
from scene_reasoning.perception.scores import Features
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import ChangeType, SceneObject

LIKELY, POSSIBLE = 0.4, 0.2
"""The probabilities at which an event is told, and at which it gives a warning."""


@dataclass(eq=False)
class Track:
    """A remembered object."""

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
    """For a move: the log odds that both ends are one object."""
    features: Features = field(default_factory=dict)
    """Of the `change` score."""
    probability: float = 1.0
    """That a real thing came or left at its ends. An improbable event is recorded without a caption."""
    confidence: float = 1.0
    """That it is also of this type, and not a move told as a removal or the reverse."""


@dataclass
class Update:
    """All that one snapshot shows about the objects."""

    events: list[Event] = field(default_factory=list)
    listed: list[Instance] = field(default_factory=list)
    """Objects that are seen for the first time, at places that were not seen empty."""
    improved: dict[Track, Instance] = field(default_factory=dict)
    """Known objects of which more was seen, or that were nudged."""
    seen: list[Track] = field(default_factory=list)
    doubted: list[Track] = field(default_factory=list)
    people: dict[int, Array] = field(default_factory=dict)
    """Their pixels in each keyframe."""
