"""Bring the records up to date with an adoption. Doing so twice, after a crash, does no harm."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from nightfold.memory.entries import fingerprint
from nightfold.proposals.changes import Move, tally
from nightfold.proposals.records import Adoption, Event, Moved
from nightfold.proposals.standing import outcome
from nightfold.proposals.state import State


def settle(state: State, adoption: Adoption) -> None:
    state.save_adoption(adoption)
    with state.deciding() as decisions:
        for digest, moved in _moves(adoption):
            if adoption.reverses:
                decisions.moved.pop(digest, None)
            else:
                decisions.moved[digest] = moved
    mark(state, adoption)
    number, summary = str(adoption.number), tally(adoption.changes)
    state.record(Event(adoption.when, "undo" if adoption.reverses else "adopt", number, summary))
    state.prune()


def mark(state: State, adoption: Adoption) -> None:
    """Note in the proposal which of its changes are in the store."""
    if proposal := state.proposal(adoption.proposal):
        ids = {change.id for change in adoption.changes}
        adopted = proposal.adopted - ids if adoption.reverses else proposal.adopted | ids
        state.save_proposal(msgspec.structs.replace(proposal, status="adopted", adopted=adopted))


def _moves(adoption: Adoption) -> Iterator[tuple[str, Moved]]:
    unmoved = (adoption.after if adoption.reverses else adoption.before).restore()
    for move in (e for change in adoption.changes for e in change.edits if isinstance(e, Move)):
        for address in move.entries:
            if (entry := unmoved.find(address)) and (result := outcome(move, address, unmoved)):
                yield entry.digest, Moved(entry.content_id, move.to, fingerprint(result[1]))
