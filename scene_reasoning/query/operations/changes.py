"""What changed, when, and how often."""

from dataclasses import replace

from scene_reasoning.query.grounding import events
from scene_reasoning.query.grounding.evidence import require_a_comparison, require_a_look, unjudged
from scene_reasoning.query.grounding.history import Event
from scene_reasoning.query.grounding.selection import YES, Selector
from scene_reasoning.query.lexicon import is_room
from scene_reasoning.query.operations.results import Result, one, place
from scene_reasoning.query.operations.summary import net_changes, target_of, told
from scene_reasoning.query.program import EVENTS, PLACES, Condition, Declined, Program, Things
from scene_reasoning.query.speech import MOST_NAMED, ago, clock, day, describe, inventory, the
from scene_reasoning.scene.english import counted, listed
from scene_reasoning.scene.records import SceneObject

_MOST_TOLD = 3
_DONE = {"add": "added", "remove": "removed", "move": "moved", "replace": "replaced"}


def _events(selector: Selector, program: Program) -> list[tuple[Event, SceneObject]]:
    """Those of the operand that are of the kind and at the place asked about, newest first, one for each change."""
    things = program.operands[0]
    asked = [*program.tests, *(c for c in things.conditions if c.kind in EVENTS or (c.kind in PLACES and not things.noun))]
    things = replace(things, conditions=tuple(c for c in things.conditions if c not in asked))
    if things.noun:
        selector.referents(things, with_gone=True)
    found = selector.presumed(things, with_gone=True)
    kind, *others = dict.fromkeys(c.kind for c in asked if c.kind in EVENTS - {"from", "changed"}) or ["changed"]
    if others or len(program.operands) > 1 or any(c.negated or c.kind not in EVENTS | PLACES for c in asked):
        raise Declined("not_understood", "I can tell about one kind of change to one thing at a time.")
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


def _no_change(selector: Selector, things: Things) -> Result:
    anchors = [anchor for condition in things.conditions for anchor in condition.anchors]
    asked = selector.referents(things, with_gone=True) if things.noun else [m for one in anchors for m in selector.known_anchors(one)]
    require_a_comparison(selector, [thing for thing, _ in asked])
    subject = f" to {describe(things)}" if things.noun else ""
    return Result("nothing", f"I have seen no change{subject} {selector.period.words}".strip(), (), 0.9)


def changes(selector: Selector, program: Program) -> Result:
    """The latest events of a named thing, or else the net change."""
    things, found = program.operands[0], _events(selector, program)
    if not found:
        return _no_change(selector, things)
    if things.noun:
        (event, thing), latest = found[0], [event.change for event, _ in reversed(found[:_MOST_TOLD])]
        rest = len(found) - len(latest)
        said = " ".join(change.caption for change in latest) + f" Before that came {counted(rest, 'other change')}." * bool(rest)
        where = event.kind == "move" and target_of(selector, thing, event)
        answer = _DONE[event.change.type] + (f" to {where.partition(' ')[2]}" if where else "")
        return Result(answer, said, [thing for _, thing in found[:_MOST_TOLD]], min(change.confidence for change in latest))
    touched = {identity for event, _ in found for identity in (event.change.object, event.change.old_object)}
    net = net_changes(selector, [thing for thing in selector.index.everything if thing.id in touched])
    lasting = [change for change in net if change.kind != "undone"]
    named = [f"{change.thing.label} {change.kind}" for change in lasting]
    answer = listed(named[:MOST_NAMED] + [f"{len(named) - MOST_NAMED} more"] * (len(named) > MOST_NAMED)) or "nothing"
    if reason := unjudged(selector):
        selector.caveat(reason, 0.8)
    return Result(answer, told(net), [change.thing for change in lasting], min(change.confidence for change in net))


def busiest(selector: Selector, program: Program) -> Result:
    """The thing that has moved most often."""
    found = [thing for thing, score in selector.matches(program.operands[0], with_gone=True) if score > YES]
    moves = {thing: len(events.matching("moved", thing, selector.index, selector.period)) for thing in found}
    if not (most := max(moves.values(), default=0)):
        return _no_change(selector, program.operands[0])
    things = [thing for thing, count in moves.items() if count == most]
    said = f"{inventory(things, definite=True)} moved most: {_how_often(most)}{' each' * (len(things) > 1)}"
    return Result(listed(dict.fromkeys(thing.label for thing in things[:MOST_NAMED])), said, things, 0.8)


def _how_often(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def when(selector: Selector, program: Program) -> Result:
    found, now = _events(selector, program), selector.index.calendar.now
    if not found:
        if program.operands[0].noun and any(test.kind in ("added", "put") for test in program.tests):
            thing = selector.referents(program.operands[0], with_gone=True)[0].thing
            raise Declined("not_seen", f"I did not see that happen. I first saw {the(thing)} {ago(now - thing.first_seen)}.", (thing,))
        raise Declined("not_seen", "I have not seen that happen.")
    event, thing = found[0]
    between = f"between {clock(event.change.earliest, event.change.latest)} and {clock(event.change.latest, now)}"
    visit = sum(start <= event.change.latest for start, _ in selector.index.calendar.visits)
    noticed = f"I noticed {ago(now - event.change.latest)}" + f", on visit {visit}" * (len(selector.index.calendar.visits) > 1)
    return Result(between, f"{event.change.caption} That was {between}. {noticed}", [thing], event.change.confidence)


def times(selector: Selector, program: Program) -> Result:
    found = _events(selector, program)
    said = f"I saw that happen {_how_often(len(found))}" if found else "I did not see that happen"
    said = f"{said} {selector.period.words}".strip()
    return Result(str(len(found)), said, [thing for _, thing in found], 0.9)


def last_look(selector: Selector, program: Program) -> Result:
    """The time of the snapshot that is asked about, which is the only clock that answers have."""
    now = selector.index.calendar.now
    return Result(clock(now, now), f"my latest look was at {clock(now, now)} on {day(now)}")


def first_seen(selector: Selector, program: Program) -> Result:
    thing, now = one(selector, program.operands[0], with_gone=True), selector.index.calendar.now
    return Result(ago(now - thing.first_seen), f"I first saw {the(thing)} at {clock(thing.first_seen, now)}", [thing])


def last_seen(selector: Selector, program: Program) -> Result:
    if is_room(program.operands[0].noun) and not selector.index.scene.zones:
        return last_look(selector, program)
    thing = max((thing for thing, _ in selector.referents(program.operands[0], with_gone=True)), key=lambda thing: thing.last_seen)
    age = ago(selector.index.calendar.now - (selector.index.sight(thing).stamp if thing.id < 0 else thing.last_seen))
    if thing.id < 0:
        require_a_look(selector, thing)
        return Result(age, f"I last saw {the(thing)} {age}")
    where = place(selector, thing)
    return Result(age, f"I last saw {the(thing)} {age}" + f", {where}" * bool(where), [thing])
