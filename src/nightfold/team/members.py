"""A team's seats: who they are, when they work, whether they dream, and their notes."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any, Literal

import msgspec
from msgspec import UNSET, UnsetType
from sqlalchemy import ColumnElement, Row, Select, select, update

from nightfold import settings
from nightfold.errors import NotFound
from nightfold.fence import Caller
from nightfold.insights import seats as roster
from nightfold.insights.reconcile import Door
from nightfold.ledger import ALONE, Ledger, fields_of, tables, upsert
from nightfold.schedule.hours import shifts_around
from nightfold.settings import Hours
from nightfold.team import access

Presence = Literal["active", "idle"]
Dreamer = Literal["worker", "agent"]

STALE = timedelta(minutes=30)  # an agent that crashed never says that it is idle

_seat, _team = tables.seats.c, tables.teams.c


class Team(msgspec.Struct, frozen=True):
    team: str
    hours: Hours | None = None
    dreams: bool = False
    wiki: str | None = None


class Seat(msgspec.Struct, frozen=True, kw_only=True):
    """`hours` and `dreams` are those in force: its own, or else its team's."""

    team: str
    name: str
    is_human: bool
    hours: Hours | None
    dreams: bool
    dreamer: Dreamer
    presence: Presence


class Note(msgspec.Struct, frozen=True):
    seat: str
    text: str


def add_seat(
    ledger: Ledger, name: str, is_human: bool = False, *, now: datetime | None = None
) -> str:
    """Add a seat, or say anew what it is, and return a new token. Its other tokens stay good."""
    name = roster.add_seat(ledger, name, is_human=is_human)
    with ledger.writing() as connection:
        founding = upsert(connection, tables.teams).values(team=ledger.team)
        connection.execute(founding.on_conflict_do_nothing())
        return access.issue(connection, Caller(ledger.team, name), moment(now))


def revoke_seat(ledger: Ledger, name: str, *, now: datetime | None = None) -> int:
    """Revoke all of a seat's tokens, its dream's too, and return how many there were."""
    caller = Caller(ledger.team, seat_named(ledger, name).name)
    with ledger.writing() as connection:
        return access.revoke(connection, caller, moment(now))


def seats(ledger: Ledger, *, now: datetime | None = None) -> list[Seat]:
    with ledger.reading() as connection:
        rows = connection.execute(every_seat().where(_seat.team == ledger.team))
        return [seat_of(row, moment(now)) for row in rows]


def seat_named(ledger: Ledger, name: str, *, now: datetime | None = None) -> Seat:
    with ledger.reading() as connection:
        row = connection.execute(every_seat().where(is_seat(ledger, name))).first()
    if row is None:
        raise NotFound(f"The team has no seat {name!r}.", hint="Add it first.")
    return seat_of(row, moment(now))


def team_of(ledger: Ledger) -> Team:
    with ledger.reading() as connection:
        rows = connection.execute(select(tables.teams).where(_team.team == ledger.team))
        row = rows.mappings().first()
    return msgspec.convert(fields_of(row), Team) if row else Team(ledger.team)


def configure_team(
    ledger: Ledger,
    *,
    hours: Hours | UnsetType | None = UNSET,
    dreams: bool | UnsetType = UNSET,
    wiki: str | UnsetType | None = UNSET,
) -> Team:
    """Change what is given. `None` takes a setting away."""
    values = _given(team=ledger.team, hours=hours, dreams=dreams, wiki=wiki)
    with ledger.writing() as connection:
        saving = upsert(connection, tables.teams).values(values)
        connection.execute(saving.on_conflict_do_update(index_elements=["team"], set_=values))
    return team_of(ledger)


def configure_seat(
    ledger: Ledger,
    name: str,
    *,
    hours: Hours | UnsetType | None = UNSET,
    dreams: bool | UnsetType | None = UNSET,
    dreamer: Dreamer | UnsetType = UNSET,
) -> Seat:
    """Change what is given. With `None` the seat follows its team."""
    _change(ledger, name, _given(team=ledger.team, hours=hours, dreams=dreams, dreamer=dreamer))
    return seat_named(ledger, name)


def hours_of(ledger: Ledger, seat: str) -> Hours | None:
    return seat_named(ledger, seat).hours


def door_for(ledger: Ledger, caller: Caller) -> Door:
    """The settings' sources of truth are the operator's own data, so no other team has them."""
    from nightfold.insights.truth import load_sources

    ours = Ledger(ledger.engine, caller.team)
    sources = load_sources(settings.load().truth) if caller.team == ALONE else ()
    return Door(ours, sources, hours_of(ours, caller.seat))


def set_presence(
    door: Door, caller: Caller, presence: Presence, *, now: datetime | None = None
) -> Seat:
    """`active` holds for half an hour, so a working agent says it again."""
    access.permit(door.ledger, caller, "set-presence")
    _change(door.ledger, caller.seat, {"presence": presence, "seen_at": moment(now)})
    return seat_named(door.ledger, caller.seat, now=now)


def read_note(door: Door, caller: Caller, seat: str) -> Note:
    access.permit(door.ledger, caller, "read-note", seat := roster.folded(seat))
    return Note(seat, roster.read_note(door.ledger, seat))


def write_note(
    door: Door, caller: Caller, seat: str, text: str, *, now: datetime | None = None
) -> Note:
    access.permit(door.ledger, caller, "write-note", seat := roster.folded(seat))
    return Note(seat, roster.save_note(door.ledger, seat, text, now=now))


def moment(now: datetime | None) -> datetime:
    return now or datetime.now().astimezone()


def every_seat() -> Select[Any]:
    """Start a query for `seat_of`, over all teams. It leaves the notes out."""
    own = (column for column in _seat if column.name != "note")
    return (
        select(*own, _team.hours.label("team_hours"), _team.dreams.label("team_dreams"))
        .select_from(tables.seats.outerjoin(tables.teams, _team.team == _seat.team))
        .order_by(_seat.team, _seat.name)
    )


def seat_of(row: Row[Any], now: datetime) -> Seat:
    is_fresh = row.seen_at is not None and now - row.seen_at < STALE
    return Seat(
        team=row.team,
        name=row.name,
        is_human=row.is_human,
        hours=msgspec.convert(row.hours or row.team_hours, Hours | None),
        dreams=bool(row.team_dreams if row.dreams is None else row.dreams) and not row.is_human,
        dreamer=row.dreamer,
        presence=row.presence if is_fresh else "idle",
    )


def is_seat(ledger: Ledger, name: str) -> ColumnElement[bool]:
    return (_seat.team == ledger.team) & (_seat.name == roster.folded(name))


def _change(ledger: Ledger, name: str, values: dict[str, object]) -> None:
    with ledger.writing() as connection:
        connection.execute(update(tables.seats).where(is_seat(ledger, name)).values(values))


def _given(**values: object) -> dict[str, object]:
    if isinstance(hours := values["hours"], Hours):
        shifts_around(moment(None), hours)  # raises now what would stop every dream later
    return {name: msgspec.to_builtins(x) for name, x in values.items() if x is not UNSET}
