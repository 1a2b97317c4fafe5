"""All that an agent may ask of Nightfold. Adopting is not among it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from nightfold.errors import Refused
from nightfold.insights.insight import Decision
from nightfold.insights.saving import Draft
from nightfold.insights.seats import LARGEST_NOTE
from nightfold.insights.signals import InsightKind, Scope
from nightfold.team.findings import Claim

Answer = dict[str, Any]  # plain JSON


@dataclass(frozen=True, slots=True)
class NewInsight:
    headline: str
    body: str
    tags: tuple[str, ...]
    supersedes: str | None
    kind: InsightKind
    scope: Scope
    cites: tuple[str, ...] = ()
    topic: str = ""
    falsifier: str = ""
    claim: Claim = "other"

    def draft(self, project: str = "") -> Draft:
        return Draft(
            self.headline, self.body, self.tags, self.supersedes, self.kind, self.scope, project
        )

    @property
    def backing(self) -> tuple[tuple[str, ...], str, str, Claim]:
        """What a draft does not hold, in the order that `dreaming.save_insight` takes it."""
        return self.cites, self.topic, self.falsifier, self.claim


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
