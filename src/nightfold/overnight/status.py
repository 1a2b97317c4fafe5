"""How each store stands, and whether what should start its dreams really does."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal

import msgspec

from nightfold import install, settings
from nightfold.curator.desk import Desk
from nightfold.errors import NightfoldError
from nightfold.memory.store import Store
from nightfold.morning.notify import Outbox
from nightfold.overnight import tick
from nightfold.proposals.changes import tally
from nightfold.proposals.state import State
from nightfold.schedule.activity import last_fired
from nightfold.schedule.due import Due

SILENCE = timedelta(days=1)  # after which a timer has missed many turns


class LastDream(msgspec.Struct, frozen=True):
    when: datetime
    result: Literal["dreamed", "failed", "stopped"]
    summary: str


class Pending(msgspec.Struct, frozen=True):
    id: str
    created: datetime
    changes: int  # that are still open
    summary: str


class Spend(msgspec.Struct, frozen=True):
    night: date  # the last on which a curator ran
    dollars: float
    cap: float


class StoreStatus(msgspec.Struct, kw_only=True):
    path: str
    layout: str
    full: float | None = None  # the largest share of a budget that a file uses
    last_dream: LastDream | None = None
    pending: Pending | None = None
    spend: Spend | None = None
    next: Due | None = None
    error: str | None = None  # why the fields from some point on are missing


class Trigger(msgspec.Struct, frozen=True):
    state: Literal["not_installed", "never_fired", "silent", "firing"]
    last_fired: datetime | None


class Status(msgspec.Struct, frozen=True, kw_only=True):
    stores: list[StoreStatus]  # the fullest first
    hooks: Trigger
    timer: Trigger
    agents: list[str]  # that have the hooks
    events: dict[str, datetime]  # when each hook last fired
    unsent: list[str]  # why the last tick could not notify


def status(stores: Sequence[Store] | None = None, *, now: datetime | None = None) -> Status:
    """Report on these stores, or else on all that a tick would visit. Nothing is recorded."""
    now, chosen = now or datetime.now().astimezone(), settings.load()
    rows = [_of_store(store, now) for store in (tick.every_store() if stores is None else stores)]
    installed, events = install.installed(), last_fired()
    timer = _trigger(installed.pop("timer"), events.pop("timer", None), silent_by=now - SILENCE)
    agents = [name for name, is_set_up in installed.items() if is_set_up]
    return Status(
        stores=sorted(rows, key=lambda row: -(row.full or 0)),
        hooks=_trigger(bool(agents), max(events.values(), default=None)),
        timer=timer,
        agents=agents,
        events=events,
        unsent=Outbox.read().problems if chosen.notify.digest or chosen.notify.failures else [],
    )


def _trigger(
    is_installed: bool, fired: datetime | None, *, silent_by: datetime | None = None
) -> Trigger:
    if not is_installed:
        return Trigger("not_installed", fired)
    if fired is None:
        return Trigger("never_fired", None)
    return Trigger("silent" if silent_by and fired < silent_by else "firing", fired)


def _of_store(store: Store, now: datetime) -> StoreStatus:
    """One store that cannot be read must not hide the others."""
    state, row = State(store), StoreStatus(path=str(store.path), layout=store.layout.name)
    try:
        row.full = store.snapshot().fullness()
        row.last_dream, row.pending, row.spend = _last_dream(state), _pending(state), _spend(state)
        row.next = tick.when(store, now)
    except (NightfoldError, OSError) as error:
        row.error = str(error)
    return row


def _last_dream(state: State) -> LastDream | None:
    if began := state.was_cut_short():
        return LastDream(began, "stopped", "It was stopped before its end.")
    for event in reversed(state.history()):
        if event.kind in ("dream", "failed"):
            result: Literal["dreamed", "failed"] = "dreamed" if event.kind == "dream" else "failed"
            return LastDream(event.when, result, event.summary)
    return None


def _pending(state: State) -> Pending | None:
    proposal = state.proposal()
    if not proposal or proposal.status != "pending":
        return None
    changes = proposal.open_changes
    return Pending(proposal.id, proposal.created, len(changes), tally(changes))


def _spend(state: State) -> Spend | None:
    desk = Desk.of(state)
    cap = settings.load().curator.max_dollars
    return Spend(desk.night, desk.spent, cap) if desk.night else None
