"""A store on a server, through the memory store routes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from nightfold.client import Client
from nightfold.errors import BadInput

MAX_BYTES = 102_400  # of one memory

_STORES = "/v1/memory_stores"
_PAGE = {"basic": 100, "full": 20}


class Memory(msgspec.Struct, frozen=True):
    id: str
    path: str
    content_sha256: str
    content: str | None = None


class _Page(msgspec.Struct, frozen=True):
    data: list[Memory]
    next_page: str | None = None


class _Created(msgspec.Struct, frozen=True):
    id: str


@dataclass(frozen=True, slots=True)
class Remote:
    """Paths are a snapshot's, with no leading slash. Every write has a precondition."""

    client: Client
    id: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"memstore_[\w-]+", self.id, re.ASCII):
            raise BadInput(f"{self.id!r} is no store id.", hint="An id starts with memstore_.")

    @classmethod
    def created(cls, client: Client, name: str) -> Remote:
        return cls(client, client.call("POST", _STORES, _Created, {"name": name}).id)

    def memories(self) -> dict[str, Memory]:
        """Return every memory, without its content."""
        return dict(self._listed("basic"))

    def contents(self, paths: Collection[str], among: dict[str, Memory]) -> dict[str, bytes]:
        """Fetch these files, in the fewest requests. One that has gone meanwhile is left out."""
        if len(paths) * _PAGE["full"] > len(among):
            found = dict(self._listed("full"))
        else:
            fetched = (self.client.get(self._route(among[path]), Memory) for path in paths)
            found = {memory.path.removeprefix("/"): memory for memory in fetched}
        texts = {path: found[path].content for path in paths if path in found}
        return {path: text.encode() for path, text in texts.items() if text is not None}

    def write(self, path: str, text: str | None, over: Memory | None) -> None:
        """Put `text` in place of `over`. `None` is a missing file, on either side."""
        if over is None:
            self.client.call("POST", self._route(), Memory, {"path": f"/{path}", "content": text})
        elif text is None:
            expected = over.content_sha256
            self.client.call(
                "DELETE", self._route(over), dict[str, Any], None, expected_content_sha256=expected
            )
        else:
            unchanged = {"type": "content_sha256", "content_sha256": over.content_sha256}
            body = {"content": text, "precondition": unchanged}
            self.client.call("POST", self._route(over), Memory, body)

    def _listed(self, view: str) -> Iterator[tuple[str, Memory]]:
        cursor = None
        while True:
            page = self.client.get(self._route(), _Page, view=view, limit=_PAGE[view], page=cursor)
            yield from ((memory.path.removeprefix("/"), memory) for memory in page.data)
            if not (cursor := page.next_page):
                return

    def _route(self, memory: Memory | None = None) -> str:
        return f"{_STORES}/{self.id}/memories" + (f"/{memory.id}" if memory else "")


class _Fault(msgspec.Struct, frozen=True):
    message: str


class _Envelope(msgspec.Struct, frozen=True):
    error: _Fault


class StoreClient(Client):
    """These routes wrap an error as the hosted service does, and the others do not."""

    @classmethod
    def of(cls, client: Client) -> StoreClient:
        return cls(client.url, client.token)

    def _exchange(self, method: str, target: str, data: bytes | None) -> tuple[int, bytes]:
        status, text = super()._exchange(method, target, data)
        if status >= 300:
            with suppress(msgspec.DecodeError):
                message = msgspec.json.decode(text, type=_Envelope).error.message
                text = msgspec.json.encode({"error": message, "hint": ""})
        return status, text
