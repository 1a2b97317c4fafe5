"""Chinese phrases that are composed of parts, such as 下周一."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date

from nightfold.memory.time.relative_dates.english import Reading
from nightfold.memory.time.relative_dates.periods import Period, period

_WEEKDAYS = "一二三四五六日"
_OFFSETS = {"上上": -2, "上": -1, "本": 0, "这": 0, "這": 0, "下": 1, "下下": 2}
_COUNTER = "[个個次条條项項名位台人份轮輪十百千万萬]"  # 上周三次 is "three times last week"


def compositions() -> Iterator[tuple[str, Reading]]:
    """Yield each pattern with how to read it."""
    week = f"(?P<which>{'|'.join(_OFFSETS)})[个個]?(?:周|週|星期|礼拜|禮拜)"
    yield f"{week}(?P<weekday>[{_WEEKDAYS}天])(?!{_COUNTER})", _day_of_week
    yield "大(?P<way>[前后後])天", _three_days_off


def _day_of_week(match: re.Match[str], day: date) -> Period:
    monday = period(day, "week", _OFFSETS[match["which"]]).first
    return period(monday, "day", _WEEKDAYS.index(match["weekday"].replace("天", "日")))


def _three_days_off(match: re.Match[str], day: date) -> Period:
    return period(day, "day", -3 if match["way"] == "前" else 3)
