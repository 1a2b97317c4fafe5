"""Insights, their sightings, and the decisions that made them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, Select, select, update

from nightfold.errors import BadInput
from nightfold.insights.signals import ANYONE, InsightKind, Scope, Signal
from nightfold.ledger import Ledger, fields_of, tables

Status = Literal[
    "candidate", "reconciled", "surfaced", "stale", "suppressed", "needs_review", "promoted",
    "superseded", "retracted",
]  # fmt: skip
Classification = Literal["already_true", "noise", "optional_residue", "needs_review"]
Capability = Literal["ok", "disabled", "unavailable"]

OPEN: tuple[Status, ...] = ("candidate", "reconciled", "surfaced")
STANDING: tuple[Status, ...] = (*OPEN, "promoted")
WITHDRAWN: tuple[Status, ...] = ("superseded", "retracted")


class Sighting(msgspec.Struct, frozen=True):
    night: date
    source: str
    quote: str
    at: datetime
    speaker: str
    conversation: str


class Insight(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    title: str
    status: Status
    classification: Classification
    kind: InsightKind
    scope: Scope
    project: str
    owner: str
    body: str
    action: str
    tags: tuple[str, ...]
    topic: str
    falsifier: str
    claim: str
    source: str
    author: str
    score: float
    vouched: bool
    created_at: datetime
    updated_at: datetime
    promoted_at: datetime | None
    expires_at: datetime | None
    quiet_until: datetime | None
    outcome: str | None
    superseded_by: str | None
    annotation: str | None
    signal: Signal
    sightings: tuple[Sighting, ...] = ()  # oldest first; only those that count

    def as_json(self) -> dict[str, Any]:
        return {k: v for k, v in msgspec.to_builtins(self).items() if k != "signal"}


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    signal_id: str
    source: str
    status: Status
    classification: Classification
    reason: str
    insight_id: str | None = None
    context: tuple[str, ...] = ()  # what was consulted, and what it said
    capabilities: dict[str, Capability] = {}
    decided_at: datetime


def of_team(ledger: Ledger) -> Select[Any]:
    """Start a query for `load`."""
    return select(tables.insights).where(tables.insights.c.team == ledger.team)


def load(connection: Connection, query: Select[Any]) -> list[Insight]:
    """Return the insights that a query selects, with their sightings."""
    rows = connection.execute(query).mappings().all()
    seen: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    column = tables.sightings.c
    for start in range(0, len(rows), 500):
        ids = [row["id"] for row in rows[start : start + 500]]
        wanted = select(tables.sightings).where(column.insight_id.in_(ids), column.counts)
        for sighting in connection.execute(wanted.order_by(column.at, column.id)).mappings():
            seen[sighting["insight_id"]].append(fields_of(sighting))
    return [
        msgspec.convert({**fields_of(row), "sightings": seen[row["id"]]}, Insight) for row in rows
    ]


def one(connection: Connection, ledger: Ledger, insight_id: str) -> Insight:
    """Return an insight by its id, or by that of one that was folded into it."""
    alias = tables.aliases.c
    wanted = insight_id.strip() if insight_id.isprintable() else ""
    wanted = connection.scalar(select(alias.insight_id).where(alias.id == wanted)) or wanted
    for insight in load(connection, of_team(ledger).where(tables.insights.c.id == wanted)):
        return insight
    raise BadInput(
        f"There is no insight {insight_id}.", hint="`nightfold insights list` has the ids."
    )


def amend(connection: Connection, ids: Sequence[str], now: datetime, **values: object) -> None:
    changing = update(tables.insights).where(tables.insights.c.id.in_(ids))
    connection.execute(changing.values(updated_at=now, **values))


def listed(
    ledger: Ledger, *, statuses: Sequence[str] = (), owner: str | None = None, limit: int | None
) -> list[Insight]:
    """Return insights, the newest first. An owner's include those that are for anyone."""
    column, query = tables.insights.c, of_team(ledger)
    if statuses:
        query = query.where(column.status.in_(statuses))
    if owner is not None:
        query = query.where(column.owner.in_((owner.strip().casefold(), *ANYONE)))
    with ledger.reading() as connection:
        return load(connection, query.order_by(column.created_at.desc(), column.id).limit(limit))
