"""Questions in the manner of CLEVR3D, with their programs and answers, drawn from a true scene graph."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from scene_reasoning.query import conditions
from scene_reasoning.query.executor import Executor
from scene_reasoning.query.periods import ALWAYS
from scene_reasoning.query.program import Condition, Declined, Program, Things, either
from scene_reasoning.query.room import Index
from scene_reasoning.query.selection import Selector
from scene_reasoning.scene.english import plural, with_article
from scene_reasoning.scene.records import Scene, SceneObject
from scene_reasoning.scene.vocabulary import load_vocabulary

MOST_HOPS = 3
_CLEAR = 0.36
"""A question is well posed if no object fits a description better than this without fitting it wholly."""
_LINKS = {
    "on": ("on", "standing on", "on top of"), "under": ("under", "below"), "above": ("above",), "near": ("near", "close to"),
    "beside": ("next to", "beside"), "left": ("left of", "to the left of"), "right": ("right of", "on the right side of"),
    "front": ("in front of",), "behind": ("behind",), "big": ("bigger than", "larger than"), "small": ("smaller than",),
    "high": ("higher than",), "low": ("lower than",),
}  # fmt: skip
_ADJECTIVES = {"wood": "wooden"}
_COMPARISONS = {"equal_integer": "equal", "greater_than": "more", "less_than": "fewer"}
_TEMPLATES = {
    "exist": ("Is there {a}?", "Are there any {many}?", "Does the room contain {a}?", "Can you find any {many}?"),
    "exist either": ("Is there either {a} or {a2}?", "Are there any {many} or {many2}?"),
    "count": ("How many {many} are there?", "What is the number of {many}?", "What number of {many} can be seen?"),
    "count either": ("How many objects are either {many} or {many2}?", "What number of things are {many} or {many2}?"),
    "equal_integer": ("Are there as many {many} as {many2}?", "Is the number of {many} equal to the number of {many2}?"),
    "greater_than": ("Are there more {many} than {many2}?", "Is the number of {many} greater than the number of {many2}?"),
    "less_than": ("Are there fewer {many} than {many2}?", "Is the number of {many} less than the number of {many2}?"),
    "query_color": ("What color is {the}?", "What is the color of {the}?", "There is {a}; what color is it?"),
    "query_material": ("What is {the} made of?", "What is the material of {the}?", "There is {a}; what material is it?"),
    "query_shape": ("What shape is {the}?", "What is the shape of {the}?", "There is {a}; what is its shape?"),
    "query_size": ("Is {the} large or small?", "Is {the} small or large?"),
    "query_label": ("What is {the}?", "What is {the} called?", "There is {a}; what is it?"),
    "equal": ("Does {the} have the same {kind} as {the2}?", "Do {the} and {the2} have the same {kind}?"),
}
TYPES = (
    "exist", "count", *_COMPARISONS, "query_label",
    *(f"{form}_{kind}" for form in ("query", "equal") for kind in ("color", "material", "shape", "size")),
)  # fmt: skip


@dataclass(frozen=True)
class Question:
    type: str
    text: str
    program: Program
    answer: str


class _IllPosed(Exception):
    """The draw gave no question with one clear answer."""


def _value(thing: SceneObject, kind: str) -> str | None:
    if kind != "size":
        return getattr(thing, kind)
    return {1.0: "large", 0.0: "small"}.get(conditions.attribute("size", "large", thing))


class _Drawer:
    def __init__(self, scene: Scene, rng: random.Random) -> None:
        self.scene, self.rng = scene, rng
        self.index, self.executor = Index(scene, load_vocabulary(), None), Executor(load_vocabulary())

    def members(self, things: Things) -> list[SceneObject]:
        try:
            found = Selector(self.index, self.index.now, ALWAYS).matches(things)
        except Declined:
            raise _IllPosed from None
        if any(_CLEAR < score < 0.8 for _, score in found):
            raise _IllPosed
        return [thing for thing, score in found if score > _CLEAR]

    def plain(self, thing: SceneObject, hidden: str) -> Things:
        """Its noun and some attributes, but not the one that is asked for."""
        named = hidden != "label" and self.rng.random() < 0.85
        kinds = [kind for kind in ("shape", "color", "material") if kind != hidden and getattr(thing, kind)]
        kinds = [kind for kind in kinds if self.rng.random() < (0.4 if kind == "color" else 0.15) + 0.3 * (not named)]
        return Things(thing.label if named else "", tuple(Condition(kind, value=getattr(thing, kind)) for kind in kinds))

    def link(self, thing: SceneObject, hops: int, hidden: str) -> Condition:
        """A relation that clearly holds for it, to something with a description of its own."""
        for _ in range(30):
            other, kind = self.rng.choice(self.scene.objects), self.rng.choice(list(_LINKS))
            if hops == 1 and self.rng.random() < 0.05:
                kind = "same_" + self.rng.choice([name for name in ("color", "material", "shape") if name != hidden])
            if other is not thing and conditions.relation(kind, thing, other, self.index, self.index.now) == 1:
                return Condition(kind, (self.unique(other, hops - 1, kind.removeprefix("same_")),))
        raise _IllPosed

    def described(self, thing: SceneObject, hops: int, hidden: str = "") -> Things:
        things = self.plain(thing, hidden)
        things = things.that(self.link(thing, hops, hidden)) if hops else things
        if not things.noun and not things.conditions:
            raise _IllPosed
        return things

    def unique(self, thing: SceneObject, hops: int, hidden: str = "") -> Things:
        things = self.described(thing, hops, hidden)
        if self.members(things) != [thing]:
            raise _IllPosed
        return things

    def some(self, hops: int) -> Things:
        """A set that may be empty: one object's noun with, half the time, another's attributes and relation."""
        first, second = self.rng.choices(self.scene.objects, k=2)
        things = self.described(first, hops)
        if things.noun and self.rng.random() < 0.5:
            things = replace(things, noun=second.label)
        self.members(things)
        return replace(things, plural=True, definite=False)

    def say(self, things: Things, form: str) -> str:
        words = [_ADJECTIVES.get(c.value, c.value) for c in things.conditions if c.value]
        noun = things.noun or self.rng.choice(("thing", "object"))
        text = " ".join([*words, plural(noun) if form == "many" else noun])
        text = {"the": f"the {text}", "a": with_article(text)}.get(form, text)
        for link in (condition for condition in things.conditions if condition.anchors):
            same = link.kind.startswith("same_")
            that = "that are " if form == "many" else "that is "
            needed = link.kind in ("big", "small", "high", "low") or self.rng.random() < 0.4
            said = f"with the same {link.kind[5:]} as" if same else that * needed + self.rng.choice(_LINKS[link.kind])
            text += f" {said} {self.say(link.anchors[0], 'the')}"
        return text

    def worded(self, family: str, first: Things, second: Things | None = None, kind: str = "") -> str:
        def fill(match: re.Match[str]) -> str:
            return kind if match[1] == "kind" else self.say(second if match[2] and second else first, match[1])

        return re.sub(r"\{([a-z]+)(2?)\}", fill, self.rng.choice(_TEMPLATES[family]))

    def executed(self, type: str, text: str, program: Program) -> Question:
        answer = self.executor.run(program, self.scene).answer
        if answer is None:
            raise _IllPosed
        return Question(type, text, program, answer)

    def about_sets(self, type: str, hops: int) -> Question:
        if type not in _COMPARISONS and self.rng.random() > 0.2:
            things = self.some(hops)
            return self.executed(type, self.worded(type, things), Program(type, (things,)))
        first, second = self.some(min(hops, 1)), self.some(self.rng.randint(0, min(hops, 1)))
        if first.noun == second.noun or not (self.members(first) or self.members(second) or type not in _COMPARISONS):
            raise _IllPosed
        if type in _COMPARISONS:
            return self.executed(type, self.worded(type, first, second), Program(_COMPARISONS[type], (first, second)))
        union = Things("", (either(first, second),), plural=True, definite=False)
        return self.executed(type, self.worded(f"{type} either", first, second), Program(type, (union,)))

    def draw(self, type: str) -> Question:
        """A question about one or two objects is answered from the objects that it was built on, not by the executor."""
        hops = self.rng.choices(range(MOST_HOPS + 1), (2, 3, 3, 4))[0]
        if type in ("exist", "count", *_COMPARISONS):
            return self.about_sets(type, hops)
        (form, kind), (thing, other) = type.split("_"), self.rng.sample(list(self.scene.objects), 2)
        if (value := _value(thing, kind)) is None:
            raise _IllPosed
        if form == "query":
            things = self.unique(thing, hops, kind)
            sizes = (Condition("size", value="large"), Condition("size", value="small"))
            program = Program("choose", (things,), sizes) if kind == "size" else Program(kind.replace("label", "identify"), (things,))
            return Question(type, self.worded(type, things), program, value)
        same = conditions.relation(f"same_{kind}", thing, other, self.index, self.index.now)
        if same not in (0, 1):
            raise _IllPosed
        first, second = self.unique(thing, min(hops, 1), kind), self.unique(other, self.rng.randint(0, min(hops, 1)), kind)
        program = Program("verify", (first,), (Condition(f"same_{kind}", (second,)),))
        return Question(type, self.worded("equal", first, second, kind), program, "yes" if same else "no")


def drawn(scene: Scene, type: str, seed: int, tries: int) -> Iterator[Question]:
    """Well-posed questions of one of TYPES, none twice, with whatever answers they have."""
    drawer, seen = _Drawer(scene, random.Random(f"{type} {seed}")), set()
    for _ in range(tries if len(scene.objects) > 1 else 0):
        try:
            question = drawer.draw(type)
        except _IllPosed:
            continue
        if question.program not in seen:
            seen.add(question.program)
            yield question


def balanced(questions: Iterator[Question], most: int) -> list[Question]:
    """Takes each answer in turn, and stops before one answer could be more than half."""
    by_answer = defaultdict(list)
    for question in questions:
        by_answer[question.answer].append(question)
    sizes = sorted(map(len, by_answer.values()))
    rounds = islice(zip_longest(*by_answer.values()), sizes[-2] if len(sizes) > 1 else 0)
    return [question for question in chain.from_iterable(rounds) if question][:most]
