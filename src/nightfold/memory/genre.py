"""What sort of thing each entry is, and so how much an index needs it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import IntEnum

from nightfold.memory.dates import has_date
from nightfold.memory.entries import Document, Entry, Kind


class Genre(IntEnum):
    """In the order in which things leave an index that overflows."""

    RECEIPT = 0
    FINISHED = 1
    HISTORY = 2
    DETAIL = 3
    LASTING = 4
    LESSON = 5
    HELD = 6


def genres(document: Document) -> Mapping[Entry, Genre]:
    return {entry: _genre(entry) for entry in document.entries}


def explains(entry: Entry, previous: Entry) -> bool:
    opens = re.match(r"(?i)\W*(why|because|instead|otherwise|fix|how to apply)\b", entry.body)
    return entry.parents == previous.parents and (entry.kind is Kind.CODE or bool(opens))


def _genre(entry: Entry) -> Genre:
    for heading in reversed(entry.headings):
        if re.search(r"(?i)lesson|gotcha|decision", heading):
            return Genre.LESSON
        if re.search(r"(?i)overview|setup|current|commands|todo", heading):
            return Genre.LASTING
        if has_date(heading):
            return Genre.FINISHED
    return Genre.DETAIL
