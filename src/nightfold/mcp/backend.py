"""All that an agent may ask of Nightfold. Adopting is not among it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from nightfold.errors import Refused
from nightfold.insights.insight import Decision
from nightfold.insights.seats import LARGEST_NOTE
from nightfold.insights.signals import InsightKind, Scope

Answer = dict[str, Any]  # plain JSON


@dataclass(frozen=True, slots=True)
class NewInsight:
    headline: str
    body: str
    tags: tuple[str, ...]
    supersedes: str | None
    kind: InsightKind
    scope: Scope


def saved(decision: Decision) -> Answer:
    if not decision.insight_id:
        raise Refused(f"Not saved. {decision.reason}", hint="Save only what is new and lasting.")
    return {"id": decision.insight_id, "status": decision.status, "reason": decision.reason}


def note_saved(kept: str) -> Answer:
    return {"bytes": len(kept.encode()), "limit": LARGEST_NOTE}


class Backend(Protocol):
    """Acts for one seat, which no argument can choose. Failures are `NightfoldError`s.

    Each call runs in a worker thread with its request's context variables, so a backend that
    serves many seats finds the caller there.
    """

    def recall(self, query: str, limit: int) -> Answer: ...

    def search_insights(self, query: str, limit: int) -> Answer: ...

    def save_insight(self, insight: NewInsight) -> Answer: ...

    def read_note(self) -> Answer: ...

    def save_note(self, text: str) -> Answer: ...

    def check(self) -> Answer: ...

    def packet(self, limit: int | None, again: bool) -> Answer: ...

    def submit(self, operations: Sequence[object]) -> Answer: ...
