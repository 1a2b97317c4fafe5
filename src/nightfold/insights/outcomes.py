"""What became of an insight in front of a person, and each producer's record."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import Connection, select

from nightfold.errors import BadInput, Refused
from nightfold.insights.insight import OPEN, Insight, amend, one
from nightfold.insights.tally import recounting
from nightfold.ledger import Ledger, fields_of, open_ledger, tables
from nightfold.memory.secrets import storable

OUTCOMES = ("accepted", "dismissed", "snoozed")
SNOOZE = timedelta(days=7)
LONGEST_NOTE = 2_000  # characters
BENEFIT_OF_DOUBT = 3  # acceptances that every producer starts with
# The outcome, status and classification of an insight that nothing but a dismissal keeps away.
_ONLY_DISMISSED = ("dismissed", "suppressed", "optional_residue")


class Step(msgspec.Struct, frozen=True):
    """An outcome with its note, a surfacing with its channel, or a later check with its reason."""

    outcome: str
    note: str
    at: datetime


class Producer(msgspec.Struct, frozen=True):
    """A source of signals. Each of its insights counts once, under its latest outcome."""

    source: str
    accepted: int
    dismissed: int
    snoozed: int

    @property
    def acceptance_rate(self) -> float | None:
        """None until something is accepted or dismissed. A snooze is no verdict."""
        judged = self.accepted + self.dismissed
        return self.accepted / judged if judged else None

    @property
    def weight(self) -> float:
        """What its scores are multiplied by in ranking: 1 until it is dismissed, and never 0."""
        credit = self.accepted + BENEFIT_OF_DOUBT
        return credit / (credit + self.dismissed)

    def as_json(self) -> dict[str, Any]:
        derived = {"acceptance_rate": self.acceptance_rate, "weight": self.weight}
        return msgspec.structs.asdict(self) | derived


def record_outcome(
    insight_id: str,
    outcome: str,
    note: str = "",
    *,
    ledger: Ledger | None = None,
    now: datetime | None = None,
) -> Insight:
    """Record a person's answer. It replaces an earlier one, and a repeat counts once."""
    if outcome not in OUTCOMES:
        raise BadInput(f"{outcome!r} is no outcome.", hint=f"Give one of {', '.join(OUTCOMES)}.")
    if len(note) > LONGEST_NOTE:
        raise BadInput(f"The note is over {LONGEST_NOTE:,} characters.", hint="Shorten it.")
    ledger, now = ledger or open_ledger(), now or datetime.now().astimezone()
    note = storable(note)
    with ledger.writing() as connection:
        insight = one(connection, ledger, insight_id)
        if outcome != insight.outcome or outcome == "snoozed":
            with recounting(connection, insight.id):
                amend(connection, [insight.id], now, **_changes(insight, outcome, now))
        last = _steps(connection, insight.id)[-1:]
        if [(step.outcome, step.note) for step in last] != [(outcome, note)]:
            log(connection, ledger, insight.id, Step(outcome, note, now))
        return one(connection, ledger, insight.id)


def producers(ledger: Ledger) -> list[Producer]:
    """Return every producer's record, the best first."""
    query = select(tables.producers).where(tables.producers.c.team == ledger.team)
    with ledger.reading() as connection:
        rows = connection.execute(query).mappings()
        found = [msgspec.convert(fields_of(row), Producer) for row in rows]
    return sorted(found, key=lambda each: (-each.weight, -each.accepted, each.source))


def history(ledger: Ledger, insight_id: str) -> list[Step]:
    """Return an insight's surfacings and outcomes, oldest first."""
    with ledger.reading() as connection:
        return _steps(connection, one(connection, ledger, insight_id).id)


def log(connection: Connection, ledger: Ledger, insight_id: str, step: Step) -> None:
    row = {"team": ledger.team, "insight_id": insight_id, **msgspec.structs.asdict(step)}
    connection.execute(tables.outcomes.insert(), row)


def _steps(connection: Connection, insight_id: str) -> list[Step]:
    column = tables.outcomes.c
    query = select(tables.outcomes).where(column.insight_id == insight_id).order_by(column.serial)
    return [msgspec.convert(fields_of(row), Step) for row in connection.execute(query).mappings()]


def _changes(insight: Insight, outcome: str, now: datetime) -> dict[str, Any]:
    if insight.status == "needs_review" and outcome != "dismissed":
        hint = f"Run `nightfold insights promote {insight.id}`, or `reject` to turn it down."
        raise Refused(f"Insight {insight.id} awaits review, so it cannot be {outcome}.", hint=hint)
    if outcome == "snoozed":
        if insight.outcome not in (None, "snoozed"):
            message = f"Insight {insight.id} was {insight.outcome}, and does not come back."
            raise Refused(message, hint="Only an unanswered insight can be snoozed.")
        return {"outcome": outcome, "quiet_until": now + SNOOZE}
    status = insight.status
    if outcome == "dismissed" and status in (*OPEN, "needs_review"):
        status = "suppressed"
    elif (insight.outcome, status, insight.classification) == _ONLY_DISMISSED:
        status = "surfaced"
    return {"outcome": outcome, "quiet_until": None, "status": status}
