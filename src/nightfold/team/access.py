"""Tokens, and the fence's refusals. A token is stored only as its hash."""

from __future__ import annotations

import hashlib
import secrets
from datetime import datetime
from typing import NoReturn

import msgspec
from sqlalchemy import Connection, or_, select, update

from nightfold.errors import Forbidden
from nightfold.fence import Action, Caller, fence
from nightfold.ledger import Ledger, fields_of, tables
from nightfold.memory.secrets import mask

_token, _seat = tables.tokens.c, tables.seats.c


class Refusal(msgspec.Struct, frozen=True):
    at: datetime
    seat: str
    lease: str | None
    action: str
    target: str
    reason: str


def issue(
    connection: Connection, caller: Caller, now: datetime, *, expires_at: datetime | None = None
) -> str:
    """Return a new token for a seat, or with a lease, for its dream."""
    token = f"nf_{secrets.token_urlsafe(32)}"
    row = {"team": caller.team, "seat": caller.seat, "lease": caller.lease, "created_at": now}
    connection.execute(
        tables.tokens.insert(), {**row, "hash": _hash(token), "expires_at": expires_at}
    )
    return token


def revoke(connection: Connection, caller: Caller, now: datetime) -> int:
    """Revoke all of a seat's tokens, or with a lease, that dream's. Return how many."""
    theirs = [_token.team == caller.team, _token.seat == caller.seat, _token.revoked_at.is_(None)]
    theirs += [_token.lease == caller.lease] if caller.lease else []
    return connection.execute(update(tables.tokens).where(*theirs).values(revoked_at=now)).rowcount


def caller_of(ledger: Ledger, token: str, now: datetime) -> Caller | None:
    """Return whose token this is, in whichever team. A dream is never a person."""
    query = (
        select(_token.team, _token.seat, _seat.is_human, _token.lease)
        .join(tables.seats, (_seat.team == _token.team) & (_seat.name == _token.seat))
        .where(_token.hash == _hash(token), _token.revoked_at.is_(None))
        .where(or_(_token.expires_at.is_(None), _token.expires_at > now))
    )
    with ledger.reading() as connection:
        row = connection.execute(query).first()
    return Caller(row.team, row.seat, row.is_human and not row.lease, row.lease) if row else None


def permit(
    ledger: Ledger, caller: Caller, action: Action, target: str = "", *, root: str = ""
) -> None:
    """Pass the fence, or audit the refusal and raise `Forbidden`. Call it outside a transaction."""
    if reason := fence(caller, action, target, root=root):
        refuse(ledger, caller, action, target, reason)


def refuse(ledger: Ledger, caller: Caller, action: str, target: str, reason: str) -> NoReturn:
    row = {
        "team": caller.team,
        "seat": caller.seat,
        "lease": caller.lease,
        "action": action,
        "target": ascii(mask(target[:4_000])[:500])[1:-1],
        "reason": reason,
        "at": datetime.now().astimezone(),
    }
    with ledger.writing() as connection:
        connection.execute(tables.refusals.insert(), row)
    raise Forbidden(reason, hint="The refusal is in the team's audit log.")


def refusals(ledger: Ledger, limit: int = 50, *, reader: Caller | None = None) -> list[Refusal]:
    """Return the team's audit log, the newest first. An agent reads only its own refusals."""
    column = tables.refusals.c
    query = select(tables.refusals).where(column.team == ledger.team).order_by(column.serial.desc())
    if reader and not reader.is_human:
        query = query.where(column.seat == reader.seat)
    with ledger.reading() as connection:
        rows = connection.execute(query.limit(limit)).mappings()
        return [msgspec.convert(fields_of(row), Refusal) for row in rows]


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
