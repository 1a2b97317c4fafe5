"""From a snapshot to a checked proposal: the passes, the fit and the gate. Nothing is recorded."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nightfold.memory.locating.discovery import neighbours
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.memory.time.dating import Dating, FirstSeen
from nightfold.proposals.changes import Change, Finding
from nightfold.proposals.curation import Curation, joined
from nightfold.proposals.draft import Draft
from nightfold.proposals.gate import Gate, quoted
from nightfold.proposals.journal import recovered
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.standing import with_dependents
from nightfold.proposals.wishes import Wishes
from nightfold.tidy import (
    conflicts,
    dates,
    decisions,
    duplicates,
    expired,
    frontmatter,
    links,
    orphans,
    patterns,
    repeats,
    repository,
    secrets,
    unreadable,
)
from nightfold.tidy.context import Context, Pass
from nightfold.tidy.fit import fit
from nightfold.tidy.overlaps import unless_moving, without_overlaps
from nightfold.wiki import LAYOUT as WIKI
from nightfold.wiki.tidying import sparing_claims

PASSES: tuple[Pass, ...] = (
    unreadable.find,
    secrets.find,
    frontmatter.find,
    links.find,
    orphans.find,
    repeats.find,
    repository.find,
    conflicts.find,
    duplicates.find,
    decisions.find,
    expired.find,
    dates.find,
    patterns.find,
)


def passes_for(snapshot: Snapshot) -> tuple[Pass, ...]:
    """A wiki's claims repeat and contradict each other on purpose, and it has its own lint."""
    return (unreadable.find, secrets.find) if snapshot.layout.name == WIKI else PASSES


@dataclass(frozen=True, slots=True)
class Dream:
    proposal: Proposal
    snapshot: Snapshot
    folder: Path | None = None  # where the proposal is written out
    was_pending: bool = False  # True if an earlier proposal was kept instead of making one


def check(store: Store, *, repo: Path | None = None, now: datetime | None = None) -> Dream:
    """Return what a first dream would propose, and record nothing."""
    now = now or datetime.now().astimezone()
    recovered(store)
    snapshot = store.snapshot()
    context = context_of(store, store.project(repo), now)
    return Dream(propose(snapshot, context, now, passes=passes_for(snapshot)), snapshot)


def propose(
    snapshot: Snapshot,
    context: Context,
    now: datetime,
    wishes: Wishes = Wishes(),  # noqa: B008 (it is frozen)
    passes: Sequence[Pass] = PASSES,
    curation: Curation = Curation(),  # noqa: B008
) -> Proposal:
    """Return a checked proposal without touching the disk."""
    kept = context.kept | wishes.kept | secrets.exposed(snapshot)
    records = joined(context.records, curation.evidence)
    context = replace(context, kept=kept, may_move=not wishes.moves_reverted, records=records)
    found = [item for find in passes for item in find(snapshot, context)]
    unwanted = wishes.declined | wishes.reverted
    changes = curation.among([item for item in found if isinstance(item, Change)], unwanted)
    changes = list(secrets.after_redaction(sparing_claims(changes, snapshot), snapshot))
    unwanted |= with_dependents(dict.fromkeys(unwanted, ""), changes).keys()
    changes = list(without_overlaps(change for change in changes if change.id not in unwanted))
    checked, overflows = _fitted(snapshot, changes, context, curation)
    findings = [*overflows, *(x for x in found if isinstance(x, Finding)), *curation.findings]
    proposal = Proposal(
        id=snapshot.digest[:6],
        created=now,
        snapshot=snapshot.digest,
        changes=checked.applied,
        findings=tuple(finding for finding in findings if finding.id not in unwanted),
        withheld=checked.skipped,
        evidence=quoted(checked.applied, snapshot),
        notes=tuple(wishes.notes({item.id for item in (*found, *overflows)} | curation.ids)),
        status="pending" if checked.applied else "empty",
    )
    return curation.noted_in(proposal, unwanted)


def _fitted(
    snapshot: Snapshot, changes: list[Change], context: Context, curation: Curation
) -> tuple[Draft, list[Finding]]:
    """The fit counts on the safe changes, so it is done again if the gate withholds one."""
    fitted, overflows = fit(snapshot, changes, context)
    gate = Gate(snapshot, snapshot, context.today, context.evidence)
    checked = gate.admit(curation.arranged(unless_moving(fitted), fitted))
    counted_on = {change.id for change in changes if change.safe}
    if not (
        failed := {s.change.id: s.reason for s in checked.skipped if s.change.id in counted_on}
    ):
        return checked, overflows
    gone = with_dependents(failed, changes)
    withheld = [skipped for skipped in checked.skipped if skipped.change.id in gone]
    rest = [change for change in changes if change.id not in gone]
    checked, overflows = _fitted(snapshot, rest, context, curation)
    return Draft(checked.snapshot, checked.applied, (*withheld, *checked.skipped)), overflows


def context_of(
    store: Store,
    project: Project | None,
    now: datetime,
    seen: Mapping[str, FirstSeen] | None = None,
) -> Context:
    dating = Dating(seen or {}, store.root)
    return Context(now.date(), project, dating=dating, neighbours=neighbours(store, project))
