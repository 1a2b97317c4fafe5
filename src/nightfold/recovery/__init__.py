"""Propose to bring memory back: from the guard's record, or from a stranded store."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from nightfold.dream import dream
from nightfold.errors import BadInput, Refused
from nightfold.memory.store import Store
from nightfold.planning import Dream
from nightfold.proposals import guard
from nightfold.proposals.changes import Change
from nightfold.proposals.chronicle import read_chronicle
from nightfold.proposals.folder import write_folder
from nightfold.proposals.gate import quoted
from nightfold.proposals.journal import recovered, working_on
from nightfold.proposals.state import State
from nightfold.recovery.restore import restoration
from nightfold.recovery.stranded import folding


def record(store: Store, *, now: datetime | None = None) -> guard.Record:
    """Record the store as it is, for `audit` to compare with."""
    with working_on(store) as state:
        return guard.take_record(state, store.snapshot(), now or datetime.now().astimezone())


def missing(store: Store) -> list[guard.Loss]:
    """Return what `restore` can be asked for, rules first."""
    return guard.restorable(recovered(store), store.snapshot())


def restore(
    store: Store, ids: Collection[str], *, replace_pending: bool = False
) -> tuple[Dream, list[guard.Loss]]:
    """Propose to bring these losses back. Also returns those that it cannot."""
    live = store.snapshot()
    chosen = [loss for loss in guard.restorable(recovered(store), live) if loss.id in ids]
    if unknown := set(ids) - {loss.id for loss in chosen}:
        message = f"No lost entry has the id {min(unknown)}."
        raise BadInput(message, hint="`nightfold restore` alone lists the ids.")
    planned = restoration(chosen, live)
    result = _propose(store, planned.changes, replace_pending)
    refits = any(change.kind == "move" for change in result.proposal.changes)
    return result, [x for x in planned.left if not (refits and x.difference.kind == "unloaded")]


def fold(source: Store, into: Store, *, replace_pending: bool = False) -> Dream:
    """Propose to add to `into` what only `source` has. `source` is only read."""
    if source.path == into.path:
        raise BadInput(f"{into.path} cannot be folded into itself.", hint="Name another store.")
    changes = folding(source.snapshot(), into.snapshot(), str(source.path))
    return _propose(into, changes, replace_pending)


def folded_into(source: Store) -> Store | None:
    """Return a store that `source` was folded into, if that one lacks nothing of it."""
    for state in State.known():
        with suppress(BadInput):  # it may be gone, or unreadable
            cited = (c.source for step in read_chronicle(state).steps for c in step.citations)
            was_folded = any(name.startswith(f"{source.path}/") for name in cited)
            if was_folded and not folding(source.snapshot(), state.store.snapshot(), ""):
                return state.store
    return None


def _propose(store: Store, changes: Sequence[Change], replace_pending: bool) -> Dream:
    """The owner asked for these changes, so they are accepted already, even if once declined."""
    ids = frozenset(change.id for change in changes)
    with working_on(store) as state, state.deciding() as decisions:
        last = state.proposal()
        if last and last.status == "pending" and last.accepted - ids and not replace_pending:
            message = f"Proposal {last.id} has accepted changes that are not adopted yet."
            raise Refused(message, hint="Adopt it first, or give --replace.")
        decisions.declined -= ids
    evidence = quoted(changes, store.snapshot())
    result = dream(store, passes=[lambda *_: changes], evidence=evidence, replace_pending=True)
    with working_on(store) as state:
        passed = ids & {change.id for change in result.proposal.changes}
        proposal = replace(result.proposal, accepted=passed)
        state.save_proposal(proposal)
        write_folder(state, proposal, result.snapshot)
    return Dream(proposal, result.snapshot, result.folder)
