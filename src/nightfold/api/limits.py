"""Limits on how often, and how much, a client may send."""

from __future__ import annotations

import math
import time
from collections import OrderedDict
from collections.abc import Callable

from starlette.requests import Request

from nightfold.api.failures import Failure

REMEMBERED = 100_000  # clients; the one that was silent longest is forgotten first


class Rate:
    """A bucket for each client, which holds a minute's requests. Use it from one thread."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._size, self._clock = per_minute, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, client: str) -> None:
        """Count a request, or raise a 429 that says when the next may come."""
        now, each_second = self._clock(), self._size / 60
        left, then = self._buckets.pop(client, (self._size, now))
        left = min(self._size, left + (now - then) * each_second)
        self._buckets[client] = left - (left >= 1), now
        if len(self._buckets) > REMEMBERED:
            self._buckets.popitem(last=False)
        if left < 1:
            wait = math.ceil((1 - left) / each_second)
            message = f"The limit is {self._size:,} requests a minute."
            raise Failure(429, message, f"Try again in {wait} s.", {"Retry-After": str(wait)})


async def bounded_body(request: Request, largest: int) -> bytes:
    """Bytes are counted as they arrive, since a chunked body declares no length."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > largest:
            raise Failure(413, f"The body is over {largest:,} bytes.", "Send less at a time.")
    return bytes(body)
