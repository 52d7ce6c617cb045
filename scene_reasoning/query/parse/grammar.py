"""Composes a question's tree of tagged spans into a program."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from scene_reasoning.query.lexicon import SURROUNDINGS, is_room, number_in
from scene_reasoning.query.parse.phrases import NounPhrases, adjectives
from scene_reasoning.query.parse.tagger import Reading, Span
from scene_reasoning.query.parse.words import joined
from scene_reasoning.query.program import DEGREES, EVENTS, PLACES, SAMES, SIDES, VIEWER, Condition, Declined, Program, Things, Time, either

NOT_UNDERSTOOD = "I did not understand that. Ask me in English about things that I have seen, such as where one is or what has changed."
_INDEFINITE = frozenset({"a", "an", "any", "some", "another", "no", "many", "what", "which"})
_HAVING = frozenset({"have", "has", "got", "hold", "holding", "contain", "carry", "carrying"})
_PARTS_OF_A_ROOM = frozenset({"corner", "middle", "centre", "center"})
_COPULAS = frozenset({"is", "are", "was", "were", "be", "been"})
_DEEDS = frozenset({"added", "put", "removed", "moved"})
_OVER_A_SET = frozenset({"exist", "count", "parity", "identify", "list", "changes"})
_OF_COUNTS = frozenset({"more", "fewer", "equal", "at_least", "most"})
_NEED_AN_ANCHOR = (PLACES - SIDES) | {"except", "instead"}
_TIMES = ("t_clock", "t_first", "t_last", "t_seen", "t_ever", "t_recent", "t_before", "t_was")
"""Of several in one question, the first here counts."""


def _not_understood() -> Declined:
    return Declined("not_understood", NOT_UNDERSTOOD)


def _extent(span: Span) -> tuple[int, int]:
    ends = [end for child in span.children for end in _extent(child)]
    return min([span.start, *ends]), max([span.end, *ends])


def _lacks_an_anchor(things: Things) -> bool:
    def lacks(condition: Condition) -> bool:
        ends = sum(1 + anchor.plural for anchor in condition.anchors)
        return ends < (condition.kind in _NEED_AN_ANCHOR) + (condition.kind == "between") or any(map(_lacks_an_anchor, condition.anchors))

    return any(map(lacks, things.conditions))


class _Composer:
    """Builds the program of one operation from a reading."""

    def __init__(self, reading: Reading, phrases: NounPhrases) -> None:
        self.words, self.phrases, self.spans = reading.words, phrases, reading.spans
        nouns = [span for span in reading.spans if span.tag == "n"]
        owners = [span for span, following in pairwise(nouns) if self.words[span.end] == "'s" and following.start - span.end < 3]
        self.noun_spans = [span for span in nouns if span not in owners]
        self.other_spans = [span for span in reading.spans if span.tag not in ("n", "num", *_TIMES)]

    def said(self, span: Span) -> list[str]:
        return list(self.words[span.start : span.end])

    def between(self, first: Span, second: Span) -> set[str]:
        return set(self.words[_extent(first)[1] : _extent(second)[0]])

    def noun_before(self, span: Span) -> str:
        """In "is the green box taller than the red one", the noun that "one" stands for."""
        nouns = (self.phrases.read(self.said(other)).noun for other in self.noun_spans if other.end <= span.start)
        return next(filter(None, nouns), "")

    def things(self, span: Span) -> Things:
        start = _extent(span)[0]
        before = [word for word in self.words[max(start - 2, 0) : start] if word != "other"][-1:]
        things = self.phrases.read(self.said(span), counted=before in (["the"], ["these"], ["those"], ["both"]))
        if things.stands_for_a_noun:
            things = replace(things, noun=self.noun_before(span))
        things = things.that(*self.conditions(span.children))
        vague = self.words[span.start] in ("anything", "something")
        return replace(things, definite=_INDEFINITE.isdisjoint(before) and not vague)

    def stated(self, span: Span) -> list[Condition]:
        said, negated = self.said(span), any(child.tag == "not" for child in span.children)
        if span.tag == "attr":
            found, left = adjectives(said)
            found += [Condition("detail", value=joined(left))] if left else []
            return [replace(condition, negated=negated != condition.negated) for condition in found]
        if span.tag in ("use", "detail"):
            return [Condition(span.tag, value=joined(said), negated=negated)]
        anchors = tuple(self.things(child) for child in span.children if child.tag == "n")
        if not _PARTS_OF_A_ROOM.isdisjoint([*said, *(anchor.noun for anchor in anchors)]):
            return [Condition("detail", value=joined(self.words[slice(*_extent(span))]))]
        # A wall has no neighbours of its own: in "the clock on the wall near the door", the clock is near the door.
        raised = [
            c for a in anchors if a.noun in SURROUNDINGS or is_room(a.noun) for c in a.conditions if not c.value or c.kind == "detail"
        ]
        anchors = tuple(replace(a, conditions=tuple(c for c in a.conditions if c not in raised)) for a in anchors)
        if span.tag in _DEEDS and anchors:
            return [Condition(span.tag, negated=negated), Condition("from" if span.tag == "removed" else "at", anchors)]
        having = span.tag in ("on", "in", "at") and said[0] in _HAVING
        kind = ("in" if all(is_room(anchor.noun) for anchor in anchors) else "held") if having else span.tag
        return [Condition(kind, anchors, negated=negated), *raised]

    def conditions(self, spans: Sequence[Span], join: bool = True) -> list[Condition]:
        """With `join`, those on both sides of an "or" become one."""
        groups: list[list[list[Condition]]] = []
        # Of two purposes, the second explains the first.
        spans = [span for span in spans if span not in [other for other in spans if other.tag == "use"][1:]]
        # A relation said in two pieces ("took the mug's place") has its anchor on one of them.
        anchored = {span.tag for span in spans if span.children and span.tag != "attr"}
        spans = [span for span in spans if span.children or span.tag not in anchored or not join]
        for previous, span in zip([None, *spans], spans, strict=False):
            if span.tag == "not":
                continue
            stated = self.stated(span)
            if previous and previous.tag == "not":
                stated = [replace(condition, negated=True) for condition in stated]
            if join and previous and groups and "or" in self.between(previous, span):
                groups[-1].append(stated)
            else:
                groups.append([stated])
        found = [c for group in groups for c in (group[0] if len(group) == 1 else [either(*(Things("", tuple(x)) for x in group))])]
        for side, following in pairwise(found):
            if side.kind in SIDES and not side.anchors and following.kind == "of":
                return [replace(side, anchors=following.anchors) if c is side else c for c in found if c is not following]
        return found

    def time(self) -> Time | None:
        first = min((span for span in self.spans if span.tag in _TIMES), key=lambda span: _TIMES.index(span.tag), default=None)
        if first is None:
            return None
        always = first.tag == "t_ever" and not {"always", "along", "whole", "this"}.isdisjoint(self.said(first))
        return Time("always" if always else first.tag[2:], joined(self.said(first)))

    def over_a_set(self, operation: str, nouns: list[Things], stated: list[Condition]) -> Program:
        named = [noun for noun in nouns if noun.noun or noun.conditions] or nouns[:1] or [Things(definite=False)]
        if operation in ("exist", "count", "parity") and not (operation == "exist" and named[0].definite and not named[0].plural):
            named = [replace(noun, definite=False) for noun in named]
        if len(named) > 1 and not named[0].noun and "or" not in self.words:
            # A row of adjectives that was cut at a comma.
            named[:2] = [replace(named[1], conditions=named[0].conditions + named[1].conditions)]
        if len(named) > 1:
            joints = self.between(*self.noun_spans[-2:])
            if joints.isdisjoint({"or", "and"}):
                raise _not_understood()
            if operation != "exist" or "or" in joints:
                named = [Things("", (either(*(replace(noun, definite=False) for noun in named)),), any(n.plural for n in named), False)]
        return Program(operation, tuple(noun.that(*stated) for noun in named))

    def verify(self, nouns: list[Things], stated: list[Condition]) -> Program:
        if len(nouns) > 1 and "compared" in self.words[: self.noun_spans[0].start]:
            nouns.reverse()
        if any(condition.kind == "stayed_on" for condition in stated):
            # "On the same table" compares two things, or one thing with its past.
            same = Condition("same_place" if len(nouns) > 1 else "stayed_on")
            stated = [same, *(c for c in stated if c.kind not in ("stayed_on", "same_place"))]
        if len(nouns) > 1 and Condition("removed") in nouns[1].conditions:
            # "Did the pan leave the stove?"
            stated = [Condition("from", (replace(nouns.pop(1), conditions=()),))]
        if len(nouns) > 1:
            bare = next((c for c in stated if not c.anchors and c.kind in PLACES | DEGREES | SAMES), None)
            if not bare and _COPULAS.isdisjoint(self.words):
                raise _not_understood()
            stated = [replace(c, anchors=(nouns[1],)) if c is bare else c for c in stated] if bare else [either(nouns[1].that(*stated))]
        if any(condition.kind in EVENTS for condition in stated) and is_room(nouns[0].noun):
            nouns[0] = Things(plural=True)
        if not stated or not nouns[0].definite:
            return Program("exist", (nouns[0].that(*stated),))
        among_themselves = nouns[0].plural and [(c.kind, c.anchors) for c in stated] in ([("beside", ())], [("near", ())], [("far", ())])
        if _lacks_an_anchor(Things("", tuple(stated))) and not among_themselves:
            raise _not_understood()
        return Program("verify", (nouns[0],), tuple(stated))

    def choose(self, nouns: list[Things]) -> Program:
        stated = self.conditions(self.other_spans, join=False)
        shared = next((condition.anchors for condition in reversed(stated) if condition.anchors), ())
        options = [either(noun) for noun in nouns[1:]]
        if any(not noun.noun and not noun.conditions for noun in nouns[1:]):
            raise _not_understood()
        for condition in stated:
            anchors = condition.anchors or (() if condition.value else shared)
            alone = condition.kind == "between" or not anchors
            options += [condition] if alone else [replace(condition, anchors=(anchor,)) for anchor in anchors]
        return Program("choose", (nouns[0],), tuple(options)) if len(options) > 1 else self.verify(nouns[:1], options)

    def where(self, subject: Things, stated: list[Condition]) -> Program:
        asked = [c for c in stated if c.kind in PLACES and not any(anchor.definite for anchor in c.anchors)]
        if any(anchor.noun == "floor" for condition in asked for anchor in condition.anchors):
            raise Declined("unsupported", "My map does not know the floors of a building.")
        time = self.time()
        # In "where was it before it went in the sink", the sink is where it went.
        kept = [c for c in stated if c not in asked and c.kind not in EVENTS and not (time and time.kind == "before")]
        return Program("where", (subject.that(*kept),), tuple(asked[:1]))

    def program(self, operation: str) -> Program:
        purpose = next((span for span in self.other_spans if span.tag == "use"), None)
        if purpose:
            # In "what can I use to wash the cup", the cup is not what is sought.
            self.noun_spans = [span for span in self.noun_spans if span.start < purpose.start]
        nouns, stated = [self.things(span) for span in self.noun_spans], self.conditions(self.other_spans)
        if operation in _OVER_A_SET:
            return self.over_a_set(operation, nouns, stated)
        if not nouns and (operation in ("when", "times") or (operation == "where" and purpose)):
            nouns = [Things(definite=False)]
        if not nouns:
            raise _not_understood()
        if operation == "verify":
            return self.verify(nouns, stated)
        if operation == "choose" or (operation == "pick" and len(nouns) == 1):
            return self.choose(nouns)
        if operation in _OF_COUNTS:
            amount = next((self.said(span) for span in self.spans if span.tag == "num"), [])
            number = 1 if amount[:1] in (["several"], ["multiple"]) else number_in(amount)
            if len(nouns) == 1 and number is None and any(span.tag == "t_was" for span in self.spans):
                # Programs compare the present with the past, and "were there more before?" asks the reverse.
                operation = {"more": "fewer", "fewer": "more"}.get(operation, operation)
            return Program(operation, tuple(replace(noun.that(*stated), definite=False) for noun in nouns[:2]), number=number)
        if operation in ("pick", "outdo", "prefer", "when", "times"):
            return Program(operation, tuple(nouns), tuple(stated))
        if operation in ("distance", "direction"):
            pair = [*nouns, *(anchor for condition in stated for anchor in condition.anchors), Things(VIEWER)][:2]
            return Program(operation, tuple(sorted(pair, key=lambda things: things.noun == VIEWER)))
        if len({noun.noun for noun in nouns} - {""}) > 1:
            raise _not_understood()
        return self.where(nouns[0], stated) if operation == "where" else Program(operation, (nouns[0].that(*stated),))


def mentioned(reading: Reading, phrases: NounPhrases) -> list[Things]:
    """Every description in a sentence, the outermost first."""
    composer, found = _Composer(reading, phrases), []
    spans = list(reading.spans)
    while spans:
        span = spans.pop(0)
        spans += span.children
        if span.tag == "n":
            found.append(composer.things(span))
    return [replace(things, conditions=()) if _lacks_an_anchor(things) else things for things in found]


def compose(reading: Reading, operation: str, phrases: NounPhrases) -> Program:
    composer = _Composer(reading, phrases)
    program = replace(composer.program(operation), time=composer.time())
    first, over_many = program.operands[0], program.operation in _OVER_A_SET | _OF_COUNTS
    anything = first == Things() or (operation == "where" and first == Things(plural=True))
    vague = first.noun == VIEWER or (anything and not over_many)
    # "What" and "is there" alone would otherwise ask about every object.
    bare = not reading.spans and program.operation not in ("list", "changes")
    if vague or bare or any(map(_lacks_an_anchor, program.operands)):
        raise _not_understood()
    return program
