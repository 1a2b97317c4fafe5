"""Report where the store contradicts an instruction file, or another agent's memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from nightfold.memory.compare import Relation, candidates, compare
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Finding
from nightfold.tidy.lookalikes import Lookalikes, lookalikes, quote

MOST_FINDINGS = 15  # for each neighbour


def findings(
    snapshot: Snapshot, neighbours: Mapping[str, Snapshot], seen: Lookalikes
) -> Iterator[Finding]:
    for name, neighbour in neighbours.items():
        found = {finding.entries: finding for finding in _with(snapshot, seen, name, neighbour)}
        yield from list(found.values())[:MOST_FINDINGS]


def _with(
    snapshot: Snapshot, seen: Lookalikes, name: str, neighbour: Snapshot
) -> Iterator[Finding]:
    beside = lookalikes(neighbour)
    known = frozenset().union(*(claim.terms for claim in beside.claims.values()))
    near = [
        claim for claim in seen.claims.values() if 2 * len(claim.terms & known) >= len(claim.terms)
    ]
    for a, b in candidates([*near, *beside.claims.values()]):
        ours, theirs = (a.entry, b.entry) if a.entry in seen.claims else (b.entry, a.entry)
        if not (ours and theirs and ours in seen.claims and theirs in beside.claims):
            continue
        verdict = compare(seen.claims[ours], beside.claims[theirs])
        if verdict.relation is not Relation.CONFLICT:
            continue
        if not (seen.is_history(ours) or beside.is_history(theirs)):
            place = name if name.endswith(theirs.path) else f"{name}, {theirs.path}"
            yield Finding.of(
                "conflict",
                f"{quote(ours)} disagrees with {place}:{theirs.line}, which says {quote(theirs)}.",
                [snapshot.address(ours)],
                about=theirs.content_id,
            )
