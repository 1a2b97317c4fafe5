"""A client for a team's server, which acts as the seat whose token it holds."""

from __future__ import annotations

import json
import os
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from nightfold.errors import BadInput, Forbidden, NightfoldError, NotFound, Refused, Unavailable

if TYPE_CHECKING:
    from nightfold.insights.insight import Insight
    from nightfold.insights.recall import Recollection
    from nightfold.memory.store import Store

PATIENCE = 90  # seconds; longer than the server waits for its ledger
TRIES = 5  # of a request that is over the rate limit

T = TypeVar("T")
_ERRORS = {401: Forbidden, 403: Forbidden, 404: NotFound, 409: Refused, 429: Unavailable}
_CHECK_URL = "Check NIGHTFOLD_URL, and that the server runs."


def connected(seat: str | None = None) -> Client | None:
    """Return a client if the environment names a server. `seat`, if given, must be the token's."""
    if not (url := os.environ.get("NIGHTFOLD_URL", "").strip()):
        return None
    if not url.startswith(("http://", "https://")):
        raise BadInput(
            "NIGHTFOLD_URL is no web address.", hint="Give http://HOST:PORT or https://…"
        )
    token = os.environ.get("NIGHTFOLD_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise BadInput("The server needs a token.", hint="Set NIGHTFOLD_TOKEN to your seat's.")
    client = Client(url.rstrip("/"), token)
    if seat is not None and seat.strip().casefold() != (own := client.seat()):
        hint = f"Name {own}, or use the token of {seat}."
        raise Forbidden(f"This token acts for {own} alone.", hint=hint)
    return client


@dataclass(frozen=True, slots=True)
class Client:
    """A failure on the server is raised here as the same kind of `NightfoldError`."""

    url: str
    token: str = field(repr=False)

    def get(self, path: str, answer: type[T], **query: object) -> T:
        return self.call("GET", path, answer, None, **query)

    def call(self, method: str, path: str, answer: type[T], body: object, **query: object) -> T:
        """Send `body` as JSON, or bytes as they are. Parameters that are None are left out."""
        from urllib.parse import quote, urlencode

        given = {name: value for name, value in query.items() if value is not None}
        target = f"{quote(path, errors='replace')}?{urlencode(given, True, errors='replace')}"
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        for _ in range(TRIES):
            status, text = self._exchange(method, target, data)
            if status != 429:
                break
            time.sleep(1)  # it was turned away before anything was done, so it can be repeated
        try:
            if status >= 300:
                raise _error(status, msgspec.json.decode(text, type=_Failure))
            return msgspec.json.decode(text, type=answer)
        except msgspec.DecodeError as error:
            message = f"The answer (HTTP {status}) is not a Nightfold server's."
            raise Unavailable(message, hint=_CHECK_URL) from error

    def seat(self) -> str:
        return str(self.get("/v1/me", dict[str, Any])["seat"])

    def note(self, seat: str, text: str | None = None) -> str:
        """Return a seat's note, after replacing it if there is a `text`."""
        method, body = ("GET", None) if text is None else ("PUT", {"text": text})
        return self.call(method, f"/v1/seats/{seat}/note", dict[str, str], body)["text"]

    def on_insight(self, insight_id: str, verb: str, body: object = None) -> Insight:
        from nightfold.insights.insight import Insight

        return self.call("POST", f"/v1/insights/{insight_id}/{verb}", Insight, body)

    def recall(
        self, query: str, store: Store | None, project: str | None, limit: int
    ) -> Recollection:
        """Search the server's insights, and the store here. Their hits take turns."""
        from itertools import chain, zip_longest

        from nightfold.insights.recall import Recollection, recall

        there = self.get("/v1/search", Recollection, query=query, project=project, limit=limit)
        here = recall(query, store=store, limit=limit).hits if store else ()
        entries = [hit for hit in here if hit.path]
        hits = [hit for hit in chain(*zip_longest(entries, there.hits)) if hit][:limit]
        hits.sort(key=lambda hit: not hit.current)
        return msgspec.structs.replace(there, hits=tuple(hits))

    def _exchange(self, method: str, target: str, data: bytes | None) -> tuple[int, bytes]:
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        try:
            request = Request(self.url + target, data, {"Content-Type": "application/json"})
            request.method = method
            # A redirect may lead anywhere, so the token does not follow it.
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
            with urlopen(request, timeout=PATIENCE) as response:
                return response.status, response.read()
        except HTTPError as error:
            with error:
                return error.code, error.read()
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise Unavailable(f"Cannot reach the server: {cause}.", hint=_CHECK_URL) from error


class _Failure(msgspec.Struct):
    error: str
    hint: str


def _error(status: int, failure: _Failure) -> NightfoldError:
    kind = _ERRORS.get(status, BadInput if status < 500 else Unavailable)
    hint = "Set NIGHTFOLD_TOKEN to your seat's." if status == 401 else failure.hint
    return kind(failure.error, hint=hint)
