"""What changed, when, and how often."""

from dataclasses import replace

from scene_reasoning.query.grounding import events
from scene_reasoning.query.grounding.history import Event
from scene_reasoning.query.grounding.selection import YES, Selector
from scene_reasoning.query.operations.results import Result, candidates, place
from scene_reasoning.query.program import EVENTS, PLACES, Condition, Declined, Program
from scene_reasoning.query.speech import MOST_NAMED, ago, clock, describe, the
from scene_reasoning.scene.english import counted, listed
from scene_reasoning.scene.records import SceneObject

_DONE = {"add": "added", "remove": "removed", "move": "moved", "replace": "replaced"}


def _events(selector: Selector, program: Program) -> list[tuple[Event, SceneObject]]:
    """Those of the operand that are of the kind and at the place asked about, newest first, one for each change."""
    things = program.operands[0]
    asked = [*program.tests, *(c for c in things.conditions if c.kind in EVENTS or (c.kind in PLACES and not things.noun))]
    things = replace(things, conditions=tuple(c for c in things.conditions if c not in asked))
    if things.noun:
        selector.referents(things, with_gone=True)
    found = selector.presumed(things, with_gone=True)
    kind = next((c.kind for c in asked if c.kind in EVENTS - {"from"}), "changed")
    pairs = [
        (e, t) for t, score in found if score >= 0.75 * found[0].score for e in events.matching(kind, t, selector.index, selector.period)
    ]
    for condition in (c for c in asked if c.kind in PLACES or c.kind == "from"):
        test = Condition("on", condition.anchors) if condition.kind == "from" else condition
        sides = (
            ("source",)
            if condition.kind == "from" or kind == "removed"
            else ("source", "target")
            if kind in ("changed", "moved")
            else ("target",)
        )
        ends = [(pair, end) for pair in pairs for side in sides if (end := events.placed(pair[1], getattr(pair[0], side)))]
        pairs = [pair for (pair, _), fit in zip(ends, selector.test(test, [end for _, end in ends]), strict=True) if fit > YES]
    return sorted({event.change.id: (event, thing) for event, thing in pairs}.values(), key=lambda pair: -pair[0].change.id)


def changes(selector: Selector, program: Program) -> Result:
    found = _events(selector, program)
    if not found:
        subject = f" to {describe(program.operands[0])}" if program.operands[0].noun else ""
        return Result("nothing", f"I have seen no change{subject} {selector.period.words}".strip(), (), 0.9)
    told = [event.change for event, _ in reversed(found[:MOST_NAMED])]
    rest = len(found) - len(told)
    said = " ".join(change.caption for change in told) + f" Before that came {counted(rest, 'other change')}." * bool(rest)
    if program.operands[0].noun:
        event, thing = found[0]
        where = event.kind == "move" and (place(selector, events.placed(thing, event.target) or thing) or "")
        answer = _DONE[event.change.type] + (f" to {where.partition(' ')[2]}" if where else "")
    else:
        answer = listed([f"{c.old_label or c.label} {_DONE[c.type]}" for c in told] + [f"{rest} more"] * bool(rest))
    return Result(answer, said, [thing for _, thing in found[:MOST_NAMED]], min(change.confidence for change in told))


def when(selector: Selector, program: Program) -> Result:
    found, now = _events(selector, program), selector.index.calendar.now
    if not found:
        if program.operands[0].noun and any(test.kind in ("added", "put") for test in program.tests):
            thing = candidates(selector, program.operands[0], with_gone=True)[0].thing
            raise Declined("not_seen", f"I did not see that happen. I first saw {the(thing)} {ago(now - thing.first_seen)}.", (thing,))
        raise Declined("not_seen", "I have not seen that happen.")
    event, thing = found[0]
    between = f"between {clock(event.change.earliest, now)} and {clock(event.change.latest, now)}"
    visit = sum(start <= event.change.latest for start, _ in selector.index.calendar.visits)
    noticed = f"I noticed {ago(now - event.change.latest)}" + f", on visit {visit}" * (len(selector.index.calendar.visits) > 1)
    return Result(between, f"{event.change.caption} That was {between}; {noticed}", [thing], event.change.confidence)


def times(selector: Selector, program: Program) -> Result:
    found = _events(selector, program)
    said = f"I saw that happen {counted(len(found), 'time')} {selector.period.words}".strip()
    return Result(str(len(found)), said, [thing for _, thing in found], 0.9)


def last_seen(selector: Selector, program: Program) -> Result:
    thing = max((thing for thing, _ in candidates(selector, program.operands[0], with_gone=True)), key=lambda thing: thing.last_seen)
    age = ago(selector.index.calendar.now - thing.last_seen)
    return Result(age, f"I last saw {the(thing)} {age}, {place(selector, thing) or 'at its place on the map'}", [thing])
