"""Reading a hosted store's history."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Select, null, select

from nightfold.errors import NotFound
from nightfold.hosted import pages, stores
from nightfold.hosted.history import Operation
from nightfold.ledger import tables

_KEY = "apikey_"
_version = tables.memory_versions.c


class ApiActor(msgspec.Struct, frozen=True, tag="api_actor"):
    api_key_id: str


class SessionActor(msgspec.Struct, frozen=True, tag="session_actor"):
    session_id: str


class Version(msgspec.Struct, frozen=True, tag="memory_version"):
    id: str
    memory_id: str
    memory_store_id: str
    operation: Operation
    path: str | None  # None once redacted
    content: str | None  # this, the hash and the size are None for a deletion too
    content_sha256: str | None
    content_size_bytes: int | None
    created_at: datetime
    created_by: ApiActor | SessionActor
    redacted_at: datetime | None
    redacted_by: ApiActor | SessionActor | None


def seat_actor(seat: str) -> str:
    """Return the id under which a seat writes, whichever of its tokens it uses."""
    return _KEY + seat


def get(connection: Connection, team: str, store_id: str, version_id: str) -> Version:
    stores.get(connection, team, store_id)
    query = _of_store(store_id, with_content=True).where(_version.id == version_id)
    if not (row := connection.execute(query).first()):
        raise NotFound("There is no such version.", hint="List the store's versions for their ids.")
    return _from_row(row)


def listing(
    connection: Connection,
    team: str,
    store_id: str,
    window: pages.Window,
    *,
    memory_id: str | None = None,
    operation: Operation | None = None,
    actors: Iterable[str] = (),
    since: datetime | None = None,
    until: datetime | None = None,
    with_content: bool = False,
) -> pages.Page[Version]:
    """List the versions that pass every filter, the newest first."""
    stores.get(connection, team, store_id)
    wanted = [_version.created_by == actor for actor in actors]
    wanted += [_version.memory_id == memory_id] if memory_id else []
    wanted += [_version.operation == operation] if operation else []
    wanted += [_version.created_at >= since] if since else []
    wanted += [_version.created_at <= until] if until else []
    query = _of_store(store_id, with_content).where(*wanted)
    return pages.newest_first(connection, query, _version.serial, window, _from_row)


def _of_store(store_id: str, with_content: bool) -> Select[Any]:
    columns = [column for column in _version if column is not _version.content]
    content = _version.content if with_content else null().label("content")
    return select(*columns, content).where(_version.store_id == store_id)


def _actor(name: str) -> ApiActor | SessionActor:
    return ApiActor(name) if name.startswith(_KEY) else SessionActor(name)


def _from_row(row: Row[Any]) -> Version:
    return Version(
        id=row.id,
        memory_id=row.memory_id,
        memory_store_id=row.store_id,
        operation=row.operation,
        path=row.path,
        content=None if row.content is None else row.content.decode(),
        content_sha256=row.sha256,
        content_size_bytes=row.size,
        created_at=row.created_at,
        created_by=_actor(row.created_by),
        redacted_at=row.redacted_at,
        redacted_by=_actor(row.redacted_by) if row.redacted_by else None,
    )
