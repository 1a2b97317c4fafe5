"""A store's entries and its archive, as hits."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import pairwise

from nightfold.insights.recall.hits import Hit
from nightfold.memory import decisions
from nightfold.memory.entries import STATEMENTS, Document, Kind
from nightfold.memory.snapshot import Snapshot

_NOTE = "<!-- Retired "


def hits_in(snapshot: Snapshot) -> list[Hit]:
    """Return every entry, those of live memory first."""
    archive = sorted(snapshot.files.keys() - snapshot.paths, reverse=True)
    documents = filter(None, map(snapshot.document, [*snapshot.paths, *archive]))
    return [hit for document in documents for hit in _hits(document, _status(snapshot, document))]


def in_context(hit: Hit) -> str:
    """An entry such as "Port: 5433" is about what its heading, or else its file, names."""
    name = posixpath.basename(hit.path or "").partition(".")[0]
    return f"{' / '.join(hit.headings[-2:]) or name}: {hit.text}"


def _status(snapshot: Snapshot, document: Document) -> str:
    if snapshot.layout.is_archived(document.path):
        return "archived"
    is_record = decisions.is_among_records(snapshot.layout, document.path)
    record = decisions.read_record(document) if is_record else None
    return "superseded" if record and record.status is decisions.Status.RETIRED else "current"


def _hits(document: Document, status: str) -> Iterator[Hit]:
    for entry, after in pairwise([*document.blocks, None]):
        if entry is None or entry.kind not in STATEMENTS:
            continue
        text, note = entry.body, ""
        if status == "archived":  # the note quotes the successor, which is not what this one said
            comment = after.key if after and after.kind is Kind.COMMENT else ""
            text, _, note = (text + comment * comment.startswith(_NOTE)).partition(_NOTE)
        yield Hit(
            text=text.strip(),
            source=f"{entry.path}:{entry.line}",
            status=status,
            current=status == "current",
            path=entry.path,
            line=entry.line,
            headings=entry.headings,
            note=f"Retired {note.partition(' -->')[0]}" if note else None,
        )
