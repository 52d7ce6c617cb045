"""Runs a program on a scene. It needs neither a parser nor a model."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from scene_reasoning.query.grounding.graph import Index, Room
from scene_reasoning.query.grounding.nouns import Encoder
from scene_reasoning.query.grounding.selection import OLD, YES, Selector
from scene_reasoning.query.operations import changes, clearance, comparing, counting, describing, identifying, summary, whereabouts
from scene_reasoning.query.operations.results import Result
from scene_reasoning.query.program import Declined, Program, Things
from scene_reasoning.query.speech import MOST_OFFERED, ago, clock, inventory, sentence
from scene_reasoning.query.times import ALWAYS, Period
from scene_reasoning.scene.english import listed
from scene_reasoning.scene.records import Answer, Scene, Summary
from scene_reasoning.scene.vocabulary import Vocabulary

OPERATIONS: dict[str, Callable[[Selector, Program], Result]] = {
    "exist": counting.exist,
    "none": counting.none,
    **dict.fromkeys(("count", "parity"), counting.count),
    **dict.fromkeys(("more", "fewer", "equal", "at_least", "most"), counting.compare_counts),
    **dict.fromkeys(("color", "material", "shape"), describing.attribute),
    **dict.fromkeys(("size", "height", "width", "depth", "length", "elevation"), describing.measure),
    "where": describing.where,
    "describe": describing.portrait,
    "find": identifying.find,
    "distance": describing.distance,
    "direction": describing.direction,
    **dict.fromkeys(("identify", "list"), identifying.identify),
    "verify": comparing.verify,
    "choose": comparing.choose,
    "pick": comparing.pick,
    "outdo": comparing.outdo,
    "prefer": comparing.prefer,
    "changes": changes.changes,
    "when": changes.when,
    "times": changes.times,
    "last_seen": changes.last_seen,
    "first_seen": changes.first_seen,
    "last_look": changes.last_look,
    "busiest": changes.busiest,
    "track": whereabouts.track,
    "usual": whereabouts.usual,
    "duration": whereabouts.how_long,
    **dict.fromkeys(("in_place", "out_of_place", "misplaced"), whereabouts.in_place),
    "errand": describing.errand,
    "fit": clearance.fit,
    "space": clearance.find_space,
    "passage": clearance.passage,
}
_MOST_MOMENTS = 8
_YES_OR_NO = ("exist", "verify")
_OF_COUNTS = ("more", "fewer", "equal")
_TIMELESS = ("where", "color", "material", "shape", "size", "height", "width", "depth", "length", "last_seen")
"""A vague past ("what color was it?") does not move these back in time."""


class Attempt(NamedTuple):
    """An answer, and the description that it asks "Which one?" about, if it does."""

    answer: Answer
    unclear: Things | None = None


def _declined(declined: Declined) -> Attempt:
    objects = tuple(thing for thing in declined.objects if thing.id >= 0)
    return Attempt(Answer("", declined.status, None, sentence(declined.sentence), objects), declined.unclear)


def _moments(index: Index, program: Program, period: Period = ALWAYS) -> list[int]:
    """The looks in a period that came just before a change to the things asked about, latest first."""
    things, found = program.operands[0], dict[int, None]()
    fits = dict.fromkeys(things.ids, 1.0) or index.nouns.fits(things.noun)
    for change in reversed(index.history.changes):
        if change.latest <= period.end and max(fits.get(change.object, 0), fits.get(change.old_object or -1, 0)) > YES:
            moment = index.calendar.look_before(change.latest)
            if moment < period.start or len(found) == _MOST_MOMENTS:
                break
            found[moment] = None
    # What went without a caption was last there when it was last seen.
    silent = [thing.last_seen for thing in index.scene.gone if fits.get(thing.id, 0) > YES and not index.history.of(thing, kind="removed")]
    return sorted({*found, *(moment for moment in silent if period.start <= moment <= period.end)}, reverse=True)[:_MOST_MOMENTS]


def _attempt(index: Index, program: Program, room: Room, period: Period) -> Attempt:
    selector, now = Selector(index, room, period), index.scene.snapshot.stamp
    try:
        found = OPERATIONS[program.operation](selector, program)
    except Declined as declined:
        return _declined(declined)
    selector.own_up_to_strange_words(program, found.sentence)
    said = [sentence(found.sentence), *selector.notes]
    if selector.used_sides:
        said.append("Sides are as seen from where I last stood.")
    # The robot and the zones have negative ids.
    objects = {thing.id: thing for thing in (*found.objects, *found.landmarks) if thing.id >= 0}
    landmarks = tuple(objects.keys() - {thing.id for thing in found.objects})
    present = [thing for thing in objects.values() if thing.state != "gone"]
    if room.moment is not None:
        said.append(f"That was at {clock(room.moment, now)}.")
    elif 0 < len(present) <= MOST_OFFERED and program.operation != "last_seen":
        oldest = min(present, key=lambda thing: thing.last_seen)
        if now - oldest.last_seen > OLD or (oldest.state == "unconfirmed" and now > oldest.last_seen):
            said.append(f"I last saw the {oldest.label} {ago(now - oldest.last_seen)}.")
            selector.certainty *= 0.85
    elif present and (age := now - min(thing.last_seen for thing in present)) > OLD and program.operation != "last_seen":
        said.append(f"Some of them I last saw {ago(age)}.")
    confidence = float(min(found.confidence * selector.certainty, selector.ceiling))
    return Attempt(Answer("", "answered", found.answer, " ".join(said), tuple(objects.values()), confidence, landmarks=landmarks))


def _in_a_vague_past(index: Index, program: Program) -> Attempt:
    present = _attempt(index, program, index.now, ALWAYS)
    earlier = (_attempt(index, program, index.at(moment), ALWAYS) for moment in _moments(index, program))
    yes_or_no, kind = program.operation in _YES_OR_NO, program.time and program.time.kind
    if yes_or_no and kind == "ever" and present.answer.answer == "yes":
        return present
    if yes_or_no and kind == "always":
        return next((one for one in chain([present], earlier) if one.answer.answer != "yes"), present)
    first = None
    for one in earlier:
        if one.answer.status == "answered" and (one.answer.answer == "yes" if yes_or_no else one.answer.answer != present.answer.answer):
            return one
        first = first or one
    return first or present


def _over_a_stretch(index: Index, program: Program, period: Period, last: int) -> Attempt:
    """How things stood "yesterday evening", which may be in several ways."""
    moments = dict.fromkeys([last, *_moments(index, program, period)])
    each = [_attempt(index, program, index.at(moment), period) for moment in moments]
    answered = [one for one in each if one.answer.status == "answered"]
    if len({one.answer.answer for one in each}) == 1 or (period.start == ALWAYS.start and program.operation not in _YES_OR_NO):
        return each[0]
    if program.operation == "where":
        return _attempt(index, replace(program, operation="track"), index.now, period)
    if program.operation in _YES_OR_NO and not period.words.startswith("since"):
        return next((one for one in answered if one.answer.answer == "yes"), next(one for one in each if one.answer.answer != "no"))
    if program.operation in ("identify", "list"):
        things = list({thing.id: thing for one in answered for thing in one.answer.objects}.values())
        answer, said = listed(dict.fromkeys(thing.label for thing in things)), f"At one time or another, I saw {inventory(things)} there."
        return Attempt(replace(answered[0].answer, answer=answer, sentence=said, objects=tuple(things)))
    return _declined(Declined("ambiguous", f"That changed in that time. {answered[0].answer.sentence}", answered[0].answer.objects))


def _run(index: Index, program: Program) -> Attempt:
    about_changes, time = program.is_about_changes, program.time
    if time and time.kind in ("before", "was", "ever", "always", "seen") and not about_changes:
        if program.operation in _TIMELESS or time.kind == "seen":
            return _attempt(index, program, index.now, ALWAYS)
        return _in_a_vague_past(index, program)
    period = index.calendar.period(time, about_changes) if time else ALWAYS
    if about_changes and not time and not program.operands[0].noun and program.operation in ("exist", "count", "changes", "verify"):
        period = index.calendar.recent()
    if about_changes or not time or time.kind == "recent":
        return _attempt(index, program, index.now, period)
    if period.moment is None:
        raise Declined("not_seen", f"I had not looked yet. My memory begins at {clock(index.calendar.visits[0][0], index.calendar.now)}.")
    if period.is_stretch and program.operation not in _OF_COUNTS:
        return _over_a_stretch(index, program, period, period.moment)
    return _attempt(index, program, index.at(period.moment), period)


class Executor:
    """Runs programs, and keeps what it has worked out about the latest few scenes. Any thread may use it."""

    def __init__(self, vocabulary: Vocabulary, encoder: Encoder | None = None) -> None:
        """Without an encoder, a noun outside the vocabulary matches only by its words."""
        self._index = lru_cache(maxsize=4)(lambda scene: Index(scene, vocabulary, encoder))

    def run(self, program: Program, scene: Scene) -> Answer:
        """The answer's `question` is the program in writing."""
        return self.attempt(program, scene).answer

    def attempt(self, program: Program, scene: Scene) -> Attempt:
        try:
            answer, unclear = _run(self._index(scene), program)
        except Declined as declined:
            answer, unclear = _declined(declined)
        return Attempt(replace(answer, question=str(program), as_of=scene.snapshot.id), unclear)

    def summary(self, scene: Scene, since: int | None = None) -> Summary:
        """The net change after a time, or over the whole history."""
        index = self._index(scene)
        return summary.summarize(Selector(index, index.now, ALWAYS if since is None else Period(since)))
