from datetime import datetime

import pytest

from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.times import read_interval, read_stamp


def stamp(text):
    return int(datetime.fromisoformat(f"2026-{text}").timestamp()) * SECOND


NOW = stamp("03-04 14:30")


@pytest.mark.parametrize(
    ("said", "start", "end"),
    [
        ("in the last 1.5 hours", "03-04 13:00", "03-04 14:30"),
        ("the past half hour", "03-04 14:00", "03-04 14:30"),
        ("an hour and a half ago", "03-04 13:00", None),
        ("two and a half hours ago", "03-04 12:00", None),
        ("forty-five minutes ago", "03-04 13:45", None),
        ("a quarter of an hour ago", "03-04 14:15", None),
        ("1 hour 20 minutes ago", "03-04 13:10", None),
        ("march 3", "03-03 00:00", "03-04 00:00"),
        ("on the 2nd", "03-02 00:00", "03-03 00:00"),
        ("on march 3 at 9:15", "03-03 09:15", None),
        ("on monday", "03-02 00:00", "03-03 00:00"),
        ("last week", "02-23 00:00", "03-02 00:00"),
        ("at half past nine", "03-04 09:30", None),
        ("at quarter to ten", "03-04 09:45", None),
        ("ten past two", "03-04 14:10", None),
        ("eight thirty", "03-04 08:30", None),
        ("at 9.30 p.m.", "03-03 21:30", None),
        ("at three o'clock", "03-04 03:00", None),
        ("at 02:00", "03-04 02:00", None),
        ("at noon", "03-04 12:00", None),
        ("yesterday at 4", "03-03 16:00", None),
        ("at 9 last night", "03-03 21:00", None),
        ("at 2 last night", "03-04 02:00", None),
        ("yesterday evening", "03-03 18:00", "03-04 00:00"),
        ("overnight", "03-03 18:00", "03-04 06:00"),
        ("this morning", "03-04 00:00", "03-04 12:00"),
        ("between 9 and 11", "03-04 09:00", "03-04 11:00"),
        ("from 10 to 1 pm", "03-04 10:00", "03-04 13:00"),
        ("between 9 and 11 yesterday", "03-03 09:00", "03-03 11:00"),
        ("between 2 and 3 hours ago", "03-04 11:30", "03-04 12:30"),
    ],
)
def test_times_as_people_say_them(said, start, end):
    assert read_interval(said, NOW)[:2] == (stamp(start), stamp(end or start))


def test_an_hour_is_taken_in_the_part_of_the_day_that_the_memory_covers():
    after_midnight, began = stamp("03-04 00:13"), stamp("03-03 19:13")
    assert {read_interval(said, after_midnight, began).start for said in ("half past nine", "yesterday at 9:30")} == {stamp("03-03 21:30")}


@pytest.mark.parametrize("said", ["", "teatime", "at 25:61", "february 30", "yesterday with bob", "9" * 12 + " weeks ago", "a " * 500])
def test_what_is_not_wholly_a_time_is_refused(said):
    with pytest.raises(ValueError, match="is not a time"):
        read_interval(said, NOW)


def test_stamps():
    assert [read_stamp(text, NOW) for text in ("10m", "1.5h", "1d")] == [NOW - seconds * SECOND for seconds in (600, 5400, 86400)]
    assert [read_stamp(text) for text in ("12.5", "1970-01-01T00:01Z")] == [12.5 * SECOND, 60 * SECOND]
    assert read_stamp("2h", 60 * SECOND) == -7140 * SECOND
    with pytest.raises(ValueError, match="neither seconds nor a date"):
        read_stamp("yesterday")
