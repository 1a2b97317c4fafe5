"""A signal's fields, as the named values that a query may bind."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

import msgspec

from nightfold.insights.signals import Signal
from nightfold.insights.truth.days import days_in
from nightfold.memory.time.dates import replace_dates

Parameters = dict[str, str | int | float]

_STARTS = ("date", "day", "check_in", "checkin", "start", "start_date")
_ENDS = ("last_date", "check_out", "checkout", "end", "end_date")
_LONGEST_DATE = 60  # characters
_BESIDE_A_DATE = r"(?i)\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|the)\b|[\s,.]"


def parameters_of(signal: Signal) -> list[Parameters]:
    """Return one set of parameters, or several where claims give one field different values."""
    claims = [dict(_flat(claim)) for claim in signal.claims if isinstance(claim, dict)]
    shared = dict(_flat(signal.extra))
    for claim in claims:
        shared = claim | shared
    own = _own(signal)  # last, so that no producer's field poses as the owner
    sets = ({**shared, **claim} for claim in claims or [{}])
    distinct = {tuple(fields.items()): fields for fields in sets}
    return [_dated(fields, signal) | own for fields in distinct.values()]


def _own(signal: Signal) -> Parameters:
    context = signal.raw_context
    fields = {
        "signal_id": signal.signal_id,
        "source": signal.source,
        "actor": signal.actor,
        "owner": signal.owner,
        "scope": signal.scope,
        "project": signal.project,
        "topic": signal.topic,
        "kind": context.kind,
        "title": signal.title,
        "summary": context.summary,
        "suggested_action": context.suggested_action,
        "score": context.score,
        "created_at": signal.created_at.isoformat(),
        "created_day": signal.created_at.date().isoformat(),
        "domain": next(iter(signal.domain_hints), ""),
    }
    return dict(_flat(fields))


def _flat(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str | int | float]]:
    for key, value in fields.items():
        name = prefix + re.sub(r"\W", "_", key).lower()
        if isinstance(value, dict):
            yield from _flat(value, f"{name}_")
        elif isinstance(value, list):
            yield name, msgspec.json.encode(value).decode()
        elif isinstance(value, str):
            yield from [(name, value.strip())] if value.strip() else []
        elif value is not None:
            yield name, value


def _dated(fields: Parameters, signal: Signal) -> Parameters:
    """Spell each date as ISO 8601 does, and add `NAME_day`, `date` and `last_date`."""
    today = signal.created_at.date()
    texts = {k: v for k, v in fields.items() if isinstance(v, str) and len(v) <= _LONGEST_DATE}
    days = {name: found for name, text in texts.items() if (found := days_in(text, today))}
    spelled: dict[str, date] = {}
    for name, found in days.items():
        spelled[f"{name}_day"] = found[0]
        if len(found) == 1 and _is_only_a_date(texts[name]):
            spelled[name] = found[0]
    if span := _span(days, signal):
        spelled |= {"date": span[0], "last_date": max(span)}
    return fields | {name: day.isoformat() for name, day in spelled.items()}


def _is_only_a_date(text: str) -> bool:
    return ":" not in text and re.sub(_BESIDE_A_DATE, "", replace_dates(text.upper(), "@")) == "@"


def _span(days: Mapping[str, list[date]], signal: Signal) -> list[date]:
    today = signal.created_at.date()
    start = next((days[name] for name in _STARTS if name in days), None)
    span = start or days_in(signal.title, today)
    if not span and len(told := days_in(signal.raw_context.summary, today)) == 1:
        span = told
    return span and [*span, *(days[name][-1] for name in _ENDS if name in days)]
