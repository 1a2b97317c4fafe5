"""The page's two routes, as an application that can be mounted anywhere."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from nightfold.errors import BadInput, NightfoldError, Refused
from nightfold.web import page
from nightfold.web.actions import Action, perform
from nightfold.web.subjects import Subject

BODY_LIMIT = 64 * 1024  # bytes

Admit = Callable[[Request], Subject]


def review_app(admit: Admit) -> FastAPI:
    """Return the review page. `admit` says what a request may review, or raises HTTPException."""
    app = FastAPI(openapi_url=None)
    app.middleware("http")(_with_policy)
    app.exception_handler(HTTPException)(_turned_away)
    app.exception_handler(NightfoldError)(_failed)

    @app.get("/")
    def show(request: Request) -> Response:
        return HTMLResponse(page.render(admit(request)))

    @app.post("/actions")
    async def act(request: Request) -> Response:
        subject = await run_in_threadpool(admit, request)
        _check_origin(request)
        action = await _action(request)
        return JSONResponse({"said": await run_in_threadpool(perform, subject, action)})

    return app


def presented_token(request: Request) -> str:
    """The page is opened with `?token=`, and sends that on as a bearer token."""
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    return bearer or request.query_params.get("token", "")


def _check_origin(request: Request) -> None:
    if request.headers.get("origin", "").partition("://")[2] != request.headers.get("host"):
        raise HTTPException(403, "Only the review page itself may send decisions.")


async def _action(request: Request) -> Action:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_LIMIT:
            raise HTTPException(413, f"A request may hold up to {BODY_LIMIT:,} bytes.")
    try:
        action: Action = msgspec.json.decode(body, type=Action)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"That is no decision ({error}).", hint="Reload the page.") from error
    return action


async def _with_policy(
    request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    response = await answer(request)
    response.headers["Content-Security-Policy"] = page.policy()
    response.headers["Cache-Control"] = "no-store"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _turned_away(_: Request, error: HTTPException) -> Response:
    return JSONResponse({"said": [error.detail]}, error.status_code, error.headers)


def _failed(_: Request, error: NightfoldError) -> Response:
    status = 400 if isinstance(error, BadInput) else 409 if isinstance(error, Refused) else 503
    return JSONResponse({"said": [error.message, error.hint]}, status)
