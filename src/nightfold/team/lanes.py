"""The day's record: lanes of work, and the acts on them."""

from __future__ import annotations

import secrets
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from sqlalchemy import Connection, Select, exists, select

from nightfold.errors import BadInput, NotFound, Refused
from nightfold.fence import Caller
from nightfold.insights.reconcile import Door
from nightfold.insights.seats import folded
from nightfold.ledger import Ledger, fields_of, tables, upsert
from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import storable
from nightfold.schedule.nights import night_of
from nightfold.team import access, findings
from nightfold.team.members import moment

T = TypeVar("T")

ActKind = Literal["status", "incident", "ask", "answer"]
Id = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:#@-]*$", max_length=100)]

_lane, _act = tables.lanes.c, tables.acts.c


class Lane(msgspec.Struct, frozen=True):
    id: Id
    title: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    state: Annotated[str, msgspec.Meta(min_length=1, max_length=40)] = "open"
    owner: Annotated[str, msgspec.Meta(max_length=300)] = ""  # by default as it was, or the caller


class NewAct(msgspec.Struct, frozen=True):
    lane: Id
    kind: ActKind
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=16_000)]
    answers: Id | None = None  # an ask
    id: Id | None = None  # the client's own; posted again, the act is kept once


class Act(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    lane: str
    seat: str
    kind: ActKind
    text: str
    answers: str | None
    at: datetime
    night: date


def put_lane(door: Door, caller: Caller, lane: Lane, *, now: datetime | None = None) -> Lane:
    """Open a lane, or move it."""
    access.permit(door.ledger, caller, "move-lane", lane.id)
    lane, team = _checked(lane), door.ledger.team
    values = {"title": stored(lane.title), "state": stored(lane.state), "updated_at": moment(now)}
    values |= {"owner": folded(lane.owner)} if lane.owner else {}
    with door.ledger.writing() as connection:
        row = {"team": team, "id": lane.id, "owner": caller.seat, **values}
        saving = upsert(connection, tables.lanes).values(row)
        connection.execute(saving.on_conflict_do_update(index_elements=["team", "id"], set_=values))
        return rows(connection, lanes_of(door.ledger).where(_lane.id == lane.id), Lane)[0]


def lanes(door: Door, caller: Caller) -> list[Lane]:
    access.permit(door.ledger, caller, "read")
    with door.ledger.reading() as connection:
        return rows(connection, lanes_of(door.ledger), Lane)


def post_act(door: Door, caller: Caller, new: NewAct, *, now: datetime | None = None) -> Act:
    """Record an act, and send what it teaches through the door."""
    access.permit(door.ledger, caller, "send-act", new.lane)
    new, now = _checked(new), moment(now)
    act = Act(
        # With the seat in it, no client can take the id of another's act.
        id=fingerprint(caller.team, caller.seat, new.id or secrets.token_hex())[:16],
        lane=new.lane,
        seat=caller.seat,
        kind=new.kind,
        text=stored(new.text),
        answers=new.answers,
        at=now.astimezone(UTC),
        night=night_of(now, door.hours),
    )
    act = _record(door.ledger, act)
    # If this is cut short, the client's next try or the seat's dream makes up for it.
    if act.kind in ("incident", "status") and (finding := findings.finding_in(act)):
        findings.sight(door, act, finding, now)
    return act


def acts(
    door: Door,
    caller: Caller,
    lane: str | None = None,
    *,
    since: datetime | None = None,
    limit: int = 200,
) -> list[Act]:
    """Return the latest acts of a lane or of the team, the oldest first."""
    access.permit(door.ledger, caller, "read")
    query = acts_of(door.ledger).where(*([_act.at > since] if since else []))
    with door.ledger.reading() as connection:
        if lane is not None:
            _require_lane(connection, door.ledger, lane)
            query = query.where(_act.lane == lane)
        return rows(connection, query.limit(max(limit, 0)), Act)[::-1]


def unanswered(door: Door, caller: Caller, *, limit: int = 200) -> list[Act]:
    """Return the latest asks that no act answers, the oldest first."""
    access.permit(door.ledger, caller, "read")
    with door.ledger.reading() as connection:
        return rows(connection, open_asks(door.ledger).limit(max(limit, 0)), Act)[::-1]


def lanes_of(ledger: Ledger) -> Select[Any]:
    return select(tables.lanes).where(_lane.team == ledger.team).order_by(_lane.id)


def acts_of(ledger: Ledger) -> Select[Any]:
    """Start a query of acts, the newest first."""
    return select(tables.acts).where(_act.team == ledger.team).order_by(_act.at.desc(), _act.id)


def open_asks(ledger: Ledger) -> Select[Any]:
    reply = tables.acts.alias().c
    is_answered = exists().where(
        reply.team == _act.team, reply.lane == _act.lane, reply.answers == _act.id
    )
    return acts_of(ledger).where(_act.kind == "ask", ~is_answered)


def act_named(connection: Connection, ledger: Ledger, act_id: str) -> Act:
    wanted = act_id if act_id.isprintable() else ""
    for act in rows(connection, acts_of(ledger).where(_act.id == wanted), Act):
        return act
    raise NotFound(f"There is no act {act_id[:40]!r}.", hint="Give an id from the lane's acts.")


def rows(connection: Connection, query: Select[Any], shape: type[T]) -> list[T]:
    return [msgspec.convert(fields_of(row), shape) for row in connection.execute(query).mappings()]


def stored(text: str) -> str:
    """Return text as the ledger may keep it: masked, and with nothing that PostgreSQL refuses."""
    return storable(text).strip()


def _record(ledger: Ledger, act: Act) -> Act:
    if not act.text:
        raise BadInput("The act has no text.", hint="Say what happened.")
    if (act.kind == "answer") != (act.answers is not None):
        raise BadInput("An answer names its ask, and no other act does.", hint="Correct `answers`.")
    with ledger.writing() as connection:
        _require_lane(connection, ledger, act.lane)
        ask = act_named(connection, ledger, act.answers) if act.answers else None
        if ask and (ask.kind, ask.lane) != ("ask", act.lane):
            raise BadInput(f"Act {ask.id} is no ask on this lane.", hint="Correct `answers`.")
        row = {**msgspec.structs.asdict(act), "team": ledger.team}
        connection.execute(upsert(connection, tables.acts).values(row).on_conflict_do_nothing())
        kept = act_named(connection, ledger, act.id)
    if msgspec.structs.replace(act, at=kept.at, night=kept.night) != kept:
        raise Refused("That id was used for another act.", hint="Give each act its own id.")
    return kept


def _require_lane(connection: Connection, ledger: Ledger, lane: str) -> None:
    if not (
        lane.isprintable() and rows(connection, lanes_of(ledger).where(_lane.id == lane), Lane)
    ):
        raise NotFound(f"There is no lane {lane[:40]!r}.", hint="Open it first.")


def _checked(value: T) -> T:
    """A Struct's limits hold only where it was decoded, and a caller may have built this one."""
    try:
        return msgspec.convert(msgspec.to_builtins(value), type(value))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadInput(f"It is malformed: {error}.", hint="Correct it and send it again.") from None
