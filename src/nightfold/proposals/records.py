"""What Nightfold remembers about a store between commands."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

import msgspec

from nightfold.memory.budget import Usage
from nightfold.memory.layouts import Layout
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Skipped, tally


class SavedSnapshot(msgspec.Struct, frozen=True):
    layout: Layout
    files: dict[str, bytes]
    others: frozenset[str] = frozenset()
    sealed: frozenset[str] = frozenset()

    @classmethod
    def of(cls, snapshot: Snapshot) -> SavedSnapshot:
        return cls(snapshot.layout, dict(snapshot.files), snapshot.others, snapshot.sealed)

    def restore(self) -> Snapshot:
        return Snapshot(self.layout, self.files, self.others, self.sealed)


class Adoption(msgspec.Struct, frozen=True, kw_only=True):
    """One write to a store, with all that undoing it takes. An undo is an adoption too."""

    number: int  # counts up from 1 in each store
    when: datetime
    proposal: str
    changes: tuple[Change, ...]
    skipped: tuple[Skipped, ...]
    before: SavedSnapshot  # this and `after` hold only the files that the changes concern
    after: SavedSnapshot
    reverses: bool = False  # True if it took `changes` back
    erases: bool = False  # True for `forget`, of which no record is kept
    new_folders: tuple[str, ...] = ()

    @property
    def written(self) -> list[str]:
        return self.before.restore().changed_paths(self.after.restore())

    @property
    def summary(self) -> str:
        return tally(self.changes) if self.changes else "a pull"

    def as_json(self) -> dict[str, object]:
        return {
            "adoption": self.number if self.written else None,
            "proposal": self.proposal,
            "undone" if self.reverses else "adopted": [change.id for change in self.changes],
            "skipped": [{"id": s.change.id, "reason": s.reason} for s in self.skipped],
            "files": self.written,
        }


class Event(msgspec.Struct, frozen=True):
    """One line of a store's history."""

    when: datetime
    kind: Literal["dream", "adopt", "undo", "reject", "forget", "failed"]
    id: str  # of the proposal, or the number of the adoption
    summary: str
    index: Usage | None = None  # as a dream found it, or as an adoption that concerns it left it


def index_usage(snapshot: Snapshot) -> Usage | None:
    return snapshot.layout.budget.usage(snapshot.index) if snapshot.index else None


class Moved(msgspec.Struct, frozen=True):
    """Where an adopted move took an entry."""

    content_id: str
    to: str
    content_id_there: str  # differs where links were rebased
    times: int = 1


class Decisions(msgspec.Struct):
    """What the owner has settled, which later dreams respect."""

    declined: set[str] = set()  # ids of rejected changes and dismissed findings
    kept: set[str] = set()  # content ids of entries that stay in the index
    moved: dict[str, Moved] = {}  # by the digest that the entry had in the index
    adopted: dict[str, int] = {}  # how often each change was adopted, and not undone
    last_adoption: int = 0  # the last one that these counts include
