"""What a dream may do to a wiki besides adding claims: a page keeps its own history."""

from __future__ import annotations

from collections.abc import Iterable

from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Move, Retire, RetireFile, Rewrite
from nightfold.wiki import LAYOUT


def sparing_claims(changes: Iterable[Change], snapshot: Snapshot) -> list[Change]:
    """In a wiki, leave out whatever moves, retires or overwrites text, whoever proposed it."""
    is_wiki = snapshot.layout.name == LAYOUT
    return [change for change in changes if not (is_wiki and _disturbs(change))]


def _disturbs(change: Change) -> bool:
    return any(
        isinstance(edit, Move | Retire | RetireFile)
        or (isinstance(edit, Rewrite) and edit.new.replace("~~", "") != edit.old.replace("~~", ""))
        for edit in change.edits
    )
