"""What a question asks, as a small tree that the executor runs. docs/questions.md lists the operations and conditions."""

from dataclasses import dataclass, replace

from scene_reasoning.scene.records import SceneObject, Status

ATTRIBUTES = frozenset({"color", "material", "shape", "size"})
SIDES = frozenset({"left", "right", "front", "behind"})
PLACES = SIDES | {"on", "in", "at", "held", "of", "with", "under", "above", "beside", "near", "far", "between", "hanging"}
DEGREES = frozenset({"big", "small", "tall", "short", "wide", "narrow", "long", "high", "low"})
"""Comparatives with an anchor, and superlatives without."""
RANKS = frozenset({"nearest", "farthest", "leftmost", "rightmost"})
SAMES = frozenset({"same_color", "same_material", "same_shape", "same_size", "same_height", "same_kind", "same_place"})
EVENTS = frozenset({"added", "put", "removed", "moved", "replaced", "changed", "stayed", "stayed_on", "from", "instead"})
VIEWER = "me"
"""The noun for the robot, whose pose also stands for the asker's."""


@dataclass(frozen=True)
class Condition:
    kind: str
    anchors: tuple["Things", ...] = ()
    """It holds if it holds for any of them; `between` needs two."""
    value: str = ""
    """An attribute, a purpose or a detail, in the asker's words."""
    negated: bool = False

    @property
    def is_superlative(self) -> bool:
        return self.kind in RANKS or (self.kind in DEGREES and not self.anchors)

    def __str__(self) -> str:
        inner = ", ".join(filter(None, [self.value, *map(str, self.anchors)]))
        return "not " * self.negated + self.kind + (f"({inner})" if inner else "")


@dataclass(frozen=True)
class Things:
    """The objects that a noun names and that meet every condition."""

    noun: str = ""
    """Singular. Empty for any object."""
    conditions: tuple[Condition, ...] = ()
    plural: bool = False
    definite: bool = True
    """The asker takes it that they exist: "the mug", not "a mug"."""

    def that(self, *conditions: Condition) -> "Things":
        return replace(self, conditions=self.conditions + conditions)

    def __str__(self) -> str:
        return (self.noun or "thing") + "*" * self.plural + (f"[{', '.join(map(str, self.conditions))}]" if self.conditions else "")


@dataclass(frozen=True)
class Time:
    kind: str
    """`clock`, `first`, `last`, `before`, `was`, `seen`, `recent`, `ever` or `always`."""
    words: str = ""


@dataclass(frozen=True)
class Program:
    operation: str
    operands: tuple[Things, ...]
    tests: tuple[Condition, ...] = ()
    """What is asked about the operands, as against what picks them out."""
    number: int | None = None
    time: Time | None = None

    def __str__(self) -> str:
        time = f"{self.time.kind}: {self.time.words}" if self.time else ""
        parts = [", ".join(map(str, self.operands)), ", ".join(map(str, self.tests)), "" if self.number is None else str(self.number), time]
        return f"{self.operation}({'; '.join(filter(None, parts))})"


class Declined(Exception):
    """Ends a question with a status other than `answered`."""

    def __init__(self, status: Status, sentence: str, objects: tuple[SceneObject, ...] = ()) -> None:
        super().__init__(sentence)
        self.status, self.sentence, self.objects = status, sentence, objects


def either(*choices: Things) -> Condition:
    return Condition("is", choices)
