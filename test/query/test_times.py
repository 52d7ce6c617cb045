from dataclasses import replace
from datetime import datetime

import pytest
from study import VISITS, scene_of

from scene_reasoning.query.program import Declined, Time
from scene_reasoning.query.times import Calendar
from scene_reasoning.scene.frame import SECOND

CALENDAR = Calendar(scene_of([]))


@pytest.mark.parametrize(
    ("words", "visit"),
    [
        ("an hour ago", 3), ("two hours ago", 2), ("forty-five minutes ago", 3), ("a couple of hours ago", 2), ("half an hour ago", 3),
        ("at noon", 1), ("at 12:30", 2), ("at 1:45 pm", 3), ("at 2 o'clock", 3), ("at one", 2), ("this morning", 1), ("this afternoon", 4),
        ("on your second visit", 2), ("on visit 3", 3), ("two visits ago", 2), ("yesterday", None), ("last night", None),
        ("on monday", None),
    ],
)  # fmt: skip
def test_a_moment_is_the_end_of_a_visit(words, visit):
    assert CALENDAR.period(Time("clock", words), False).moment == (visit and VISITS[visit - 1][1])


@pytest.mark.parametrize(
    ("words", "visits"),
    [
        ("since this morning", [1, 2, 3, 4]), ("this morning", [1]), ("since noon", [2, 3, 4]), ("in the last hour", [4]),
        ("yesterday", []), ("since yesterday", [1, 2, 3, 4]), ("on visit 2", [2]),
        ("between 12:15 and 1:20", [2]), ("since visit 2", [3, 4]),
    ],
)  # fmt: skip
def test_a_period_holds_the_changes_found_on_these_visits(words, visits):
    period = CALENDAR.period(Time("clock", words), True)
    assert [n for n, (_, end) in enumerate(VISITS, 1) if period.start < end <= period.end] == visits


def test_a_time_of_day_that_is_still_to_come_was_yesterday():
    start = CALENDAR.period(Time("clock", "since 9 pm"), True).start
    assert datetime.fromtimestamp(start / SECOND) == datetime(2026, 3, 3, 21)


def test_snapshots_without_a_pause_are_one_visit():
    steps = [(t * SECOND, (t + 9) * SECOND) for t in (0, 10, 20, 600, 610)]
    calendar = Calendar(replace(scene_of([]), steps=steps))
    assert calendar.period(Time("last"), False).moment == 29 * SECOND


@pytest.mark.parametrize(("time", "status"), [(Time("clock", "on visit 9"), "not_seen"), (Time("clock", "at teatime"), "not_understood")])
def test_a_time_that_cannot_be_placed_is_declined(time, status):
    with pytest.raises(Declined) as raised:
        CALENDAR.period(time, False)
    assert raised.value.status == status
