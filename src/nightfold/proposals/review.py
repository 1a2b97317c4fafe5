"""Review: the owner's decisions on a proposal, and how later dreams respect them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import datetime

from msgspec.structs import replace

from nightfold.errors import BadInput, Refused
from nightfold.memory.entries import Address
from nightfold.memory.resolver import Resolver
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.memory.topics import pointers_to_topics
from nightfold.proposals.changes import Add, Change, Edit, Move, Rewrite, counted, tally
from nightfold.proposals.folder import write_folder
from nightfold.proposals.journal import recovered, working_on
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Decisions, Event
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
    state.record(Event(proposal.created, "dream", proposal.id, summary))
    state.prune()
    return proposal


def accept(store: Store, change_id: str) -> Proposal:
    """Have the next adoption apply this change, safe or not."""
    with working_on(store) as state, state.deciding() as decisions:
        proposal = current(state)
        change = proposal.change(change_id)
        decisions.declined.discard(change.id)
        decisions.kept -= _moved_content(state.snapshot(proposal), [change])
        accepted, rejected = proposal.accepted | {change.id}, proposal.rejected - {change.id}
        return _saved(state, replace(proposal, accepted=accepted, rejected=rejected))


def reject(store: Store, only: Collection[str] = (), *, now: datetime | None = None) -> Proposal:
    """Drop the proposal, or `only` these changes and findings. They are not proposed again."""
    with working_on(store) as state, state.deciding() as decisions:
        proposal = current(state)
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
    text = "\n".join(text.strip("\r\n").splitlines())
    with working_on(store) as state:
        proposal = current(state)
        old, snapshot = _worded(proposal.change(change_id)), state.snapshot(proposal)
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
        return _saved(
            state, replace(proposal, changes=changes, accepted=proposal.accepted | edited)
        )


def kept_in_index(snapshot: Snapshot, decisions: Decisions) -> frozenset[str]:
    """Return the content ids of what the owner pinned in review, or put back after a move."""
    index = snapshot.index
    if not (index and decisions.moved):
        return frozenset(decisions.kept)
    pointed_at = pointers_to_topics(snapshot, Resolver(snapshot))
    by_content = {moved.content_id: moved for moved in decisions.moved.values()}
    topics = filter(None, map(snapshot.document, {moved.to for moved in by_content.values()}))
    still_there = {(entry.path, entry.content_id) for topic in topics for entry in topic.entries}
    put_back = set()
    for entry in index.entries:
        if moved := by_content.get(entry.content_id):
            was_cut = (moved.to, moved.content_id_there) not in still_there
            # With the pointer gone too, some tool has restored an old index; nobody chose this.
            was_copied = entry.digest in decisions.moved and moved.to in pointed_at
            if was_cut or was_copied:
                put_back.add(entry.content_id)
    return frozenset(decisions.kept | put_back)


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
