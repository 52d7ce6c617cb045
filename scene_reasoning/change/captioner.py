"""What a captioner is given and gives, and the grounded one, which words the tracker's events."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from scene_reasoning.change.events import LIKELY, Event
from scene_reasoning.change.narrator import Narrator
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.records import Change, SceneObject, Snapshot

Told: TypeAlias = tuple[Change, bytes, bytes]
"""A change without its id, with its packed pictures from before and after."""


class Recorded(NamedTuple):
    """An event as the object map took it in."""

    event: Event
    old: SceneObject | None
    new: SceneObject | None
    supersedes: int | None


class Observed(NamedTuple):
    """One snapshot, once the object map has been updated with it. Positions are in the world."""

    snapshot: Snapshot
    keyframes: Sequence[Keyframe]
    """The new ones."""
    people: Mapping[int, Array]
    events: Sequence[Recorded]
    before: Sequence[SceneObject]
    after: Sequence[SceneObject]


class ChangeCaptioner(Protocol):
    def describe(self, observed: Observed, narrator: Narrator) -> Iterator[Told]:
        """The changes that a snapshot reveals."""


class GroundedCaptioner:
    """Fills sentence templates with the nouns, colours and supports of the object map."""

    def describe(self, observed: Observed, narrator: Narrator) -> Iterator[Told]:
        for event, old, new, supersedes in observed.events:
            if event.probability >= LIKELY:
                was = (old, narrator.end(old, observed.before)) if old else None
                yield narrator.tell(event, was, (new, narrator.end(new, observed.after)) if new else None, supersedes)
