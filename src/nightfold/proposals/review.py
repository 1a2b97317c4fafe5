"""Review: the owner's decisions on a proposal, and how later dreams respect them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import datetime

from msgspec.structs import replace

from nightfold.errors import BadInput, Refused
from nightfold.memory.entries import Address
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.changes import Add, Change, Edit, Move, Retire, Rewrite, counted, tally
from nightfold.proposals.folder import write_folder
from nightfold.proposals.journal import recovered, working_on
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Event, index_usage
from nightfold.proposals.state import State


def latest(store: Store) -> tuple[Proposal, Snapshot]:
    """Return the store's latest proposal, whatever became of it, and its snapshot."""
    state = recovered(store)
    proposal = state.proposal() or current(state)
    return proposal, state.snapshot(proposal)


def history(store: Store) -> list[Event]:
    """Return the store's dreams, adoptions, undos and rejections, oldest first."""
    return recovered(store).history()


def current(state: State) -> Proposal:
    proposal = state.proposal()
    if proposal is None or proposal.status == "rejected":
        message = f"There is no proposal for {state.store.path}."
        raise Refused(message, hint="Run `nightfold dream` to make one.")
    return proposal


def is_revisable(proposal: Proposal, events: Iterable[Event]) -> bool:
    """Rejections made one by one can be taken back, even the last. Dropping a proposal is final."""
    is_dropped = (event.kind == "reject" and event.id == proposal.id for event in events)
    return proposal.status != "rejected" or not any(is_dropped)


def _under_review(state: State) -> Proposal:
    """Like `current`, but reopens what its last rejection closed. `_saved` may close it again."""
    proposal = state.proposal()
    if proposal and proposal.status == "rejected" and is_revisable(proposal, state.history()):
        return replace(proposal, status="pending")
    return current(state)


def put_forward(state: State, proposal: Proposal, snapshot: Snapshot) -> Proposal:
    """Make this the store's proposal. What was accepted in a pending one stays accepted."""
    last = state.proposal()
    proposal = replace(proposal, id=state.next_proposal_id(snapshot))
    if last and last.status == "pending":
        accepted = last.accepted & {change.id for change in proposal.changes}
        worded = {c.id: c for c in last.changes if c.id in accepted and c.kind != "move"}
        changes = tuple(
            replace(c, edits=old.edits, text=old.text, safe=old.safe)
            if (old := worded.get(c.id))
            else c
            for c in proposal.changes
        )
        proposal = replace(proposal, changes=changes, accepted=accepted)
    state.save_snapshot(proposal, snapshot)
    write_folder(state, proposal, snapshot)
    state.save_proposal(proposal)  # last, since this is what makes the proposal exist
    if last and last.status == "pending":
        state.save_proposal(replace(last, status="replaced"))
    summary = f"{tally(proposal.changes)}, {counted(len(proposal.findings), 'finding')}"
    state.record(Event(proposal.created, "dream", proposal.id, summary, index_usage(snapshot)))
    state.prune()
    return proposal


def accept(store: Store, change_id: str) -> Proposal:
    """Have the next adoption apply this change, safe or not."""
    with working_on(store) as state, state.deciding() as decisions:
        proposal = _under_review(state)
        change = proposal.change(change_id)
        decisions.declined.discard(change.id)
        decisions.kept -= _moved_content(state.snapshot(proposal), [change])
        accepted, rejected = proposal.accepted | {change.id}, proposal.rejected - {change.id}
        if (
            rejected == proposal.rejected and proposal.open_changes
        ):  # the draft holds the change already
            state.save_proposal(proposal := replace(proposal, accepted=accepted))
            return proposal
        return _saved(state, replace(proposal, accepted=accepted, rejected=rejected))


def reject(store: Store, only: Collection[str] = (), *, now: datetime | None = None) -> Proposal:
    """Drop the proposal, or `only` these changes and findings. They are not proposed again."""
    with working_on(store) as state, state.deciding() as decisions:
        proposal = _under_review(state) if only else current(state)
        dismissed = {finding.id for finding in proposal.findings if finding.id in only}
        changes = [proposal.change(i) for i in only if i not in dismissed]
        if not only:
            changes, proposal = proposal.open_changes, replace(proposal, status="rejected")
            when = now or datetime.now().astimezone()
            state.record(Event(when, "reject", proposal.id, tally(changes)))
        ids = dismissed | {change.id for change in changes}
        decisions.declined |= ids
        # Otherwise the same entries would come back in a move of another shape.
        decisions.kept |= _moved_content(state.snapshot(proposal), changes)
        accepted, rejected = proposal.accepted - ids, proposal.rejected | ids
        return _saved(state, replace(proposal, accepted=accepted, rejected=rejected))


def keep_loaded(store: Store, entries: Iterable[Address]) -> None:
    """Pin entries of the current proposal's index. Dream again with `replace` to refit."""
    with working_on(store) as state, state.deciding() as decisions:
        found = map(state.snapshot(current(state)).find, entries)
        decisions.kept.update(entry.content_id for entry in found if entry)


def reconsider(store: Store) -> int:
    """Forget every rejection, dismissal and pin made in review. Return how many there were."""
    with working_on(store) as state, state.deciding() as decisions:
        count = len(decisions.declined) + len(decisions.kept)
        decisions.declined, decisions.kept, decisions.moved = set(), set(), {}
        decisions.adopted = {}
        return count


def wording(change: Change, snapshot: Snapshot) -> str | None:
    """Return the text that a person may edit in a change: what it adds, or the entry it leaves."""
    edit = _worded(change)
    if isinstance(edit, Add):
        return edit.text
    entry = snapshot.find(edit.entry) if edit else None
    return edit.applied_to(entry.text) if edit and entry else None


def edit_change(store: Store, change_id: str, text: str) -> Proposal:
    """Accept a change with `text` in place of its `wording`."""
    with working_on(store) as state:
        proposal = current(state)
        return _saved(state, with_wording(proposal, state.snapshot(proposal), change_id, text))


def with_wording(proposal: Proposal, snapshot: Snapshot, change_id: str, text: str) -> Proposal:
    text = "\n".join(text.strip("\r\n").splitlines())
    old = _worded(proposal.change(change_id))
    if old is None or not text.strip():
        hint = "Accept or reject it instead."
        raise BadInput(f"Change {change_id} would have no text to write.", hint=hint)
    if isinstance(old, Add):
        new: Edit = replace(old, text=text)
    else:
        entry = snapshot.find(old.entry)
        new = Rewrite(old.entry, entry.text if entry else "", text)
    changes = tuple(_with_edit(change, old, new, text) for change in proposal.changes)
    edited = {change.id for change in changes if new in change.edits} - proposal.rejected
    return replace(proposal, changes=changes, accepted=proposal.accepted | edited)


def choose(store: Store, finding_id: str, number: int) -> Proposal:
    """Settle a conflict: its entry `number` (from 1) survives, and supersedes the others."""
    with working_on(store) as state:
        return _saved(state, with_choice(_under_review(state), finding_id, number))


def with_choice(proposal: Proposal, finding_id: str, number: int) -> Proposal:
    finding = next((f for f in proposal.findings if f.id == finding_id and f.is_choice), None)
    if finding is None or not 1 <= number <= len(finding.entries):
        message = f"The proposal has no conflict {finding_id} with an entry {number} to choose."
        raise BadInput(message, hint="`nightfold show --all` lists the findings.")
    survivor = finding.entries[number - 1]
    others = [address for address in finding.entries if address != survivor]
    edits = [Retire(other, survivor) for other in others]
    reason = "The owner chose between conflicting entries."
    change = Change.of("supersede", reason, edits, safe=False, entries=[survivor, *others])
    # A second choice replaces the first.
    rest = [
        c for c in proposal.changes if (c.kind, {*c.entries}) != (change.kind, {*change.entries})
    ]
    status = "pending" if proposal.status == "empty" else proposal.status
    accepted = proposal.accepted | {change.id, finding.id}
    return replace(proposal, changes=(*rest, change), accepted=accepted, status=status)


def _worded(change: Change) -> Add | Rewrite | None:
    return next((edit for edit in change.edits if isinstance(edit, Add | Rewrite)), None)


def _with_edit(change: Change, old: Edit, new: Edit, text: str) -> Change:
    """Moves to one topic share their pointer, so an edit to it reaches them all."""
    if old not in change.edits:
        return change
    edits = tuple(new if edit == old else edit for edit in change.edits)
    return replace(change, edits=edits, text=text, safe=change.safe and isinstance(new, Add))


def _moved_content(snapshot: Snapshot, changes: Iterable[Change]) -> set[str]:
    moves = (edit for change in changes for edit in change.edits if isinstance(edit, Move))
    entries = (snapshot.find(address) for move in moves for address in move.entries)
    return {entry.content_id for entry in entries if entry}


def _saved(state: State, proposal: Proposal) -> Proposal:
    if proposal.status == "pending" and not proposal.open_changes:
        proposal = replace(proposal, status="rejected")
    state.save_proposal(proposal)
    write_folder(state, proposal, state.snapshot(proposal))
    return proposal
