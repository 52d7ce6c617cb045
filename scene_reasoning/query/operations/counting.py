"""Whether there are any, and how many."""

import operator
from dataclasses import replace

from scene_reasoning.query.grounding.evidence import require_a_comparison, require_a_search, require_the_right_place, resolve_places
from scene_reasoning.query.grounding.selection import NO, YES, Match, Selector
from scene_reasoning.query.lexicon import is_room
from scene_reasoning.query.operations.results import Result, located, which_one
from scene_reasoning.query.operations.summary import net_changes, told
from scene_reasoning.query.program import EVENTS, PLACES, SIDES, Condition, Declined, Program, Things
from scene_reasoning.query.speech import bare, describe, inventory, phrase, the
from scene_reasoning.scene.boxes import gap
from scene_reasoning.scene.english import counted, is_mass, listed
from scene_reasoning.scene.vocabulary import ROOT

_NOT_MISSED = 0.9
"""Perception misses some things, so that finding none, or no more, is never surer than this."""
_MOST_GUESSED = 3
_COMPARE = {"more": operator.gt, "fewer": operator.lt, "equal": operator.eq, "at_least": operator.ge}


def _check_it_would_be_listed(selector: Selector, things: Things) -> None:
    """Finding none of what the map never holds, such as walls or the parts of things, is not a "no"."""
    declined = selector.unseen(things)
    if declined.status == "unsupported":
        raise declined
    index = selector.index
    if not index.knows(things) and index.nouns.head(things.noun) in (None, ROOT):
        # It may name a spill or a hazard, which is no object.
        raise Declined("not_seen", f'I do not know "{things.noun}", and have seen nothing that looks like it.')
    _check_they_are_not_parts(things)


def _check_they_are_not_parts(things: Things) -> None:
    if parts := [c for c in things.conditions if c.kind == "of" and not any(is_room(anchor.noun) for anchor in c.anchors)]:
        raise Declined(
            "unsupported", f"My map holds whole objects, and shows no {bare(replace(things, conditions=()), True)} {phrase(parts[0])}."
        )


def _is_about_events(things: Things) -> bool:
    return any(condition.kind in EVENTS for condition in things.conditions)


def check_there_are_none(selector: Selector, things: Things) -> None:
    """Raises Declined unless finding none of some things shows that there are none."""
    _check_it_would_be_listed(selector, things)
    if _is_about_events(things):
        anchors = [anchor for condition in things.conditions for anchor in condition.anchors]
        require_a_comparison(selector, [thing for anchor in anchors for thing, score in selector.known_anchors(anchor) if score == 1])
        return
    anywhere = replace(things, conditions=tuple(condition for condition in things.conditions if condition.kind not in PLACES))
    for thing, score in selector.matches(anywhere) if things.noun and anywhere != things else ():
        if score > YES:
            require_the_right_place(selector, thing, things.conditions)
    resolve_places(selector, things)
    require_a_search(selector, things)


def _exists(selector: Selector, things: Things) -> Result:
    if not things.noun and len(things.conditions) == 1 and (side := things.conditions[0]).kind in SIDES and side.anchors:
        # Half the room is in front of a cupboard, but "anything in front of it" means close by.
        things = things if side.negated else things.that(Condition("near", side.anchors))
    found = selector.matches(things)
    if found and found[0].score > YES:
        sure = [thing for thing, score in found if score > YES]
        sure = [thing for thing in sure if selector.index.nouns.is_plainly(thing, things.noun)] or sure
        selector.own_up_to(sure[0], things)
        if _is_about_events(things) and (said := told(net_changes(selector, sure, things.conditions))):
            return Result("yes", f"Yes. {said}", sure, found[0].score)
        link = next((f" {phrase(one)}" for one in things.conditions if one.anchors and one.kind != "is"), "")
        said = f"I {'saw' if selector.room.moment else 'see'} {inventory(sure, most=5)}{link}"
        said = located(selector, sure[0]) if len(sure) == 1 and not link else said
        return Result("yes", f"Yes, {said}", sure, found[0].score)
    gone = [thing for thing, score in selector.matches(things, with_gone=True) if score > YES]
    # A poor fit is not the thing, if the thing itself was seen to go.
    # Coffee is seen only as the can that it comes in, so even a faint likeness leaves the question open.
    if found and (found[0].score >= NO or is_mass(things.noun)) and not gone:
        doubt = f"whether {the(found[0].thing)} counts as {describe(replace(things, definite=False)).removeprefix('any ')}"
        raise Declined("ambiguous", f"I am not sure {doubt}.", (found[0].thing,))
    check_there_are_none(selector, things)
    confidence = min(1 - (found[0].score if found else 0), _NOT_MISSED)
    if _is_about_events(things):
        return Result("no", f"No, I have seen no such change {selector.period.words}".strip(), (), confidence)
    return Result("no", selector.departure(gone[0]) if gone else selector.unseen(things).sentence, gone[:1], confidence)


def exist(selector: Selector, program: Program) -> Result:
    each = [_exists(selector, things) for things in program.operands]
    if missing := [finding for finding in each if finding.answer == "no"]:
        return missing[0]
    said = listed([each[0].sentence, *(finding.sentence.removeprefix("Yes, ") for finding in each[1:])])
    return Result("yes", said, [thing for finding in each for thing in finding.objects], min(finding.confidence for finding in each))


def none(selector: Selector, program: Program) -> Result:
    """Whether there are none, as in "Is the floor clear?"."""
    found = exist(selector, program)
    if found.answer == "no":
        return found._replace(answer="yes", sentence="Yes, I see nothing there")
    return found._replace(answer="no", sentence=f"No, {found.sentence.removeprefix('Yes, ')}")


def _check_one_place(selector: Selector, things: Things, counted_ones: list[Match]) -> None:
    """With two tables that both have some, "how many are on the table" has no one answer."""
    for condition in things.conditions:
        anchor = condition.anchors[0] if condition.kind in ("on", "in") and not condition.negated and condition.anchors else None
        if anchor and anchor.definite and not anchor.plural:
            used = {below.base.id for thing, _ in counted_ones for below in selector.room.supports(thing)}
            bases = [match for match in selector.known_anchors(anchor) if match.score == 1 and match.thing.id in used]
            if any(gap(bases[0].thing, other.thing) > 0.3 for other in bases[1:]):
                raise which_one(selector, anchor, bases)


def _tally(selector: Selector, things: Things) -> tuple[list[Match], float]:
    noun = selector.index.vocabulary.get(things.noun)
    if noun and (noun.fixed or selector.index.vocabulary.is_a(noun.name, "furniture")):
        # A cabinet's doors and a bookcase's shelves are not listed apart from it.
        _check_they_are_not_parts(things)
    # What merely touches a thing is not one of its parts.
    held = replace(things, conditions=tuple(replace(c, kind="held") if c.kind == "of" else c for c in things.conditions))
    found = selector.matches(held)
    likely = [match for match in found if match.score > YES]
    # A count goes by the labels, so that it agrees with the list of objects.
    labelled = [match for match in likely if selector.index.nouns.is_plainly(match.thing, things.noun)]
    counted_ids = {thing.id for thing, _ in labelled or likely}
    doubtful = [match for match in found if match.score >= NO and match.thing.id not in counted_ids]
    if rivals := [thing for thing, score in doubtful if score > YES or not likely]:
        said = f"I count {len(labelled) or 'no'} {_amount(len(labelled), things)}, but am not sure about {inventory(rivals, most=3)}."
        raise Declined("ambiguous", said, (*(thing for thing, _ in labelled), *rivals))
    if not likely:
        _check_they_are_not_parts(things)
        check_there_are_none(selector, held)
    elif not labelled:
        # None is listed under that name, so the count rests on runner-up names.
        if len(likely) > _MOST_GUESSED:
            said = f"I list no {bare(things, True)}, but am not sure about {inventory([thing for thing, _ in likely], most=3)}."
            raise Declined("ambiguous", said, tuple(thing for thing, _ in likely))
        selector.caveat(f"I counted {inventory([thing for thing, _ in likely], most=3)}.", 0.7)
    _check_one_place(selector, things, likely)
    return likely, min([_NOT_MISSED, *(max(score, 1 - score) for _, score in found)])


def _amount(number: int, things: Things) -> str:
    head = bare(replace(things, conditions=()))
    return bare(things, number != 1).replace(bare(replace(things, conditions=()), number != 1), counted(number, head).partition(" ")[2], 1)


def count(selector: Selector, program: Program) -> Result:
    things = program.operands[0]
    found, confidence = _tally(selector, things)
    answer = str(len(found)) if program.operation == "count" else ("even", "odd")[len(found) % 2]
    verb = "saw" if selector.room.moment or _is_about_events(things) else "see"
    when = "" if selector.room.moment else selector.period.words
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
