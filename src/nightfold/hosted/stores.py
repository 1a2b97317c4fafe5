"""Hosted stores, and each one as the files that the engine reads and writes."""

from __future__ import annotations

import hashlib
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Row, select

from nightfold.errors import BadInput, NotFound, Refused
from nightfold.hosted import folders, history, pages, paths
from nightfold.hosted.history import HEADS, Write, new_id
from nightfold.ledger import fields_of, tables
from nightfold.memory.snapshot import Snapshot

_store, _memory, _version = tables.memory_stores.c, tables.memories.c, tables.memory_versions.c


class Store(msgspec.Struct, frozen=True, tag="memory_store"):
    id: str
    name: str
    description: str
    metadata: dict[str, str]
    created_at: datetime
    updated_at: datetime  # a change to its memories does not count
    archived_at: datetime | None = None


def create(
    connection: Connection,
    team: str,
    name: str,
    now: datetime,
    *,
    description: str = "",
    metadata: Mapping[str, str] | None = None,
) -> Store:
    store = _checked(Store(new_id("memstore"), name, description, dict(metadata or {}), now, now))
    connection.execute(tables.memory_stores.insert(), {**asdict(store), "team": team})
    return store


def get(connection: Connection, team: str, store_id: str) -> Store:
    """Raises `NotFound`, for another team's too. Its memories are reached only after this."""
    query = select(tables.memory_stores).where(_store.team == team, _store.id == store_id)
    if not (row := connection.execute(query).first()):
        raise NotFound("There is no such memory store.", hint="List the stores for their ids.")
    return _from_row(row)


def writable(connection: Connection, team: str, store_id: str) -> Store:
    """As `get`, but raises `Refused` for an archived store."""
    store = get(connection, team, store_id)
    if store.archived_at:
        raise Refused("The memory store is archived.", hint="Write to another store.")
    return store


def listing(
    connection: Connection,
    team: str,
    window: pages.Window,
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    include_archived: bool = False,
) -> pages.Page[Store]:
    wanted = [_store.team == team]
    wanted += [_store.created_at >= since] if since else []
    wanted += [_store.created_at <= until] if until else []
    wanted += [] if include_archived else [_store.archived_at.is_(None)]
    query = select(tables.memory_stores).where(*wanted)
    return pages.newest_first(connection, query, _store.serial, window, _from_row)


def update(
    connection: Connection,
    team: str,
    store_id: str,
    now: datetime,
    *,
    name: str | None = None,
    description: str | None = None,
    metadata: Mapping[str, str | None] | None = None,
) -> Store:
    """Change what is given. In `metadata`, `None` removes a key."""
    old = writable(connection, team, store_id)
    merged = {**old.metadata, **(metadata or {})}
    new = replace(
        old,
        name=old.name if name is None else name,
        description=old.description if description is None else description,
        metadata={key: value for key, value in merged.items() if value is not None},
    )
    return old if new == old else _save(connection, _checked(replace(new, updated_at=now)))


def archive(connection: Connection, team: str, store_id: str, now: datetime) -> Store:
    store = get(connection, team, store_id)
    if store.archived_at:
        return store
    return _save(connection, replace(store, archived_at=now, updated_at=now))


def files(connection: Connection, team: str, store_id: str) -> dict[str, bytes]:
    """Return every memory, Markdown or not, by its path without the leading slash."""
    get(connection, team, store_id)
    query = select(_memory.path, _version.content).select_from(HEADS)
    rows = connection.execute(query.where(_memory.store_id == store_id).order_by(_memory.path))
    return {path.decode()[1:]: content for path, content in rows}


def snapshot(connection: Connection, team: str, store_id: str) -> Snapshot:
    """Return the store as a folder of the same files would read. Secrets are not masked."""
    return folders.snapshot_of(files(connection, team, store_id))


def write_files(
    connection: Connection,
    team: str,
    store_id: str,
    changed: Mapping[str, bytes | None],
    actor: str,
    now: datetime,
) -> None:
    """Replace these files, or for `None` delete them, with a version for each that differs.

    Paths have no leading slash. `actor` is `versions.seat_actor(seat)`, or else a dream's id.
    Raises `BadInput` or `Refused` before it writes anything.
    """
    writable(connection, team, store_id)
    query = select(_memory.path, _memory.id, _version.sha256).select_from(HEADS)
    rows = connection.execute(query.where(_memory.store_id == store_id)).all()
    ids = {row.path.decode(): row.id for row in rows}
    hashes = {row.path.decode(): row.sha256 for row in rows}
    writes = []
    for name, content in sorted(changed.items()):
        path = f"/{name}"
        if content is None:
            writes += [Write("deleted", ids.pop(path), path, None)] if path in ids else []
        elif path not in ids:
            writes.append(Write("created", ids.setdefault(path, new_id("mem")), path, content))
        elif hashes[path] != hashlib.sha256(content).hexdigest():
            writes.append(Write("modified", ids[path], path, content))
    _require_tree(ids)
    history.record(connection, store_id, writes, actor, now)


def _require_tree(ids: Mapping[str, str]) -> None:
    for path in ids:
        if above := next(filter(ids.__contains__, paths.ancestors(path)), None):
            raise paths.PathConflict(ids[above], above)


def _checked(store: Store) -> Store:
    pairs = store.metadata.items()
    demands = {
        "A name has 1 to 255 characters.": 1 <= len(store.name) <= 255,
        "A name has no control character.": "Cc" not in map(unicodedata.category, store.name),
        "A description has at most 1,024 characters.": len(store.description) <= 1_024,
        "Metadata has at most 16 pairs.": len(pairs) <= 16,
        "A metadata key has 1 to 64 characters.": all(1 <= len(key) <= 64 for key, _ in pairs),
        "A metadata value has at most 512 characters.": all(len(v) <= 512 for _, v in pairs),
    }
    for demand, is_met in demands.items():
        if not is_met:
            raise BadInput(demand, hint="Correct it and send it again.")
    return store


def _save(connection: Connection, store: Store) -> Store:
    connection.execute(tables.memory_stores.update().where(_store.id == store.id), asdict(store))
    return store


def _from_row(row: Row[Any]) -> Store:
    return msgspec.convert(fields_of(row._mapping), Store)
