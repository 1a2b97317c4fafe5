"""Keep the producers' totals true: an insight counts once, for its source, under its outcome."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select, text, update

from nightfold.ledger import tables

_PRODUCER = text(
    "INSERT INTO producers (team, source) VALUES (:team, :source) ON CONFLICT DO NOTHING"
)


def enrol(connection: Connection, team: str, source: str) -> None:
    connection.execute(_PRODUCER, {"team": team, "source": source})


@contextmanager
def recounting(connection: Connection, *ids: str) -> Iterator[None]:
    """Surround whatever changes these insights' source or outcome, or deletes them."""
    _count(connection, ids, -1)
    yield
    _count(connection, ids, +1)


def _count(connection: Connection, ids: tuple[str, ...], step: int) -> None:
    insight, total = tables.insights.c, tables.producers.c
    query = select(insight.team, insight.source, insight.outcome).where(insight.id.in_(ids))
    for team, source, outcome in connection.execute(query).all():
        if outcome:
            enrol(connection, team, source)
            theirs = update(tables.producers).where(total.team == team, total.source == source)
            counted = total[outcome] + step
            connection.execute(theirs.where(counted >= 0).values({outcome: counted}))
