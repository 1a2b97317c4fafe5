"""Ask the sources. Whatever one of them does, the signal gets its decision in time."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal, NamedTuple

from nightfold.insights.insight import Capability
from nightfold.insights.signals import Signal
from nightfold.insights.truth.source import TIMEOUT, Answer, Source
from nightfold.memory.secrets import REDACTED, storable

COSTLY = 0.5  # seconds; a source that fails faster is simply asked again
REST = 15  # times as long as the failure took
LONGEST_LINE = 300


@dataclass(frozen=True, slots=True)
class Check:
    """What the sources said of one signal."""

    status: Literal["suppressed", "stale"] | None = None  # None where nothing settles it
    reason: str = ""
    context: tuple[str, ...] = ()
    capabilities: dict[str, Capability] = field(default_factory=dict)


class Reply(NamedTuple):
    capability: Capability
    said: str = ""  # fit to be stored and shown
    answer: Answer | None = None


@dataclass
class Watched:
    """A source behind its filter and its timeout."""

    name: str
    source: Source | None  # None if it is disabled
    timeout: float = TIMEOUT
    concerns: Callable[[Signal], bool] = lambda signal: True
    secrets: tuple[str, ...] = field(default=(), repr=False)
    _rests_until: float = 0
    _was_late: bool = False
    _failure: Reply = field(default=Reply("unavailable"))

    def ask(self, signal: Signal) -> Answer | None:
        return self.reply(signal).answer

    def reply(self, signal: Signal) -> Reply:
        if self.source is None:
            return Reply("disabled")
        if not self.concerns(signal):
            return Reply("ok")
        if (start := monotonic()) < self._rests_until:
            return self._failure
        asked = _in_background(self.source, signal)
        if not wait([asked], self.timeout).done:
            failure = self._failed(f"no answer in {self.timeout:g} s", start)
            if not self._was_late:  # it may only be reading a large store for the first time
                asked.add_done_callback(self._wake)
            self._was_late = True
            return failure
        self._was_late = False
        if error := asked.exception():
            return self._failed(f"{type(error).__name__}: {error}".splitlines()[0], start)
        if (answer := asked.result()) is None:
            return Reply("ok", "does not settle it")
        verb = "confirms" if answer.confirms else "contradicts"
        return Reply("ok", f"{verb} it ({self._line(answer.detail)})", answer)

    def _failed(self, why: str, start: float) -> Reply:
        self._failure = Reply("unavailable", f"is unavailable ({self._line(why)})")
        # Half, because a driver's own timeout may fire just before ours.
        if (cost := monotonic() - start) >= min(COSTLY, self.timeout / 2):
            self._rests_until = start + cost + REST * cost
        return self._failure

    def _wake(self, late: Future[Answer | None]) -> None:
        if not late.exception():
            self._rests_until = 0

    def _line(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, REDACTED)
        return " ".join(storable(text).split())[:LONGEST_LINE]


def consult(sources: Sequence[Source], signal: Signal, *, skip: bool = False) -> Check:
    """Ask every source, or with `skip`, none. A confirmation outweighs a contradiction."""
    if skip:
        return Check(capabilities={source.name: "disabled" for source in sources})
    replies = {source.name: _watched(source).reply(signal) for source in sources}
    context = tuple(f"{name}: {reply.said}" for name, reply in replies.items() if reply.said)
    capabilities = {name: reply.capability for name, reply in replies.items()}
    for confirms in (True, False):
        for name, reply in replies.items():
            if reply.answer and reply.answer.confirms == confirms:
                reason = f"The source {name} {reply.said}."
                return Check("suppressed" if confirms else "stale", reason, context, capabilities)
    return Check(None, "", context, capabilities)


def _watched(source: Source) -> Watched:
    """A source that was made by hand gets the default timeout, and keeps its watch if it can."""
    if isinstance(source, Watched):
        return source
    kept: dict[str, Watched] = getattr(source, "__dict__", {})
    return kept.setdefault("_nightfold_watch", Watched(source.name, source))


def _in_background(source: Source, signal: Signal) -> Future[Answer | None]:
    asked: Future[Answer | None] = Future()

    def ask() -> None:
        try:
            answer = source.ask(signal)
            asked.set_result(answer and Answer(bool(answer.confirms), str(answer.detail)))
        except Exception as error:  # noqa: BLE001  # anyone's code; handed to the waiting thread
            asked.set_exception(error)

    # An executor's threads are joined at exit, so a source that hangs would hang the process.
    threading.Thread(target=ask, name=f"truth: {source.name}", daemon=True).start()
    return asked
