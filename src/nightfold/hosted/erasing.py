"""Taking text out of the ledger for good: one version, or a whole store."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import Connection, delete, select, update

from nightfold.errors import Refused
from nightfold.hosted import dreams, stores, versions
from nightfold.ledger import tables

# Whatever keeps copies of a store's text is listed here. Each is called inside the transaction,
# with the team, the store's id, and the redacted content, or `None` when the whole store goes.
PURGES: list[Callable[[Connection, str, str, bytes | None], None]] = [dreams.purge]

_memory, _version = tables.memories.c, tables.memory_versions.c


def redact(
    connection: Connection, team: str, store_id: str, version_id: str, actor: str, now: datetime
) -> versions.Version:
    """Erase a version's content, path, hash and size. A repeat changes nothing."""
    version = versions.get(connection, team, store_id, version_id)
    if version.redacted_at:
        return version
    if connection.scalar(select(_memory.version_id).filter_by(id=version.memory_id)) == version_id:
        message = "That version is the memory's current content."
        raise Refused(message, hint="Update or delete the memory first.")
    erased = dict.fromkeys(("content", "path", "sha256", "size"))
    connection.execute(
        update(tables.memory_versions).where(_version.id == version_id),
        {**erased, "redacted_at": now, "redacted_by": actor},
    )
    if version.content:
        _purge(connection, team, store_id, version.content.encode())
    return versions.get(connection, team, store_id, version_id)


def delete_store(connection: Connection, team: str, store_id: str) -> None:
    stores.get(connection, team, store_id)
    _purge(connection, team, store_id, None)
    for table in (tables.memories, tables.memory_versions):
        connection.execute(delete(table).filter_by(store_id=store_id))
    connection.execute(delete(tables.memory_stores).filter_by(id=store_id))


def _purge(connection: Connection, team: str, store_id: str, content: bytes | None) -> None:
    for purge in PURGES:
        purge(connection, team, store_id, content)
