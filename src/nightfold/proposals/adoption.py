"""Adopt: the only way in which live memory changes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import datetime

from nightfold.errors import Refused
from nightfold.memory.git import operation_in_progress
from nightfold.memory.layouts import Layout
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.aftermath import mark
from nightfold.proposals.changes import Change, Retire, Skipped, with_requirements
from nightfold.proposals.gate import Gate
from nightfold.proposals.journal import commit, working_on
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Adoption, SavedSnapshot
from nightfold.proposals.review import current
from nightfold.proposals.standing import with_dependents

SHARED = "Git tracks this store, so others will read it: accept it in review, or by --only."


def adopt(
    store: Store,
    *,
    everything: bool = False,
    only: Collection[str] = (),
    now: datetime | None = None,
) -> Adoption:
    """Apply the safe changes and those accepted in review; or `everything`; or `only` these ids.

    A change whose entries were edited after the dream is left out and named in `skipped`.
    """
    now = now or datetime.now().astimezone()
    with working_on(store) as state:
        proposal = current(state)
        base = state.snapshot(proposal)
        live = live_snapshot(store, base.layout)
        chosen, blocked = selection(proposal, everything, only)
        result = Gate(live, base, now.date(), proposal.evidence.get).admit(chosen)
        skipped = (*blocked, *result.skipped)
        adoption = adoption_of(
            state.next_adoption_number(),
            now,
            proposal.id,
            result.applied,
            skipped,
            live,
            result.snapshot,
        )
        if adoption.written:
            return commit(state, adoption)
        if adoption.changes or adoption.skipped:
            mark(state, adoption)
        return adoption


def live_snapshot(store: Store, layout: Layout) -> Snapshot:
    """Read the store, for writing to it, under the layout and budget that the dream used."""
    if operation := operation_in_progress(store.root):
        message = f"A git {operation} is in progress where {store.path} is kept."
        raise Refused(message, hint="Finish or abort it, then try again.")
    return store.under(layout).unmasked_snapshot()


def adoption_of(
    number: int,
    now: datetime,
    proposal_id: str,
    changes: Sequence[Change],
    skipped: Sequence[Skipped],
    before: Snapshot,
    after: Snapshot,
    *,
    reverses: bool = False,
) -> Adoption:
    retirements = (e for change in changes for e in change.edits if isinstance(e, Retire))
    paths = {*before.changed_paths(after), *(e.successor.path for e in retirements if e.successor)}

    def part(snapshot: Snapshot) -> SavedSnapshot:
        files = {path: snapshot.files[path] for path in sorted(paths) if path in snapshot.files}
        return SavedSnapshot(snapshot.layout, files)

    return Adoption(
        number=number,
        when=now,
        proposal=proposal_id,
        changes=tuple(changes),
        skipped=tuple(skipped),
        before=part(before),
        after=part(after),
        reverses=reverses,
    )


def selection(
    proposal: Proposal, everything: bool = False, only: Collection[str] = ()
) -> tuple[list[Change], list[Skipped]]:
    """Return the changes to put to the gate, and those held back, with the reason."""
    if only:
        named = [proposal.change(change_id) for change_id in only]
        wanted = with_requirements(named, proposal.changes)
        if rejected := next((c.id for c in wanted if c.id in proposal.rejected), None):
            hint = f"To change your mind, run `nightfold review --accept {rejected}` first."
            raise Refused(f"Change {rejected} was rejected.", hint=hint)
        return [change for change in wanted if change.id not in proposal.adopted], []
    wanted = proposal.open_changes if everything else proposal.approved
    shared = {c.id: SHARED for c in wanted if c.by_itself and c.id not in proposal.accepted}
    reasons = with_dependents(dict.fromkeys(proposal.rejected, "") | shared, wanted)
    chosen = with_requirements([c for c in wanted if c.id not in reasons], proposal.open_changes)
    return chosen, [Skipped(c, reasons[c.id]) for c in wanted if c.id in reasons]
