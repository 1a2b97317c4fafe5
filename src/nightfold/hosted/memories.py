"""The memories of a hosted store, one at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Select, func, null, select

from nightfold.errors import BadInput, NotFound, Refused
from nightfold.hosted import history, pages, paths, stores
from nightfold.hosted.history import HEADS, Write, new_id
from nightfold.ledger import tables

MAX_MEMORIES = 2_000

_memory, _version = tables.memories.c, tables.memory_versions.c


class Memory(msgspec.Struct, frozen=True, tag="memory"):
    id: str
    memory_store_id: str
    memory_version_id: str
    path: str
    content: str | None  # None where it was not asked for
    content_sha256: str
    content_size_bytes: int
    created_at: datetime
    updated_at: datetime


class Prefix(msgspec.Struct, frozen=True, tag="memory_prefix"):
    """Stands for the memories in a folder."""

    path: str


class PreconditionFailed(Refused):
    """The memory's content is not what the writer last saw."""


@dataclass(frozen=True, slots=True)
class Writer:
    """One actor's writes to one store, inside a transaction."""

    connection: Connection
    team: str
    store_id: str
    actor: str
    now: datetime

    def create(self, path: str, content: str) -> Memory:
        stores.writable(self.connection, self.team, self.store_id)
        write = Write("created", new_id("mem"), path, content.encode())
        self._require_free(write)
        count = select(func.count()).where(_memory.store_id == self.store_id)
        if self.connection.execute(count).scalar_one() >= MAX_MEMORIES:
            message = f"The store is at its limit of {MAX_MEMORIES:,} memories."
            raise BadInput(message, hint="Delete some, or use another store.")
        return self._save(write)

    def update(
        self,
        memory_id: str,
        *,
        path: str | None = None,
        content: str | None = None,
        expected_sha256: str | None = None,
    ) -> Memory:
        """Rename or rewrite a memory. If that changes nothing, it makes no version."""
        stores.writable(self.connection, self.team, self.store_id)
        old = self._expect(memory_id, expected_sha256)
        path = old.path if path is None else path
        content = (old.content or "") if content is None else content
        if (path, content) == (old.path, old.content):
            return old
        write = Write("modified", memory_id, path, content.encode())
        if path != old.path:
            self._require_free(write)
        return self._save(write)

    def delete(self, memory_id: str, *, expected_sha256: str | None = None) -> None:
        """Its versions stay. An archived store allows this."""
        stores.get(self.connection, self.team, self.store_id)
        write = Write("deleted", memory_id, self._expect(memory_id, expected_sha256).path, None)
        history.record(self.connection, self.store_id, [write], self.actor, self.now)

    def _expect(self, memory_id: str, sha256: str | None) -> Memory:
        memory = _find(self.connection, self.store_id, memory_id)
        if sha256 not in (None, memory.content_sha256):
            message = "The memory's content does not have the expected hash."
            raise PreconditionFailed(message, hint="Read it again, and redo the change on that.")
        return memory

    def _require_free(self, write: Write) -> None:
        paths.check(write.path)
        folder = f"{write.path}/"
        at_or_above = _memory.path.in_([path.encode() for path in paths.ancestors(folder)])
        below = (_memory.path >= folder.encode()) & (_memory.path < paths.beyond(folder))
        others = select(_memory.id, _memory.path).where(
            _memory.store_id == self.store_id, _memory.id != write.memory_id
        )
        for place in (at_or_above, below):  # apart, so that each is one search of the index
            query = others.where(place).order_by(_memory.path).limit(1)
            if rival := self.connection.execute(query).first():
                raise paths.PathConflict(rival.id, rival.path.decode())

    def _save(self, write: Write) -> Memory:
        history.record(self.connection, self.store_id, [write], self.actor, self.now)
        return _find(self.connection, self.store_id, write.memory_id)


def get(connection: Connection, team: str, store_id: str, memory_id: str) -> Memory:
    stores.get(connection, team, store_id)
    return _find(connection, store_id, memory_id)


def listing(
    connection: Connection,
    team: str,
    store_id: str,
    window: pages.Window,
    *,
    prefix: str = "/",
    is_shallow: bool = False,
    with_content: bool = False,
) -> pages.Page[Memory | Prefix]:
    """List by the bytes of the paths. A shallow list has one `Prefix` for each folder."""
    stores.get(connection, team, store_id)
    paths.check_prefix(prefix)
    start = max(prefix.encode(), window.start(_path_key) or b"")
    query = _heads(store_id, with_content).where(_memory.path < paths.beyond(prefix))
    query = query.order_by(_memory.path)
    items: list[Memory | Prefix]
    if is_shallow:
        items = list(islice(_children(connection, query, prefix, start), window.limit + 1))
    else:
        rows = connection.execute(query.where(_memory.path >= start).limit(window.limit + 1))
        items = [_from_row(row) for row in rows]
    following = pages.cursor(items.pop().path) if len(items) > window.limit else None
    return pages.Page(items, following)


def _children(
    connection: Connection, query: Select[Any], prefix: str, start: bytes
) -> Iterator[Memory | Prefix]:
    """Each folder is leapt over, so its size costs nothing."""
    while row := connection.execute(query.where(_memory.path >= start).limit(1)).first():
        name, slash, _ = row.path.decode().removeprefix(prefix).partition("/")
        yield Prefix(f"{prefix}{name}/") if slash else _from_row(row)
        start = paths.beyond(f"{prefix}{name}/") if slash else row.path + b"\0"


def _path_key(key: str) -> bytes:
    if not key.startswith("/"):
        raise ValueError("not a path")
    return key.encode()


def _find(connection: Connection, store_id: str, memory_id: str) -> Memory:
    query = _heads(store_id, with_content=True).where(_memory.id == memory_id)
    if not (row := connection.execute(query).first()):
        raise NotFound("There is no such memory.", hint="List the store's memories for their ids.")
    return _from_row(row)


def _heads(store_id: str, with_content: bool) -> Select[Any]:
    content = _version.content if with_content else null().label("content")
    latest = (_version.sha256, _version.size, _version.created_at.label("updated_at"), content)
    return select(tables.memories, *latest).select_from(HEADS).where(_memory.store_id == store_id)


def _from_row(row: Row[Any]) -> Memory:
    return Memory(
        id=row.id,
        memory_store_id=row.store_id,
        memory_version_id=row.version_id,
        path=row.path.decode(),
        content=None if row.content is None else row.content.decode(),
        content_sha256=row.sha256,
        content_size_bytes=row.size,
        created_at=row.created_at,
        updated_at=row.updated_at,
    )
