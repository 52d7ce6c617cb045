"""What the memory tells its users. Lengths are metres in the map frame, and times are nanoseconds of header time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from scene_reasoning.scene.frame import SECOND, Array, Pose
from scene_reasoning.scene.keyframe import Keyframe

if TYPE_CHECKING:
    from scene_reasoning.scene.places import Zone

Point: TypeAlias = tuple[float, float, float]
ChangeType: TypeAlias = Literal["add", "remove", "move", "replace"]
State: TypeAlias = Literal["present", "unconfirmed", "gone"]
Status: TypeAlias = Literal["answered", "accepted", "not_seen", "ambiguous", "not_understood", "unsupported"]

COLORS = ("black", "white", "gray", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "beige")
MATERIALS = ("wood", "metal", "plastic", "glass", "fabric", "ceramic", "paper", "leather", "stone", "rubber")
SHAPES = ("rectangular", "square", "round", "cylindrical")


def _rounded(point: Point | None) -> list[float] | None:
    return None if point is None else [round(float(value), 3) for value in point]


@dataclass(frozen=True)
class SceneObject:
    id: int
    label: str
    color: str | None
    position: Point
    """The centre of its box."""
    size: Point
    """The box's length (along `yaw`), width and height. It holds what was seen, which may be part of the object."""
    yaw: float = 0.0
    first_seen: int = 0
    last_seen: int = 0
    state: State = "present"
    """`unconfirmed` when its place was last looked at but hidden or unclear."""
    confidence: float = 1.0
    """Of the label."""
    material: str | None = None
    shape: str | None = None
    zone: str | None = None
    alternatives: tuple[tuple[str, float], ...] = ()
    """The likeliest nouns for it with their probabilities, best first."""
    embedding: Array | None = field(default=None, compare=False, repr=False)
    """The naming model's unit vector for its pictures."""
    name: str | None = None
    """What a user taught, such as "Anna's mug". It adds to the label."""
    support: int | None = None
    """The id of the object that carries it."""

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "label": self.label,
            "color": self.color,
            "position": _rounded(self.position),
            "size": _rounded(self.size),
            "yaw": round(self.yaw, 3),
            "first_seen": self.first_seen / SECOND,
            "last_seen": self.last_seen / SECOND,
            "state": self.state,
            "confidence": round(self.confidence, 3),
            "material": self.material,
            "shape": self.shape,
            "zone": self.zone,
            "name": self.name,
            "support": self.support,
        }


@dataclass(frozen=True)
class Change:
    id: int
    snapshot: int
    type: ChangeType
    object: int
    label: str
    color: str | None
    source: Point | None
    """Where it was: `from` in JSON."""
    target: Point | None
    """Where it is: `to` in JSON."""
    caption: str
    confidence: float
    earliest: int
    """It happened after this time and before `latest`."""
    latest: int
    engine: str = "grounded"
    source_place: str | None = None
    """In words, such as "on the desk"."""
    target_place: str | None = None
    old_object: int | None = None
    old_label: str | None = None
    old_color: str | None = None
    supersedes: int | None = None
    """The id of an earlier add that this move explains."""
    zone: str | None = None
    """The user's zone where it is, or for a remove where it was."""
    source_zone: str | None = None
    size: Point | None = None
    """Of the object's box."""

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "snapshot": self.snapshot,
            "type": self.type,
            "object": self.object,
            "label": self.label,
            "color": self.color,
            "from": _rounded(self.source),
            "to": _rounded(self.target),
            "from_place": self.source_place,
            "to_place": self.target_place,
            "old_object": self.old_object,
            "old_label": self.old_label,
            "old_color": self.old_color,
            "supersedes": self.supersedes,
            "caption": self.caption,
            "confidence": round(self.confidence, 3),
            "engine": self.engine,
            "earliest": self.earliest / SECOND,
            "latest": self.latest / SECOND,
            "zone": self.zone,
            "from_zone": self.source_zone,
            "size": _rounded(self.size),
        }


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One closed time step. Ids count from 1."""

    id: int
    start: int
    stamp: int
    """The time of its last frame."""
    map_from_camera: Pose
    """The latest camera pose (optical axes), which stands for the robot's."""
    map_from_world: Pose
    """The store keeps geometry in `world`, the map frame as it first was, but level and with its origin nearby."""
    keyframes: tuple[int, ...] = ()
    """New in this step, or confirmed unchanged."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """A snapshot with the changes that it revealed."""

    snapshot: Snapshot
    changes: tuple[Change, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "snapshot": self.snapshot.id,
            "stamp": self.snapshot.stamp / SECOND,
            "changes": [change.to_json() for change in self.changes],
            "warnings": list(self.snapshot.warnings),
        }


@dataclass(frozen=True, eq=False)
class Scene:
    """All that was known when a snapshot closed, in that snapshot's map frame. It never changes, so it may key a cache."""

    snapshot: Snapshot
    objects: Sequence[SceneObject]
    """Present or unconfirmed."""
    gone: Sequence[SceneObject] = ()
    """Removed, each at its last place."""
    changes: Sequence[Change] = ()
    """The whole history, oldest first."""
    zones: Sequence[str] = ()
    """The names of the user's zones."""
    floor: float | None = None
    """The floor's height, if it has been seen."""
    began: int = 0
    """The time of the first frame in the history."""
    steps: Sequence[tuple[int, int]] = ()
    """The start and stamp of every snapshot up to this one, oldest first."""
    earlier: Callable[[int], "Scene | None"] = lambda stamp: None
    """The scene as it was known at an earlier time, or None before the first snapshot."""
    body: Callable[[int], bytes | None] = lambda identity: None
    """An object's packed points and looks, in the world frame, by its id."""
    outlines: Mapping[str, "Zone"] = field(default_factory=dict)
    """The shape of each zone, by its name."""
    views: Callable[[Array], Sequence[Keyframe]] | None = None
    """The keyframes that may show (n, 3) points of the map, the most recently seen first. None if it was not made from pictures."""
    images: Callable[[int], tuple[bytes, bytes]] = lambda keyframe: (b"", b"")
    """A keyframe's packed colour and depth, by its id."""


@dataclass(frozen=True)
class Answer:
    question: str
    status: Status
    answer: str | None
    sentence: str
    objects: tuple[SceneObject, ...] = ()
    """What the answer rests on, or the candidates when it is ambiguous."""
    confidence: float = 0.0
    engine: str = "program"
    as_of: int | None = None
    """The last snapshot processed."""
    landmarks: tuple[int, ...] = ()
    """The ids of those `objects` that only say where the others are."""
    conversation: str = ""

    @property
    def targets(self) -> tuple[int, ...]:
        """The ids of those `objects` that the answer is about."""
        return tuple(thing.id for thing in self.objects if thing.id not in self.landmarks)

    def to_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "status": self.status,
            "answer": self.answer,
            "sentence": self.sentence,
            "objects": [thing.id for thing in self.objects],
            "positions": [_rounded(thing.position) for thing in self.objects],
            "confidence": round(self.confidence, 3),
            "engine": self.engine,
            "as_of": self.as_of,
            "targets": list(self.targets),
            "landmarks": list(self.landmarks),
            "conversation": self.conversation,
        }


@dataclass(frozen=True)
class Summary:
    """The net change over a period, as object ids. What came and went again, or was put back, is in no list."""

    sentence: str
    added: tuple[int, ...] = ()
    removed: tuple[int, ...] = ()
    moved: tuple[int, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"sentence": self.sentence, "added": list(self.added), "removed": list(self.removed), "moved": list(self.moved)}


@dataclass(frozen=True)
class Stance:
    """A position in the map frame and a heading, in radians about its z axis."""

    position: Point
    yaw: float

    def to_json(self) -> dict[str, Any]:
        return {"position": _rounded(self.position), "yaw": round(self.yaw, 3)}


@dataclass(frozen=True)
class Found:
    """An object that fits a description, and where to go for it."""

    object: SceneObject
    approach: Stance | None
    """A goal for the robot's base, facing the object."""
    seen_from: Stance | None
    """The camera that saw it best."""

    def to_json(self) -> dict[str, Any]:
        return self.object.to_json() | {name: (pose := getattr(self, name)) and pose.to_json() for name in ("approach", "seen_from")}


@dataclass(frozen=True)
class Watch:
    """A standing request for alerts."""

    id: int
    rule: str
    """As the user worded it."""
    sentence: str
    """As it was understood."""

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Alert:
    """One event that a watch asked for."""

    id: int
    watch: int
    change: int
    sentence: str
    stamp: int
    """The time of the snapshot that revealed it."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"stamp": self.stamp / SECOND}
