"""Absolute dates as people spell them. Cheap enough for the start-up path, unlike a library."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from nightfold.memory.entries import Entry, Kind

_MONTH_NAMES = (
    "january jan enero ene janvier janv januar jänner",
    "february feb febrero février fevrier févr fév februar",
    "march mar marzo mars märz maerz mär mrz",
    "april apr abril abr avril avr",
    "may mayo mai",
    "june jun junio juin juni",
    "july jul julio juillet juil juli",
    "august aug agosto ago août aout",
    "september sep sept septiembre setiembre septembre",
    "october oct octubre octobre oktober okt",
    "november nov noviembre novembre",
    "december dec diciembre dic décembre decembre déc dezember dez",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, start=1) for name in names.split()}
_ALSO_WORDS = frozenset({"may", "march", "mar", "ago", "sep", "sept", "dec", "oct"})

_Y = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_M = r"(?P<month>\d\d?)(?!\d)"
_D = r"(?P<day>\d\d?)(?!\d)"
_NAME = r"(?P<name>[a-zà-ÿ]{3,10})(?![a-zà-ÿ])"
_NTH = r"(?:st|nd|rd|th|er|º)?"
_UNTIL = rf"(?:\d\d?{_NTH} ?[-–~/] ?)?"  # of a range of days, the last one counts
_TIME = r"(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?UTC|[+-]\d\d:?\d\d)?)?"
_START = r"(?<![0-9a-zà-ÿ#])(?<!\d[.:])"
_END = r"(?![0-9a-z%]|[.:]\d)"
_WORD = r"(?<![a-zà-ÿ])"

# The fullest come first, so that `4 May 2026` is not read as `May 2026`.
_SPELLINGS = (
    rf"{_START}{_Y}(?P<mark>[-/_]){_M}(?P=mark){_D}{_TIME}",
    rf"{_START}{_Y}(?:\. |\.(?=\d\d\.\d\d)){_M}\. ?{_D}{_END}",  # 2026.3.4 is a version
    rf"{_START}(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)(?=[-_)\]:]|\.[a-z]|T\d|$)",
    rf"(?<!\d)(?:{_Y} ?[年년] ?)?{_M} ?[月월] ?{_D} ?[日号일]",
    rf"(?<!\d){_Y} ?[年년] ?{_M} ?[月월]",
    rf"{_START}{_D}\.{_M}\.{_Y}{_END}",
    rf"{_START}(?P<first>\d\d?)(?P<mark>[-/])(?P<second>\d\d?)(?P=mark){_Y}{_END}",
    rf"{_WORD}{_NAME}\.? {_UNTIL}{_D}{_NTH}(?:, ?| ){_Y}{_END}",
    rf"{_START}{_UNTIL}{_D}{_NTH}\.?[ -]?(?:de |of )?{_NAME}[.,]?[ -]?(?:del? )?{_Y}{_END}",
    rf"{_START}{_Y}[ -]{_NAME}[ -]{_D}{_END}",
    rf"{_WORD}{_NAME}[.,]? (?:del? |of )?{_Y}{_END}",
    rf"{_START}{_Y}-(?P<month>\d\d)(?!-\d){_END}",
    rf"{_WORD}{_NAME}\.? {_UNTIL}{_D}{_NTH}{_END}",
    rf"{_START}{_UNTIL}{_D}{_NTH}\.? (?:de |of )?{_NAME}",
)
_LABELS_A_NUMBER = (
    r"(?:\b(?:version|ver|port|id|ticket|order|seed|cve|rfc)[-:= #]{0,3}|[@^]|[=~>]=|版本 ?)$"
)
_LOOKS_AHEAD = (
    r"\b(?:due|by|until|till|before|deadline|expir\w+|target|planned|scheduled|eta|eol"
    r"|hasta|vence|jusqu\w*|échéance|bis|frist|fällig)\b|截止|到期|过期|期限|予定|마감|만료"
)
_STAMPS = (
    r"\b(?:as of|since|[a-z]{2,}ed|done|built|written|set|date|desde|fecha|depuis|stand|seit"
    r"|[a-zà-ÿ]{3,}(?:ado|ido|ée?|iert)|à jour)(?: (?:on|in|el|le|am))?\W{0,5}$"
    r"|(?:更新|截至|日期|日付|완료|날짜|업데이트)于?\W{0,5}$"
)


class _Mention(NamedTuple):
    start: int
    end: int
    day: date | None  # None without a year, or where day and month could be swapped


def dates_in(text: str) -> list[date]:
    """Return the dates that `text` leaves no doubt about, in order. A month is its first day."""
    return [mention.day for mention in mentions_in(text) if mention.day]


def has_date(text: str) -> bool:
    """Unlike `dates_in`, this also counts `4 May` and `03/04/2026`."""
    return bool(mentions_in(text))


def opens_with_date(text: str) -> bool:
    """Whether a date is the first thing said, as on the lines of a log."""
    mentions = mentions_in(text)
    return bool(mentions) and _is_opening(text[: mentions[0].start])


def without_dates(text: str) -> str:
    """Return `text` without its dates and the brackets and punctuation that held them."""
    if not has_date(text):
        return text
    text = " ".join(replace_dates(text, "\0").split())
    link = r"(?:\b(?:as of|week of|last updated|updated|on|in|since|from|to|el|le|du|am|vom) )?"
    text = re.sub(rf"(?i)(?:{link}\0[-–—~→,/ ]{{0,3}})+", "\0", text)
    text = re.sub(r"[(\[（【]\0[)\]）】]|\*\*\0:?\*\*", "\0", text)
    text = re.sub(r"(?<=[(\[（【])\0[:： ]*|[-–—,，;: ]{0,3}\0(?=[)\]）】])", "", text)
    return " ".join(text.replace("\0", " ").split()).strip(" -–—:：,，|·")


def replace_dates(text: str, mark: str) -> str:
    if not (mentions := mentions_in(text)):
        return text
    starts = [0, *(mention.end for mention in mentions)]
    ends = [*(mention.start for mention in mentions), len(text)]
    return mark.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def stated_date(entry: Entry) -> date | None:
    """Return when the entry says it was written: by its own stamp, else by what it stands under.

    A date that the entry merely speaks of, such as a deadline, is no stamp.
    """
    blocks = (b for b in (entry, *reversed(entry.parents)) if b.kind is not Kind.CODE)
    days = (_stamp(block.body, block.kind in (Kind.HEADING, Kind.LEAD)) for block in blocks)
    return next(filter(None, days), None)


@lru_cache(maxsize=1 << 15)  # the fit asks again for each index that it tries
def _stamp(body: str, is_label: bool) -> date | None:
    text = re.sub(r"`[^`]*`|\]\([^()]*\)", " ", body)
    days = (
        mention.day
        for mention in mentions_in(text)
        if mention.day and not _is_ahead(text, mention) and (is_label or _is_stamp(text, mention))
    )
    return max(days, default=None)


def _is_opening(before: str) -> bool:
    weekday = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\W+|on )?"
    return re.fullmatch(rf"(?i)(?:\[x\])?[\W_]*{weekday}", before) is not None


def _is_stamp(text: str, mention: _Mention) -> bool:
    before, after = _before(text, mention.start), text[mention.end : mention.end + 4]
    set_apart = re.search(r"[(\[（【][^)\]）】]*$|(?:\||[—–→]| -) ?[*_]*$", before)
    as_of = re.match(r" ?(?:時点|現在|更新|기준)", after)
    opening = len(before) == mention.start and _is_opening(before)
    return bool(opening or set_apart or as_of or _compiled(_STAMPS).search(before))


def _is_ahead(text: str, mention: _Mention) -> bool:
    clause = re.split(r"[,;(（|]", _before(text, mention.start))[-1]
    if _compiled(_LOOKS_AHEAD).search(" ".join(clause.split()[-2:])):
        return True
    return (
        re.match(r" ?(?:まで|까지|之?前|到期|截止)", text[mention.end : mention.end + 4])
        is not None
    )


def _before(text: str, position: int) -> str:
    return text[max(position - 40, 0) : position]


@lru_cache(maxsize=1 << 15)  # a heading is asked about once for each entry under it
def mentions_in(text: str) -> tuple[_Mention, ...]:
    if not re.search(r"\d", text):
        return ()
    found: list[_Mention] = []
    taken = bytearray(len(text))
    for match in _candidates(text):
        start, end = match.span()
        if not any(taken[start:end]) and (mention := _read(match)):
            taken[start:end] = b"\1" * (end - start)
            found.append(mention)
    return tuple(sorted(found))


def _candidates(text: str) -> Iterator[re.Match[str]]:
    names_a_month = not _MONTHS.keys().isdisjoint(re.findall(r"[a-zà-ÿ]+", text.lower()))
    has_year = re.search(r"(?:19|20)\d\d|[月월]", text) is not None
    for spelling in _SPELLINGS:
        if names_a_month if _NAME in spelling else has_year:
            yield from _compiled(spelling).finditer(text)


def _read(match: re.Match[str]) -> _Mention | None:
    if _compiled(_LABELS_A_NUMBER).search(_before(match.string, match.start())):
        return None
    parts = match.groupdict()
    year = parts.get("year")
    readings = set()
    for month, day in _months_and_days(parts):
        try:
            readings.add(date(int(year or 2000), month, day))  # 2000 has a 29 February
        except ValueError:
            continue
    if not readings:
        return None
    return _Mention(*match.span(), readings.pop() if year and len(readings) == 1 else None)


def _months_and_days(parts: dict[str, str]) -> list[tuple[int, int]]:
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        return [(first, second), (second, first)]
    day = int(parts.get("day", 1))
    if "name" not in parts:
        return [(int(parts["month"]), day)]
    name = parts["name"]
    is_prose = name in _ALSO_WORDS and "year" not in parts  # "step 4 may fail"
    return [] if is_prose or name.lower() not in _MONTHS else [(_MONTHS[name.lower()], day)]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)
