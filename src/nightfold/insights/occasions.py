"""Pin a suggestion's relative dates to its day: each month's "rent tomorrow" is another rent.

A dream rewrites only the phrases that it is sure of. Here nobody reads the result, and a phrase
that is passed over would hide a signal, so every phrase counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from nightfold.insights.gist import gist
from nightfold.memory.time.relative_dates.grammar import compiled, grammars
from nightfold.memory.time.relative_dates.periods import Period, period

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# What reminders say, and what is too loose for a dream to rewrite.
_LOOSE = (
    r"\b(?:(?:tonight|this (?:morning|afternoon|evening))"
    r"|in (?P<count>\d{1,3}) (?P<unit>day|week|month)s?"
    rf"|(?P<weekday>{'|'.join(_WEEKDAYS)}))\b"
)
_HABIT = r"\b(?:every|each)\b"
_DEADLINE = r"\b(?:due|by|until|before|expires?|ends?|starts?|is)(?: on)? $"


@lru_cache(maxsize=4_096)
def dated(text: str, day: date, *, only_deadlines: bool = False) -> str:
    """Return `text` with dates for its relative phrases, unless it states a day or a habit.

    With `only_deadlines`, a phrase that may only say when it was noticed is left alone.
    """
    found = sorted(_phrases(text, day), key=lambda one: (one[0].start(), -one[0].end()))
    if not found or gist(text).states_a_day or compiled(_HABIT).search(text):
        return text
    parts, reached = [], 0
    for match, when in found:
        if match.start() >= reached and (not only_deadlines or _is_deadline(match, when, day)):
            # Readers disagree about "next Friday", but not that it is another in another week.
            spelled = _spelled(when) if when else f"{match[0]} {_spelled(period(day, 'week'))}"
            parts += [text[reached : match.start()], f" {spelled} "]
            reached = match.end() + 2 * text.startswith(("'s", "’s"), match.end())
    return "".join((*parts, text[reached:]))


def _phrases(text: str, day: date) -> Iterator[tuple[re.Match[str], Period | None]]:
    for grammar in grammars():
        for match, read in grammar.find(text):
            yield match, read(match, day)
    for match in compiled(_LOOSE).finditer(text):
        if name := match["weekday"]:
            yield match, period(day, "day", (_WEEKDAYS.index(_plain(name)) - day.weekday()) % 7)
        else:
            yield match, period(day, _plain(match["unit"] or "day"), int(match["count"] or 0))


def _plain(word: str) -> str:
    """A pattern that ignores case also takes the Turkish İ and ı for an i."""
    return re.sub("[İı]", "i", word).casefold()


def _is_deadline(match: re.Match[str], when: Period | None, day: date) -> bool:
    is_ahead = when is not None and when.first > day and match[0].lower() not in _WEEKDAYS
    before = match.string[max(match.start() - 20, 0) : match.start()]
    return is_ahead or compiled(_DEADLINE).search(before) is not None


def _spelled(when: Period) -> str:
    return when.stamp if when.unit == "day" else f"{when.unit} {when.stamp}"
