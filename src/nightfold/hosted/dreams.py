"""Dreams on hosted stores, as rows: asking for one, finding it, and ending it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, Row, select, update

from nightfold import settings
from nightfold.errors import BadInput, NotFound, Refused
from nightfold.hosted import lessons, pages, sessions, stores
from nightfold.hosted.history import new_id
from nightfold.ledger import fields_of, tables
from nightfold.memory.masking import masked
from nightfold.memory.secrets import mask
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Adoption, SavedSnapshot

Status = Literal["pending", "running", "completed", "failed", "canceled"]

KEYLESS = "none"
UNFINISHED = ("pending", "running")
REMEMBERED = 300  # sessions of earlier dreams that still count towards a store's lessons

_dream = tables.dreams.c


class Dream(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    status: Status = "pending"
    store_id: str
    session_ids: list[str]
    inherited: list[str]  # the sessions of the dreams that led to the store
    model: str
    instructions: str | None
    in_place: bool
    output_id: str | None = None
    created_at: datetime
    ended_at: datetime | None = None
    archived_at: datetime | None = None
    error_type: str | None = None
    error_message: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class Record(msgspec.Struct, frozen=True):
    """What a completed dream saw, proposed and wrote. Every file in it is masked."""

    proposal: Proposal
    snapshot: SavedSnapshot
    adoptions: tuple[Adoption, ...] = ()  # the dream's own is the first

    def holds(self, source: bytes) -> bool:
        hidden = masked(Snapshot(self.snapshot.layout, {"": source})).files[""]
        sides = (self.snapshot, *(side for a in self.adoptions for side in (a.before, a.after)))
        return any(hidden in side.files.values() for side in sides)


_DREAMS = select(_dream.serial, *(_dream[name] for name in Dream.__struct_fields__))


def create(
    connection: Connection,
    team: str,
    store_id: str,
    session_ids: Sequence[str],
    now: datetime,
    *,
    model: str = KEYLESS,
    instructions: str | None = None,
    in_place: bool = False,
) -> Dream:
    """Leave a dream for a worker. Raises `Refused` while another in-place one holds the store."""
    models_for(model)
    if stores.get(connection, team, store_id).archived_at:
        raise BadInput("The memory store is archived.", hint="Dream on another store.")
    for session_id in session_ids:
        sessions.get(connection, team, session_id)
    rivals = select(_dream.id).filter_by(team=team, store_id=store_id, in_place=True)
    if in_place and (rival := connection.scalar(rivals.where(_dream.status.in_(UNFINISHED)))):
        raise Refused(f"Dream {rival} is updating that store.", hint="Wait for it, or cancel it.")
    dream = Dream(
        id=new_id("drm"),
        store_id=store_id,
        session_ids=sorted(session_ids),
        inherited=[s for s in _heard_by(connection, team, store_id) if s not in session_ids],
        model=model,
        instructions=instructions and mask(instructions),
        in_place=in_place,
        created_at=now,
    )
    connection.execute(tables.dreams.insert(), {**msgspec.structs.asdict(dream), "team": team})
    return dream


def models_for(name: str) -> tuple[str, ...]:
    """Return what to consult. Only the settings name a model, since a name may be an address."""
    if name == KEYLESS:
        return ()
    allowed = settings.load().curator.models
    if model := next((m for m in (name, f"anthropic:{name}") if m in allowed), None):
        return (model,)
    hint = f"Give `{KEYLESS}`, or one that the server's `curator.models` lists."
    raise BadInput("This server does not offer that model.", hint=hint)


def get(connection: Connection, team: str, dream_id: str) -> Dream:
    if not (row := connection.execute(_DREAMS.filter_by(team=team, id=dream_id)).first()):
        raise NotFound("There is no such dream.", hint="List the dreams for their ids.")
    return _from_row(row)


def listing(
    connection: Connection,
    team: str,
    window: pages.Window,
    *,
    after: datetime | None = None,
    before: datetime | None = None,
    statuses: Collection[Status] = (),
    include_archived: bool = False,
) -> pages.Page[Dream]:
    wanted = [_dream.team == team]
    wanted += [_dream.created_at > after] if after else []
    wanted += [_dream.created_at < before] if before else []
    wanted += [_dream.status.in_(set(statuses))] if statuses else []
    wanted += [] if include_archived else [_dream.archived_at.is_(None)]
    return pages.newest_first(connection, _DREAMS.where(*wanted), _dream.serial, window, _from_row)


def cancel(connection: Connection, team: str, dream_id: str, now: datetime) -> Dream:
    status = get(connection, team, dream_id).status
    if status in UNFINISHED:
        amend(connection, dream_id, status="canceled", ended_at=now, holder=None)
    elif status != "canceled":
        raise BadInput(f"The dream has {status}.", hint="Only an unfinished one can be canceled.")
    return get(connection, team, dream_id)


def archive(connection: Connection, team: str, dream_id: str, now: datetime) -> Dream:
    dream = get(connection, team, dream_id)
    if dream.status in UNFINISHED:
        raise BadInput(f"The dream is {dream.status}.", hint="Wait for it, or cancel it first.")
    amend(connection, dream_id, archived_at=dream.archived_at or now)
    return get(connection, team, dream_id)


def record_of(connection: Connection, team: str, dream_id: str) -> Record:
    status = get(connection, team, dream_id).status
    if saved := connection.scalar(select(_dream.record).filter_by(id=dream_id)):
        return msgspec.msgpack.decode(saved, type=Record)
    if status == "completed":
        message = "The dream's record went with a redacted version or a deleted store."
        raise Refused(message, hint="Dream again.")
    raise Refused(f"The dream is {status}.", hint="Only a completed dream has changes.")


def keep(connection: Connection, dream_id: str, record: Record) -> None:
    declined = sorted(record.proposal.rejected)
    amend(connection, dream_id, record=msgspec.msgpack.encode(record), declined=declined)


def declined_in(connection: Connection, team: str, store_id: str) -> frozenset[str]:
    """Return the ids of what was rejected in review of the dreams that wrote this store."""
    lists = connection.scalars(select(_dream.declined).filter_by(team=team, output_id=store_id))
    return frozenset(change_id for ids in lists for change_id in ids or ())


def amend(connection: Connection, dream_id: str, **values: object) -> None:
    connection.execute(update(tables.dreams).filter_by(id=dream_id).values(**values))


def purge(connection: Connection, team: str, store_id: str, content: bytes | None) -> None:
    """Erase the records that hold this content of the store, or for `None`, any of it."""
    ours = (_dream.team == team) & ((_dream.store_id == store_id) | (_dream.output_id == store_id))
    recorded = select(_dream.id).where(ours, _dream.record.is_not(None))
    for dream_id in connection.scalars(recorded).all():
        if content is None or record_of(connection, team, dream_id).holds(content):
            amend(connection, dream_id, record=None)
    # A running dream has read the content and would record it, so it starts again.
    running = update(tables.dreams).where(ours, _dream.status == "running")
    connection.execute(running.values(holder=None, held_until=None, starts=0))
    lessons.forget(connection, store_id)


def delete_session(connection: Connection, team: str, session_id: str) -> None:
    """Delete a session, and the sightings that stores took from it."""
    sessions.remove(connection, team, session_id)
    heard = map(_from_row, connection.execute(_DREAMS.filter_by(team=team)).all())
    for store_id in {d.store_id for d in heard if session_id in (*d.session_ids, *d.inherited)}:
        lessons.forget(connection, store_id)


def _heard_by(connection: Connection, team: str, store_id: str) -> list[str]:
    """The newest first. A new store carries on from its input, or a chain would never learn."""
    past = _DREAMS.filter_by(team=team, status="completed").where(
        (_dream.store_id == store_id) | (_dream.output_id == store_id)
    )
    rows = connection.execute(past.order_by(_dream.serial.desc()).limit(REMEMBERED)).all()
    heard = dict.fromkeys(each for row in rows for each in (*row.session_ids, *row.inherited))
    return list(heard)[:REMEMBERED]


def _from_row(row: Row[Any]) -> Dream:
    return msgspec.convert(fields_of(row._mapping), Dream)
