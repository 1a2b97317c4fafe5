"""When an entry was written, as far as there is evidence. Never today's date, never an mtime."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from itertools import product
from math import inf
from pathlib import Path
from typing import NamedTuple

from nightfold.memory.entries import Entry
from nightfold.memory.git.history import History
from nightfold.memory.git.plumbing import Commit
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.stamps import stamps

_INSTANT = 1e-6  # seconds


class FirstSeen(NamedTuple):
    """An entry was absent from the snapshot taken `after`, and present in the one taken `at`."""

    after: datetime | None  # None if it was there from the first snapshot on
    at: datetime
    returned: datetime | None = None  # when a fold, a restore or an undo first brought it back

    def may_predate(self, commit: Commit | None) -> bool:
        """Whether the commit, or the working tree, may hold only the entry's return."""
        if self.returned is None:
            return False
        # Git counts whole seconds.
        return self.at >= self.returned or _moment(commit) + 1 > self.returned.timestamp()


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


class _Span(NamedTuple):
    """By one piece of evidence, an entry was written from `first` to `last`."""

    first: date
    last: date
    since: Proof  # of `first`
    until: Proof  # of `last`
    clock: str = ""  # two spans on one clock compare by their `moments`, within a day too
    moments: tuple[float, float] = (-inf, inf)
    is_edit: bool = False  # some of its words are older

    def follows(self, other: _Span) -> bool:
        if self.clock and self.clock == other.clock:
            return self.moments[0] > other.moments[1]
        return self.first > other.last


@dataclass
class Dating:
    """Evidence, best first: the store's own words, its git history, earlier snapshots."""

    first_seen: Mapping[str, FirstSeen] = field(default_factory=dict)  # by `content_id`
    root: Path | None = None  # the store's; its history is read when it is first needed
    _records: dict[str, str] = field(default_factory=dict, init=False, repr=False, compare=False)

    def day(self, snapshot: Snapshot, entry: Entry) -> Day | None:
        """Return the very day on which the entry was written, if the evidence leaves no doubt."""
        for span in self._spans(snapshot, entry):
            if span.is_edit:
                return None
            if span.first == span.last:
                return Day(span.first, span.since)
        return None

    def latest(self, snapshot: Snapshot, entry: Entry) -> Day | None:
        """Return a day by which the entry had been written, which is known more often."""
        spans = (span for span in self._spans(snapshot, entry) if span.last < date.max)
        return next((Day(span.last, span.until) for span in spans), None)

    def order(self, snapshot: Snapshot, one: Entry, other: Entry) -> Order | None:
        """Return which entry is the newer, if the evidence shows that. Position never does."""
        for ours, theirs in product(self._spans(snapshot, one), self._spans(snapshot, other)):
            if ours.follows(theirs):
                return Order(one, other, (ours.since, theirs.until))
            if theirs.follows(ours):
                return Order(other, one, (theirs.since, ours.until))
        return None

    def first_commit(self, snapshot: Snapshot, entry: Entry) -> Commit | None:
        """Return the oldest commit that holds some of the entry, in any file or format."""
        arrivals = self._history.arrivals(snapshot, entry) if self._history else []
        return min(filter(None, (arrival.first for arrival in arrivals)), key=_moment, default=None)

    def is_tracked(self, path: str) -> bool:
        """Whether git tracks this file of the store."""
        return self._history is not None and self._history.is_tracked(path)

    def holds(self, text: str) -> bool:
        """Whether any committed version of the store has this exact text. Git never sees it."""
        return self._history is not None and self._history.holds(text)

    def evidence(self, source: str) -> str | None:
        """Return the text of a source that a proof from this object has named."""
        return self._records.get(source)

    def _spans(self, snapshot: Snapshot, entry: Entry) -> Iterator[_Span]:
        """Yield the evidence, best first, without any that better evidence rules out."""
        first, last = date.min, date.max
        for witness in (self._stamped, self._committed, self._recorded):
            for span in witness(snapshot, entry):
                if span.first <= last and span.last >= first:
                    first, last = max(first, span.first), min(last, span.last)
                    yield span
                elif span.last < first:  # the text is older than its stamp, so nothing else counts
                    return

    def _stamped(self, snapshot: Snapshot, entry: Entry) -> Iterator[_Span]:
        document = snapshot.document(entry.path)
        for stamp in stamps(document, entry) if document else ():
            if stamp.is_name:
                proof = self._record(f"name:{entry.path}", stamp.quote)
            else:
                proof = Proof(entry.path, stamp.quote)
            yield _Span(stamp.first, stamp.last, proof, proof)

    def _committed(self, snapshot: Snapshot, entry: Entry) -> Iterator[_Span]:
        arrivals = self._history.arrivals(snapshot, entry) if self._history else []
        if not arrivals:
            return
        first = min((arrival.first for arrival in arrivals), key=_moment)
        last = max((arrival.last for arrival in arrivals), key=_moment)
        is_bound = any(arrival.is_bound for arrival in arrivals)
        if seen := self.first_seen.get(entry.content_id):
            is_bound = is_bound or seen.may_predate(first)
        yield _Span(
            first.written.date() if first and not is_bound else date.min,
            last.written.date() if last else date.max,
            self._cite(first),
            self._cite(last),
            "git",
            (-inf if is_bound else _moment(first), _moment(last)),
            is_edit=any(arrival.is_edit for arrival in arrivals),
        )

    def _recorded(self, snapshot: Snapshot, entry: Entry) -> Iterator[_Span]:
        if entry.content_id not in self.first_seen:
            return
        after, at, _ = self.first_seen[entry.content_id]
        # Absent from a snapshot, it is newer than all that was in that very snapshot.
        moments = (after.timestamp() + _INSTANT if after else -inf, at.timestamp())
        time = at.isoformat(timespec="seconds")
        proof = self._record(f"snapshot:{time}", f"first seen in the snapshot of {time}")
        yield _Span(after.date() if after else date.min, at.date(), proof, proof, "ours", moments)

    def _cite(self, commit: Commit | None) -> Proof:
        if commit is None:
            return self._record("git:uncommitted", "not in any commit yet")
        return self._record(commit.source, commit.label)

    def _record(self, source: str, text: str) -> Proof:
        self._records[source] = text
        return Proof(source, text)

    @cached_property
    def _history(self) -> History | None:
        return History(self.root) if self.root else None


def _moment(commit: Commit | None) -> float:
    return commit.written.timestamp() if commit else inf
