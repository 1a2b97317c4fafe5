"""The insights that one reader may recall. No query here grows with their number."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, and_, bindparam, exists, func, or_, select

from nightfold.insights.insight import OPEN, STANDING, WITHDRAWN, Insight, load
from nightfold.insights.recall.fulltext import Query
from nightfold.insights.recall.hits import Hit
from nightfold.insights.signals import ANYONE, DREAMING, Scope, space_of
from nightfold.ledger import ALONE, Ledger, tables

RAREST = 6  # terms that are looked up
POSTINGS = 100  # for each of them, at least

_insight, _posting, _count = tables.insights.c, tables.postings.c, tables.terms.c
# Nightfold's own observations stay out until a person promotes them, so also once rejected.
_IS_RECALLABLE = and_(
    *(_insight.status != status for status in (*WITHDRAWN, "needs_review")),
    or_(_insight.source != DREAMING, _insight.vouched),
)


@dataclass(frozen=True)
class Insights:
    connection: Connection
    ledger: Ledger
    spaces: list[str]

    @classmethod
    def of(
        cls, connection: Connection, ledger: Ledger, owner: str | None, project: str | None
    ) -> Insights:
        """With no owner, a team of one sees every owner's, and any other only what is shared."""
        scopes: list[Scope] = ["user", "team", "project"] if project else ["user", "team"]
        in_use = _owners_by_space(connection)
        if owner:
            owners = {owner.strip().casefold(), *ANYONE}
        else:
            owners = set(in_use.values() if ledger.team == ALONE else ANYONE)
        spaces = {space_of(ledger.team, s, project or "", o) for s in scopes for o in owners}
        return cls(connection, ledger, sorted(spaces & in_use.keys()))

    def holders(self, query: Query) -> Counter[str]:
        """Count the insights that have each of the query's terms, or a pair that hides one."""
        hiding = (_count.term.contains(character) for character in query.characters)
        wanted = select(_count.term, _count.insights).where(
            _count.space.in_(self.spaces), or_(_count.term.in_(query.terms), *hiding)
        )
        holders: Counter[str] = Counter()
        for term, insights in self.connection.execute(wanted):
            holders[term] += insights
        return holders

    def sharing(self, holders: Counter[str], limit: int) -> dict[str, set[str]]:
        """Return the ids of the best candidates, with the terms by which each is indexed."""
        rarest = sorted(holders, key=lambda term: (holders[term], term))[:RAREST]
        most = max(POSTINGS, limit)
        weights: Counter[str] = Counter()
        holding = self._holding(most)
        for term in rarest:
            for insight_id in self.connection.scalars(holding, {"term": term}).all():
                weights[insight_id] += 1_000 + 1_000 // holders[term]
        # A common term's postings were cut short, so ask for those that have the others too.
        for size in sorted({2, len(rarest)}):
            if 2 <= size <= len(rarest) and holders[rarest[size - 1]] > most:
                having_all = self._holding(limit, also=rarest[1:size])
                for insight_id in self.connection.scalars(having_all, {"term": rarest[0]}).all():
                    weights[insight_id] += 2_000 * size
        return self._terms_of([found for found, _ in weights.most_common(limit)], holders)

    def texts(self, ids: Collection[str]) -> dict[str, Hit]:
        """Return those that may be recalled, without their sightings."""
        columns = ("id", "space", "title", "body", "status", "expires_at", "superseded_by")
        wanted = select(*(_insight[name] for name in columns), _insight.annotation)
        rows = self.connection.execute(wanted.where(_insight.id.in_(ids), _IS_RECALLABLE)).all()
        return {row.id: _hit(row) for row in rows if row.space in self.spaces}

    def whole(self, ids: Collection[str]) -> dict[str, Insight]:
        wanted = select(tables.insights).where(_insight.id.in_(ids))
        return {insight.id: insight for insight in load(self.connection, wanted)}

    def changed(self, since: datetime | None) -> Iterable[Row[*tuple[Any, ...]]]:
        """Return the team's insights that changed, the latest first, whoever may see them."""
        columns = (_insight[name] for name in ("id", "space", "title", "body", "updated_at"))
        wanted = select(*columns, _IS_RECALLABLE.label("is_recallable"))
        wanted = wanted.where(_insight.team == self.ledger.team)
        if since:
            wanted = wanted.where(_insight.updated_at >= since)
        return self.connection.execute(wanted.order_by(_insight.updated_at.desc())).all()

    def _holding(self, limit: int, also: Iterable[str] = ()) -> Select[Any]:
        wanted = select(_posting.insight_id).where(
            _posting.space.in_(self.spaces), _posting.term == bindparam("term")
        )
        for term in also:
            other = tables.postings.alias().c
            same = other.space == _posting.space, other.insight_id == _posting.insight_id
            wanted = wanted.where(exists().where(*same, other.term == term))
        is_recallable = select(_IS_RECALLABLE).where(_insight.id == _posting.insight_id)
        return wanted.where(is_recallable.scalar_subquery()).limit(limit)

    def _terms_of(self, ids: list[str], terms: Iterable[str]) -> dict[str, set[str]]:
        wanted = select(_posting.insight_id, _posting.term).where(
            _posting.insight_id.in_(ids), _posting.term.in_(list(terms))
        )
        found: defaultdict[str, set[str]] = defaultdict(set)
        for insight_id, term in self.connection.execute(wanted).all():
            found[insight_id].add(term)
        return found


def text_of(title: str, body: str) -> str:
    parts = [body] if body.startswith(title) else [title, body]
    return " ".join(" — ".join(filter(None, parts)).split())


def _hit(row: Row[*tuple[Any, ...]]) -> Hit:
    has_expired = row.expires_at is not None and row.expires_at <= datetime.now(UTC)
    return Hit(
        text=text_of(row.title, row.body),
        source=f"insight {row.id}",
        status="expired" if has_expired and row.status in OPEN else row.status,
        current=row.status in STANDING and not (has_expired or row.superseded_by),
        insight_id=row.id,
        note=row.annotation,
    )


def _owners_by_space(connection: Connection) -> dict[str, str]:
    """Hop through the index from one space to the next, where DISTINCT would read every row."""
    hops = select(func.min(_insight.space).label("space")).cte("hops", recursive=True)
    following = select(func.min(_insight.space)).where(_insight.space > hops.c.space)
    hops = hops.union_all(
        select(following.correlate(hops).scalar_subquery()).where(hops.c.space.is_not(None))
    )
    owner = select(_insight.owner).where(_insight.space == hops.c.space).limit(1)
    wanted = select(hops.c.space, owner.scalar_subquery()).where(hops.c.space.is_not(None))
    return {row[0]: row[1] for row in connection.execute(wanted)}
