"""What a hosted store has learned, in a part of the ledger that nothing else reads."""

from __future__ import annotations

from dataclasses import replace

from sqlalchemy import Connection, delete, select

from nightfold import settings
from nightfold.insights.reconcile import Door
from nightfold.ledger import Ledger, tables


def door_of(ledger: Ledger, store_id: str) -> Door:
    """The store counts as a team of its own, so no recall, digest or wiki shows its lessons.

    It has no sources of truth, since those are files and databases of the server's.
    """
    return Door(replace(ledger, team=store_id), (), settings.load().hours)


def forget(connection: Connection, store_id: str) -> None:
    """Drop all that the store learned. Its next dream learns again from the sessions left."""
    insight = tables.insights.c
    ids, spaces = (select(c).where(insight.team == store_id) for c in (insight.id, insight.space))
    for table in (tables.sightings, tables.postings, tables.aliases):
        connection.execute(delete(table).where(table.c.insight_id.in_(ids)))
    connection.execute(delete(tables.terms).where(tables.terms.c.space.in_(spaces)))
    for table in (tables.decisions, tables.outcomes, tables.producers, tables.insights):
        connection.execute(delete(table).filter_by(team=store_id))
