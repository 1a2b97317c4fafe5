"""Bring the best few suggestions to a person, each to one reader at a time.

Only what may surface now is in the index that ranking reads. What has expired, is answered or is
cooling down lies outside it, so the cost does not grow with the ledger.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from heapq import nlargest
from itertools import product

from sqlalchemy import Connection, bindparam, select, update

from nightfold.errors import BadInput
from nightfold.insights.insight import Insight, amend, load, one
from nightfold.insights.outcomes import Producer, Step, log, producers
from nightfold.insights.reconcile import Door
from nightfold.insights.seats import folded, owners_read_by
from nightfold.insights.truth import consult
from nightfold.ledger import Ledger, tables

LEAST_SCORE = 0.70
COOLDOWN = timedelta(days=3)
MOST = 1_000  # insights in one call

_column = tables.insights.c


def surface_candidates(
    owner: str,
    channel: str = "default",
    limit: int = 3,
    *,
    door: Door | None = None,
    now: datetime | None = None,
) -> list[Insight]:
    """Hand out the owner's best suggestions, and start their cooldown on every channel."""
    door, now = door or Door.open(), now or datetime.now().astimezone()
    surfacing = Step("surfaced", folded(channel), now)
    taken: list[Insight] = []
    # Another reader may take some between the look and the claim; then look again.
    while offered := best(door, owner, limit - len(taken), now):
        with door.ledger.writing() as connection:
            for insight in offered:
                if _take(connection, door.ledger, insight, surfacing, quiet_until=now + COOLDOWN):
                    taken.append(one(connection, door.ledger, insight.id))
    return taken


def best(door: Door, owner: str | None, limit: int, now: datetime) -> list[Insight]:
    """Return what would surface for `owner` (None: for anyone), without starting a cooldown.

    Each is checked against the truth again. One that is settled by now is closed for good.
    """
    if not 0 <= limit <= MOST:
        raise BadInput(f"The limit {limit} is out of range.", hint=f"Give 0 to {MOST:,}.")
    owners = None if owner is None else owners_read_by(owner)
    if not limit:
        return []
    _catch_up(door.ledger, now)
    checked: set[str] = set()
    while True:
        ranked = _ranked(door.ledger, owners, limit)
        settled = [x for x in ranked if x.id not in checked and _closes(door, x, now)]
        if not settled:
            return ranked
        checked.update(insight.id for insight in ranked)


def _catch_up(ledger: Ledger, now: datetime) -> None:
    """Let time pass: cooldowns end, insights expire, and those that a repeat extended return."""
    ours = update(tables.insights).where(_column.team == ledger.team)
    extended = ours.where(tables.LAPSED, _column.expires_at > now)
    expired = ours.where(tables.READY, _column.expires_at <= now)
    with ledger.writing() as connection:
        connection.execute(ours.where(_column.quiet_until <= now).values(quiet_until=None))
        connection.execute(extended.values(status="reconciled", updated_at=now))
        connection.execute(expired.values(status="stale", updated_at=now))


def _ranked(ledger: Ledger, owners: Sequence[str] | None, limit: int) -> list[Insight]:
    records = producers(ledger)
    with ledger.reading() as connection:
        leaders = nlargest(limit, _leaders(connection, ledger, records, owners, limit))
        place = {insight_id: n for n, (_, _, insight_id) in enumerate(leaders)}
        # The ids are the team's already. Naming it again would have the planner scan the team.
        found = load(connection, select(tables.insights).where(_column.id.in_(place)))
    return sorted(found, key=lambda insight: place[insight.id])


def _leaders(
    connection: Connection,
    ledger: Ledger,
    records: Sequence[Producer],
    owners: Sequence[str] | None,
    limit: int,
) -> Iterator[tuple[float, datetime, str]]:
    """Within one producer and owner, rank follows score: the best of all are among their best."""
    order = _column.score, _column.created_at, _column.id
    query = (
        select(*order)
        .where(tables.READY, _column.team == ledger.team, _column.source == bindparam("source"))
        .where(_column.score >= LEAST_SCORE)
        .order_by(*(column.desc() for column in order))
        .limit(limit)
    )
    queries = [query.where(_column.owner == owner) for owner in owners] if owners else [query]
    for record, each in product(records, queries):
        for score, created_at, insight_id in connection.execute(each, {"source": record.source}):
            yield score * record.weight, created_at, insight_id


def _closes(door: Door, insight: Insight, now: datetime) -> bool:
    # Sources may be slow, so they are asked before the ledger is locked.
    check = consult(door.sources, insight.signal)
    if check.status:
        with door.ledger.writing() as connection:
            step = Step(check.status, check.reason, now)
            _take(connection, door.ledger, insight, step, classification="already_true")
    return bool(check.status)


def _take(
    connection: Connection, ledger: Ledger, insight: Insight, step: Step, **values: object
) -> bool:
    """Move an insight on to the step's status, unless someone else has moved it first."""
    # As a column and not a filter, so that the row is found by its key and by no partial index.
    if not connection.scalar(select(tables.READY).where(_column.id == insight.id)):
        return False
    amend(connection, [insight.id], step.at, status=step.outcome, **values)
    log(connection, ledger, insight.id, step)
    return True
