"""Failures as the hosted service sends them."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from nightfold.api.failures import Failure, failure_of
from nightfold.errors import Refused
from nightfold.hosted.memories import PreconditionFailed
from nightfold.hosted.paths import PathConflict

_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    409: "conflict_error",
    413: "request_too_large",
    429: "rate_limit_error",
    503: "api_error",
}


@dataclass
class _Refusal(Failure):
    details: dict[str, str] = field(default_factory=dict)


def shape(failure: Failure) -> object:
    """For the `Area` of each prefix that the SDK calls."""
    kind = _TYPES.get(failure.status, "invalid_request_error")
    details = failure.details if isinstance(failure, _Refusal) else {}
    error = {"type": kind, "message": f"{failure.message} {failure.hint}", **details}
    return {"type": "error", "error": error}


def hosted_router(prefix: str, tag: str) -> APIRouter:
    """Return a router whose failures have the hosted service's statuses and types."""
    return APIRouter(prefix=prefix, tags=[tag], route_class=_Route)


class _Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def translated(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestValidationError as error:
                raise _malformed(error) from error
            except Refused as error:
                final = {"x-should-retry": "false"}  # or the SDK sends a 409's request twice more
                status = failure_of(error).status
                raise _Refusal(status, error.message, error.hint, final, _details(error)) from error

        return translated


def _malformed(error: RequestValidationError) -> Failure:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        message = f"The body stops being JSON at character {first['loc'][-1]}."
        return Failure(400, message, "Correct it and send it again.")
    failure = failure_of(error)
    return Failure(400, failure.message, failure.hint)


def _details(error: Refused) -> dict[str, str]:
    if isinstance(error, PathConflict):
        return {
            "type": "memory_path_conflict_error",
            "conflicting_memory_id": error.memory_id,
            "conflicting_path": error.path,
        }
    if isinstance(error, PreconditionFailed):
        return {"type": "memory_precondition_failed_error"}
    return {}
