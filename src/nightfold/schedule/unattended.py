"""Adoption with nobody watching, for the stores whose owner chose it."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from nightfold import settings
from nightfold.errors import Refused
from nightfold.memory.store import Store
from nightfold.memory.time.dating import Dating
from nightfold.proposals.adoption import adopt
from nightfold.proposals.changes import Change
from nightfold.proposals.journal import working_on
from nightfold.proposals.records import Adoption
from nightfold.proposals.review import current
from nightfold.proposals.state import State


def is_unattended(store: Store) -> bool:
    """The general setting leaves out a store that git tracks, since other people read that."""
    chosen = settings.load()
    if own := chosen.of_store(store.path).adopt:
        return own == "safe"
    return chosen.adopt == "safe" and not is_tracked(store)


def is_tracked(store: Store) -> bool:
    return any(map(Dating({}, store.root).is_tracked, store.snapshot().files))


def adopt_safe(store: Store, now: datetime) -> Adoption:
    """Apply what a plain `adopt` would. The rest of the proposal stays pending, for review.

    Raises `Refused` if that would redo what the owner has just undone.
    """
    if _would_redo(State(store)):
        raise Refused("You undid such changes.", hint="Adopt or reject them yourself.")
    adoption = adopt(store, now=now)
    with working_on(store) as state:
        proposal = state.proposal(adoption.proposal)
        if proposal and proposal.status == "adopted" and proposal.open_changes:
            state.save_proposal(replace(proposal, status="pending"))
    return adoption


def _would_redo(state: State) -> bool:
    numbers = state.adoption_numbers()
    if not numbers or not (last := state.adoption(numbers[-1])).reverses:
        return False
    return not _concerned(last.changes).isdisjoint(_concerned(current(state).approved))


def _concerned(changes: Iterable[Change]) -> set[str]:
    """The same entries may come back in a move of another shape, and so with another id."""
    return {x for c in changes for x in (c.id, *(address.digest for address in c.entries))}
