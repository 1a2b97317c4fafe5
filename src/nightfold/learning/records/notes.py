"""Daily notes: the store's logs that are named for a day."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import date

from nightfold.learning.records.prose import may_teach, remarks_in
from nightfold.learning.records.record import Occasion, Record, noon
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.memory.topics import is_topic

_DAY = r"(?<!\d)(20\d\d)[-_/.]?(\d\d)[-_/.]?(\d\d)(?:\d{4}|\d{6})?(?!\d)"


def read_notes(_: Store | None, snapshot: Snapshot, seen: Mapping[str, str]) -> Iterator[Record]:
    for path in snapshot.paths:
        day = day_of(path)
        if not day or not _is_note(snapshot, path):
            continue
        if seen.get(path) != (mark := snapshot.fingerprint(path)):
            document = snapshot.document(path) if may_teach(snapshot.files[path]) else None
            occasion = Occasion("note", path, noon(day))
            yield Record(path, mark, list(remarks_in(document, occasion)) if document else [])


def day_of(path: str) -> date | None:
    """Return the day that a file is named for."""
    try:
        return date(*map(int, named.groups())) if (named := re.search(_DAY, path)) else None
    except ValueError:
        return None


def _is_note(snapshot: Snapshot, path: str) -> bool:
    """What is read-only is another tool's digest of conversations that are read anyway."""
    layout = snapshot.layout
    is_derived = layout.is_generated(path) or layout.is_read_only(path) or is_topic(snapshot, path)
    return layout.is_log(path) and not is_derived and "heartbeat" not in path.lower()
