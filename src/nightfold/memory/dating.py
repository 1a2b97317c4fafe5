"""When an entry was written, as far as there is evidence. Never today's date, never an mtime."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from nightfold.memory.dates import stated_date
from nightfold.memory.entries import Entry
from nightfold.memory.snapshot import Snapshot


class FirstSeen(NamedTuple):
    """An entry was absent from the snapshot taken `after`, and present in the one taken `at`."""

    after: datetime | None  # None if it was there from the first snapshot on
    at: datetime


class Proof(NamedTuple):
    """`quote` occurs in `source`: a file of the store, or something that `evidence` returns."""

    source: str
    quote: str


class Day(NamedTuple):
    day: date
    proof: Proof


class Order(NamedTuple):
    newer: Entry
    older: Entry
    proofs: tuple[Proof, ...]


@dataclass
class Dating:
    first_seen: Mapping[str, FirstSeen] = field(default_factory=dict)  # by `content_id`

    def day(self, snapshot: Snapshot, entry: Entry) -> Day | None:
        """Return the very day on which the entry was written, if the evidence leaves no doubt."""
        day = stated_date(entry)
        return Day(day, Proof(entry.path, entry.key)) if day else None

    def order(self, snapshot: Snapshot, one: Entry, other: Entry) -> Order | None:
        """Return which entry is the newer, if the evidence shows that. Position never does."""
        ours, theirs = self.day(snapshot, one), self.day(snapshot, other)
        if not (ours and theirs) or ours.day == theirs.day:
            return None
        newer, older = (one, other) if ours.day > theirs.day else (other, one)
        return Order(newer, older, (ours.proof, theirs.proof))

    def evidence(self, source: str) -> str | None:
        return None
