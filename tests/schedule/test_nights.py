import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from nightfold.errors import BadInput
from nightfold.schedule.hours import is_working, next_start
from nightfold.schedule.nights import night_of
from nightfold.settings import Hours

at = datetime.fromisoformat
BERLIN = Hours("Europe/Berlin")
LATE = Hours("Europe/Berlin", ("daily",), "22:00", "06:00")
SMALL_HOURS = Hours("Europe/Berlin", ("daily",), "02:30", "10:00")


@pytest.mark.parametrize(
    ("hours", "moment", "night"),
    [
        (BERLIN, "2026-06-02T09:00+02:00", "2026-06-02"),
        (BERLIN, "2026-06-02T08:59+02:00", "2026-06-01"),
        # A weekend on which the clocks go forward, and one on which they go back.
        (BERLIN, "2026-03-28T12:00Z", "2026-03-27"),
        (BERLIN, "2026-03-30T06:59Z", "2026-03-27"),
        (BERLIN, "2026-03-30T07:00Z", "2026-03-30"),
        (BERLIN, "2026-10-26T07:59Z", "2026-10-23"),
        (BERLIN, "2026-10-26T08:00Z", "2026-10-26"),
        # Working days that hold UTC's midnight.
        (Hours("America/Los_Angeles"), "2026-06-02T23:59Z", "2026-06-02"),
        (Hours("America/Los_Angeles"), "2026-06-03T00:01Z", "2026-06-02"),
        (Hours("Pacific/Auckland"), "2026-06-01T23:59Z", "2026-06-02"),
        (Hours("Pacific/Auckland"), "2026-06-02T00:01Z", "2026-06-02"),
        (LATE, "2026-06-01T23:00+02:00", "2026-06-02"),
        (LATE, "2026-06-02T21:59+02:00", "2026-06-02"),
        (Hours("UTC", start="10pm", end="6 a.m."), "2026-06-08T21:00Z", "2026-06-06"),
        (Hours("UTC", start="16:00", end="24:00"), "2026-06-02T17:00Z", "2026-06-02"),
        (Hours("UTC", ("mon",)), "2026-06-08T08:00Z", "2026-06-01"),
        # A start that the clocks skip, and one that they repeat.
        (SMALL_HOURS, "2026-03-29T03:29+02:00", "2026-03-28"),
        (SMALL_HOURS, "2026-03-29T03:30+02:00", "2026-03-29"),
        (SMALL_HOURS, "2026-10-25T02:10+02:00", "2026-10-24"),
        (SMALL_HOURS, "2026-10-25T02:10+01:00", "2026-10-25"),
    ],
)
def test_a_night_is_the_date_on_which_the_latest_shift_ends(hours, moment, night):
    for spelling in (at(moment), at(moment).astimezone(ZoneInfo(hours.zone))):
        assert night_of(spelling, hours).isoformat() == night


def test_the_machines_zone_serves_where_none_is_named(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        nights = [night_of(at("2026-06-01T16:00Z"), hours).day for hours in (None, Hours())]
    time.tzset()
    assert nights == [2, 1]


@pytest.mark.parametrize(
    ("days", "working"),
    [
        (("Monday", "TUES", "weds", "Thur."), [1, 2, 3, 4]),
        (("sat - Mon",), [1, 6, 7]),
        (("mo, we", "Fri to Sat"), [1, 3, 5, 6]),
        (("weekdays",), [1, 2, 3, 4, 5]),
    ],
)
def test_days_are_read_in_any_spelling(days, working):
    hours = Hours("UTC", days)
    assert [d for d in range(1, 8) if is_working(at(f"2026-06-0{d}T12:00Z"), hours)] == working


@pytest.mark.parametrize(("eve", "length"), [("2026-03-28", 7), ("2026-10-24", 9)])
def test_a_shift_follows_the_wall_clock_through_a_change(eve, length):
    start = next_start(at(f"{eve}T12:00Z"), LATE)
    worked = [n for n in range(-2, 12) if is_working(start + timedelta(hours=n), LATE)]
    assert worked == list(range(length))


def test_the_next_start_lies_after_the_weekend_and_needs_hours():
    friday = at("2026-03-27T09:00+01:00")
    assert next_start(friday, BERLIN) == at("2026-03-30T09:00+02:00")
    assert (next_start(friday, None), is_working(friday, None)) == (None, False)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("zone", zone) for zone in ("Mars/Olympus", "Europe", "", "../UTC")),
        *(("days", days) for days in ((), ("t",), ("mon-",), ("1",))),
        *(("start", start) for start in ("24:00", "9:75", "13pm", "early")),
        ("end", "24:30"),
    ],
)
def test_bad_hours_name_their_field(field, value):
    with pytest.raises(BadInput, match=f"hours.{field}"):
        night_of(at("2026-06-01T12:00Z"), Hours(**{field: value}))
