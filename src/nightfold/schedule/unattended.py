"""Adoption with nobody watching, for the stores whose owner chose it."""

from __future__ import annotations

from datetime import datetime

from msgspec.structs import replace

from nightfold import settings
from nightfold.memory.dating import Dating
from nightfold.memory.store import Store
from nightfold.proposals.adoption import adopt
from nightfold.proposals.journal import working_on
from nightfold.proposals.records import Adoption


def is_unattended(store: Store) -> bool:
    """The general setting leaves out a store that git tracks, since other people read that."""
    chosen = settings.load()
    if own := chosen.of_store(store.path).adopt:
        return own == "safe"
    return chosen.adopt == "safe" and not is_tracked(store)


def is_tracked(store: Store) -> bool:
    return any(map(Dating({}, store.root).is_tracked, store.snapshot().files))


def adopt_safe(store: Store, now: datetime) -> Adoption:
    """Apply what a plain `adopt` would. The rest of the proposal stays pending, for review."""
    adoption = adopt(store, now=now)
    with working_on(store) as state:
        proposal = state.proposal(adoption.proposal)
        if proposal and proposal.status == "adopted" and proposal.open_changes:
            state.save_proposal(replace(proposal, status="pending"))
    return adoption
