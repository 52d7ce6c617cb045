"""Composes a question's tree of tagged spans into a program."""

from collections.abc import Sequence
from dataclasses import replace

from scene_reasoning.query.lexicon import is_room, number_in
from scene_reasoning.query.phrases import adjectives, noun_phrase
from scene_reasoning.query.program import DEGREES, EVENTS, PLACES, SAMES, SIDES, VIEWER, Condition, Declined, Program, Things, Time, either
from scene_reasoning.query.tagger import Reading, Span
from scene_reasoning.query.words import joined
from scene_reasoning.scene.vocabulary import Vocabulary

NOT_UNDERSTOOD = "I did not understand that. Ask me about the objects that I have seen, such as where one is or what has changed."
_INDEFINITE = frozenset({"a", "an", "any", "some", "another", "no", "many", "what", "which"})
_OVER_A_SET = frozenset({"exist", "count", "parity", "identify", "list", "changes"})
_OF_COUNTS = frozenset({"more", "fewer", "equal", "at_least", "most"})
_NEED_AN_ANCHOR = (PLACES - SIDES) | {"except", "instead"}


def _extent(span: Span) -> tuple[int, int]:
    ends = [end for child in span.children for end in _extent(child)]
    return min([span.start, *ends]), max([span.end, *ends])


def _lacks_an_anchor(things: Things) -> bool:
    return any((c.kind in _NEED_AN_ANCHOR and not c.anchors) or any(map(_lacks_an_anchor, c.anchors)) for c in things.conditions)


class _Composer:
    def __init__(self, reading: Reading, vocabulary: Vocabulary) -> None:
        self.words, self.vocabulary = reading.words, vocabulary
        self.noun_spans = [span for span in reading.spans if span.tag == "n"]
        self.other_spans = [span for span in reading.spans if span.tag not in ("n", "num") and not span.tag.startswith("t_")]

    def said(self, span: Span) -> list[str]:
        return list(self.words[span.start : span.end])

    def or_between(self, first: Span, second: Span) -> bool:
        return "or" in self.words[_extent(first)[1] : _extent(second)[0]]

    def things(self, span: Span) -> Things:
        start = _extent(span)[0]
        before = [word for word in self.words[max(start - 2, 0) : start] if word != "other"][-1:]
        things = noun_phrase(self.said(span), self.vocabulary).that(*self.conditions(span.children))
        vague = self.words[span.start] in ("anything", "something")
        return replace(things, definite=_INDEFINITE.isdisjoint(before) and not vague)

    def stated(self, span: Span) -> list[Condition]:
        negated = any(child.tag == "not" for child in span.children)
        if span.tag == "attr":
            found, left = adjectives(self.said(span))
            found += [Condition("detail", value=joined(left))] if left else []
            return [replace(condition, negated=negated != condition.negated) for condition in found]
        if span.tag in ("use", "detail"):
            return [Condition(span.tag, value=joined(self.said(span)), negated=negated)]
        anchors = tuple(self.things(child) for child in span.children if child.tag == "n")
        # A wall has no neighbours of its own: in "the clock on the wall near the door", the clock is near the door.
        raised = [c for a in anchors if a.noun in ("floor", "wall", "ceiling") or is_room(a.noun) for c in a.conditions if c.anchors]
        anchors = tuple(replace(a, conditions=tuple(c for c in a.conditions if c not in raised)) for a in anchors)
        return [Condition(span.tag, anchors, negated=negated), *raised]

    def conditions(self, spans: Sequence[Span], join: bool = True) -> list[Condition]:
        """With `join`, those on both sides of an "or" become one."""
        groups: list[list[list[Condition]]] = []
        for previous, span in zip([None, *spans], spans, strict=False):
            if span.tag == "not":
                continue
            stated = self.stated(span)
            if previous and previous.tag == "not":
                stated = [replace(condition, negated=True) for condition in stated]
            if join and previous and groups and self.or_between(previous, span):
                groups[-1].append(stated)
            else:
                groups.append([stated])
        return [c for group in groups for c in (group[0] if len(group) == 1 else [either(*(Things("", tuple(x)) for x in group))])]

    def time(self, spans: Sequence[Span]) -> Time | None:
        order = ("t_clock", "t_first", "t_last", "t_seen", "t_ever", "t_recent", "t_before", "t_was")
        first = min((span for span in spans if span.tag in order), key=lambda span: order.index(span.tag), default=None)
        return first and Time(first.tag[2:], joined(self.words[first.start : first.end]))

    def over_a_set(self, operation: str, nouns: list[Things], stated: list[Condition]) -> Program:
        named = [noun for noun in nouns if noun.noun or noun.conditions] or nouns[:1] or [Things(definite=False)]
        if operation in ("exist", "count", "parity") and not (operation == "exist" and named[0].definite and not named[0].plural):
            named = [replace(noun, definite=False) for noun in named]
        if len(named) > 1 and (operation != "exist" or self.or_between(*self.noun_spans[-2:])):
            named = [Things("", (either(*(replace(noun, definite=False) for noun in named)),), any(n.plural for n in named), False)]
        return Program(operation, tuple(noun.that(*stated) for noun in named))

    def verify(self, nouns: list[Things], stated: list[Condition]) -> Program:
        if len(nouns) > 1 and "compared" in self.words[: self.noun_spans[0].start]:
            nouns.reverse()
        if len(nouns) > 1:
            bare = next((c for c in stated if not c.anchors and c.kind in PLACES | DEGREES | SAMES), None)
            other = (nouns[1],)
            stated = [replace(c, anchors=other) if c is bare else c for c in stated] if bare else [either(nouns[1].that(*stated))]
        return Program("verify" if stated else "exist", (nouns[0],), tuple(stated))

    def choose(self, nouns: list[Things]) -> Program:
        stated = self.conditions(self.other_spans, join=False)
        shared = next((condition.anchors for condition in reversed(stated) if condition.anchors), ())
        options = [either(noun) for noun in nouns[1:]]
        for condition in stated:
            anchors = condition.anchors or (() if condition.value else shared)
            alone = condition.kind == "between" or not anchors
            options += [condition] if alone else [replace(condition, anchors=(anchor,)) for anchor in anchors]
        return Program("choose" if len(options) > 1 else "verify", (nouns[0],), tuple(options))

    def program(self, operation: str, number: int | None) -> Program:
        nouns, stated = [self.things(span) for span in self.noun_spans], self.conditions(self.other_spans)
        if operation in _OVER_A_SET:
            return self.over_a_set(operation, nouns, stated)
        if operation in ("when", "times"):
            return Program(operation, tuple(nouns[:1]) or (Things(definite=False),), tuple(stated))
        if operation == "where" and not nouns and any(condition.kind == "use" for condition in stated):
            nouns = [Things(definite=False)]
        if not nouns:
            raise Declined("not_understood", NOT_UNDERSTOOD)
        if operation == "verify":
            return self.verify(nouns, stated)
        if operation == "choose":
            return self.choose(nouns)
        if operation in _OF_COUNTS:
            return Program(operation, tuple(replace(noun.that(*stated), definite=False) for noun in nouns[:2]), number=number)
        if operation in ("pick", "outdo", "prefer"):
            return Program(operation, tuple(nouns), tuple(stated))
        if operation in ("distance", "direction"):
            pair = [*nouns, *(anchor for condition in stated for anchor in condition.anchors), Things(VIEWER)][:2]
            return Program(operation, tuple(sorted(pair, key=lambda things: things.noun == VIEWER)))
        asked = [c for c in stated if operation == "where" and c.kind in PLACES and not any(anchor.definite for anchor in c.anchors)]
        kept = [c for c in stated if c not in asked and not (operation == "where" and c.kind in EVENTS)]
        return Program(operation, (nouns[0].that(*kept),), tuple(asked[:1]))


def compose(reading: Reading, vocabulary: Vocabulary) -> Program:
    composer = _Composer(reading, vocabulary)
    amounts = [composer.said(span) for span in reading.spans if span.tag == "num"]
    number = (1 if amounts[0][0] in ("several", "multiple") else number_in(amounts[0])) if amounts else None
    program = replace(composer.program(reading.operation, number), time=composer.time(reading.spans))
    first = program.operands[0]
    vague = first.definite and not first.noun and not first.conditions and program.operation not in _OVER_A_SET | _OF_COUNTS
    # "What" and "is there" alone would otherwise ask about every object.
    bare = not reading.spans and program.operation not in ("list", "changes")
    if vague or bare or any(map(_lacks_an_anchor, program.operands)):
        raise Declined("not_understood", NOT_UNDERSTOOD)
    return program
