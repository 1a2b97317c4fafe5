"""One night: read a snapshot, work out what should change, and leave a proposal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace as amended

from nightfold.learning.day import Day, learn
from nightfold.learning.instincts import patterns
from nightfold.learning.reading import Progress
from nightfold.memory.dating import Dating, FirstSeen
from nightfold.memory.discovery import neighbours
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals import guard
from nightfold.proposals.changes import Change, Finding
from nightfold.proposals.chronicle import chronicling
from nightfold.proposals.gate import Gate, quoted
from nightfold.proposals.journal import recovered, working_on
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.review import put_forward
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
    repeats,
    repository,
    secrets,
    unreadable,
)
from nightfold.tidy.context import Context, Pass
from nightfold.tidy.fit import fit
from nightfold.tidy.overlaps import unless_moving, without_overlaps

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
    transcripts: Sequence[Path] = (),
    replace_pending: bool = False,
    passes: Sequence[Pass] | None = None,
    evidence: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    now: datetime | None = None,
) -> Dream:
    """Make a proposal for the store, which is only read. A pending proposal is kept.

    Given `passes`, and the `evidence` that they cite, it runs those alone.
    """
    now = now or datetime.now().astimezone()
    with working_on(store) as state, state.dreaming(now):
        snapshot, project = store.snapshot(), store.project(repo)
        if passes is None:
            # Transcripts expire, so they are read even while a proposal waits.
            day = learn(state, snapshot, project, now, transcripts, progress)
            passes = (lambda *_: guard.vanished(state, snapshot), *PASSES, *day.passes)
        else:
            day = Day(evidence=dict(evidence or {}))

        last = state.proposal()
        if last and last.status == "pending" and not replace_pending:
            last = amended(last, notes=(*last.notes, *day.notes))
            return Dream(last, state.snapshot(last), state.proposal_folder(last.id), True)

        with chronicling(state) as chronicle:
            chronicle.look(snapshot, now)
        context = _context(store, project, now, chronicle.first_seen(), day)
        proposal = propose(snapshot, context, now, Wishes.of(snapshot, state.decisions()), passes)
        proposal = put_forward(state, amended(proposal, notes=proposal.notes + day.notes), snapshot)
        guard.take_record(state, snapshot, now)
        return Dream(proposal, snapshot, state.proposal_folder(proposal.id))


def check(store: Store, *, repo: Path | None = None, now: datetime | None = None) -> Dream:
    """Return what a first dream would propose, and record nothing."""
    now = now or datetime.now().astimezone()
    recovered(store)
    snapshot = store.snapshot()
    context = _context(store, store.project(repo), now, {}, Day())
    return Dream(propose(snapshot, context, now), snapshot)


def propose(
    snapshot: Snapshot,
    context: Context,
    now: datetime,
    wishes: Wishes = Wishes(),  # noqa: B008 (it is frozen)
    passes: Sequence[Pass] = PASSES,
) -> Proposal:
    """Return a checked proposal without touching the disk."""
    kept = context.kept | wishes.kept | secrets.exposed(snapshot)
    context = replace(context, kept=kept, may_move=not wishes.moves_reverted)
    found = [item for find in passes for item in find(snapshot, context)]
    unwanted = wishes.declined | wishes.reverted
    changes = [item for item in found if isinstance(item, Change)]
    changes = list(secrets.after_redaction(changes, snapshot))
    unwanted |= with_dependents(dict.fromkeys(unwanted, ""), changes).keys()
    changes = list(without_overlaps(change for change in changes if change.id not in unwanted))
    changes, overflows = fit(snapshot, changes, context)
    gate = Gate(snapshot, snapshot, context.today, context.evidence)
    checked = gate.admit(unless_moving(changes))
    findings = [*overflows, *(item for item in found if isinstance(item, Finding))]
    return Proposal(
        id=snapshot.digest[:6],
        created=now,
        snapshot=snapshot.digest,
        changes=checked.applied,
        findings=tuple(finding for finding in findings if finding.id not in unwanted),
        withheld=checked.skipped,
        evidence=quoted(checked.applied, snapshot),
        notes=tuple(wishes.notes({item.id for item in (*found, *overflows)})),
        status="pending" if checked.applied else "empty",
    )


def _context(
    store: Store, project: Project | None, now: datetime, seen: Mapping[str, FirstSeen], day: Day
) -> Context:
    return Context(
        now.date(),
        project,
        kept=day.kept,
        dating=Dating(seen, store.root),
        neighbours=neighbours(store, project),
        records=day.evidence,
    )
