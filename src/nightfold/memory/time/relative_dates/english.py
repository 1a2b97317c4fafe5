"""English phrases that are composed of parts, such as "the first Friday of next month"."""

from __future__ import annotations

import re
from calendar import monthrange
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from nightfold.memory.time.relative_dates.periods import Period, period

# None where readers would disagree about what is meant, or where there is no such day.
Reading = Callable[[re.Match[str], date], Period | None]

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
_ORDINALS = ("first", "second", "third", "fourth")
_COUNTS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_OFFSETS = {"last": -1, "this": 0, "next": 1, "yesterday": -1, "today": 0, "tomorrow": 1}

_WHICH = "(?P<which>last|this|next)"
_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_MONTH = f"(?P<month>{'|'.join(_MONTHS)}|jan|feb|apr|aug|sept?|oct|nov|dec)"
_NTH = f"(?:the )?(?P<nth>{'|'.join(_ORDINALS)})"
_UNIT = "(?P<unit>weekend|week|month|year)"


def compositions() -> Iterator[tuple[str, Reading]]:
    """Yield each pattern with how to read it."""
    yield f"{_NTH} {_WEEKDAY} (?:of|in) {_WHICH} month", _nth_weekday
    yield rf"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th) of {_WHICH} month", _day_of_month
    yield f"{_WEEKDAY},? (?:of )?{_WHICH} week", _day_of_week
    yield f"{_WHICH} week,? (?:on )?{_WEEKDAY}", _day_of_week
    yield f"{_MONTH} (?:of )?{_WHICH} year", _month_of_year
    yield f"(?:Q(?P<quarter>[1-4])|{_NTH} quarter) (?:of )?{_WHICH} year", _quarter_of_year
    yield f"the {_UNIT} (?:after (?:the )?(?P<ahead>next)|before last)", _next_but_one
    yield (
        r"(?<!\bfor\s)(?<!\bwithin\s)"  # there, the count is a length of time
        rf"(?P<count>\d{{1,3}}|one|{'|'.join(_COUNTS)}) (?P<unit>day|week)s? "
        "(?P<way>from|after|before) (?P<which>yesterday|today|tomorrow)",
        _counted_from_a_day,
    )
    yield r"(?:\d\d? (?:year|month|week)s?,? (?:and )?){1,3}\d\d? days? ago", _summed
    yield f"{_WHICH} {_WEEKDAY}", _named_weekday
    yield f"{_WHICH} {_MONTH}", _named_month


def _offset(match: re.Match[str]) -> int:
    return _OFFSETS[match["which"].lower()]


def _place(match: re.Match[str], group: str, among: tuple[str, ...]) -> int:
    return next(n for n, name in enumerate(among) if name.startswith(match[group].lower()))


def _nth_weekday(match: re.Match[str], day: date) -> Period:
    first = period(day, "month", _offset(match)).first
    wait = (_place(match, "weekday", _WEEKDAYS) - first.weekday()) % 7
    return period(first, "day", wait + 7 * _place(match, "nth", _ORDINALS))


def _day_of_month(match: re.Match[str], day: date) -> Period | None:
    first, number = period(day, "month", _offset(match)).first, int(match["day"])
    exists = 1 <= number <= monthrange(first.year, first.month)[1]
    return period(first, "day", number - 1) if exists else None


def _day_of_week(match: re.Match[str], day: date) -> Period:
    monday = period(day, "week", _offset(match)).first
    return period(monday, "day", _place(match, "weekday", _WEEKDAYS))


def _month_of_year(match: re.Match[str], day: date) -> Period:
    january = period(day, "year", _offset(match)).first
    return period(january, "month", _place(match, "month", _MONTHS))


def _quarter_of_year(match: re.Match[str], day: date) -> Period:
    nth = int(match["quarter"]) - 1 if match["quarter"] else _place(match, "nth", _ORDINALS)
    return period(period(day, "year", _offset(match)).first, "quarter", nth)


def _next_but_one(match: re.Match[str], day: date) -> Period:
    return period(day, match["unit"].lower(), 2 if match["ahead"] else -2)


def _counted_from_a_day(match: re.Match[str], day: date) -> Period:
    word = match["count"].lower().replace("one", "a")
    count = int(word) if word.isdigit() else _COUNTS.index(word) + 1
    days = count * (7 if match["unit"].lower() == "week" else 1)
    return period(
        day, "day", _offset(match) + (-days if match["way"].lower() == "before" else days)
    )


def _summed(match: re.Match[str], day: date) -> Period | None:
    """Read "2 months and 3 days ago", unless the month that it counts from is too short."""
    count = Counter({unit: int(n) for n, unit in re.findall(r"(\d+)\s+(\w)", match[0].lower())})
    first = period(day, "month", -12 * count["y"] - count["m"]).first
    if day.day > monthrange(first.year, first.month)[1]:
        return None
    return period(first.replace(day=day.day), "day", -7 * count["w"] - count["d"])


def _named_weekday(match: re.Match[str], day: date) -> Period | None:
    """On a Monday, "next Friday" is in 4 days to some and in 11 to others."""
    named = _day_of_week(match, day)
    away = (named.first - day) * (_offset(match) or 1)
    return named if timedelta(0) <= away <= timedelta(7) else None


def _named_month(match: re.Match[str], day: date) -> Period | None:
    """In November, "last September" is 2 months ago to some and 14 to others."""
    named = _month_of_year(match, day)
    away = (named.first.year - day.year) * 12 + named.first.month - day.month
    return named if abs(away) <= 12 else None
