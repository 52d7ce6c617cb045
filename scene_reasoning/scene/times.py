"""Reads times as people write and say them. Questions, `--since` and truth files all use this one reading.

dateparser reads dates, weekdays and spans. This module first turns spoken forms ("half past nine") into written ones, and afterwards
picks the latest occurrence that is already past. Days and hours are the computer's local ones. Stamps are nanoseconds.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from scene_reasoning.scene.english import NUMBERS
from scene_reasoning.scene.frame import SECOND

_LONGEST = 200
_YEAR_2286 = 1e10
_PARTS_OF_DAY = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "tonight": (18, 30), "night": (18, 30)}
"""Hours from the midnight that begins their day."""
_MEALS = {"breakfast": "8 am", "lunch": "12 pm", "noon": "12 pm", "midday": "12 pm", "dinner": "7 pm", "midnight": "12 am"}
UNIT = r"(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|months?|years?)"
_SPOKEN = (
    (r"\b([ap]) ?\. ?m\b(?: ?\.)?", r"\1m"),
    (r"\b([2-5])0[ -]([1-9])\b(?![:.\d])", r"\1\2"),
    (r"\b(?:about|around|roughly|approximately|just|earlier(?= t))\b", ""),
    (r"\b(breakfast|lunch|dinner) ?time\b", r"\1"),
    (r"\b(?:12 )?(" + "|".join(_MEALS) + r")\b", lambda m: _MEALS[m[1]]),
    (r"\b(?:overnight|last night|(?:during|in|over|through) the night)\b", "night"),
    (r"\b(?:a )?couple(?: of)?\b", "2"),
    (r"\b(?:a )?few\b", "3"),
    (r"\ba fortnight\b", "2 weeks"),
    (r"\b(?:(\d) quarters|(?:a )?quarter) of an hour\b", lambda m: f"{15 * int(m[1] or 1)} minutes"),
    (rf"\ban? (?={UNIT})", "1 "),
    (rf"\b(?:(\d+) )?({UNIT}) and a half\b", lambda m: f"{m[1] or 1}.5 {m[2]}"),
    (r"\b(\d+) and a half\b", r"\1.5"),
    (rf"\b(?:a )?half[ -](?:1 )?(?={UNIT})", "0.5 "),
    (r"\bhalf(?: past)? (\d+)", r"\1:30"),
    (r"\b(?:a )?quarter (?=past|to|after)", "15 "),
    (r"\b([1-5]?\d)(?: minutes)? (?:past|after) (\d\d?)\b", lambda m: f"{m[2]}:{int(m[1]):02}"),
    (r"(?<!from )(?<![:.])\b(5|10|15|20|25)(?: minutes)? to (\d\d?)\b(?![:.])", lambda m: f"{int(m[2]) - 1 or 12}:{60 - int(m[1])}"),
    (rf"(?<![\d:.-])(\d\d?)[ .]([0-5]\d)\b(?! ?{UNIT}|[:.\d])", r"\1:\2"),
    (r"\b(\d\d?) ?o'? ?clock\b", r"at \1"),
)
_CLOCK = re.compile(r"(?:(?:\b(?:at )+|^)(?=\d\d?$)|\b(?:at )*(?=\d\d?(?::\d\d| ?[ap]m\b)))(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?([ap]m)?")
"""A time of day. A bare hour must stand alone or follow "at"."""


class Interval(NamedTuple):
    """A stretch of time. An instant has equal ends."""

    start: int
    end: int
    slack: int = 0
    """How far off an instant may be, since people round."""


def read_stamp(text: str, now: int | None = None, first: int = 0) -> int:
    """A stamp from seconds or an ISO date, and, if `now` is given, from the start of anything that `read_interval` reads."""
    text = text.strip()
    if re.fullmatch(r"\d+\.?\d*|\.\d+", text):
        if float(text) >= _YEAR_2286:
            raise ValueError(f"{text} is too large. Give seconds, not milliseconds or nanoseconds")
        return round(float(text) * SECOND)
    with suppress(ValueError, OverflowError):
        return _stamp(datetime.fromisoformat(text.upper().replace("Z", "+00:00")))
    if now is None:
        raise ValueError(f"'{text}' is neither seconds nor a date")
    return read_interval(text.removeprefix("since "), now, first).start


def read_interval(text: str, now: int, first: int = 0) -> Interval:
    """The time that a phrase names, such as "at 9:30", "March 3", "the last 1.5 hours" or "between 9 and 11".

    `first` is when the memory begins, which decides between morning and evening. Raises ValueError unless every word is understood.
    """
    try:
        if len(text) > _LONGEST:
            raise ValueError
        return _interval(_written(text), datetime.fromtimestamp(now / SECOND), first)
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"'{text[:_LONGEST]}' is not a time") from None


def _stamp(time: datetime) -> int:
    return round(time.timestamp() * 1e6) * 1000


def _written(text: str) -> str:
    text = re.sub(r"[a-z]+", lambda word: str(NUMBERS.get(word[0], word[0])), text.lower())
    for pattern, replacement in _SPOKEN:
        text = " ".join(re.sub(pattern, replacement, text).split())
    return text


def _interval(text: str, now: datetime, first: int) -> Interval:
    if ends := re.fullmatch(r"(.*?) ?\b(?:between (.+?) and|from (.+?) (?:to|until|till)) (.+)", text):
        end = _interval(f"{ends[1]} at {ends[4]}" if ends[1] else ends[4], now, first)
        opening = ends[2] or ends[3]
        if opening.isdecimal() and (span := re.search(rf" {UNIT} ago$", text)):
            opening += span[0]
        # A time of day begins the range at its last occurrence before the range's end.
        base = datetime.fromtimestamp(end.end / SECOND - 1) if _CLOCK.fullmatch(opening) else now
        start = _interval(opening, base, first)
        return Interval(min(start.start, end.start), max(start.end, end.end))
    if span := re.fullmatch(rf"(?:(?:in|over|during|within|for|of) )?(?:the )?(last|past) ([\d.]+ )?({UNIT}.*)", text):
        # "Last week" is the calendar's, and "the last week" is seven days.
        calendar = text in ("last week", "last month", "last year")
        if not calendar:
            return Interval(_point(f"{span[2] or '1 '}{span[3]} ago", now, first).start, _stamp(now))
    return _point(text, now, first)


def _point(text: str, now: datetime, first: int) -> Interval:
    """One day, part of a day, time of day or span before now."""
    part = next((word for word in text.split() if word in _PARTS_OF_DAY), "")
    rest = re.sub(rf"\b(?:(?:in|during|of) )?(?:the |this )?{part}\b", "", text).strip() if part else text
    rest = re.sub(r"^(?:at )?(\d\d?) (yesterday|today|on .*)$", r"\2 at \1", rest)
    clock = _CLOCK.search(rest)
    rest = re.sub(r"^(?:on|in|during|of|for|at)\b", "", _CLOCK.sub("", rest, 1).strip()).strip()
    if not clock and not part:
        return _dated(rest, now)
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    days = [datetime.fromtimestamp(_dated(rest, now).start / SECOND)] if rest else [today - timedelta(back) for back in (2, 1, 0)]
    low, high = _PARTS_OF_DAY.get(part, (0, 24))
    midnights = [day.replace(hour=0, minute=0, second=0, microsecond=0) for day in days]
    if not clock:
        parts = [(midnight + timedelta(hours=low), midnight + timedelta(hours=high)) for midnight in midnights]
        begun = [(start, end) for start, end in parts if start <= now] or parts
        return Interval(*map(_stamp, begun[-1]))
    hours, minutes, seconds, half = clock.groups()
    hour = int(hours)
    if hour > (12 if half else 23) or int(minutes or 0) > 59 or int(seconds or 0) > 59:
        raise ValueError
    twelve_hour = 0 < hour <= 12 and not hours.startswith("0")
    options = [hour % 12 + 12 * (half == "pm")] if half else [hour % 12, hour % 12 + 12] if twelve_hour else [hour]
    times = [
        midnight + timedelta(hours=one, minutes=int(minutes or 0), seconds=int(seconds or 0))
        for midnight in midnights
        for one in sorted([*options, *(one + 24 for one in options)])
        if low <= one < high
    ]
    past = [time for time in times if time <= now] or times[:1]
    if rest:
        # On a named day, the hour that the memory covers wins, and then the one in working hours.
        past.sort(key=lambda time: (_stamp(time) >= first, 7 <= time.hour < 19))
    if not past:
        raise ValueError
    return Interval(_stamp(past[-1]), _stamp(past[-1]), 60 * SECOND)


def _dated(text: str, now: datetime) -> Interval:
    """A span before now, or a whole day, week, month or year."""
    from dateparser.date import DateDataParser

    if span := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([smhd])", text):
        text = f"{span[1]} {dict(zip('smhd', ('seconds', 'minutes', 'hours', 'days'), strict=True))[span[2]]} ago"
    if day := re.fullmatch(r"the (\d\d?)(?:st|nd|rd|th)", text):
        month = now if int(day[1]) <= now.day else now.replace(day=1) - timedelta(1)
        text = f"{month:%Y-%m}-{int(day[1]):02}"
    text = re.sub(rf"({UNIT}) (?:back|earlier)$", r"\1 ago", text)
    # Relative spans are counted in UTC, so that a change of the clocks does not stretch them.
    elapsed = bool(re.search(rf"\d ?(?:{UNIT}|[smhd]\b)", text))
    base = datetime(1970, 1, 1) + timedelta(seconds=now.timestamp()) if elapsed else now
    settings = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "past", "TIMEZONE": "UTC"}
    found = DateDataParser(languages=["en"], settings=settings).get_date_data(text) if text.strip("0123456789. ") else None
    if not found or not found.date_obj:
        raise ValueError
    time = found.date_obj.replace(tzinfo=None)
    if elapsed:
        span_length = round((base - time).total_seconds() * SECOND)
        return Interval(_stamp(now) - span_length, _stamp(now) - span_length, span_length // 20)
    start = time.replace(hour=0, minute=0, second=0, microsecond=0)
    if found.period == "week":
        start -= timedelta(start.weekday())
        end = start + timedelta(7)
    elif found.period == "month":
        start = start.replace(day=1)
        end = (start + timedelta(32)).replace(day=1)
    elif found.period == "year":
        start = start.replace(month=1, day=1)
        end = start.replace(year=start.year + 1)
    else:
        end = start + timedelta(1)
    return Interval(_stamp(start), _stamp(end))
