"""Whether there are any, and how many."""

import math
import operator
from dataclasses import replace

from scene_reasoning.query.grounding.pieces import Match, distinct
from scene_reasoning.query.grounding.selection import NO, YES, Selector
from scene_reasoning.query.lexicon import is_room
from scene_reasoning.query.operations.results import Result, located, verdict, which_one
from scene_reasoning.query.program import EVENTS, Declined, Program, Things
from scene_reasoning.query.speech import bare, describe, inventory, phrase, the
from scene_reasoning.scene.boxes import gap
from scene_reasoning.scene.english import counted, listed

_COUNTABLE = 0.5
"""A count less likely than this to be exact is given only as an estimate."""
_COMPARE = {"more": operator.gt, "fewer": operator.lt, "equal": operator.eq, "at_least": operator.ge}


def _check_it_would_be_listed(selector: Selector, things: Things) -> None:
    """Result none of what the map never holds, such as walls or the parts of things, is not a "no"."""
    declined = selector.unseen(things)
    if declined.status == "unsupported":
        raise declined
    _check_they_are_not_parts(things)


def _check_they_are_not_parts(things: Things) -> None:
    if parts := [c for c in things.conditions if c.kind == "of" and not any(is_room(anchor.noun) for anchor in c.anchors)]:
        raise Declined(
            "unsupported", f"My map holds whole objects, and shows no {bare(replace(things, conditions=()), True)} {phrase(parts[0])}."
        )


def _exists(selector: Selector, things: Things) -> Result:
    found = selector.matches(things)
    if found and found[0].score > YES:
        sure = [thing for thing, score in found if score > YES]
        if any(condition.kind in EVENTS for condition in things.conditions):
            events = [event for thing in sure for event in selector.index.history.of(thing, selector.period)]
            if events:
                return Result("yes", f"Yes. {max(events, key=lambda event: event.change.id).change.caption}", sure, found[0].score)
        said = located(selector, sure[0]) if len(sure) == 1 else f"I {'saw' if selector.room.moment else 'see'} {inventory(sure)}"
        return Result("yes", f"Yes, {said}", sure, found[0].score)
    gone = [thing for thing, score in selector.matches(things, with_gone=True) if score > YES]
    # A poor fit is not the thing, if the thing itself was seen to go.
    if found and found[0].score >= NO and not gone:
        return verdict(
            found[0].score, "", "", f"whether {the(found[0].thing)} counts as {describe(replace(things, definite=False))}", [found[0].thing]
        )
    _check_it_would_be_listed(selector, things)
    confidence = 1 - (found[0].score if found else 0)
    if any(condition.kind in EVENTS for condition in things.conditions):
        return Result("no", f"No, I have seen no such change {selector.period.words}".strip(), (), confidence)
    return Result("no", selector.departure(gone[0]) if gone else selector.unseen(things).sentence, gone[:1], confidence)


def exist(selector: Selector, program: Program) -> Result:
    each = [_exists(selector, things) for things in program.operands]
    if missing := [finding for finding in each if finding.answer == "no"]:
        return missing[0]
    said = listed([each[0].sentence, *(finding.sentence.removeprefix("Yes, ") for finding in each[1:])])
    return Result("yes", said, [thing for finding in each for thing in finding.objects], min(finding.confidence for finding in each))


def _check_one_place(selector: Selector, things: Things, counted_ones: list[Match]) -> None:
    """With two tables that both have some, "how many are on the table" has no one answer."""
    for condition in things.conditions:
        anchor = condition.anchors[0] if condition.kind in ("on", "in") and not condition.negated and condition.anchors else None
        if anchor and anchor.definite and not anchor.plural:
            used = {below.base.id for thing, _ in counted_ones for below in selector.room.supports(thing)}
            bases = [match for match in selector.known_anchors(anchor) if match.score == 1 and match.thing.id in used]
            if any(gap(bases[0].thing, other.thing) > 0.3 for other in bases[1:]):
                raise which_one(selector, anchor, bases)


def _chance_of_exactly(found: list[Match]) -> float:
    """Every doubtful object may put a count out by one, and so may one that was missed among many."""
    perceived = [score for thing, score in found if thing.alternatives]
    each = [min(0.5 + 2.5 * abs(score - YES), 0.95 if score > YES else 1.0) for score in perceived]
    return min([math.prod(each), *(max(score, 1 - score) for _, score in found)])


def _tally(selector: Selector, things: Things) -> tuple[list[Match], float]:
    noun = selector.index.vocabulary.get(things.noun)
    if noun and (noun.fixed or selector.index.vocabulary.is_a(noun.name, "furniture")):
        # A cabinet's doors and a bookcase's shelves are not listed apart from it.
        _check_they_are_not_parts(things)
    # What merely touches a thing is not one of its parts.
    found = selector.matches(replace(things, conditions=tuple(replace(c, kind="held") if c.kind == "of" else c for c in things.conditions)))
    sure = distinct(selector.room, [match for match in found if match.score > YES])
    if not sure:
        _check_it_would_be_listed(selector, things)
    _check_one_place(selector, things, sure)
    return sure, _chance_of_exactly(distinct(selector.room, found))


def _amount(number: int, things: Things) -> str:
    head = bare(replace(things, conditions=()))
    return bare(things, number != 1).replace(bare(replace(things, conditions=()), number != 1), counted(number, head).partition(" ")[2], 1)


def count(selector: Selector, program: Program) -> Result:
    things = program.operands[0]
    found, confidence = _tally(selector, things)
    if confidence * selector.certainty < _COUNTABLE:
        about = f"I cannot count them surely. I make it about {len(found)} {_amount(len(found), things)}."
        raise Declined("ambiguous", about, tuple(thing for thing, _ in found))
    answer = str(len(found)) if program.operation == "count" else ("even", "odd")[len(found) % 2]
    verb, when = ("saw", "") if selector.room.moment else ("see", selector.period.words)
    said = f"I {verb} {len(found) or 'no'} {_amount(len(found), things)} {when}"
    return Result(answer, said.strip(), [thing for thing, _ in found], confidence)


def compare_counts(selector: Selector, program: Program) -> Result:
    """With another count, with a number, or, when the selector is set in the past, of the present with then."""
    sides = [(selector, things) for things in program.operands]
    if len(sides) == 1 and program.number is None:
        if selector.room.moment is None:
            raise Declined("not_understood", "I did not understand what to compare the count with.")
        sides.insert(0, (Selector(selector.index, selector.index.now, selector.period), program.operands[0]))
    tallies = [_tally(*side) for side in sides]
    numbers = [len(found) for found, _ in tallies] + [program.number or 0]
    said = [f"{number} {_amount(number, things)}" for number, (_, things) in zip(numbers, sides, strict=False)]
    text = f"I saw {said[1]}, and now I see {numbers[0]}" if len(sides) > len(program.operands) else f"I see {listed(said)}"
    objects, confidence = [thing for found, _ in tallies for thing, _ in found], min(confidence for _, confidence in tallies)
    if program.operation == "most":
        winner = "neither" if numbers[0] == numbers[1] else bare(program.operands[0 if numbers[0] > numbers[1] else -1], True)
        return Result(winner, text, objects, confidence)
    answer = "yes" if _COMPARE[program.operation](*numbers[:2]) else "no"
    return Result(answer, f"{answer.capitalize()}, {text}", objects, confidence)
