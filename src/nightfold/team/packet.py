"""A seat's packet: its own day, cut to a limit in bytes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Select, select

from nightfold.curator.cutting import LIMIT, Room, encoded, own_size
from nightfold.display import shortened
from nightfold.fence import Caller
from nightfold.insights import seats
from nightfold.insights.insight import STANDING, load, of_team
from nightfold.insights.reconcile import Door
from nightfold.ledger import Ledger, tables
from nightfold.schedule.nights import night_of
from nightfold.team import access, leases
from nightfold.team.lanes import Act, ActKind, Lane, acts_of, lanes_of, rows
from nightfold.team.members import moment

LONGEST_ACT = 600  # characters
MOST_LEARNED = 100
_WIDEST = 999_999_999  # stands in for a count that is not known yet

_act, _lane, _insight = tables.acts.c, tables.lanes.c, tables.insights.c


class ShownAct(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    kind: ActKind
    seat: str
    at: datetime
    text: str
    answers: str | None = None


class ShownLane(msgspec.Struct, frozen=True):
    id: str
    title: str
    state: str
    acts: tuple[ShownAct, ...] = ()  # the oldest first
    omitted: int = 0


class Learned(msgspec.Struct, frozen=True):
    id: str
    title: str
    topic: str
    falsifier: str
    claim: str
    nights: int


class Day(msgspec.Struct, frozen=True):
    seat: str
    since: datetime
    until: datetime
    night: date
    memory: str  # the seat's note
    lanes: tuple[ShownLane, ...] = ()
    learned: tuple[Learned, ...] = ()


class SeatPacket(msgspec.Struct, frozen=True):
    packet: Day
    used_bytes: int  # of this whole document
    truncated: bool


def seat_packet(
    door: Door, caller: Caller, *, limit: int = LIMIT, now: datetime | None = None
) -> SeatPacket:
    """Return what the caller's dream covers, or what one would cover now."""
    access.permit(door.ledger, caller, "read")
    ledger, memory = door.ledger, seats.read_note(door.ledger, caller.seat)
    with ledger.reading() as connection:
        if caller.lease:
            lease = leases.lease_of(connection, caller)
            since, until, night = lease.since, lease.until, lease.night
        else:
            until = moment(now).astimezone(UTC)
            since, night = (
                leases.undreamt_since(connection, caller, until),
                night_of(until, door.hours),
            )
        day = Day(caller.seat, since, until, night, memory)
        acts = rows(connection, acts_between(ledger, caller.seat, since, until), Act)
        lanes = rows(connection, _its_lanes(ledger, caller.seat, since, until), Lane)
        return _cut(day, lanes, acts, _learned(connection, ledger, day), limit)


def acts_between(ledger: Ledger, seat: str, since: datetime, until: datetime) -> Select[Any]:
    """Select a seat's day, the newest first: the acts on lanes that it owns or acted on."""
    ids = _its_lanes(ledger, seat, since, until).with_only_columns(_lane.id).order_by(None)
    return acts_of(ledger).where(_act.lane.in_(ids), _act.at > since, _act.at <= until)


def _its_lanes(ledger: Ledger, seat: str, since: datetime, until: datetime) -> Select[Any]:
    own = tables.acts.alias().c
    acted = select(own.lane).where(own.team == ledger.team, own.at > since, own.at <= until)
    owned = (_lane.owner == seat) & ((_lane.updated_at > since) | _lane.id.in_(acted))
    return lanes_of(ledger).where(owned | _lane.id.in_(acted.where(own.seat == seat)))


def _learned(connection: Connection, ledger: Ledger, day: Day) -> list[Learned]:
    """The latest lessons that the seat may read, so that its dream does not save them again."""
    query = of_team(ledger).where(
        _insight.kind == "lesson",
        _insight.status.in_(STANDING),
        _insight.owner.in_(seats.owners_read_by(day.seat)),
    )
    latest = query.order_by(_insight.updated_at.desc(), _insight.id).limit(MOST_LEARNED)
    return [
        Learned(x.id, x.title, x.topic, x.falsifier, x.claim, len({s.night for s in x.sightings}))
        for x in load(connection, latest)
    ]


def _cut(
    day: Day, lanes: Sequence[Lane], acts: Sequence[Act], learned: Sequence[Learned], limit: int
) -> SeatPacket:
    room = Room(limit, SeatPacket(day, _WIDEST, False))
    ranks = {lane: n for n, lane in enumerate(dict.fromkeys(act.lane for act in acts))}
    liveliest = sorted(lanes, key=lambda lane: ranks.get(lane.id, len(ranks)))
    counts = Counter(act.lane for act in acts)
    frames = (ShownLane(x.id, x.title, x.state, (), counts[x.id]) for x in liveliest)
    heads = {head.id: head for head in room.take(frames, at_most=room.whole // 3)}
    known = room.take(learned, at_most=room.whole // 6)
    shown = room.take(_shown(act) for act in acts if act.lane in heads)
    known += room.take([x for x in learned if x not in known])

    whole = {act.id: act for act in acts}
    kept: defaultdict[str, list[ShownAct]] = defaultdict(list)
    for act in reversed(shown):
        kept[whole[act.id].lane].append(act)
    filled = [
        replace(head, acts=tuple(kept[name]), omitted=head.omitted - len(kept[name]))
        for name, head in heads.items()
    ]
    is_short = len(shown) < len(acts) or len(heads) < len(lanes)
    is_clipped = any(act.text != whole[act.id].text for act in shown)
    day = replace(day, lanes=tuple(filled), learned=tuple(known))
    packet = SeatPacket(day, 0, is_short or is_clipped)
    return replace(packet, used_bytes=own_size(len(encoded(packet)) - len("0")))


def _shown(act: Act) -> ShownAct:
    text = shortened(act.text, LONGEST_ACT)
    return ShownAct(act.id, act.kind, act.seat, act.at, text, act.answers)
