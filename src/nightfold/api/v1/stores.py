"""The routes of memory stores, their memories and their versions."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import Query
from msgspec.structs import replace
from pydantic import AfterValidator, Field
from sqlalchemy import Connection

from nightfold.api.v1.envelope import hosted_router
from nightfold.api.v1.paging import Paging, Since, Until, View, narrowed
from nightfold.api.visits import Visit, Visiting
from nightfold.api.wire import Body, Json, Text
from nightfold.hosted import erasing, memories, stores, versions
from nightfold.hosted.history import Operation

router = hosted_router("/v1/memory_stores", "memory stores")


def _encodable(text: str) -> str:
    if text.encode(errors="replace").decode() != text:
        raise ValueError("content may hold no lone surrogate")
    return text


Content = Annotated[str, AfterValidator(_encodable)]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class NewStore(Body):
    name: Text
    description: Text | None = None
    metadata: dict[Text, Text] | None = None


class StoreChange(Body):
    name: Text | None = None
    description: Text | None = None
    metadata: dict[Text, Text | None] | None = None


class NewMemory(Body):
    path: Text
    content: Content


class Precondition(Body):
    type: Literal["content_sha256"]
    content_sha256: Sha256


class MemoryChange(Body):
    path: Text | None = None
    content: Content | None = None
    precondition: Precondition | None = None


@router.post("")
def create_store(visit: Visiting, body: NewStore) -> Json:
    with _writing(visit) as (connection, team, now):
        about = body.description or ""
        return Json(
            stores.create(
                connection, team, body.name, now, description=about, metadata=body.metadata
            )
        )


@router.get("")
def list_stores(
    visit: Visiting,
    window: Paging,
    since: Since = None,
    until: Until = None,
    include_archived: bool = False,
) -> Json:
    """The team's stores, the newest first."""
    with _reading(visit) as (connection, team):
        page = stores.listing(
            connection, team, window, since=since, until=until, include_archived=include_archived
        )
    return Json(page)


@router.get("/{store_id}")
def retrieve_store(visit: Visiting, store_id: Text) -> Json:
    with _reading(visit) as (connection, team):
        return Json(stores.get(connection, team, store_id))


@router.post("/{store_id}")
def update_store(visit: Visiting, store_id: Text, body: StoreChange) -> Json:
    """Change what is given. A null in `metadata` removes its key."""
    with _writing(visit, store_id) as (connection, team, now):
        return Json(stores.update(connection, team, store_id, now, **body.model_dump()))


@router.delete("/{store_id}")
def delete_store(visit: Visiting, store_id: Text) -> Json:
    """Erase a store, with its memories and all their versions."""
    with _writing(visit, store_id) as (connection, team, _):
        erasing.delete_store(connection, team, store_id)
    return Json({"id": store_id, "type": "memory_store_deleted"})


@router.post("/{store_id}/archive")
def archive_store(visit: Visiting, store_id: Text) -> Json:
    """Stop creates and updates for good. Reads, deletes and redaction still work."""
    with _writing(visit, store_id) as (connection, team, now):
        return Json(stores.archive(connection, team, store_id, now))


@router.post("/{store_id}/memories")
def create_memory(visit: Visiting, store_id: Text, body: NewMemory, view: View = "basic") -> Json:
    with _writer(visit, store_id) as writer:
        return _shown(writer.create(body.path, body.content), view)


@router.get("/{store_id}/memories")
def list_memories(
    visit: Visiting,
    store_id: Text,
    window: Paging,
    path_prefix: Text = "/",
    depth: Annotated[int, Query(ge=0, le=1)] = 0,
    view: View = "basic",
) -> Json:
    """In the order of their paths. At depth 1, a folder is one `memory_prefix`."""
    with _reading(visit) as (connection, team):
        page = memories.listing(
            connection,
            team,
            store_id,
            narrowed(window, view),
            prefix=path_prefix or "/",
            is_shallow=depth == 1,
            with_content=view == "full",
        )
    return Json(page)


@router.get("/{store_id}/memories/{memory_id}")
def retrieve_memory(visit: Visiting, store_id: Text, memory_id: Text, view: View = "full") -> Json:
    with _reading(visit) as (connection, team):
        return _shown(memories.get(connection, team, store_id, memory_id), view)


@router.post("/{store_id}/memories/{memory_id}")
def update_memory(
    visit: Visiting, store_id: Text, memory_id: Text, body: MemoryChange, view: View = "basic"
) -> Json:
    """Rewrite or rename a memory. A precondition that fails is a 409."""
    sha256 = body.precondition.content_sha256 if body.precondition else None
    with _writer(visit, store_id) as writer:
        new = writer.update(memory_id, path=body.path, content=body.content, expected_sha256=sha256)
    return _shown(new, view)


@router.delete("/{store_id}/memories/{memory_id}")
def delete_memory(
    visit: Visiting, store_id: Text, memory_id: Text, expected_content_sha256: Sha256 | None = None
) -> Json:
    """Delete a memory. Its versions stay until they are redacted."""
    with _writer(visit, store_id) as writer:
        writer.delete(memory_id, expected_sha256=expected_content_sha256)
    return Json({"id": memory_id, "type": "memory_deleted"})


@router.get("/{store_id}/memory_versions")
def list_versions(
    visit: Visiting,
    store_id: Text,
    window: Paging,
    memory_id: Text | None = None,
    operation: Operation | None = None,
    session_id: Text | None = None,
    api_key_id: Text | None = None,
    service_account_id: Text | None = None,
    since: Since = None,
    until: Until = None,
    view: View = "basic",
) -> Json:
    """A store's history, the newest first."""
    with _reading(visit) as (connection, team):
        page = versions.listing(
            connection,
            team,
            store_id,
            narrowed(window, view),
            memory_id=memory_id,
            operation=operation,
            actors=filter(None, (session_id, api_key_id, service_account_id)),
            since=since,
            until=until,
            with_content=view == "full",
        )
    return Json(page)


@router.get("/{store_id}/memory_versions/{version_id}")
def retrieve_version(
    visit: Visiting, store_id: Text, version_id: Text, view: View = "full"
) -> Json:
    with _reading(visit) as (connection, team):
        return _shown(versions.get(connection, team, store_id, version_id), view)


@router.post("/{store_id}/memory_versions/{version_id}/redact")
def redact_version(visit: Visiting, store_id: Text, version_id: Text) -> Json:
    """Erase a version's content, path, hash and size. A memory's current version is a 409."""
    actor = versions.seat_actor(visit.caller.seat)
    with _writing(visit, store_id) as (connection, team, now):
        return Json(erasing.redact(connection, team, store_id, version_id, actor, now))


@contextmanager
def _reading(visit: Visit) -> Iterator[tuple[Connection, str]]:
    visit.permit("read")
    with visit.ledger.reading() as connection:
        yield connection, visit.ledger.team


@contextmanager
def _writing(visit: Visit, store_id: str = "") -> Iterator[tuple[Connection, str, datetime]]:
    """The time is read under the lock, so that versions are dated in their order."""
    visit.permit("write-memory", store_id)
    with visit.ledger.writing() as connection:
        yield connection, visit.ledger.team, datetime.now(UTC)


@contextmanager
def _writer(visit: Visit, store_id: str) -> Iterator[memories.Writer]:
    actor = versions.seat_actor(visit.caller.seat)
    with _writing(visit, store_id) as (connection, team, now):
        yield memories.Writer(connection, team, store_id, actor, now)


def _shown(item: memories.Memory | versions.Version, view: View) -> Json:
    return Json(item if view == "full" else replace(item, content=None))
