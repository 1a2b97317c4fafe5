"""The one place where an error becomes a status."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from nightfold.errors import BadInput, Forbidden, NotFound, Refused

_STATUSES = {NotFound: 404, BadInput: 400, Forbidden: 403, Refused: 409}  # subclasses first
_SCHEMA = "GET /openapi.json describes every route."


@dataclass
class Failure(Exception):
    """An answer other than success. A route may raise one itself."""

    status: int
    message: str
    hint: str
    headers: dict[str, str] = field(default_factory=dict)


def failure_of(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, HTTPException):
        message = f"{error.detail.rstrip('.')}."
        return Failure(error.status_code, message, _SCHEMA, dict(error.headers or {}))
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]  # its input is not repeated: it may be a secret, or unprintable
        place = ".".join(map(str, first["loc"]))[:100]
        return Failure(422, f"{place!a} is malformed: {first['msg']}.", _SCHEMA)
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return Failure(status, error.message, error.hint)
    # The cause names the server's files or its database, so only the log gets it.
    logging.getLogger(__name__).error("%s", error)
    message = "Something that the server depends on is down or busy."
    return Failure(503, message, "Try again; the server's log has the cause.", {"Retry-After": "5"})


def plain_shape(failure: Failure) -> object:
    """The same fields as a command's `--json` failure."""
    return {"error": failure.message, "hint": failure.hint}
