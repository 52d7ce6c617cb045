"""Where one object has been over time: its track, its usual place, and how long it has stood where it is."""

import math
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from scene_reasoning.query.grounding.events import SAME_SPOT
from scene_reasoning.query.grounding.evidence import require_a_comparison
from scene_reasoning.query.grounding.selection import NO, YES, Selector
from scene_reasoning.query.operations.results import Result, coordinates, located, one, place
from scene_reasoning.query.operations.summary import source_of, target_of
from scene_reasoning.query.program import Condition, Declined, Program
from scene_reasoning.query.speech import be, duration, the
from scene_reasoning.scene.english import listed
from scene_reasoning.scene.records import SceneObject

_MOST_STAYS = 6
_MOST_STRAYS = 2


class Stay(NamedTuple):
    """A stretch of time at one place, by when the changes were noticed."""

    place: str
    """Empty while the object was away."""
    start: int
    end: int


def _stays(selector: Selector, thing: SceneObject) -> list[Stay]:
    """Those that overlap the selector's period, oldest first. Moves within one place do not end a stay."""
    history, period = selector.index.history.of(thing), selector.period
    unnamed = "somewhere I cannot name"
    first = place(selector, thing) or coordinates(thing)
    if history:
        first = (source_of(selector, thing, history[0]) or unnamed) if history[0].source else ""
    places = [first, *((target_of(selector, thing, event) or unnamed) if event.target else "" for event in history)]
    end = thing.last_seen if thing.state == "gone" and places[-1] else selector.index.calendar.now
    times = [thing.first_seen, *(event.change.latest for event in history), end]
    runs = [list(run) for _, run in groupby(map(Stay, places, times, times[1:]), key=lambda stay: stay.place)]
    stays = [Stay(run[0].place, run[0].start, run[-1].end) for run in runs]
    return [stay for stay in stays if stay.end >= period.start and stay.start <= period.end]


def _seen_stays(selector: Selector, program: Program) -> tuple[SceneObject, list[Stay]]:
    thing = one(selector, program.operands[0], with_gone=True)
    if not (stays := [stay for stay in _stays(selector, thing) if stay.place]):
        raise Declined("not_seen", f"I did not see {the(thing)} {selector.period.words}".strip() + ".", (thing,))
    return thing, stays


def track(selector: Selector, program: Program) -> Result:
    thing, stays = _seen_stays(selector, program)
    places = [where for where, _ in groupby(stay.place for stay in stays)]
    said = ", then ".join(places[-_MOST_STAYS:]) if len(places) > 1 else f"only {places[0]}"
    lately = "most recently, " * (len(places) > _MOST_STAYS)
    gone = " It is gone now." * (thing.state == "gone")
    return Result(listed(dict.fromkeys(places[-_MOST_STAYS:])), f"{lately}I saw {the(thing)} {said}.{gone}", [thing], 0.85)


def _usual_places(stays: list[Stay]) -> list[str]:
    """The place at which most time was spent, and its close rivals."""
    spent = Counter[str]()
    for stay in stays:
        spent[stay.place] += stay.end - stay.start + 1
    return [where for where, time in spent.most_common() if time > 0.8 * max(spent.values())]


def usual(selector: Selector, program: Program) -> Result:
    thing, stays = _seen_stays(selector, program)
    where, *rivals = _usual_places(stays)
    if rivals:
        raise Declined("ambiguous", f"I have seen {the(thing)} {where} and {rivals[0]} for about as long.", (thing,))
    now = "" if stays[-1].place == where and thing.state != "gone" else " It is not there now."
    return Result(where, f"I have mostly seen {the(thing)} {where}.{now}", [thing], 0.85)


def in_place(selector: Selector, program: Program) -> Result:
    """Whether things are where they have mostly been, or which are not."""
    things = program.operands[0]
    found = selector.referents(things) if things.noun else selector.matches(things)
    strays = {}
    for thing in (thing for thing, _ in found if selector.index.history.of(thing)):
        stays = [stay for stay in _stays(selector, thing) if stay.place]
        if stays and stays[-1].place not in (places := _usual_places(stays)):
            strays[thing] = f"{the(thing)} {be(thing)} {stays[-1].place}, but was mostly {places[0]}"
    selector.caveat("I go by where I have usually seen things.")
    asked = [thing for thing, _ in found if things.noun]
    if not strays:
        require_a_comparison(selector, asked)
    said = listed(list(strays.values())[:_MOST_STRAYS]) or (located(selector, asked[0]) if asked else "I see nothing out of place")
    if program.operation == "misplaced":
        return Result(listed(dict.fromkeys(thing.label for thing in strays)) or "nothing", said, list(strays), 0.7)
    answer = "yes" if bool(strays) == (program.operation == "out_of_place") else "no"
    return Result(answer, f"{answer}, {said}", list(strays) or asked, 0.7)


def how_long(selector: Selector, program: Program) -> Result:
    thing, now = one(selector, program.operands[0]), selector.index.calendar.now
    history = selector.index.history.of(thing)
    if len(program.operands) > 1:
        there = Condition("held", program.operands[1:])
        if (fit := selector.test(there, [thing])[0]) <= YES:
            raise Declined("not_seen" if fit < NO else "ambiguous", f"I do not see it there: {located(selector, thing)}.", (thing,))
        since = _stays(selector, thing)[-1].start
    else:
        since = max(
            (e.change.latest for e in history if not e.source or math.dist(e.source, thing.position) > SAME_SPOT), default=thing.first_seen
        )
    arrival = next((event.change for event in history if event.change.latest == since), None)
    where = f"{the(thing)} {'have' if be(thing) == 'are' else 'has'} been {place(selector, thing) or 'there'}"
    least = duration(now - since)
    if not arrival:
        return Result(f"at least {least}", f"{where} since I first saw it, so for at least {least}", [thing], 0.85)
    most = duration(now - arrival.earliest)
    span = (
        f"about {least}"
        if least == most
        else f"at most {most}"
        if now - since < (now - arrival.earliest) / 10
        else f"between {least} and {most}"
    )
    return Result(span, f"{where} for {span}", [thing], min(arrival.confidence, 0.85))
