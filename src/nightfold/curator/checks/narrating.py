"""The one part of a rollup that a model may write."""

from __future__ import annotations

import re
from datetime import date

from nightfold.curator.checks.edits import change_of
from nightfold.curator.checks.grounds import Grounds, Refusal
from nightfold.curator.checks.statements import brought, require_support, statement
from nightfold.learning.rollups import folder_of, page, periods
from nightfold.memory.secrets import REDACTED
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Regenerate


def narrate(grounds: Grounds, snapshot: Snapshot, today: date) -> Change:
    """Add a paragraph to the narrative of the shortest open period. What is there stays."""
    text = statement(grounds.operation.text)
    require_support(text, grounds.sources)
    path, written = _current(snapshot, today)
    if text in written:
        raise Refusal("The narrative says that already.")
    newline = "\r\n" if "\r\n" in written else "\n"
    heading = [] if re.search(rf"(?m)^{page.NARRATIVE}\s*$", written) else ["", page.NARRATIVE]
    whole = newline.join([written.rstrip(), *heading, "", text, ""])
    if whole.count("\n") > page.LINES:
        raise Refusal(f"{path} has no room left for it.")
    edit = Regenerate(path, snapshot.fingerprint(path), whole)
    return change_of("rollup", grounds, snapshot, [edit], text, brought(text, grounds.sources))


def _current(snapshot: Snapshot, today: date) -> tuple[str, str]:
    for period in sorted(periods.around(today), key=lambda period: period.last - period.first):
        path = f"{folder_of(snapshot.layout)}/{period.name}.md"
        written = snapshot.files.get(path, b"").decode(errors="replace")
        is_whole = REDACTED not in written  # a masked page would be written back masked
        if page.standing(written) == "open" and is_whole and snapshot.is_writable(path):
            return path, written
    raise Refusal("The store has no open rollup for today.")
