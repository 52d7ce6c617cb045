"""Questions in the manner of CLEVR3D, with their programs and answers, drawn from a true scene graph."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

import numpy as np

from scene_reasoning.query.grounding import conditions
from scene_reasoning.query.program import Condition, Program, Things, either
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.vocabulary import ROOT
from scene_reasoning.sim.questions.families import COMPARISONS, HOPS, Family
from scene_reasoning.sim.questions.graph import CLEAR, Graph, IllPosed
from scene_reasoning.sim.questions.wording import LINKS, Wording

_SIZES = (Condition("size", value="large"), Condition("size", value="small"))
_ATTEMPTS = 4
"""Tries for each step of a description, before the whole question is given up."""


@dataclass(frozen=True)
class Question:
    """A question with its true answer, and for a generated one the program that computes it."""

    type: str
    text: str
    answer: str
    family: str = ""
    program: Program | None = None
    roles: tuple[tuple[int, ...], ...] = ()
    """Object ids in four groups: the first description's, the second's, their landmarks', and those landmarks' own landmarks'."""


def _value(thing: SceneObject, kind: str) -> str | None:
    if kind != "size":
        return None if (value := getattr(thing, kind)) == ROOT else value
    return {1.0: "large", 0.0: "small"}.get(conditions.attribute("size", "large", thing))


def _landmarks(described: Iterable[Things]) -> list[Things]:
    return [anchor for things in described for condition in things.conditions for anchor in condition.anchors]


class _Drawer:
    """Draws random questions. A `place` indexes the graph's objects, and `hidden` attributes must not appear in a description."""

    def __init__(self, graph: Graph, rng: random.Random, free: bool) -> None:
        self.graph, self.rng, self.wording = graph, rng, Wording(rng, free)

    def anyone(self) -> int:
        return self.rng.randrange(len(self.graph.objects))

    def plain(self, place: int, *hidden: str) -> Things:
        """Describes an object by its noun and some of its attributes."""
        thing = self.graph.objects[place]
        named = "label" not in hidden and thing.label != ROOT and self.rng.random() < 0.85
        said = (None, *thing.label.split())
        kinds = [kind for kind in ("shape", "color", "material") if kind not in hidden and getattr(thing, kind) not in said]
        kinds = [kind for kind in kinds if self.rng.random() < (0.4 + 0.4 * (not named) if kind == "color" else 0.12)]
        return Things(thing.label if named else "", tuple(Condition(kind, value=getattr(thing, kind)) for kind in kinds))

    def crowded(self, place: int, *hidden: str) -> Things:
        """A plain description that also fits other objects, so that a further clause is needed to single one out."""
        things = self.plain(place, *hidden)
        looser = (things, Things(things.noun), Things("", things.conditions[-1:]), Things())
        return next(one for one in looser if len(self.graph.members(one)) > 1)

    def link(self, things: Things, form: str, kept: int | None, alone: bool) -> Things:
        """Adds a relation that is clear for all members and rules some out. It holds for `kept`, and if `alone` for no other."""
        members, negated = self.graph.members(things), form == "not_related"
        for kind in [form] if form.startswith("same_") else self.rng.sample(list(LINKS), len(LINKS)):
            table = self.graph.degrees(kind)
            passes, fails = (table == 0, table == 1) if negated else (table == 1, table <= CLEAR)
            holds = passes[members].sum(axis=0)
            fit = (holds + fails[members].sum(axis=0) == len(members)) & (holds < len(members))
            fit &= (kept is None or passes[kept]) & (not alone or holds == 1)
            # The relation must rule out more than the landmark itself.
            fit[members] &= holds[members] < len(members) - (not negated)
            for other in self.rng.sample(places := np.flatnonzero(fit).tolist(), min(len(places), 2)):
                inner = HOPS[HOPS.index(form) - 1] if form in HOPS else "plain"
                try:
                    return things.that(Condition(kind, (self.unique(other, inner, kind.removeprefix("same_")),), negated=negated))
                except IllPosed:
                    if inner != "plain":
                        raise
        raise IllPosed

    def unique(self, place: int, form: str, hidden: str = "") -> Things:
        for _ in range(_ATTEMPTS if form == "plain" else 1):
            things = self.plain(place, hidden) if form == "plain" else self.singled_out(place, form, hidden)
            if self.graph.members(things) == [place]:
                return things
        raise IllPosed

    def singled_out(self, place: int, form: str, hidden: str) -> Things:
        things = self.crowded(place, hidden, form.removeprefix("same_"))
        if form == "nearest":
            closest = np.argsort(-self.graph.degrees("beside")[place] - self.graph.degrees("near")[place])[:3].tolist()
            return things.that(Condition("nearest", (self.unique(self.rng.choice([c for c in closest if c != place]), "plain"),)))
        if form == "two_relations":
            things = self.link(things, "one_hop", place, alone=False)
        return self.link(things, form, place, alone=True)

    def some(self, form: str) -> Things:
        """Describes a set of objects, which may be empty."""
        place, other = self.anyone(), self.graph.objects[self.anyone()]
        things = self.plain(place)
        if form == "unnamed" and other.color:
            things = Things("", (Condition("color", value=other.color),))
        elif form == "plain" and things.noun and other.label != ROOT and self.rng.random() < 0.6:
            things = replace(things, noun=other.label)
        elif form == "not_color" and things.noun and other.color:
            things = Things(things.noun, (Condition("color", value=other.color, negated=True),))
        elif form not in ("plain", "unnamed", "not_color"):
            kept = place if self.rng.random() < 0.6 else None
            things = self.plain(place, form.removeprefix("same_")) if kept is None else self.crowded(place, form.removeprefix("same_"))
            things = self.link(self.link(things, "one_hop", place, False) if form == "two_relations" else things, form, kept, False)
        elif form != "plain" or things == Things():
            raise IllPosed
        self.graph.members(things)
        return replace(things, plural=True, definite=False)

    def about_sets(self, family: Family) -> tuple[str, list[Things], Program, str]:
        type, sets = family.type, [self.some(form) for form in family.forms]
        if len(sets) == 1:
            template, program = type, Program(type, (sets[0],))
        elif sets[0] == sets[1] or (sets[0].noun and sets[0].noun == sets[1].noun):
            raise IllPosed
        elif type in COMPARISONS:
            if not any(map(self.graph.members, sets)):
                raise IllPosed
            template, program = type, Program(COMPARISONS[type], tuple(sets))
        else:
            template, program = f"{type} either", Program(type, (Things("", (either(*sets),), plural=True, definite=False),))
        return template, sets, program, self.graph.answer(program)

    def about_objects(self, family: Family) -> tuple[str, list[Things], Program, str]:
        """The executor's selector confirms each description. The answer is read from the objects that it was built on."""
        form, kind = family.type.split("_")
        known = [place for place, thing in enumerate(self.graph.objects) if _value(thing, kind)]
        if len(known) < len(family.forms):
            raise IllPosed
        place = self.rng.choice(known)
        if form == "query":
            things = self.unique(place, family.forms[0], kind)
            program = Program("choose", (things,), _SIZES) if kind == "size" else Program(kind.replace("label", "identify"), (things,))
            return family.type, [things], program, str(_value(self.graph.objects[place], kind))
        same = self.rng.random() < 0.5
        others = [other for other in known if other != place and self.graph.degrees(f"same_{kind}")[place, other] == same]
        if not others:
            raise IllPosed
        first, second = (self.unique(one, form, kind) for one, form in zip((place, self.rng.choice(others)), family.forms, strict=True))
        return "equal", [first, second], Program("verify", (first,), (Condition(f"same_{kind}", (second,)),)), "yes" if same else "no"

    def draw(self, family: Family) -> Question:
        of_sets = family.type in ("exist", "count", *COMPARISONS)
        template, described, program, answer = self.about_sets(family) if of_sets else self.about_objects(family)
        near = _landmarks(described)
        roles = (described[:1], described[1:], near, [*_landmarks(near), *_landmarks(_landmarks(near))])
        ids = tuple(tuple(self.graph.objects[place].id for things in role for place in self.graph.members(things)) for role in roles)
        text = self.wording.question(template, described[0], described[-1], family.type.partition("_")[2])
        return Question(family.type, text, answer, family.name, program, ids)


def drawn(graph: Graph, families: Iterable[Family], seed: object, free: bool = False) -> Iterator[Question]:
    """One try for each of `families`. The questions are well posed and none repeats, but their answers are not balanced."""
    drawer, seen = _Drawer(graph, random.Random(str(seed)), free), set()
    for family in families if len(graph.objects) > 1 else ():
        try:
            question = drawer.draw(family)
        except IllPosed:
            continue
        if question.program not in seen:
            seen.add(question.program)
            yield question


def balanced(questions: Iterable[Question], most: int | None = None) -> list[Question]:
    """Takes questions round-robin by answer, until half of the answers have none left. No answer makes up over half of the result."""
    by_answer = defaultdict(list)
    for question in questions:
        by_answer[question.answer].append(question)
    sizes = sorted(map(len, by_answer.values()), reverse=True)
    rounds = islice(zip_longest(*by_answer.values()), sizes[max(1, (len(sizes) - 1) // 2)] if len(sizes) > 1 else 0)
    return [question for question in chain.from_iterable(rounds) if question][:most]
