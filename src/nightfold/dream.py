"""One night: read a snapshot, work out what should change, and leave a proposal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace as amended

from nightfold.learning.day import Day, learn
from nightfold.learning.instincts import patterns
from nightfold.learning.night import Night
from nightfold.learning.reading import Progress
from nightfold.memory.dating import Dating, FirstSeen
from nightfold.memory.discovery import neighbours
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals import guard
from nightfold.proposals.changes import Change, Finding
from nightfold.proposals.chronicle import chronicling
from nightfold.proposals.curation import Curation, joined
from nightfold.proposals.gate import Gate, quoted
from nightfold.proposals.journal import recovered, working_on
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Event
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


class Curator(Protocol):
    def curate(self, night: Night, keyless: Callable[[], Proposal]) -> Curation: ...

    def file(self, night: Night, proposal: Proposal) -> None:
        """Keep the records with the proposal. Only now does anything count as judged."""


def dream(
    store: Store,
    *,
    repo: Path | None = None,
    transcripts: Sequence[Path] = (),
    replace_pending: bool = False,
    curator: Curator | None = None,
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
        night = Night(state, store.snapshot(), store.project(repo), now, Day(), transcripts)
        if passes is None:
            night = _learned(night, progress)  # even while a proposal waits: transcripts expire
        else:
            night = replace(night, day=Day(passes, dict(evidence or {})))

        last = state.proposal()
        if last and last.status == "pending" and not replace_pending:
            last = amended(last, notes=(*last.notes, *night.day.notes))
            return Dream(last, state.snapshot(last), state.proposal_folder(last.id), True)

        with chronicling(state) as chronicle:
            chronicle.look(night.snapshot, now)
        seen = chronicle.first_seen()
        curation = curator.curate(night, partial(_proposed, night, seen)) if curator else Curation()
        if curation.has_signalled:
            night = _learned(night)
        proposal = _proposed(night, seen, curation.after(last, night.snapshot))
        proposal = put_forward(state, proposal, night.snapshot)
        if curator:
            curator.file(night, proposal)
        if proposal.failure:
            state.record(Event(now, "failed", proposal.id, proposal.failure))
        guard.take_record(state, night.snapshot, now)
        return Dream(proposal, night.snapshot, state.proposal_folder(proposal.id))


@contextmanager
def looking(
    store: Store, *, repo: Path | None = None, transcripts: Sequence[Path] = ()
) -> Iterator[tuple[Night, Proposal]]:
    """Yield what a curator would start from tonight, and put no proposal forward."""
    with working_on(store) as state:
        now = datetime.now().astimezone()
        night = _learned(
            Night(state, store.snapshot(), store.project(repo), now, Day(), transcripts)
        )
        yield night, _proposed(night, {})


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
    curation: Curation = Curation(),  # noqa: B008
) -> Proposal:
    """Return a checked proposal without touching the disk."""
    kept = context.kept | wishes.kept | secrets.exposed(snapshot)
    records = joined(context.records, curation.evidence)
    context = replace(context, kept=kept, may_move=not wishes.moves_reverted, records=records)
    found = [item for find in passes for item in find(snapshot, context)]
    unwanted = wishes.declined | wishes.reverted
    changes = curation.among([item for item in found if isinstance(item, Change)], unwanted)
    changes = list(secrets.after_redaction(changes, snapshot))
    unwanted |= with_dependents(dict.fromkeys(unwanted, ""), changes).keys()
    changes = list(without_overlaps(change for change in changes if change.id not in unwanted))
    changes, overflows = fit(snapshot, changes, context)
    gate = Gate(snapshot, snapshot, context.today, context.evidence)
    checked = gate.admit(curation.arranged(unless_moving(changes), changes))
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


def _learned(night: Night, progress: Progress | None = None) -> Night:
    state, snapshot = night.state, night.snapshot
    day = learn(state, snapshot, night.project, night.now, night.transcripts, progress)
    passes = (lambda *_: guard.vanished(state, snapshot), *PASSES, *day.passes)
    notes = tuple(dict.fromkeys((*night.day.notes, *day.notes)))
    return replace(night, day=replace(day, passes=passes, notes=notes))


def _proposed(
    night: Night, seen: Mapping[str, FirstSeen], curation: Curation | None = None
) -> Proposal:
    snapshot, day = night.snapshot, night.day
    context = _context(night.state.store, night.project, night.now, seen, day)
    wishes = Wishes.of(snapshot, night.state.decisions())
    proposal = propose(snapshot, context, night.now, wishes, day.passes, curation or Curation())
    return amended(proposal, notes=proposal.notes + day.notes)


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
