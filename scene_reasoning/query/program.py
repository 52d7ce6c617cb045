"""What a question asks, as a small tree that the executor runs. docs/questions.md lists the operations and conditions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from scene_reasoning.scene.records import Answer, SceneObject, Status

ATTRIBUTES = frozenset({"color", "material", "shape", "size"})
SIDES = frozenset({"left", "right", "front", "behind"})
PLACES = SIDES | {"on", "in", "at", "held", "of", "with", "under", "above", "beside", "near", "far", "between", "hanging"}
DEGREES = frozenset({"big", "small", "tall", "short", "wide", "narrow", "long", "high", "low"})
"""Comparatives with an anchor, and superlatives without."""
RANKS = frozenset({"nearest", "farthest", "leftmost", "rightmost"})
SAMES = frozenset({"same_color", "same_material", "same_shape", "same_size", "same_height", "same_kind", "same_place"})
EVENTS = frozenset({"added", "put", "removed", "moved", "replaced", "changed", "stayed", "stayed_on", "from", "instead"})
_OVER_A_PERIOD = ("changes", "when", "times", "busiest", "track", "usual")
VIEWER = "me"
"""The noun for the robot, whose pose also stands for the asker's."""


@dataclass(frozen=True)
class Condition:
    """A test of one object: an attribute, a state, a relation to other things, or an event in its history."""

    kind: str
    anchors: tuple["Things", ...] = ()
    """It holds if it holds for any of them; `between` needs two."""
    value: str = ""
    """An attribute, a purpose or a detail, in the asker's words."""
    negated: bool = False

    @property
    def is_superlative(self) -> bool:
        return self.kind in RANKS or (self.kind in DEGREES and not self.anchors)

    def rewritten(self, change: Callable[["Things"], "Things"]) -> "Condition":
        return replace(self, anchors=tuple(anchor.rewritten(change) for anchor in self.anchors))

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
    ids: tuple[int, ...] = ()
    """If given, only these objects are meant, whatever their labels: the referent of a pronoun or of a taught name."""
    name: str = ""
    """The taught name by which the asker called them."""
    said: tuple[str, ...] = field(default=(), compare=False)
    """The words of the question that the noun and its adjectives account for."""

    @property
    def stands_for_a_noun(self) -> bool:
        """As "the red one" does."""
        return not self.noun and not self.ids and self.said[-1:] in (("one",), ("ones",))

    def rewritten(self, change: Callable[["Things"], "Things"]) -> "Things":
        """With a change applied to it and to every description inside it."""
        return change(replace(self, conditions=tuple(condition.rewritten(change) for condition in self.conditions)))

    def that(self, *conditions: Condition) -> "Things":
        return replace(self, conditions=self.conditions + conditions)

    def __str__(self) -> str:
        return (self.noun or "thing") + "*" * self.plural + (f"[{', '.join(map(str, self.conditions))}]" if self.conditions else "")


@dataclass(frozen=True)
class Time:
    """The time that a question is about, in the asker's words."""

    kind: str
    """`clock`, `first`, `last`, `before`, `was`, `seen`, `recent`, `ever` or `always`."""
    words: str = ""


@dataclass(frozen=True)
class Program:
    """An operation on described things."""

    operation: str
    operands: tuple[Things, ...]
    tests: tuple[Condition, ...] = ()
    """What is asked about the operands, as against what picks them out."""
    number: int | None = None
    time: Time | None = None
    aside: str = ""
    """A remark that came with the question and was not used, such as "we have a meeting soon"."""

    @property
    def is_about_changes(self) -> bool:
        """Whether its time is a period in which things happened, and not a moment at which they stood."""
        stated = [*self.tests, *(condition for things in self.operands for condition in things.conditions)]
        return self.operation in _OVER_A_PERIOD or any(condition.kind in EVENTS for condition in stated)

    def descriptions(self) -> Iterator[Things]:
        """Its operands and every description inside it."""
        waiting = [*self.operands, *(anchor for test in self.tests for anchor in test.anchors)]
        while waiting:
            things = waiting.pop(0)
            waiting += [anchor for condition in things.conditions for anchor in condition.anchors]
            yield things

    def conditions(self) -> Iterator[Condition]:
        yield from self.tests
        for things in self.descriptions():
            yield from things.conditions

    def rewritten(self, change: Callable[[Things], Things]) -> "Program":
        """With a change applied to every description."""
        operands = tuple(things.rewritten(change) for things in self.operands)
        return replace(self, operands=operands, tests=tuple(test.rewritten(change) for test in self.tests))

    def __str__(self) -> str:
        time = f"{self.time.kind}: {self.time.words}" if self.time else ""
        parts = [", ".join(map(str, self.operands)), ", ".join(map(str, self.tests)), "" if self.number is None else str(self.number), time]
        return f"{self.operation}({'; '.join(filter(None, parts))})"


class Declined(Exception):
    """Ends a question with a status other than `answered`."""

    def __init__(self, status: Status, sentence: str, objects: tuple[SceneObject, ...] = (), unclear: Things | None = None) -> None:
        """`unclear` is the description about which the sentence asks "Which one?"."""
        super().__init__(sentence)
        self.status, self.sentence, self.objects, self.unclear = status, sentence, objects, unclear


def refusal(question: str, declined: Declined, engine: str = "program") -> Answer:
    return Answer(question, declined.status, None, declined.sentence, declined.objects, engine=engine)


def either(*choices: Things) -> Condition:
    return Condition("is", choices)
