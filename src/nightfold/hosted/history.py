"""The one place that changes memories. A memory is a path and its latest version."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete

from nightfold.errors import BadInput
from nightfold.hosted import paths
from nightfold.ledger import tables, upsert

MAX_CONTENT_BYTES = 102_400

Operation = Literal["created", "modified", "deleted"]

_memory = tables.memories.c
HEADS = tables.memories.join(
    tables.memory_versions, tables.memory_versions.c.id == _memory.version_id
)


class Write(NamedTuple):
    operation: Operation
    memory_id: str
    path: str
    content: bytes | None  # None for a deletion


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def record(
    connection: Connection, store_id: str, writes: Sequence[Write], actor: str, now: datetime
) -> None:
    """Add a version for each write, and point its memory at it. The caller rules out conflicts."""
    for write in writes:
        _check(write)
    shared = {"store_id": store_id, "created_at": now}
    versions = [{**_version(write), **shared, "created_by": actor} for write in writes]
    gone = [{"gone": write.memory_id} for write in writes if write.content is None]
    heads = [
        {**shared, "id": write.memory_id, "path": write.path.encode(), "version_id": version["id"]}
        for write, version in zip(writes, versions, strict=True)
        if write.content is not None
    ]
    insert = upsert(connection, tables.memories)
    moved = {"path": insert.excluded.path, "version_id": insert.excluded.version_id}
    for statement, rows in (
        (tables.memory_versions.insert(), versions),
        (delete(tables.memories).where(_memory.id == bindparam("gone")), gone),
        (insert.on_conflict_do_update(index_elements=["id"], set_=moved), heads),
    ):
        if rows:
            connection.execute(statement, rows)


def _check(write: Write) -> None:
    if write.content is None:
        return
    paths.check(write.path)
    if len(write.content) > MAX_CONTENT_BYTES:
        message = f"{write.path} would be over the limit of {MAX_CONTENT_BYTES:,} bytes."
        raise BadInput(message, hint="Split it into several memories.")
    try:
        write.content.decode()
    except UnicodeDecodeError as error:
        raise BadInput(f"{write.path} is not UTF-8 text.", hint="Convert it first.") from error


def _version(write: Write) -> dict[str, object]:
    content = write.content
    return {
        **write._asdict(),
        "id": new_id("memver"),
        "sha256": None if content is None else hashlib.sha256(content).hexdigest(),
        "size": None if content is None else len(content),
    }
