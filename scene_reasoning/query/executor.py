"""Runs a program on a scene. It needs neither a parser nor a model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from scene_reasoning.query.grounding.graph import Index, Room
from scene_reasoning.query.grounding.nouns import Encoder
from scene_reasoning.query.grounding.selection import YES, Selector
from scene_reasoning.query.operations import changes, comparing, counting, describing, identifying, summary
from scene_reasoning.query.operations.results import Result
from scene_reasoning.query.program import EVENTS, Declined, Program
from scene_reasoning.query.speech import ago, clock, sentence
from scene_reasoning.query.times import ALWAYS, Period
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Answer, Scene, Summary
from scene_reasoning.scene.vocabulary import Vocabulary

OPERATIONS: dict[str, Callable[[Selector, Program], Result]] = {
    "exist": counting.exist,
    **dict.fromkeys(("count", "parity"), counting.count),
    **dict.fromkeys(("more", "fewer", "equal", "at_least", "most"), counting.compare_counts),
    **dict.fromkeys(("color", "material", "shape"), describing.attribute),
    **dict.fromkeys(("size", "height", "width", "depth", "length", "elevation"), describing.measure),
    "where": describing.where,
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
}
OLD = 600 * SECOND
"""An answer that rests on a sighting older than this says so."""
_MOST_MOMENTS = 8
_TIMELESS = ("where", "color", "material", "shape", "size", "height", "width", "depth", "length", "last_seen")
"""A vague past ("what color was it?") does not move these back in time."""


def _moments(index: Index, program: Program) -> Iterator[int]:
    """What "before" may mean, latest first: just before each change to the things asked about."""
    fits, seen = index.nouns.fits(program.operands[0].noun), set()
    for change in reversed(index.history.changes):
        if change.snapshot not in seen and max(fits.get(change.object, 0), fits.get(change.old_object or -1, 0)) > YES:
            seen.add(change.snapshot)
            yield max((stamp for _, stamp in index.calendar.steps if stamp < change.latest), default=change.latest - 1)
            if len(seen) == _MOST_MOMENTS:
                return


def _answer(index: Index, program: Program, room: Room, period: Period) -> Answer:
    selector, now = Selector(index, room, period), index.scene.snapshot.stamp
    try:
        found = OPERATIONS[program.operation](selector, program)
    except Declined as declined:
        return Answer("", declined.status, None, declined.sentence, declined.objects)
    said = [sentence(found.sentence), *selector.notes]
    if selector.used_sides:
        said.append("Sides are as seen from where I last stood.")
    present = [thing for thing in found.objects if thing.state != "gone" and thing is not index.robot]
    if room.moment is not None:
        said.append(f"That was at {clock(room.moment, now)}.")
    elif present and program.operation != "last_seen":
        oldest = min(present, key=lambda thing: thing.last_seen)
        if now - oldest.last_seen > OLD or (oldest.state == "unconfirmed" and now > oldest.last_seen):
            said.append(f"I last saw the {oldest.label} {ago(now - oldest.last_seen)}.")
    objects = tuple({thing.id: thing for thing in found.objects if thing is not index.robot}.values())
    return Answer("", "answered", found.answer, " ".join(said), objects, float(found.confidence * selector.certainty))


def _in_a_vague_past(index: Index, program: Program) -> Answer:
    present = _answer(index, program, index.now, ALWAYS)
    yes_or_no = program.operation in ("exist", "verify")
    if yes_or_no and present.answer == "yes" and program.time and program.time.kind == "ever":
        return present
    if yes_or_no and program.time and program.time.kind == "always":
        answers = chain([present], (_answer(index, program, index.at(moment), ALWAYS) for moment in _moments(index, program)))
        return next((answer for answer in answers if answer.answer != "yes"), present)
    first = None
    for moment in _moments(index, program):
        answer = _answer(index, program, index.at(moment), ALWAYS)
        if answer.status == "answered" and (answer.answer == "yes" if yes_or_no else answer.answer != present.answer):
            return answer
        first = first or answer
    return first or present


def _run(index: Index, program: Program) -> Answer:
    stated = [*program.tests, *(condition for things in program.operands for condition in things.conditions)]
    about_changes = program.operation in ("changes", "when", "times") or any(condition.kind in EVENTS for condition in stated)
    time = program.time
    if time and time.kind in ("before", "was", "ever", "always", "seen") and not about_changes:
        if program.operation in _TIMELESS or time.kind == "seen":
            return _answer(index, program, index.now, ALWAYS)
        return _in_a_vague_past(index, program)
    period = index.calendar.period(time, about_changes) if time else ALWAYS
    if about_changes and not time and not program.operands[0].noun and program.operation in ("exist", "count", "changes", "verify"):
        period = index.calendar.recent()
    if about_changes or not time or time.kind == "recent":
        return _answer(index, program, index.now, period)
    if period.moment is None:
        raise Declined("not_seen", f"I had not looked yet. My memory begins at {clock(index.calendar.visits[0][0], index.calendar.now)}.")
    return _answer(index, program, index.at(period.moment), period)


class Executor:
    """Any thread may use it."""

    def __init__(self, vocabulary: Vocabulary, encoder: Encoder | None = None) -> None:
        """Without an encoder, a noun outside the vocabulary matches only by its words."""
        self._index = lru_cache(maxsize=4)(lambda scene: Index(scene, vocabulary, encoder))

    def run(self, program: Program, scene: Scene) -> Answer:
        """The answer's `question` is the program in writing."""
        try:
            answer = _run(self._index(scene), program)
        except Declined as declined:
            answer = Answer("", declined.status, None, declined.sentence, declined.objects)
        return replace(answer, question=str(program), as_of=scene.snapshot.id)

    def summary(self, scene: Scene, since: int | None = None) -> Summary:
        """The net change after a time, or over the whole history."""
        index = self._index(scene)
        return summary.summarize(Selector(index, index.now, ALWAYS if since is None else Period(since)))
