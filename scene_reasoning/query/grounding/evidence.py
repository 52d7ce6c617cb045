"""What a negative answer needs: a look at the place or in the period, and no doubt about which place was meant."""

from collections.abc import Sequence

from scene_reasoning.query.grounding import space
from scene_reasoning.query.grounding.selection import OLD, WORTH_A_LOOK, YES, Selector
from scene_reasoning.query.grounding.surroundings import CARRIED, WITHIN
from scene_reasoning.query.program import Condition, Declined, Things
from scene_reasoning.query.speech import ago, describe, the
from scene_reasoning.scene.records import SceneObject

_GLIMPSED = 0.25
"""The share of a place that must have been seen before anything is said not to be there."""


def has_looked(selector: Selector, place: SceneObject) -> bool:
    return place.state != "unconfirmed" and selector.index.sight(place).share >= _GLIMPSED


def require_a_look(selector: Selector, place: SceneObject) -> None:
    if not has_looked(selector, place):
        raise Declined("not_seen", f"I have not had a good look at {the(place)}, so I cannot say.", (place,) * (place.id >= 0))
    if (age := selector.index.calendar.now - selector.index.sight(place).stamp) > OLD:
        selector.caveat(f"I last looked there {ago(age)}.")


def resolve_places(selector: Selector, things: Things) -> None:
    """Raises Declined if a description names an unknown place, which matching does not notice when nothing has the noun."""
    for condition in things.conditions:
        if condition.kind in WITHIN and not condition.negated and selector.room.objects:
            selector.test(condition, selector.room.objects[:1])


def require_a_search(selector: Selector, things: Things) -> None:
    """Finding none of some things in a place is a "no" only if the place was looked at. Raises Declined otherwise."""
    for condition in things.conditions:
        if condition.kind not in WITHIN or condition.negated or len(condition.anchors) != 1:
            continue
        area = selector.index.areas.get(selector.index.zone_named(condition.anchors[0]) or "")
        places = [area] if area else [thing for thing, score in selector.known_anchors(condition.anchors[0]) if score == 1]
        hidden = [place for place in places if condition.kind == "in" and not area and not space.is_one_of(place, selector.index, "open")]
        if hidden:
            raise Declined("unsupported", f"I cannot see inside {the(hidden[0])}.", (hidden[0],))
        if places and selector.room.moment is None:
            require_a_look(selector, next((place for place in places[:3] if has_looked(selector, place)), places[0]))


def require_a_comparison(selector: Selector, things: Sequence[SceneObject] = ()) -> None:
    """Raises Declined unless the period holds a look at the things, or at the scene, that shows that nothing changed."""
    if not selector.index.calendar.stamps(selector.period.start + 1, selector.period.end):
        raise Declined("not_seen", f"I did not look around {selector.period.words}.")
    unseen = [
        thing for thing in things if thing.state == "unconfirmed" or (thing.state == "present" and thing.last_seen <= selector.period.start)
    ]
    if things and len(unseen) == len(things):
        age = ago(selector.index.calendar.now - unseen[0].last_seen)
        raise Declined("not_seen", f"I cannot say. I last had a clear view of {the(unseen[0])} {age}.", (unseen[0],))
    if not things and (reason := unjudged(selector)):
        raise Declined("not_seen", f"I saw no change. {reason}")


def unjudged(selector: Selector) -> str:
    """What the latest snapshot could not compare, if the period includes it. An earlier gap is made up at the next good look."""
    snapshot = selector.index.scene.snapshot
    return f"I could not judge everything. {snapshot.warnings[0]}" if snapshot.warnings and selector.period.end >= snapshot.stamp else ""


def require_the_right_place(selector: Selector, thing: SceneObject, conditions: Sequence[Condition]) -> None:
    """A laptop on a table that might be called a desk is not plainly off "the desk". Raises Declined for such a case."""
    for condition in conditions:
        if condition.kind not in CARRIED or condition.negated or len(condition.anchors) != 1 or condition.anchors[0].ids:
            continue
        anchor = condition.anchors[0]
        taken = [match.thing for match in selector.known_anchors(anchor) if match.score == 1]
        plain = all(selector.index.nouns.is_plainly(one, anchor.noun) for one in taken)
        for below in selector.room.supports(thing) if taken and anchor.noun and not anchor.conditions else ():
            fit = selector.index.nouns.fits(anchor.noun).get(below.base.id, 0)
            if below.base not in taken and fit > (YES if plain else WORTH_A_LOOK):
                said = f"I see {the(thing)} {below.word} {the(below.base)}, and am not sure whether that is {describe(anchor)}."
                raise Declined("ambiguous", said, (thing, below.base))
