"""Find entries that give a newer value for something that another entry of the index states."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from nightfold.memory.dates import stated_date, without_dates
from nightfold.memory.entries import Entry, Kind

COMMON = 4  # a word in more lasting entries than this names no one subject

_STATES = re.compile(r"[:：=]|\b(?:is|are|uses?|runs? on|lives? in|es|est|ist)\b|[是は는은]")
_ANNOUNCES = re.compile(
    r"(?i)\b(?:now|no longer|(?:switched|migrated|moved|changed|upgraded|bumped|renamed)\b.{0,60}"
    r"(?:\bto\b|→|->)|replaced|ahora|ya no|désormais|maintenant|jetzt|nicht mehr)"
    r"|改为|改用|现在|迁移到|に変更|に移行|(?:으로|로) (?:변경|전환)"
)
_FILLER = frozenset({"the", "our", "a", "current", "new", "now", "latest"})
_NAME = re.compile(r"`([^`]{3,60})`|(?<=\s)([A-Z]\w{2,}|\w+_\w+|\d{4,5}\b)")


def newer_rivals(is_log: Mapping[Entry, bool]) -> Iterator[tuple[Entry, Entry]]:
    """Yield pairs of a newer and an older statement, given every entry in the file's order."""
    by_subject: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in is_log:
        if subject := _subject(entry):
            by_subject[subject].append(entry)
    for statements in by_subject.values():
        newest = max(statements, key=_recency)
        for other in statements:
            is_older = _recency(other) < _recency(newest) and not is_log[other]
            if is_older and _words(other.body) - _words(newest.body):
                yield newest, other
    yield from _announcements(is_log)


def _announcements(is_log: Mapping[Entry, bool]) -> Iterator[tuple[Entry, Entry]]:
    """A log line such as "Switched CI from Travis to Actions" outdates what names Travis."""
    named_in: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in (entry for entry, logged in is_log.items() if not logged):
        for word in _words(entry.body) | _names(entry):
            named_in[word].append(entry)
    latest: dict[tuple[str, Entry], Entry] = {}
    announcing = (e for e in is_log if is_log[e] and e.end - e.start <= 2 and _announces(e))
    for entry in sorted(announcing, key=_recency):
        for name in sorted(_names(entry)):
            for other in named_in[name] if len(named_in[name]) <= COMMON else ():
                if _recency(other) < _recency(entry) and _is_replaced(name, entry, other):
                    latest[name, other] = entry
    return ((entry, other) for (_, other), entry in latest.items())


def _is_replaced(name: str, announcement: Entry, other: Entry) -> bool:
    """Whether `other` has the name that is left behind, or the same name at another number."""
    said = announcement.body.lower()
    left = rf"(?:from|replaced|no longer|instead of|was)\b[^.;]{{0,30}}{re.escape(name)}"
    if re.search(left, said) and not re.search(rf"(?:\bto|\bwith|→|->).*{re.escape(name)}", said):
        return True
    numbered = rf"{re.escape(name)}\W+(?:\w+\W+){{0,2}}?v?(\d[\d.]*\b)"
    ours, theirs = re.findall(numbered, said), re.findall(numbered, other.body.lower())
    return bool(ours and theirs and ours[-1] not in theirs)


def _subject(entry: Entry) -> str:
    if (
        entry.kind is Kind.ROW
        or entry.end - entry.start > 2
        or not _STATES.search(entry.body, 0, 80)
    ):
        return ""
    label, *value = _STATES.split(without_dates(entry.body), maxsplit=1)
    words = [word for word in re.findall(r"\w+", label.lower()) if word not in _FILLER]
    return " ".join(words) if value and len(words) <= 4 else ""


def _recency(entry: Entry) -> tuple[date, bool]:
    return stated_date(entry) or date.min, _announces(entry)


def _announces(entry: Entry) -> bool:
    return _ANNOUNCES.search(entry.body) is not None


def _names(entry: Entry) -> set[str]:
    return {(match[1] or match[2]).lower() for match in _NAME.finditer(entry.body)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:\.\d+)*", text.lower())) - _FILLER
