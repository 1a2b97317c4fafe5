"""A seat's dream is a lease: taken when due, held by one, and ended once."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Literal

import msgspec
from sqlalchemy import Connection, func, select, update

from nightfold.curator.cutting import clipped
from nightfold.errors import NotFound, Refused
from nightfold.fence import Caller
from nightfold.insights.reconcile import Door
from nightfold.insights.seats import LARGEST_NOTE
from nightfold.ledger import Ledger, tables
from nightfold.schedule.due import Due, Facts, due
from nightfold.schedule.nights import night_of
from nightfold.settings import Hours, Schedule, Settings
from nightfold.team import access
from nightfold.team.lanes import rows, stored
from nightfold.team.members import Dreamer, Seat, every_seat, is_seat, moment, seat_of

LASTS = timedelta(minutes=30)
FIRST_WINDOW = timedelta(hours=24)
MOST_DEATHS = 8  # in a night; a dream that kills its holder must not do so until morning
LONGEST_SUMMARY = 2_000  # bytes
HEADING = "## Last dream"

_NIGHTLY = Schedule(min_hours=0, min_conversations=0, backstop=False)
_LONGEST_NIGHT = timedelta(days=8)
_lease = tables.leases.c


class Lease(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    team: str
    seat: str
    state: Literal["running", "done", "failed", "expired"]
    holder: str
    summary: str
    night: date
    since: datetime  # the dream covers what came after `since`, up to `until`
    until: datetime
    expires_at: datetime
    ended_at: datetime | None = None

    @property
    def caller(self) -> Caller:
        return Caller(self.team, self.seat, lease=self.id)


def due_seats(ledger: Ledger, now: datetime, *, dreamer: Dreamer = "worker") -> list[Caller]:
    """Return the seats of every team that are due, in two queries."""
    recent: defaultdict[tuple[str, str], list[Lease]] = defaultdict(list)
    with ledger.reading() as connection:
        query = select(tables.leases).where(_lease.until > now - _LONGEST_NIGHT)
        for lease in rows(connection, query, Lease):
            recent[lease.team, lease.seat].append(lease)
        found = connection.execute(every_seat().where(tables.seats.c.dreamer == dreamer))
        seats = [seat_of(row, now) for row in found]
    return [Caller(s.team, s.name) for s in seats if _due(s, recent[s.team, s.name], now).is_due]


def take(
    door: Door,
    caller: Caller,
    holder: str,
    *,
    lasts: timedelta = LASTS,
    now: datetime | None = None,
) -> tuple[Lease, str]:
    """Start the seat's dream, and return its token too. Raises `Refused` if it is not due."""
    access.permit(door.ledger, caller, "start-dream")
    now = moment(now).astimezone(UTC)
    theirs = (_lease.team == caller.team) & (_lease.seat == caller.seat)
    with door.ledger.writing() as connection:
        row = connection.execute(every_seat().where(is_seat(door.ledger, caller.seat))).one()
        query = select(tables.leases).where(theirs, _lease.until > now - _LONGEST_NIGHT)
        seat, recent = seat_of(row, now), rows(connection, query, Lease)
        if not (verdict := _due(seat, recent, now)).is_due:
            when = f"at {verdict.not_before:%Y-%m-%d %H:%M} UTC" if verdict.not_before else "later"
            raise Refused(verdict.reason, hint=f"Ask again {when}.")
        for dead in (lease for lease in recent if lease.state == "running"):
            _close(connection, dead, now, state="expired")
        lease = Lease(
            id=secrets.token_hex(8),
            team=caller.team,
            seat=caller.seat,
            state="running",
            holder=stored(holder[:200]),
            summary="",
            night=night_of(now, seat.hours),
            since=undreamt_since(connection, caller, now),
            until=now,
            expires_at=now + lasts,
        )
        connection.execute(tables.leases.insert(), msgspec.structs.asdict(lease))
        return lease, access.issue(connection, lease.caller, now, expires_at=lease.expires_at)


def end(
    door: Door, caller: Caller, summary: str, failed: bool = False, *, now: datetime | None = None
) -> Lease:
    """End a dream, revoke its token and put the summary in the seat's note, all or nothing.

    A failed dream leaves the note alone, and its acts to the next. A second call changes nothing.
    """
    access.permit(door.ledger, caller, "end-dream")
    summary, now = clipped(stored(summary[:16_000]), LONGEST_SUMMARY), moment(now)
    with door.ledger.writing() as connection:
        lease = lease_of(connection, caller)
        if lease.state == "expired":
            raise Refused("The lease expired, and another took it.", hint="Leave it to that one.")
        if lease.state == "running":
            _close(connection, lease, now, state="failed" if failed else "done", summary=summary)
            if summary and not failed:
                _note(connection, door.ledger, lease, summary, now)
        return lease_of(connection, caller)


def lease_of(connection: Connection, caller: Caller) -> Lease:
    query = select(tables.leases).where(_lease.id == caller.lease, _lease.team == caller.team)
    for lease in rows(connection, query.where(_lease.seat == caller.seat), Lease):
        return lease
    raise NotFound("This token belongs to no dream.", hint="Use the one that came with the lease.")


def undreamt_since(connection: Connection, caller: Caller, now: datetime) -> datetime:
    """Return where the last finished dream stopped; before any, where the first one began."""
    theirs = (_lease.team == caller.team) & (_lease.seat == caller.seat)
    last = connection.scalar(select(func.max(_lease.until)).where(theirs, _lease.state == "done"))
    since = last or connection.scalar(select(func.min(_lease.since)).where(theirs))
    return since or now.astimezone(UTC) - FIRST_WINDOW


def _due(seat: Seat, recent: Sequence[Lease], now: datetime) -> Due:
    if not seat.dreams:
        return Due(False, "A person does not dream." if seat.is_human else "Dreaming is off.")
    if seat.hours is None:
        return Due(False, "With no working hours there are no off-hours.")
    for lease in recent:
        if lease.state == "running" and lease.expires_at > now:
            return Due(False, "The seat is dreaming already.", lease.expires_at)
    if seat.presence == "active":
        return Due(False, "The seat is active.")
    night = _night(now, seat.hours)
    tonight = [lease for lease in recent if lease.night >= night]
    ended = tuple(lease.until for lease in tonight if lease.ended_at and lease.state != "expired")
    if len(tonight) - len(ended) >= MOST_DEATHS:
        return Due(False, f"{MOST_DEATHS} leases have expired tonight.")
    return _by_the_clock(seat.hours, bool(ended), now)


# Most seats share their hours, and a calendar costs more than the rest of `_due`.
_night = lru_cache(maxsize=1_024)(night_of)


@lru_cache(maxsize=1_024)
def _by_the_clock(hours: Hours, has_dreamt: bool, now: datetime) -> Due:
    return due(Facts(runs=[now] * has_dreamt), Settings(hours=hours, schedule=_NIGHTLY), now)


def _close(connection: Connection, lease: Lease, now: datetime, **values: str) -> None:
    closing = update(tables.leases).where(_lease.id == lease.id)
    connection.execute(closing.values(ended_at=now, **values))
    access.revoke(connection, lease.caller, now)


def _note(
    connection: Connection, ledger: Ledger, lease: Lease, summary: str, now: datetime
) -> None:
    """Replace the last dream's paragraph. What the seat wrote itself is never cut for it."""
    seat = is_seat(ledger, lease.seat)
    paragraphs = (connection.scalar(select(tables.seats.c.note).where(seat)) or "").split("\n\n")
    own = "\n\n".join(text for text in paragraphs if not text.startswith(HEADING)).strip()
    start = f"{own}\n\n{HEADING}, {lease.night}\n".lstrip()
    if (room := LARGEST_NOTE - len(start.encode())) > len("…".encode()):
        note = start + clipped("\n".join(filter(str.strip, summary.splitlines())), room)
        connection.execute(update(tables.seats).where(seat).values(note=note, note_saved_at=now))
