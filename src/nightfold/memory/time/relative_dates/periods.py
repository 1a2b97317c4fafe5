"""Stretches of the calendar, at the precision with which a phrase names them."""

from __future__ import annotations

from datetime import date, timedelta
from typing import NamedTuple

_DAYS = {"day": 1, "week": 7, "weekend": 7}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


class Period(NamedTuple):
    unit: str  # day, weekend, week, month, quarter or year
    first: date

    @property
    def stamp(self) -> str:
        """A week goes by its Monday, and a weekend by its Saturday."""
        if self.unit == "quarter":
            return f"Q{(self.first.month + 2) // 3} {self.first.year}"
        return self.first.isoformat()[: {"year": 4, "month": 7}.get(self.unit)]


def period(day: date, unit: str, offset: int = 0) -> Period:
    """Return the `unit` that lies `offset` of them after the one that holds `day`."""
    if size := _MONTHS.get(unit):
        year, month = divmod(((day.year * 12 + day.month - 1) // size + offset) * size, 12)
        return Period(unit, date(year, month + 1, 1))
    into = {"day": 0, "week": day.weekday(), "weekend": day.weekday() - 5}[unit]
    return Period(unit, day + timedelta(offset * _DAYS[unit] - into))
