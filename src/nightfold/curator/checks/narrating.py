"""The one part of a rollup that a model may write."""

from __future__ import annotations

import re

from nightfold.curator.checks.edits import change_of
from nightfold.curator.checks.grounds import Grounds, Refusal
from nightfold.curator.checks.statements import brought, require_support, statement
from nightfold.curator.rollup import Rollup
from nightfold.learning.rollups import page
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Regenerate


def narrate(grounds: Grounds, snapshot: Snapshot, rollup: Rollup | None) -> Change:
    """Add a paragraph to the narrative of the current rollup. What is there stays."""
    text = statement(grounds.operation.text)
    require_support(text, grounds.sources)
    if rollup is None:
        raise Refusal("The store has no open rollup for today.")
    path, written = rollup
    if text in written:
        raise Refusal("The narrative says that already.")
    newline = "\r\n" if "\r\n" in written else "\n"
    heading = [] if re.search(rf"(?m)^{page.NARRATIVE}\s*$", written) else ["", page.NARRATIVE]
    whole = newline.join([written.rstrip(), *heading, "", text, ""])
    if whole.count("\n") > page.LINES:
        raise Refusal(f"{path} has no room left for it.")
    edit = Regenerate(path, snapshot.fingerprint(path), whole)
    return change_of("rollup", grounds, snapshot, [edit], text, brought(text, grounds.sources))
