"""One dream's calls to its models: which to try next, and when to stop."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from nightfold import settings
from nightfold.curator.models import commands
from nightfold.curator.models.calls import Attempt, Request, Result, estimate_tokens, holds_object
from nightfold.curator.models.prices import cost
from nightfold.curator.models.routes import COMMANDS, USUAL_KEYS, Route, routes_to
from nightfold.errors import extra_hint
from nightfold.memory.secrets import mask

TRIES = 3  # of one route for one packet, while its failures are of a passing kind
BACKOFF = 2.0  # seconds, doubled each time, when the provider gives no hint


class Consultation:
    """Asks `models`, or else those in the settings, within caps that hold across all questions.

    `stopped` names the cap that refused a call. `failed` says that a question was left without
    an answer because models failed, which a cap alone does not make true.
    """

    def __init__(self, models: Sequence[str] = (), *, spent_tonight: float = 0.0) -> None:
        self.attempts: list[Attempt] = []
        self.stopped: str | None = None
        self.failed = False
        self._settings = settings.load().curator
        self._routes = routes_to(models or self._settings.models, self._settings)
        self._spent_before = spent_tonight
        self._seconds_left = self._settings.max_seconds
        self._calls = 0
        self._dead: set[Route] = set()
        self._ready_at: dict[Route, float] = {}

    @property
    def is_configured(self) -> bool:
        return bool(self._routes)

    @property
    def spent(self) -> float:
        """Dollars, in this consultation alone."""
        return sum(attempt.dollars for attempt in self.attempts)

    def ask(self, instructions: str, packet: str) -> str | None:
        """Return the first reply that holds a JSON object, or None if there is none to be had."""
        deadline = time.monotonic() + self._seconds_left
        logged = len(self.attempts)
        reply, cap = self._fall_back(instructions, packet, deadline)
        self._seconds_left = deadline - time.monotonic()
        if reply is None and self.is_configured:
            self.stopped = cap or self.stopped
            self.failed |= len(self.attempts) > logged or cap is None
        return reply

    def _fall_back(
        self, instructions: str, packet: str, deadline: float
    ) -> tuple[str | None, str | None]:
        """Return the reply, or else the cap, if any, that stood in the way."""
        size = estimate_tokens(instructions + packet)
        tries: Counter[Route] = Counter()
        cap = None
        while route := self._next(tries):
            start = max(self._ready_at.get(route, 0), time.monotonic())
            if refusal := self._cap_against(route, size, deadline - start):
                cap, tries[route] = refusal, TRIES  # a cheaper or readier route may still fit
                continue
            time.sleep(max(0, start - time.monotonic()))
            seconds = min(self._settings.call_seconds, deadline - start)
            request = Request(instructions, packet, self._settings.reply_tokens, seconds)
            result = self._attempt(route, request, size)
            if result.outcome == "answered":
                return self.attempts[-1].reply, None
            tries[route] += 1
            self._learn(route, result, tries)
        return None, self._time_cap() if time.monotonic() >= deadline else cap

    def _next(self, tries: Counter[Route]) -> Route | None:
        """Choose the first route that is ready, untried ones first; else the one ready soonest."""
        now = time.monotonic()
        left = [route for route in self._routes if route not in self._dead and tries[route] < TRIES]
        return min(
            left,
            key=lambda route: (max(self._ready_at.get(route, 0), now), tries[route]),
            default=None,
        )

    def _cap_against(self, route: Route, size: int, seconds: float) -> str | None:
        """Judge a call by the most it may use, so that a cap is not found out by passing it."""
        caps = self._settings
        used = sum(attempt.input_tokens + attempt.output_tokens for attempt in self.attempts)
        if self._calls >= caps.max_calls:
            return f"the cap of {caps.max_calls} calls"
        if used + size + caps.reply_tokens > caps.max_tokens:
            return f"the cap of {caps.max_tokens:,} tokens"
        if seconds <= 0:
            return self._time_cap()
        most = cost(route, caps, size, caps.reply_tokens)
        may_charge = most > 0 or (route.provider == "claude" and not route.is_free)
        if may_charge and self._spent_before + self.spent + most >= caps.max_dollars:
            return f"the cap of ${caps.max_dollars:.2f} a night"
        return None

    def _time_cap(self) -> str:
        return f"the cap of {self._settings.max_seconds:g} seconds"

    def _attempt(self, route: Route, request: Request, size: int) -> Result:
        at, start = datetime.now(UTC), time.monotonic()
        result = _call(route, request)
        if result.outcome == "answered" and not holds_object(result.reply):
            result = replace(result, outcome="no json", error="The reply holds no JSON object.")
        self._calls += result.outcome != "unavailable"
        was_read = result.outcome in ("answered", "no json", "timeout")
        sent = result.input_tokens or (size if was_read else 0)
        received = result.output_tokens or estimate_tokens(result.reply)
        dollars = cost(route, self._settings, sent, received) if sent else 0.0
        if result.dollars and not route.is_free and route.model not in self._settings.prices:
            dollars = result.dollars
        attempt = Attempt(
            model=route.model,
            key=route.key,
            at=at,
            seconds=round(time.monotonic() - start, 3),
            input_tokens=sent,
            output_tokens=received,
            dollars=dollars,
            outcome=result.outcome,
            error=" ".join(mask(self._without_keys(result.error)).split())[:500],
            reply=self._without_keys(result.reply),
        )
        self.attempts.append(attempt)
        return result

    def _learn(self, route: Route, result: Result, tries: Counter[Route]) -> None:
        """Rule out what this failure shows to be useless, for the packet or for the dream."""
        same_model = [other for other in self._routes if other.model == route.model]
        match result.outcome:
            case "rate limit" | "overload":
                wait = result.retry_after
                wait = BACKOFF * 2 ** (tries[route] - 1) if wait is None else wait
                self._ready_at[route] = time.monotonic() + wait
            case "bad key":
                holder = (route.provider, route.key)
                self._dead.update(
                    each for each in self._routes if (each.provider, each.key) == holder
                )
            case "quota" | "forbidden" | "unavailable":
                self._dead.add(route)
            case "timeout" | "unreachable":
                self._dead.update(same_model)
            case _:
                tries.update(dict.fromkeys(same_model, TRIES))

    def _without_keys(self, text: str) -> str:
        """Servers echo a key that they refuse, and commands may echo the one they inherit."""
        names = {route.key for route in self._routes if route.key}
        names.update(*USUAL_KEYS.values(), commands.CREDENTIALS)
        values = {os.environ.get(name, "").strip(): name for name in sorted(names)}
        for value in sorted(values, key=len, reverse=True):
            if len(value) >= 8:  # a shorter one is a placeholder, such as "none", and a word too
                text = text.replace(value, f"${values[value]}")
        return text


def _call(route: Route, request: Request) -> Result:
    secret = route.secret()
    if route.key and not (secret and secret.isascii() and secret.isprintable()):
        return Result("unavailable", error=f"{route.key} is not set to a key.")
    if route.provider in COMMANDS:
        return commands.call(route, request)
    try:
        from nightfold.curator.models import sdks

        return sdks.call(route, request)
    except ImportError:
        return Result("unavailable", error=f"{route.model} needs an SDK. {extra_hint('models')}")
