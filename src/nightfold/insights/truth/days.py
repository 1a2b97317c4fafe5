"""The days that a signal speaks of, as seen from the day on which it was made."""

from __future__ import annotations

import re
from datetime import date, timedelta

from nightfold.memory.time.dates import dates_in, mentions_in
from nightfold.memory.time.relative_dates import phrases_in

JUST_PAST = timedelta(days=14)  # a yearless date is the next such day, unless it is this recent

# In "step 4 may fail" there is no date; in "for 4 may" there is.
_ANNOUNCED = (
    r"(?i)(?:^|\b(?:for|on|from|to|by|until) )(?:the )?"
    r"(?:[\d–-]{1,5}\w{0,2} (?:of )?[a-z]{3,9}|[a-z]{3,9} \d)"
)
_MONTH_ALONE = r"\D*\d{4}|\d{4}\D+\d\d?\D*"
_RANGE = r"(?i)(?<![\d/-])(\d\d?)(?:st|nd|rd|th)? ?(?:[-–~]|to|until) ?(\d\d?)(?!\d)"


def days_in(text: str, today: date) -> list[date]:
    """Return the days in order. A range gives both its ends; a month, or 03/05/2026, nothing."""
    text = re.sub(_ANNOUNCED, lambda match: match[0].upper(), text)
    days: list[date] = []
    reached = 0
    for start, reached_now, stated in mentions_in(text):
        written = text[start:reached_now]
        is_month = re.fullmatch(_MONTH_ALONE, written)
        if not is_month and (day := stated or _next(written, today)):
            if re.search(r"(?i)[a-z]{3}", written):
                days += _range_start(text[max(start - 12, reached) : reached_now], day)
            days.append(day)
        reached = reached_now
    return days or _relative(text, today)


def _next(written: str, today: date) -> date | None:
    if re.search(r"\d{4}", written):
        return None
    for year in range(today.year - 1, today.year + 5):  # far enough for a 29 February
        whole = f"{year}年{written}" if re.search("[月월]", written) else f"{written} {year}"
        for day in dates_in(whole):
            if day >= today - JUST_PAST and str(day.day) in written:
                return day
    return None


def _range_start(text: str, last: date) -> list[date]:
    ends = ((int(first), int(second)) for first, second in re.findall(_RANGE, text))
    return [last.replace(day=first) for first, second in ends if 0 < first < second == last.day]


def _relative(text: str, today: date) -> list[date]:
    periods = (phrase.period(today) for phrase in phrases_in(text))
    return [when.first for when in periods if when and when.unit == "day"]
