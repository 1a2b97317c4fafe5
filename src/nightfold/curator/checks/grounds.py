"""What an operation names and quotes, looked up and checked."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from nightfold.curator.checks.phrasing import keys_of
from nightfold.curator.checks.support import Passage
from nightfold.curator.shapes import Cite, Evidence, Operation, entry_id
from nightfold.memory.entries import Entry
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Citation

LEAST_QUOTED = 2  # terms


class Refusal(Exception):
    """Why one operation is refused, in a sentence."""


@dataclass(frozen=True, eq=False)
class Quoted:
    origin: Entry | Evidence
    quote: str

    @cached_property
    def passage(self) -> Passage:
        origin = self.origin
        if isinstance(origin, Evidence):
            return Passage(origin.text)
        name = re.sub(r"[_/-]", " ", posixpath.splitext(origin.path)[0])
        return Passage(origin.text, ". ".join([name, *(p.body for p in origin.parents)]))

    @property
    def citation(self) -> Citation:
        origin = self.origin
        if isinstance(origin, Entry):
            return Citation(origin.path, self.quote)
        return Citation(f"{origin.source}:{origin.conversation}, {origin.id}", self.quote)


@dataclass(frozen=True)
class Grounds:
    operation: Operation
    entries: tuple[Entry, ...]
    cites: tuple[Quoted, ...]

    @property
    def sources(self) -> list[Quoted]:
        """An operation's own entries need no quote."""
        cited = {id(cite.origin) for cite in self.cites}
        return [*(Quoted(e, e.text) for e in self.entries if id(e) not in cited), *self.cites]

    @property
    def evidence(self) -> list[Evidence]:
        return [cite.origin for cite in self.cites if isinstance(cite.origin, Evidence)]


class Catalogue:
    """All that has an id."""

    def __init__(self, snapshot: Snapshot, evidence: Mapping[str, Evidence]) -> None:
        self._evidence = evidence
        documents = filter(None, map(snapshot.document, snapshot.files))
        self._entries = {entry_id(d.address(e)): e for d in documents for e in d.entries}

    def grounds(self, operation: Operation) -> Grounds:
        if len(set(operation.entries)) < len(operation.entries):
            raise Refusal("It names one entry twice.")
        entries = tuple(map(self._entry, operation.entries))
        return Grounds(operation, entries, tuple(map(self._quoted, operation.cites)))

    def _entry(self, name: str) -> Entry:
        if name not in self._entries:
            raise Refusal(f"No entry has the id {name[:40]!r}.")
        return self._entries[name]

    def _quoted(self, cite: Cite) -> Quoted:
        origin = self._evidence.get(cite.id) or self._entries.get(cite.id)
        if origin is None:
            raise Refusal(f"It cites {cite.id[:40]!r}, which is neither an entry nor evidence.")
        quote = " ".join(cite.quote.split())
        if not quote or quote not in " ".join(origin.text.split()):
            raise Refusal(f"Its quote does not occur in {cite.id}.")
        if len(keys_of(quote)) < LEAST_QUOTED and 2 * len(quote) < len(origin.text):
            raise Refusal(f"Its quote from {cite.id} is too slight to show anything.")
        return Quoted(origin, quote)
