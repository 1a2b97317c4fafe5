"""A snapshot's changes and findings, and what became of them."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

import msgspec

from nightfold.errors import BadInput
from nightfold.memory.entries import Address
from nightfold.proposals.changes import Change, Finding, Skipped

Status = Literal["pending", "empty", "adopted", "rejected", "replaced"]


class Refusal(msgspec.Struct, frozen=True):
    """An operation of a curator's that failed a check. It may have any shape."""

    operation: Any
    reason: str

    def __str__(self) -> str:
        said = msgspec.json.encode(self.operation).decode()
        return f"{self.reason} {said if len(said) <= 200 else said[:199] + '…'}"


class Proposal(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    created: datetime
    snapshot: str  # its digest
    changes: tuple[Change, ...]
    findings: tuple[Finding, ...]
    withheld: tuple[Skipped, ...] = ()  # changes that failed the gate
    evidence: dict[str, str] = {}  # what the citations quote from outside the store, by source
    notes: tuple[str, ...] = ()  # what the dream left out, and why
    curated: frozenset[str] = frozenset()  # ids of the changes and findings that are a curator's
    refused: tuple[Refusal, ...] = ()
    attempts: tuple[dict[str, Any], ...] = ()  # the calls to models, without their replies
    failure: str | None = None  # why no model answered
    status: Status = "pending"
    accepted: frozenset[str] = frozenset()  # this and the next two hold ids
    rejected: frozenset[str] = frozenset()
    adopted: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        """Two passes may find one thing, even with its entries in another order. It counts once."""
        firsts: dict[object, Finding] = {}
        for finding in self.findings:
            is_between = finding.kind == "conflict" and len(finding.entries) > 1
            places = frozenset((a.path, a.digest, a.occurrence) for a in finding.entries)
            firsts.setdefault(places if is_between else finding.id, finding)
        msgspec.structs.force_setattr(self, "findings", tuple(firsts.values()))

    @property
    def open_changes(self) -> list[Change]:
        """The changes that are neither adopted nor rejected."""
        closed = self.adopted | self.rejected
        return [change for change in self.changes if change.id not in closed]

    @property
    def approved(self) -> list[Change]:
        """What a plain adoption applies: the safe changes, and those accepted in review."""
        return [c for c in self.open_changes if c.safe or c.id in self.accepted]

    def change(self, change_id: str) -> Change:
        for change in self.changes:
            if change.id == change_id:
                return change
        raise BadInput(
            f"The proposal has no change {change_id}.", hint="`nightfold show --all` lists the ids."
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "created": self.created.isoformat(),
            "status": self.status,
            "changes": [self._change_json(change) for change in self.changes],
            "findings": [
                {**msgspec.structs.asdict(finding), "entries": _places(finding.entries)}
                for finding in self.findings
            ],
            "refused": [
                *map(msgspec.structs.asdict, self.refused),
                *(
                    {"operation": self._change_json(s.change), "reason": s.reason}
                    for s in self.withheld
                ),
            ],
            "attempts": list(self.attempts),
            "failure": self.failure,
            "notes": list(self.notes),
        }

    def _change_json(self, change: Change) -> dict[str, Any]:
        verdicts = {"adopted": self.adopted, "rejected": self.rejected, "accepted": self.accepted}
        return {
            "id": change.id,
            "kind": change.kind,
            "safe": change.safe,
            "reason": change.reason,
            "entries": _places(change.entries),
            "text": change.text,
            "citations": msgspec.to_builtins(list(change.citations)),
            "requires": list(change.requires),
            "curated": change.id in self.curated,
            "by_itself": change.by_itself,
            "status": next((name for name, ids in verdicts.items() if change.id in ids), "open"),
        }


def _places(addresses: tuple[Address, ...]) -> list[dict[str, Any]]:
    return [{"path": address.path, "line": address.line} for address in addresses]
