"""Dream on every store that is due."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from nightfold import settings
from nightfold.errors import NightfoldError, Refused
from nightfold.hooks import is_dreaming
from nightfold.memory.locating.discovery import all_stores, first_stores
from nightfold.memory.secrets import mask
from nightfold.memory.store import Store
from nightfold.overnight import briefing
from nightfold.overnight.facts import facts_of, remembered_stores
from nightfold.proposals.curation import Curation
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.state import State
from nightfold.schedule import activity
from nightfold.schedule.due import Due, due
from nightfold.schedule.leases import lease
from nightfold.schedule.unattended import adopt_safe, is_unattended

if TYPE_CHECKING:
    from nightfold.curator.asking import Asking
    from nightfold.learning.night import Night


LEASE_WAIT = 3.0  # seconds; the holder may only be looking, at facts older than ours


@dataclass(frozen=True, slots=True)
class Outcome:
    store: Path
    status: Literal["dreamed", "waiting", "deferred", "failed"]
    reason: str
    not_before: datetime | None = None
    proposal: str | None = None
    adopted: int = 0  # changes


@dataclass(frozen=True, slots=True)
class Firing:
    outcomes: list[Outcome]
    unsent: list[str]  # why a notification did not go out


def when(store: Store, now: datetime) -> Due:
    """Say whether the store is due, and if not, why. Nothing is written."""
    return due(facts_of(store, now), settings.load(), now)


def timer(stores: list[Store] | None = None, *, by_hand: bool = False) -> Firing:
    """One firing of the timer: tick these stores, or else all, and then send what is owed."""
    from nightfold.morning import notify

    if not by_hand:
        activity.note_timer(datetime.now().astimezone())
    outcomes = tick(every_store(make=True) if stores is None else stores)
    if is_dreaming():
        return Firing(outcomes, [])
    activity.prune(now := datetime.now().astimezone())
    return Firing(outcomes, notify.after_tick(now))


def tick(stores: Iterable[Store], now: datetime | None = None) -> list[Outcome]:
    """Dream on those that are due. One that fails is reported, and never stops the rest."""
    outcomes = []
    for store in stores:
        try:
            outcomes.append(_visit(store, now))
        except Refused as error:
            outcomes.append(Outcome(store.path, "deferred", error.message))
        except Exception as error:  # noqa: BLE001 (nobody is there to start the others again)
            outcomes.append(Outcome(store.path, "failed", mask(str(error) or repr(error))))
    return outcomes


def every_store(*, make: bool = False) -> list[Store]:
    """Return the stores that are discovered, named in the settings, or were worked on before.

    With `make`, a project that awaits its first lesson gets an empty folder for it.
    """
    found = {store.path: store for store in (*all_stores(), *first_stores(make=make))}
    for store in remembered_stores():
        found.setdefault(store.path, store)
    return list(found.values())


def _visit(store: Store, now: datetime | None) -> Outcome:
    if is_dreaming():
        return Outcome(store.path, "deferred", "A dream never starts a dream.")
    with lease(State(store).folder.name, wait=LEASE_WAIT):
        now = now or datetime.now().astimezone()
        verdict = due(facts_of(store, now, leased=True), settings.load(), now)
        if not verdict.is_due:
            return Outcome(store.path, "waiting", verdict.reason, verdict.not_before)
        try:
            return _dream(store, verdict.reason, now)
        finally:
            with suppress(NightfoldError, OSError):  # the next session's start makes up for it
                briefing.refresh(store, now)
            briefing.catch_up(store, now)


def _dream(store: Store, reason: str, now: datetime) -> Outcome:
    from nightfold.dream import dream

    unattended, models = is_unattended(store), settings.load().curator.models
    curator = _Expendable() if models and models[0] != "none" else None
    result = dream(store, replace_pending=unattended, curator=curator, now=now)
    proposal, adopted = result.proposal, 0
    if result.was_pending:  # someone dreamed by hand just now
        return Outcome(store.path, "waiting", "A proposal is pending.")
    if unattended and proposal.approved:
        try:
            adopted = len(adopt_safe(store, now).changes)
        except Refused as error:
            reason = f"{reason} Nothing was adopted. {error.message}"
    if proposal.failure:
        return Outcome(store.path, "failed", proposal.failure, None, proposal.id, adopted)
    return Outcome(store.path, "dreamed", reason, None, proposal.id, adopted)


class _Expendable:
    """The curator of the settings. If it cannot even start, the dream goes on without it."""

    _asking: Asking | None = None

    def curate(self, night: Night, keyless: Callable[[], Proposal]) -> Curation:
        from nightfold.curator.asking import Asking
        from nightfold.curator.packet import View

        try:
            asking = Asking((), View())
            curation = asking.curate(night, keyless)
        except NightfoldError as error:
            return Curation(failure=mask(str(error)))
        self._asking = asking
        return curation

    def file(self, night: Night, proposal: Proposal) -> None:
        if self._asking:
            self._asking.file(night, proposal)
