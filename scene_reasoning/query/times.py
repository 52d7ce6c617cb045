"""Turns "since this morning" or "on your first visit" into times. Now is the snapshot's time, and days are the local clock's."""

import math
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from scene_reasoning.query.lexicon import number_in
from scene_reasoning.query.program import Declined, Time
from scene_reasoning.scene.english import singular
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Scene
from scene_reasoning.scene.times import read_interval

PAUSE = 10 * SECOND
"""A longer gap between snapshots starts a new visit."""
_UNWATCHED = 2 * 3600 * SECOND
_VISITS = frozenset({"visit", "round", "scan", "pass", "patrol", "snapshot", "look"})
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_BOUND = re.compile(r"(?:(since|after|before|until|till|by) |compared \w+ |than |as )?(.+)")


@dataclass(frozen=True)
class Period:
    """Changes found after `start` and by `end` fall in it. A question about how things stood is about `moment`."""

    start: float = -math.inf
    end: float = math.inf
    moment: int | None = None
    words: str = ""
    is_stretch: bool = False
    """It names more than one moment, as "yesterday evening" does. `moment` is then the last look in it."""


ALWAYS = Period()


class Calendar:
    """The times at which a scene was looked at, grouped into visits."""

    def __init__(self, scene: Scene) -> None:
        self.now = scene.snapshot.stamp
        self.steps = list(scene.steps) or [(scene.snapshot.start, self.now)]
        self._stamps = [stamp for _, stamp in self.steps]
        self.visits: list[tuple[int, int]] = []
        for start, end in self.steps:
            self.visits.append((self.visits.pop()[0] if self.visits and start - self.visits[-1][1] <= PAUSE else start, end))

    def stamps(self, start: float, end: float) -> list[int]:
        """Those of the snapshots from one time to another, both included."""
        return self._stamps[bisect_left(self._stamps, start) : bisect_right(self._stamps, end)]

    def look_before(self, time: int) -> int:
        """The stamp of the last snapshot before a time."""
        count = bisect_left(self._stamps, time)
        return self._stamps[count - 1] if count else time - 1

    def recent(self) -> Period:
        """What "What has changed?" is about."""
        return Period(self.visits[-2][1], words="since my last visit") if len(self.visits) > 1 else ALWAYS

    def _visit(self, index: int, since: bool, words: str) -> Period:
        # A camera that never pauses makes one long visit, so its snapshots stand in.
        visits = self.visits if len(self.visits) > 1 else self.steps
        if not -len(visits) <= index < len(visits):
            raise Declined("not_seen", "I have not looked that many times." if len(visits) > 1 else "I have only looked once so far.")
        start, end = visits[index]
        return Period(end, moment=end, words=f"since {words}") if since else Period(start - 1, end, end, f"on {words}")

    def period(self, time: Time, about_changes: bool) -> Period:
        words = [singular(word) for word in time.words.split()]
        since = about_changes and not {"since", "after", "compared", "from", "than", "as"}.isdisjoint(words)
        if time.kind == "first":
            return self._visit(0, about_changes, "my first visit")
        if time.kind == "last":
            return self._visit(-2, about_changes, "my last visit")
        if time.kind == "recent":
            return self.recent()
        if time.kind != "clock":
            return ALWAYS
        if not _VISITS.isdisjoint(words):
            order = [n for n, name in enumerate(_ORDINALS, 1) for word in words if word == name or re.fullmatch(rf"{n}(st|nd|rd|th)", word)]
            number = order[0] if order else number_in(words) or 1
            if "ago" in words or "last" in words:
                return self._visit(-number - 1, about_changes, f"visit {len(self.visits) - number}")
            return self._visit(number - 1, since, f"visit {number}")
        return self._by_clock(time.words, about_changes)

    def _by_clock(self, said: str, about_changes: bool) -> Period:
        bound, phrase = _BOUND.findall(said)[0]
        try:
            start, end, slack = read_interval(phrase, self.now, self.steps[0][0])
        except ValueError:
            hint = 'Try "an hour ago", "at 9:30" or "this morning".'
            raise Declined("not_understood", f'I did not understand the time "{said}". {hint}') from None
        if bound in ("before", "until", "till", "by"):
            limit = start if bound == "before" else end
            return Period(-math.inf, limit, self._last_by(limit), said, bound == "before")
        if start > self.now:
            raise Declined("not_seen", "That is later than my last look.")
        if bound or (about_changes and (start == end or phrase != said)):
            # A visit that began a little after a rounded time counts as that time.
            start = end if bound == "after" else start
            since = said if bound else f"since {phrase.removeprefix('at ')}"
            return Period(max(start, self._last_by(start + slack) or start) if slack else start, math.inf, self.now, since, True)
        if start == end:
            return Period(start, math.inf, self._last_by(start + slack), said)
        moment, following = self._last_by(end), self.stamps(end, math.inf)[:1]
        if about_changes and moment and following and end - moment > max((end - start) / 2, _UNWATCHED):
            # Most of the period went unwatched, as a night does, so its changes were noticed at the next look.
            end = next(last for _, last in self.visits if last >= following[0])
        return Period(start, end if end < self.now else math.inf, moment, said, phrase == said)

    def _last_by(self, time: float) -> int | None:
        """The stamp of the last snapshot that had begun by a time."""
        count = bisect_right(self.steps, time, key=lambda step: step[0])
        return self._stamps[count - 1] if count else None
