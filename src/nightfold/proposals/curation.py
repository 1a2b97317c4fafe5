"""A curator's share of a proposal. It was paid for, so it outlives the proposal that held it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec.structs import replace as amended

from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import (
    Change,
    Finding,
    Retire,
    RetireFile,
    Rewrite,
    Skipped,
    counted,
    subjects,
)
from nightfold.proposals.proposal import Proposal, Refusal
from nightfold.proposals.standing import with_dependents


@dataclass(frozen=True, slots=True)
class Curation:
    changes: Sequence[Change] = ()
    findings: Sequence[Finding] = ()
    evidence: Mapping[str, str] = field(default_factory=dict)  # what the changes cite, by source
    refused: Sequence[Refusal] = ()
    notes: Sequence[str] = ()
    attempts: Sequence[dict[str, Any]] = ()
    failure: str | None = None
    has_signalled: bool = False  # the ledger changed, so promotion has to look again

    @property
    def ids(self) -> frozenset[str]:
        return frozenset([*(c.id for c in self.changes), *(f.id for f in self.findings)])

    def after(self, last: Proposal | None, snapshot: Snapshot) -> Curation:
        """Add what is still open of earlier work, and holds, and the owner's choices in review.

        On one entry the later word wins, unless the owner has accepted the earlier.
        """
        if last is None or last.status == "rejected":
            return self
        chosen = {c.id for c in last.changes if c.kind == "supersede" and not c.text}
        chosen |= {c.id for c in last.changes if c.kind == "archive"}  # or a move would oust it
        wanted = last.curated | (chosen & last.accepted)
        # The fit will make room anew.
        earlier = [amended(c, requires=()) for c in last.open_changes if c.id in wanted]
        holding = [change for change in earlier if all(map(snapshot.find, change.entries))]
        accepted = [change for change in holding if change.id in last.accepted]
        flags = [f for f in last.findings if f.id in wanted and all(map(snapshot.find, f.entries))]
        lapsed = counted(len(earlier) - len(holding), "earlier change")
        note = f"Left out {lapsed} of the curator's: the entries were edited or moved since."
        return replace(
            self,
            changes=list(_first_come([*accepted, *self.changes, *holding])),
            findings=[*self.findings, *flags],
            evidence=joined(self.evidence, last.evidence if holding else {}),
            notes=[*self.notes, *[note] * (len(holding) < len(earlier))],
        )

    def among(self, keyless: Sequence[Change], unwanted: Set[str]) -> list[Change]:
        """Return all changes, without the keyless judgements on entries that a curator settles."""
        sure = {change.id for change in keyless if change.safe}
        ours = {c.id: c for c in self.changes if c.id not in unwanted and c.id not in sure}
        altered = {subject for change in ours.values() for subject in _altered(change)}
        named = {x for change in ours.values() for at in change.entries for x in (at, at.path)}
        yielding = {
            change.id: ""
            for change in keyless
            if not change.safe and change.id not in ours and change.kind != "redact"
            if altered.intersection(change.entries) or _altered(change) & named
        }
        gone = with_dependents(yielding, keyless).keys() | ours.keys()
        return [*(change for change in keyless if change.id not in gone), *ours.values()]

    def arranged(self, kept: Sequence[Change], fitted: Sequence[Change]) -> list[Change]:
        """Return all of the curator's changes among `fitted`, and the others of `kept`.

        A rewording replaces an entry's whole text, so it has to come before a repair inside it.
        Of two versions of a page the last is written, so a narrative comes last.
        """
        ids = self.ids
        ours = [change for change in fitted if change.id in ids]
        pages = [change for change in ours if change.kind == "rollup"]
        others = [change for change in kept if change.id not in ids]
        return [*(change for change in ours if change not in pages), *others, *pages]

    def noted_in(self, proposal: Proposal, unwanted: Set[str]) -> Proposal:
        """Return the proposal with the account of what became of the curator's work."""
        known = {c.id for c in proposal.changes} | {s.change.id for s in proposal.withheld}
        reason = "Another change settles one of its entries."
        lost = (Skipped(c, reason) for c in self.changes if c.id not in known | unwanted)
        return amended(
            proposal,
            curated=self.ids - {change.id for change in proposal.changes if change.safe},
            withheld=(*proposal.withheld, *lost),
            refused=tuple(self.refused),
            notes=(*proposal.notes, *self.notes),
            attempts=tuple(self.attempts),
            failure=self.failure,
        )


def joined(*records: Mapping[str, str]) -> dict[str, str]:
    """Return all the citable text of each source."""
    sources = dict.fromkeys(source for some in records for source in some)
    return {s: "\n".join(some[s] for some in records if s in some) for s in sources}


def _first_come(changes: Sequence[Change]) -> Iterator[Change]:
    taken: set[object] = set()
    for change in changes:
        if taken.isdisjoint(claims := {change.id, *_altered(change)}):
            taken |= claims
            yield change


def _altered(change: Change) -> set[object]:
    """The entries, and whole files, that a change retires or rewords."""
    entries = (subjects(edit)[0] for edit in change.edits if isinstance(edit, Retire | Rewrite))
    return {*entries, *(edit.path for edit in change.edits if isinstance(edit, RetireFile))}
