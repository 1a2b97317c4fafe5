"""Which insights are news to a person, or wait for one."""

from __future__ import annotations

from datetime import datetime

from sqlalchemy import ColumnElement, exists, func, select

from nightfold.insights.insight import OPEN, STANDING, Insight, load, of_team
from nightfold.insights.seats import owners_read_by
from nightfold.ledger import Ledger, tables

Condition = ColumnElement[bool]

_column = tables.insights.c
_STANDS = _column.status.in_(STANDING)

WAITING: Condition = _column.status == "needs_review"
DISPUTED: Condition = _STANDS & _column.annotation.is_not(None)  # another agent superseded it


def learned(since: datetime) -> Condition:
    """Lessons that first came through the door since then, however old their signals are."""
    decision = tables.decisions.c
    is_older = exists().where(decision.insight_id == _column.id, decision.decided_at < since)
    is_lesson = (_column.kind == "lesson") & _column.status.in_(OPEN) & ~_column.vouched
    return is_lesson & (_column.updated_at >= since) & ~is_older


def promoted(since: datetime) -> Condition:
    is_vouched = _column.vouched & _column.promoted_at.is_(None) & (_column.updated_at >= since)
    return _STANDS & ((_column.promoted_at >= since) | is_vouched)


def latest(
    ledger: Ledger, owner: str | None, condition: Condition, limit: int
) -> tuple[list[Insight], int]:
    """Return the latest few of an owner's (None: anyone's) that meet it, and how many do."""
    query = of_team(ledger).where(condition)
    if owner is not None:
        query = query.where(_column.owner.in_(owners_read_by(owner)))
    with ledger.reading() as connection:
        found = load(connection, query.order_by(_column.updated_at.desc(), _column.id).limit(limit))
        return found, connection.scalar(select(func.count()).select_from(query.subquery())) or 0
