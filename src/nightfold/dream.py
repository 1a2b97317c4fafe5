"""One night: read a snapshot, work out what should change, and leave a proposal."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.changes import Change, Finding, counted
from nightfold.proposals.gate import Gate, quoted
from nightfold.proposals.journal import recovered, working_on
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.review import kept_in_index, put_forward
from nightfold.tidy import frontmatter, links, orphans, repeats, unreadable
from nightfold.tidy.context import Context, Pass
from nightfold.tidy.fit import fit

PASSES: tuple[Pass, ...] = (
    unreadable.find,
    frontmatter.find,
    links.find,
    orphans.find,
    repeats.find,
)


@dataclass(frozen=True, slots=True)
class Dream:
    proposal: Proposal
    snapshot: Snapshot
    folder: Path | None = None  # where the proposal is written out
    was_pending: bool = False  # True if an earlier proposal was kept instead of making one


def dream(
    store: Store,
    *,
    repo: Path | None = None,
    replace_pending: bool = False,
    passes: Sequence[Pass] = PASSES,
    evidence: Mapping[str, str] | None = None,
    now: datetime | None = None,
) -> Dream:
    """Make a proposal for the store, which is only read. A pending proposal is kept."""
    now = now or datetime.now().astimezone()
    with working_on(store) as state:
        last = state.proposal()
        if last and last.status == "pending" and not replace_pending:
            return Dream(last, state.snapshot(last), state.proposal_folder(last.id), True)
        snapshot, decisions = store.snapshot(), state.decisions()
        context = Context(
            now.date(),
            store.project(repo),
            kept_in_index(snapshot, decisions),
            records=evidence or {},
        )
        proposal = put_forward(
            state, propose(snapshot, context, now, decisions.declined, passes), snapshot
        )
        return Dream(proposal, snapshot, state.proposal_folder(proposal.id))


def check(store: Store, *, repo: Path | None = None, now: datetime | None = None) -> Dream:
    """Return what a first dream would propose, and record nothing."""
    now = now or datetime.now().astimezone()
    recovered(store)
    snapshot = store.snapshot()
    return Dream(propose(snapshot, Context(now.date(), store.project(repo)), now), snapshot)


def propose(
    snapshot: Snapshot,
    context: Context,
    now: datetime,
    declined: Collection[str] = (),
    passes: Sequence[Pass] = PASSES,
) -> Proposal:
    """Return a checked proposal without touching the disk."""
    found = [item for find in passes for item in find(snapshot, context)]
    wanted = [item for item in found if isinstance(item, Change) and item.id not in declined]
    changes, overflows = fit(snapshot, wanted, context)
    checked = Gate(snapshot, snapshot, context.today, context.evidence).admit(changes)
    findings = [*overflows, *(item for item in found if isinstance(item, Finding))]
    left_out = sum(item.id in declined for item in (*found, *overflows))
    proposal = Proposal(
        id=snapshot.digest[:6],
        created=now,
        snapshot=snapshot.digest,
        changes=checked.applied,
        findings=tuple(finding for finding in findings if finding.id not in declined),
        withheld=checked.skipped,
        evidence=quoted(checked.applied, snapshot),
        status="pending" if checked.applied else "empty",
    )
    if left_out:
        note = (
            f"Left out {counted(left_out, 'item')} that you declined; see `nightfold reconsider`."
        )
        return replace(proposal, notes=(note,))
    return proposal
