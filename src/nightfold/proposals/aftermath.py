"""Bring the records up to date with an adoption. Doing so twice, after a crash, does no harm."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from nightfold.memory.entries import fingerprint
from nightfold.memory.masking import masked
from nightfold.proposals import guard
from nightfold.proposals.changes import Move, counted
from nightfold.proposals.chronicle import chronicling
from nightfold.proposals.records import (
    Adoption,
    Decisions,
    Event,
    Moved,
    SavedSnapshot,
    index_usage,
)
from nightfold.proposals.standing import outcome
from nightfold.proposals.state import State


def settle(state: State, adoption: Adoption) -> None:
    if adoption.erases:
        state.record(Event(adoption.when, "forget", "", counted(len(adoption.written), "file")))
        return
    state.save_adoption(adoption)
    with state.deciding() as decisions:
        if decisions.last_adoption != adoption.number:
            _count(decisions, adoption)
    with chronicling(state) as chronicle:
        chronicle.note(adoption)
    before, after = (
        SavedSnapshot.of(masked(s.restore())) for s in (adoption.before, adoption.after)
    )
    guard.follow(state, msgspec.structs.replace(adoption, before=before, after=after))
    mark(state, adoption)
    number, summary = str(adoption.number), adoption.summary
    size = index_usage(after.restore())
    state.record(
        Event(adoption.when, "undo" if adoption.reverses else "adopt", number, summary, size)
    )
    state.prune()


def mark(state: State, adoption: Adoption) -> None:
    """Note in the proposal which of its changes are in the store."""
    if proposal := state.proposal(adoption.proposal):
        ids = {change.id for change in adoption.changes}
        adopted = proposal.adopted - ids if adoption.reverses else proposal.adopted | ids
        state.save_proposal(msgspec.structs.replace(proposal, status="adopted", adopted=adopted))


def _count(decisions: Decisions, adoption: Adoption) -> None:
    decisions.last_adoption = adoption.number
    for digest, moved in dict(_moves(adoption)).items():
        earlier = decisions.moved.pop(digest, None)
        if not adoption.reverses:
            times = earlier.times + 1 if earlier else 1
            decisions.moved[digest] = msgspec.structs.replace(moved, times=times)
    for change in (change for change in adoption.changes if change.kind != "move"):
        times = decisions.adopted.pop(change.id, 0)
        if not adoption.reverses:
            decisions.adopted[change.id] = times + 1


def _moves(adoption: Adoption) -> Iterator[tuple[str, Moved]]:
    unmoved = (adoption.after if adoption.reverses else adoption.before).restore()
    for move in (e for change in adoption.changes for e in change.edits if isinstance(e, Move)):
        for address in move.entries:
            if (entry := unmoved.find(address)) and (result := outcome(move, address, unmoved)):
                yield entry.digest, Moved(entry.content_id, move.to, fingerprint(result[1]))
