"""Which known insights a signal repeats. Rare terms find candidates; `compare` decides."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

import msgspec
from sqlalchemy import Connection, bindparam, delete, select, update

from nightfold.insights.signals import Signal
from nightfold.ledger import tables, upsert
from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.dates import dates_in

RAREST = 6  # terms that are looked up
POSTINGS = 100  # for each of them
CANDIDATES = 12
WORDINGS = 20  # of one insight
INDEXED = 200  # terms of one signal


class Wording(msgspec.Struct, frozen=True):
    """How one signal put it."""

    title: str
    body: str = ""

    @classmethod
    def of(cls, signal: Signal) -> Wording:
        return cls(signal.title, signal.raw_context.summary[:2_048])

    @property
    def terms(self) -> list[str]:
        title, body = sorted(_claim(self.title).terms), sorted(_claim(self.body).terms)
        return list(dict.fromkeys(term[:60] for term in (*title, *body)))[:INDEXED]


def repeats(one: Wording, other: Wording) -> bool:
    """Whether both say the same thing. This does not depend on which came first."""
    if one == other:
        return True
    if compare(_claim(one.title), _claim(other.title)).relation is not Relation.SAME:
        return False
    ours, theirs = ({*dates_in(w.title), *dates_in(w.body)} for w in (one, other))
    if ours - theirs and theirs - ours:
        return False
    a, b = _claim(one.body), _claim(other.body)
    differ = a.literals - b.literals and b.literals - a.literals
    return not differ and compare(a, b).relation is not Relation.CONFLICT


def repeated(connection: Connection, space: str, wording: Wording) -> list[str]:
    """Return the ids of the space's insights that `wording` repeats."""
    seen = tables.sightings.c
    wordings = select(seen.wording).where(seen.insight_id == bindparam("id")).limit(WORDINGS)
    return [
        candidate
        for candidate in _candidates(connection, space, wording)
        if any(
            repeats(wording, msgspec.convert(known, Wording))
            for known in connection.scalars(wordings.order_by(seen.at), {"id": candidate}).all()
        )
    ]


def index(connection: Connection, space: str, insight_id: str, terms: list[str]) -> None:
    posting, count = tables.postings.c, tables.terms.c
    known = set(connection.scalars(select(posting.term).where(posting.insight_id == insight_id)))
    if new := [{"space": space, "term": term} for term in terms if term not in known]:
        connection.execute(tables.postings.insert().values(insight_id=insight_id), new)
        counting = upsert(connection, tables.terms).values(insights=1)
        more = {"insights": count.insights + 1}
        connection.execute(
            counting.on_conflict_do_update(index_elements=["space", "term"], set_=more), new
        )


def unindex(connection: Connection, space: str, insight_id: str) -> list[str]:
    """Take an insight out of the index, and return the terms that it had there."""
    posting, count = tables.postings.c, tables.terms.c
    removal = delete(tables.postings).where(posting.insight_id == insight_id)
    terms = list(connection.scalars(removal.returning(posting.term)))
    ours = (count.space == space) & count.term.in_(terms)
    connection.execute(update(tables.terms).where(ours).values(insights=count.insights - 1))
    connection.execute(delete(tables.terms).where(ours, count.insights <= 0))
    return terms


def _candidates(connection: Connection, space: str, wording: Wording) -> list[str]:
    posting, count = tables.postings.c, tables.terms.c
    terms = Wording(wording.title).terms or wording.terms
    known = select(count.term, count.insights).where(count.space == space, count.term.in_(terms))
    rarest = connection.execute(known.order_by(count.insights, count.term).limit(RAREST)).all()
    holders = select(posting.insight_id).where(
        posting.space == space, posting.term == bindparam("t")
    )
    weights: Counter[str] = Counter()
    for term, insights in rarest:
        for insight_id in connection.scalars(holders.limit(POSTINGS), {"t": term}):
            weights[insight_id] += 1_000 + 1_000 // insights
    return [insight_id for insight_id, _ in weights.most_common(CANDIDATES)]


@lru_cache(maxsize=2_048)
def _claim(text: str) -> Claim:
    return Claim.of_text(text)
