"""What a store's own words say about when an entry was written."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.frontmatter import fields
from nightfold.memory.time.dates import dates_in, stated_date
from nightfold.memory.wording.genre import explains

ONE_FACT = 6  # paragraphs, at most, in a file that has a `description` and states one fact

_CHANGED = r"(?:last[_-]?|date[_-]?)?(?:modified|updated?)(?:[_-]?(?:at|on))?|lastmod"
_CREATED = r"(?:date[_-]?)?created(?:[_-]?(?:at|on))?"
_REVISED = r"(?i)updated|modified|revised|actualiza|à jour|aktualisiert|更新|업데이트"


class Stamp(NamedTuple):
    """The entry was written from `first` to `last`, says `quote`."""

    first: date
    last: date
    quote: str
    is_name: bool = False  # the quote is the file's path, not part of its text


def stamps(document: Document, entry: Entry) -> Iterator[Stamp]:
    """Yield the stamps on the entry or its headings, the file's name and its frontmatter."""
    if day := stated_date(entry):
        blocks = (entry, *reversed(entry.parents))
        block = next((block for block in blocks if day in dates_in(block.body)), entry)
        # "Updated" in a title says when the file last changed, not when this line did.
        is_bound = block is document.title and re.search(_REVISED, block.body)
        yield Stamp(date.min if is_bound else day, _last_day(day, block.body), block.key)
    yield from _of_file(document)


@lru_cache(maxsize=4096)
def _of_file(document: Document) -> tuple[Stamp, ...]:
    return tuple(filter(None, (_named(document.path), _declared(document))))


def _named(path: str) -> Stamp | None:
    days = {day for day in dates_in(path) if _last_day(day, path) == day}
    return Stamp(min(days), max(days), path, is_name=True) if days else None


def _declared(document: Document) -> Stamp | None:
    said = fields(document)
    changed, created, dated = (_field(said, key) for key in (_CHANGED, _CREATED, "date"))
    if _states_one_fact(document, said):
        return changed or dated or created
    if changed:
        return changed._replace(first=date.min)
    return dated or (created and created._replace(last=date.max))


def _field(said: dict[str, str], name: str) -> Stamp | None:
    for key, value in said.items():
        if re.fullmatch(name, key) and (days := dates_in(value)):
            return Stamp(max(days), _last_day(max(days), value), value)
    return None


def _states_one_fact(document: Document, said: dict[str, str]) -> bool:
    entries = document.entries
    is_prose = all(e.kind is not Kind.ITEM and e.section is entries[0].section for e in entries)
    if "description" in said and is_prose and len(entries) <= ONE_FACT:
        return True
    return all(explains(entry, previous) for previous, entry in pairwise(entries))


def _last_day(day: date, text: str) -> date:
    """A month is read as its first day. Only a real first day moves when each 1 becomes a 2."""
    if day.day > 1:
        return day
    moved = dates_in(re.sub(r"(?<![1-9])1(?!\d)", "2", text))
    is_day = any(other.day == 2 for other in moved)
    return day if is_day else day.replace(day=monthrange(day.year, day.month)[1])
