"""Weeks, months and quarters, by the names of their rollups."""

from __future__ import annotations

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple


class Period(NamedTuple):
    name: str
    first: date
    last: date

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last


def around(day: date) -> tuple[Period, Period, Period]:
    """Return the ISO week, the month and the quarter that hold a day."""
    year, week, weekday = day.isocalendar()
    monday, quarter = day - timedelta(weekday - 1), (day.month + 2) // 3
    return (
        Period(f"{year}-W{week:02}", monday, monday + timedelta(6)),
        _months(f"{day:%Y-%m}", day.year, day.month, day.month),
        _months(f"{day.year}-Q{quarter}", day.year, 3 * quarter - 2, 3 * quarter),
    )


def recent(today: date) -> list[Period]:
    """Return the current period of each length, and the one before it."""
    current = around(today)
    return [*current, *(around(p.first - timedelta(1))[n] for n, p in enumerate(current))]


def named(name: str) -> Period | None:
    """Read `2026-W23`, `2026-06` or `2026-Q2`."""
    if not (match := re.fullmatch(r"((?:19|20)\d\d)-(W(?=\d\d)|Q|(?=\d\d))(\d\d?)", name.upper())):
        return None
    year, length, number = int(match[1]), match[2], int(match[3])
    try:
        if length == "W":
            return around(date.fromisocalendar(year, number, 1))[0]
        return around(date(year, 3 * number, 1))[2] if length else around(date(year, number, 1))[1]
    except ValueError:
        return None


def _months(name: str, year: int, first: int, last: int) -> Period:
    return Period(name, date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1]))
