"""Every request passes here first, so no route can forget its token or its limits."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nightfold.api.failures import Failure, failure_of, plain_shape
from nightfold.api.limits import Rate, bounded_body
from nightfold.api.visits import CURRENT, Visit
from nightfold.api.wire import Json
from nightfold.errors import NightfoldError
from nightfold.ledger import Ledger
from nightfold.settings import ServerSettings
from nightfold.team import access

HEALTH = "/health"


@dataclass(frozen=True, slots=True)
class Area:
    """The routes under `prefix`, and how they differ from the others."""

    prefix: str = ""
    shape: Callable[[Failure], object] = plain_shape  # the JSON of a failure
    largest_body: int | None = None  # bytes; by default as the settings say
    is_page: bool = False  # a browser opens it, so the token may be in its address

    def holds(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self.prefix}/")


class Entrance:
    """Middleware. The routes find their caller in `visits.CURRENT`."""

    def __init__(
        self, app: ASGIApp, ledger: Ledger, limits: ServerSettings, areas: Sequence[Area]
    ) -> None:
        self._app, self._ledger, self._limits, self._areas = app, ledger, limits, areas
        self._tokens = Rate(limits.requests_per_minute)
        self._strangers = Rate(limits.bad_tokens_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        area = request.state.area = next((a for a in self._areas if a.holds(scope["path"])), Area())
        try:
            if scope["path"] != HEALTH:
                CURRENT.set(await self._admit(request, area))
                body = await bounded_body(request, area.largest_body or self._limits.max_body_bytes)
                receive = _replaying(body, receive)
            await self._app(scope, receive, send)
        except (Failure, NightfoldError, PoolTimeout) as error:
            await answer_failure(request, error)(scope, receive, send)
        except ClientDisconnect:
            pass  # nobody is left to answer

    async def _admit(self, request: Request, area: Area) -> Visit:
        token, now = _token(request, area), datetime.now().astimezone()
        caller = await run_in_threadpool(access.caller_of, self._ledger, token, now)
        if caller is None:
            # Counted only now, so that a stranger behind the same proxy locks no seat out.
            self._strangers.spend(request.client.host if request.client else "")
            message = "The token is missing, unknown, expired or revoked."
            hint = "Send a seat's token as `Authorization: Bearer` or `x-api-key`."
            raise Failure(401, message, hint, {"WWW-Authenticate": "Bearer"})
        self._tokens.spend(hashlib.sha256(token.encode()).hexdigest())
        return Visit(replace(self._ledger, team=caller.team), caller)


def answer_failure(request: Request, error: Exception) -> Response:
    failure = failure_of(error)
    return Json(request.state.area.shape(failure), failure.status, failure.headers)


def _token(request: Request, area: Area) -> str:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return bearer.strip()
    in_address = request.query_params.get("token", "") if area.is_page else ""
    return request.headers.get("x-api-key", in_address)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
