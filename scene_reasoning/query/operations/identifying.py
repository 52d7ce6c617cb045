"""What is there: the one thing that a description means, or all of them."""

from dataclasses import replace

from scene_reasoning.query.grounding import conditions, events
from scene_reasoning.query.grounding.selection import NO, YES, Match, Selector
from scene_reasoning.query.operations.counting import check_there_are_none
from scene_reasoning.query.operations.results import Result, located, which_one
from scene_reasoning.query.operations.summary import net_changes, told
from scene_reasoning.query.program import EVENTS, PLACES, SIDES, Condition, Declined, Program, Things
from scene_reasoning.query.speech import MOST_NAMED, describe, inventory, name, phrase
from scene_reasoning.scene.boxes import bulk, gap
from scene_reasoning.scene.english import listed, plural, with_article
from scene_reasoning.scene.records import SceneObject

_NAMEABLE = 0.3
"""A label less sure than this is offered only as a guess."""
_NEIGHBOURLY = SIDES | {"beside", "near", "above", "under", "between", "at"}


def _closest_first(selector: Selector, condition: Condition, found: list[Match]) -> list[Match]:
    """Much is to the left of the lamp, but "what is to its left" is its neighbour on that side."""
    anchors = [m.thing for anchor in condition.anchors for m in selector.known_anchors(anchor) if m.score == 1][:MOST_NAMED]
    anchors = anchors or [selector.index.robot]

    def cost(match: Match) -> float:
        anchor = min(anchors, key=lambda other: conditions.distance(match.thing, other))
        right, behind = conditions.offset(match.thing, anchor, selector.index.robot)
        astray = abs(behind if condition.kind in ("left", "right") else right) if condition.kind in SIDES else 0.0
        # A sofa's neighbour is the table, not the pen on it, and a mug's is not the next piece of furniture.
        unlike = abs(bulk(match.thing) - bulk(anchor)) / (bulk(match.thing) + bulk(anchor))
        stacked = selector.room.is_stacked(match.thing, anchor)
        # What touches it and has its name is likelier a piece of it than its neighbour.
        unlike += 3 * (match.thing.label == anchor.label and gap(match.thing, anchor) < 0.05)
        return (conditions.distance(match.thing, anchor) + 0.5 * astray + 0.1) * (1 + unlike) / match.score**2 + 2 * stacked

    rough = sorted(found, key=lambda match: min(abs(complex(*match.thing.position[:2]) - complex(*a.position[:2])) for a in anchors))
    return sorted(rough[:40], key=cost) + rough[40:]


def _latest(selector: Selector, things: Things, found: list[Match]) -> list[Match]:
    """With no time given, "what was taken?" is about the last visit on which anything was."""
    kind = next((c.kind for c in things.conditions if c.kind in EVENTS - {"stayed", "stayed_on", "from"} and not c.negated), None)
    if kind is None or selector.period.words or not found:
        return found
    times = [max((e.change.latest for e in events.matching(kind, t, selector.index, selector.period)), default=0) for t, _ in found]
    start = max((start for start, _ in selector.index.calendar.visits if start <= max(times)), default=0)
    return [match for match, time in zip(found, times, strict=True) if time >= start]


def _found(selector: Selector, things: Things) -> list[Match]:
    """Asking what the red thing on the desk is takes it that there is one; asking what is on the desk does not."""
    presumed = bool(things.noun) or any(condition.kind not in PLACES | EVENTS for condition in things.conditions)
    found = selector.presumed(things) if presumed else selector.matches(things)
    best = found[0].score if found else 0
    if best < (0.25 if presumed else NO):
        if presumed and not any(condition.kind in EVENTS for condition in things.conditions):
            raise selector.unseen(things)
        return []
    found = [match for match in found if match.score >= min(YES, 0.85 * best)]
    if selector.skipped and len(found) > 1:
        raise selector.skipped
    return _latest(selector, things, found)


def _check_it_has_a_name(selector: Selector, thing: SceneObject) -> None:
    noun = selector.index.vocabulary.get(thing.label)
    if thing.alternatives and not thing.name and (thing.confidence < _NAMEABLE or (noun and noun.abstract)):
        guesses = listed([with_article(guess) for guess, _ in thing.alternatives[:3]], "or")
        raise Declined("ambiguous", f"I see something there, but I am not sure what. It may be {guesses}.", (thing,))


def identify(selector: Selector, program: Program) -> Result:
    things = program.operands[0]
    found, several = _found(selector, things), program.operation == "list" or things.plural
    if not found:
        check_there_are_none(selector, things)
        said = f"I have not seen {describe(replace(things, definite=False, plural=True))} {selector.period.words}".strip()
        # Small things are missed too often for "nothing is there" to be an answer, but "nothing has changed" is one.
        if any(condition.kind in EVENTS for condition in things.conditions) and not any(c.anchors for c in things.conditions):
            return Result("nothing", said, (), 0.8)
        raise Declined("not_seen", f"{said}.")
    ranked = next((c for c in things.conditions if c.kind in _NEIGHBOURLY and not c.negated), None)
    found = _closest_first(selector, ranked, found) if ranked else found
    if not several:
        picks_one = ranked or any(condition.is_superlative or condition.kind == "use" for condition in things.conditions)
        described = things.noun or any(condition.value for condition in things.conditions)
        found = found[:1] if picks_one else [match for match in found if not described or match.score >= 0.85 * found[0].score]
    names = [selector.index.nouns.name_for(thing, things.noun) for thing, _ in found]
    objects = [replace(thing, label=label) for (thing, _), label in zip(found, names, strict=True)]
    confidence = min(found[0].score, 0.4 + 0.6 * found[0].thing.confidence)
    link = " ".join(phrase(c) for c in things.conditions if c.anchors and c.kind != "is")
    if len(objects) == 1:
        thing = objects[0]
        _check_it_has_a_name(selector, thing)
        changes = selector.index.history.of(thing, selector.period) if any(c.kind in EVENTS for c in things.conditions) else []
        said = (
            changes[-1].change.caption
            if changes
            else f"I {'saw' if selector.room.moment else 'see'} {inventory([thing])} {link}"
            if link
            else located(selector, thing)
        )
        # To "which box?", a label that other boxes share says nothing.
        shared = things.noun and sum(other.label == found[0].thing.label for other in selector.room.objects) > 1
        answer = thing.label
        if thing.label == things.noun or (shared and thing.label.endswith(f" {things.noun}")):
            answer = name(replace(thing, label=things.noun))
        return Result(thing.name or answer, said, [found[0].thing], confidence)
    if not several and len(set(names)) > 1 and things.definite and (things.noun or any(c.value for c in things.conditions)):
        raise which_one(selector, things, found)
    order = sorted(objects, key=lambda thing: -thing.confidence * bulk(thing) ** 0.5)
    labels = [plural(label) if names.count(label) > 1 else label for label in dict.fromkeys(thing.label for thing in order)]
    answer = listed(labels[:MOST_NAMED] + ["more"] * (len(labels) > MOST_NAMED))
    seen = f"I {'saw' if selector.room.moment else 'see'} {inventory(order)} {link}".strip()
    changed = any(c.kind in EVENTS for c in things.conditions) and told(
        net_changes(selector, [thing for thing, _ in found], things.conditions)
    )
    return Result(answer, changed or seen, [thing for thing, _ in found], confidence)


def find(selector: Selector, program: Program) -> Result:
    """Every object that a description may mean, the best fit first and then the nearest."""
    things = program.operands[0]
    found = sorted(selector.referents(things), key=lambda match: (-round(match.score, 1), gap(match.thing, selector.index.robot)))
    if len(found) > 1 and things.definite and not things.plural:
        raise which_one(selector, things, found)
    return Result(name(found[0].thing), located(selector, found[0].thing), [thing for thing, _ in found])
