"""Turns "since this morning" or "on your first visit" into times. Now is the snapshot's time, and days are the local clock's."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from scene_reasoning.query.lexicon import number_in
from scene_reasoning.query.program import Declined, Time
from scene_reasoning.scene.english import singular
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Scene

PAUSE = 10 * SECOND
"""A longer gap between snapshots starts a new visit."""
_UNITS = {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600, "day": 86400, "week": 604800, "month": 2592000}
_VISITS = frozenset({"visit", "round", "scan", "pass", "patrol", "snapshot", "look"})
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOURS = {
    "morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "tonight": (18, 24), "night": (-6, 6), "overnight": (-6, 6),
    "breakfast": (8, 8), "noon": (12, 12), "midday": (12, 12), "lunch": (12, 12), "lunchtime": (12, 12),
    "dinner": (19, 19), "midnight": (0, 0),
}  # fmt: skip
_CLOCK = re.compile(r"\b([01]?\d|2[0-3])(?:[:.]([0-5]\d))? ?(am|pm|o'clock|oclock)?\b")


@dataclass(frozen=True)
class Period:
    """Changes found after `start` and by `end` fall in it. A question about how things stood is about `moment`."""

    start: float = -math.inf
    end: float = math.inf
    moment: int | None = None
    words: str = ""


ALWAYS = Period()


class Calendar:
    def __init__(self, scene: Scene) -> None:
        self.now = scene.snapshot.stamp
        self.steps = scene.steps or [(scene.snapshot.start, self.now)]
        self.visits: list[tuple[int, int]] = []
        for start, end in self.steps:
            self.visits.append((self.visits.pop()[0] if self.visits and start - self.visits[-1][1] <= PAUSE else start, end))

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

    def _at(self, start: float, end: float, slack: float, words: str) -> Period:
        """`slack` lets a visit that began a little after a rounded time count as that time."""
        seen = [stamp for began, stamp in self.steps if began <= start + slack] or [
            stamp for _, stamp in self.steps if stamp <= end < math.inf
        ][:1]
        return Period(max([start, *seen[-1:]]) if end == math.inf else start, end, seen[-1] if seen else None, words)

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
        return self._by_clock(words, since, time.words)

    def _by_clock(self, words: Sequence[str], since: bool, said: str) -> Period:
        unit = next((_UNITS[word] for word in words if word in _UNITS), None)
        if unit and "yesterday" not in words:
            count = number_in(words) or (0.5 if "half" in words else 2 if "couple" in words else 3 if "few" in words else 1)
            span = min(count, 10**6) * unit * SECOND
            return self._at(self.now - span, math.inf, 0.05 * span, said)
        now = datetime.fromtimestamp(self.now / SECOND).astimezone()
        back = [(now.weekday() - _DAYS.index(word)) % 7 or 7 for word in words if word in _DAYS]
        days = back[0] if back else ("yesterday" in words) * (1 + ("before" in words))
        hours: tuple[float, float] | None = next((_HOURS[word] for word in words if word in _HOURS), None)
        if clock := _CLOCK.search(" ".join(str(number_in([word]) or word) for word in words)):
            hour = int(clock[1]) + int(clock[2] or 0) / 60
            later = clock[3] == "pm" or (clock[3] != "am" and hour < 12 and (hours[0] >= 12 if hours else hour + 12 <= now.hour))
            hours = (hour % 12 + 12 * later,) * 2 if hour < 13 and (later or clock[3] == "am") else (hour, hour)
        if hours is None and not days and "today" not in words:
            raise Declined("not_understood", f'I did not understand the time "{said}". Try "an hour ago", "at 9:30" or "this morning".')
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days)
        first, last = (midnight + timedelta(hours=hour) for hour in hours or (0, 24))
        if first > now:
            first, last = first - timedelta(days=1), last - timedelta(days=1)
        start, end = first.timestamp() * SECOND, last.timestamp() * SECOND
        if since or start == end:
            return self._at(start, math.inf, 60 * SECOND * (start == end), said)
        within = [stamp for _, stamp in self.steps if start <= stamp <= end]
        return Period(start, end, within[0] if within else self._at(start, end, 0, said).moment, said)
