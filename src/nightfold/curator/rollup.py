"""The rollup that a curator reads, and may add to."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from nightfold.learning.rollups import folder_of, page, periods
from nightfold.memory.secrets import REDACTED
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Regenerate


class Rollup(NamedTuple):
    path: str
    text: str


def current(snapshot: Snapshot, today: date, keyless: Iterable[Change]) -> Rollup | None:
    """Return today's shortest open rollup, as the keyless changes would leave it."""
    edits = (edit for change in keyless for edit in change.edits)
    refreshed = {edit.path: edit.text for edit in edits if isinstance(edit, Regenerate)}
    for period in sorted(periods.around(today), key=lambda period: period.last - period.first):
        path = f"{folder_of(snapshot.layout)}/{period.name}.md"
        written = snapshot.files.get(path, b"").decode(errors="replace")
        text = refreshed.get(path, written)
        is_whole = REDACTED not in written  # a masked page would be written back masked
        if page.standing(text) == "open" and is_whole and snapshot.is_writable(path):
            return Rollup(path, text)
    return None
