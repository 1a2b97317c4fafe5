"""MCP over HTTP: the same tools as over stdio, for the seat whose token came with the call."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

import msgspec
from fastapi import FastAPI
from mcp.server.transport_security import TransportSecuritySettings
from starlette.routing import Route

from nightfold.api import sight
from nightfold.api.failures import failure_of
from nightfold.api.visits import CURRENT, Visit
from nightfold.curator.cutting import LIMIT
from nightfold.errors import Refused, Unavailable
from nightfold.mcp.backend import Answer, NewInsight, note_saved, saved
from nightfold.mcp.server import INSTRUCTIONS, build_server
from nightfold.team import members
from nightfold.team.packet import seat_packet

PATH = "/mcp"
_HERE = (
    "This is a team's server, which has no memory files of yours: packet gives your seat's day, "
    "check and submit are refused, and an insight for other seats needs the scope `team`."
)


@asynccontextmanager
async def served_by(app: FastAPI) -> AsyncIterator[None]:
    """Without sessions, any server can answer any call, and no call outlives its token."""
    server = build_server(SeatBackend(), instructions=f"{INSTRUCTIONS} {_HERE}")
    # A page that rebinds a name to this address has no token, and a proxy may use any name.
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    transport = server.streamable_http_app(
        streamable_http_path=PATH,
        json_response=True,
        stateless_http=True,
        transport_security=any_host,
    )
    app.router.routes.append(Route(PATH, transport, methods=["POST"]))
    async with server.session_manager.run():
        yield


class SeatBackend:
    def recall(self, query: str, limit: int) -> Answer:
        return self.search_insights(query, limit)

    def search_insights(self, query: str, limit: int) -> Answer:
        with _visit() as visit:
            return sight.search(visit, query, "", limit).as_json()

    def save_insight(self, insight: NewInsight) -> Answer:
        if insight.scope == "project":  # the server cannot see which one the agent is in
            insight = replace(insight, scope="user")
        with _visit() as visit:
            return saved(sight.save(visit, insight.draft(), *insight.backing))

    def read_note(self) -> Answer:
        with _visit() as visit:
            return {"note": members.read_note(visit.door, visit.caller, visit.caller.seat).text}

    def save_note(self, text: str) -> Answer:
        with _visit() as visit:
            note = members.write_note(visit.door, visit.caller, visit.caller.seat, text)
        return note_saved(note.text)

    def check(self) -> Answer:
        raise _no_store()

    def packet(self, limit: int | None, again: bool) -> Answer:
        with _visit() as visit:
            day = seat_packet(visit.door, visit.caller, limit=limit or LIMIT)
        return dict(msgspec.to_builtins(day))

    def submit(self, operations: Sequence[object]) -> Answer:
        with _visit() as visit:
            visit.permit("write-memory")
        raise _no_store()


@contextmanager
def _visit() -> Iterator[Visit]:
    """A tool's errors do not pass the entrance, so an outage is put in its public words here."""
    try:
        yield CURRENT.get()
    except Unavailable as error:
        failure = failure_of(error)
        raise Unavailable(failure.message, hint=failure.hint) from error


def _no_store() -> Refused:
    hint = "Run `nightfold mcp` beside them, with NIGHTFOLD_URL and NIGHTFOLD_TOKEN."
    return Refused("The server does not have your memory files.", hint=hint)
