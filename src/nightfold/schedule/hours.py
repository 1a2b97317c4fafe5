"""Working hours: read as people write them, and turned into shifts on the calendar."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nightfold.errors import BadInput
from nightfold.settings import Hours

_DAYS = ("mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays")
_ALIASES = {
    "weds": "wed",
    "weekdays": "mon-fri",
    "weekend": "sat-sun",
    "weekends": "sat-sun",
    "daily": "mon-sun",
}
_CLOCK = r"([0-9]{1,2})(?:[:.]?([0-5][0-9]))?(?::([0-5][0-9]))? ?(?:([ap])\.?m\.?)?"


@dataclass(frozen=True, slots=True)
class Shift:
    """From `start` up to `end`. Both are in UTC, where no hour is skipped or repeated."""

    start: datetime
    end: datetime
    last_day: date  # local; a shift that ends at midnight ends the day that it was worked


def shifts_around(moment: datetime, hours: Hours) -> list[Shift]:
    """Return the shifts from over a week before `moment` to over a week after, in order."""
    week = _week(hours)
    today = moment.astimezone(week.zone).date()
    days = (today + timedelta(days=offset) for offset in range(-9, 9))
    return [week.shift(day) for day in days if day.weekday() in week.days]


def shift_at(moment: datetime, hours: Hours | None) -> Shift | None:
    """Return the shift in which `moment` lies. Without hours there is none."""
    shifts = shifts_around(moment, hours) if hours else []
    return next((x for x in shifts if x.start <= moment.astimezone(UTC) < x.end), None)


def is_working(moment: datetime, hours: Hours | None) -> bool:
    return shift_at(moment, hours) is not None


def next_start(moment: datetime, hours: Hours | None) -> datetime | None:
    """Return the first start of a shift after `moment`, in UTC. Without hours there is none."""
    starts = (shift.start for shift in shifts_around(moment, hours)) if hours else ()
    return next((start for start in starts if start > moment.astimezone(UTC)), None)


@dataclass(frozen=True, slots=True)
class _Week:
    zone: ZoneInfo | None
    days: frozenset[int]
    start: time
    end: time

    def shift(self, day: date) -> Shift:
        end_day = day + timedelta(days=self.end <= self.start)
        start = datetime.combine(day, self.start, self.zone).astimezone(UTC)
        end = datetime.combine(end_day, self.end, self.zone).astimezone(UTC)
        return Shift(start, end, day if self.end == time.min else end_day)


def _week(hours: Hours) -> _Week:
    days = frozenset(day for text in hours.days for day in _days(text))
    if not days:
        raise BadInput("`hours.days` names no day.", hint="Name one, or remove `[hours]`.")
    start, end = time_of(hours.start, "hours.start"), time_of(hours.end, "hours.end")
    return _Week(zone_of(hours.zone, "hours.zone"), days, start, end)


def zone_of(name: str | None, field: str) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        hint = "Give its name in the time zone database, such as Europe/Lisbon."
        raise BadInput(f"`{field}` is {name!r}, which is no time zone.", hint=hint) from error


def _days(text: str) -> Iterator[int]:
    """Read days and ranges of them, which may run over Sunday: `Mon`, `sun-thu`, `tues, fri`."""
    ranges = re.sub(r" ?[-–] ?| to ", "-", " ".join(text.casefold().split()))
    for word in re.findall(r"[^ ,.]+", ranges.replace(".-", "-")):
        first, dash, last = _ALIASES.get(word, word).partition("-")
        start, end = _day(first), _day(last if dash else first)
        yield from ((start + offset) % 7 for offset in range((end - start) % 7 + 1))


def _day(word: str) -> int:
    matches = [n for n, name in enumerate(_DAYS) if name.startswith(_ALIASES.get(word, word))]
    if len(matches) != 1:
        hint = "Give English names or their beginnings, such as mon, Tuesday or wed-fri."
        raise BadInput(f"`hours.days` has {word!r}, which does not name one day.", hint=hint)
    return matches[0]


def time_of(given: object, field: str) -> time:
    if match := re.fullmatch(_CLOCK, str(given).strip().casefold()):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        if match[4] and 1 <= hour <= 12:
            return time(hour % 12 + 12 * (match[4] == "p"), minute, second)
        if not match[4] and (hour < 24 or (field, hour, minute, second) == ("hours.end", 24, 0, 0)):
            return time(hour % 24, minute, second)
    hint = "Give one such as 09:00 or 5:30pm."
    raise BadInput(f"`{field}` is {str(given)!r}, which is no time of day.", hint=hint)
