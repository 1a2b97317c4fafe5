"""Which known insights a signal repeats. Rare terms find candidates, and `repeats` decides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from itertools import islice

import msgspec
from sqlalchemy import Connection, bindparam, delete, select, text, update

from nightfold.insights import occasions, phrasebook
from nightfold.insights.gist import SHARED_PER_EXTRA, Gist, gist, say_the_same
from nightfold.insights.signals import Signal
from nightfold.ledger import tables
from nightfold.memory.compare import Relation, compare
from nightfold.memory.compare.words import stems
from nightfold.memory.entries import fingerprint

RAREST = 6  # terms that are looked up
POSTINGS = 100  # for each of them
CANDIDATES = 12
WORDINGS = 50  # of one insight
INDEXED = 200  # terms of one signal
LONGEST_TERM = 60  # characters
SAME_SPELL = timedelta(days=6)  # under a week, so that a weekly errand is another occasion

_posting, _count, _seen = tables.postings.c, tables.terms.c, tables.sightings.c
# These run for every signal, and building a query costs more than running it.
_COUNTS = select(_count.insights, _count.term).where(
    _count.space == bindparam("space"), _count.term.in_(bindparam("terms", expanding=True))
)
_HOLDERS = (
    select(_posting.insight_id)
    .where(_posting.space == bindparam("space"), _posting.term == bindparam("term"))
    .limit(POSTINGS)
)
_TERMS = select(_posting.term).where(_posting.insight_id == bindparam("id"))
_COUNTING = text(
    "INSERT INTO terms (space, term, insights) VALUES (:space, :term, 1)"
    " ON CONFLICT (space, term) DO UPDATE SET insights = terms.insights + 1"
)
_WORDINGS = (
    select(_seen.wording)
    .where(_seen.insight_id == bindparam("id"))
    .order_by(_seen.at)
    .limit(WORDINGS)
)


class Wording(msgspec.Struct, frozen=True, omit_defaults=True):
    """How one signal put it."""

    title: str
    body: str = ""
    day: date | None = None  # that its relative dates count from, if it has any

    @classmethod
    def of(cls, signal: Signal) -> Wording:
        wording = cls(signal.title, signal.raw_context.summary[:2_048], signal.created_at.date())
        # A lesson holds on any day, and must gather sightings from many.
        is_relative = signal.kind == "suggestion" and wording.dated != wording.undated
        return wording if is_relative else wording.undated

    @property
    def undated(self) -> Wording:
        return Wording(self.title, self.body)

    @property
    def dated(self) -> Wording:
        """What it says, with dates for its relative phrases."""
        if self.day is None:
            return self
        body = occasions.dated(self.body, self.day, only_deadlines=True)
        return Wording(occasions.dated(self.title, self.day), body)

    @property
    def terms(self) -> list[str]:
        """What it is indexed by: its gist for matching, and its `Claim.terms` for a search."""
        parts = map(gist, dict.fromkeys((self.title, self.dated.title, self.body, self.dated.body)))
        return _clipped(term for part in parts for term in sorted(part.terms | part.claim.terms))

    @property
    def is_vague(self) -> bool:
        """Whether its title, like "Reminder" or "Invoice due", leaves the subject to the body."""
        return len(_subject(gist(self.title))) < 2

    @property
    def essence(self) -> frozenset[str]:
        """The terms that most rewordings of it have too."""
        title, body = gist(self.title), gist(self.body)
        return title.terms | (_subject(body) if self.is_vague else body.literals)

    def key(self, *context: str) -> str:
        """Return an id that is the same for every wording with this essence."""
        denied = sorted(" ".join(terms[:1]) for terms in gist(self.title).denials)
        return fingerprint(*context, *(sorted(self.essence) or [self.title]), "not", *denied)[:12]


def repeats(one: Wording, other: Wording) -> bool:
    """Whether both say the same thing. This does not depend on which came first."""
    one, other = one.dated, other.dated
    if one == other:
        return True
    if say_the_same(gist(one.title), gist(other.title)):
        is_vague = one.is_vague or other.is_vague
        if is_vague and (_subject(gist(one.body)) or _subject(gist(other.body))):
            return say_the_same(gist(one.body or one.title), gist(other.body or other.title))
        return not _rival(one, other)
    return _sums_up(one, other) or _sums_up(other, one)


def _sums_up(one: Wording, other: Wording) -> bool:
    """Whether one says in its title what the other says in its body, and neither says more."""
    said = gist(one.title).terms
    has_no_more = _subject(gist(other.title)) | _subject(gist(one.body)) <= said
    return bool(other.body) and has_no_more and say_the_same(gist(one.title), gist(other.body))


def _rival(one: Wording, other: Wording) -> bool:
    """Whether their bodies show that they are about different things, or disagree."""
    a, b = gist(one.body), gist(other.body)
    if not (a.terms and b.terms) or say_the_same(a, b):
        return False
    titles = gist(one.title).terms | gist(other.title).terms
    ours, theirs = _subject(a) - b.terms - titles, _subject(b) - a.terms - titles
    shared = _subject(a) & _subject(b)
    # One template with another word in it, or the same words in another sense.
    is_template = len(ours) == len(theirs) == 1 and len(shared - titles) > 1
    is_turned = not (ours or theirs) and len(shared) > 2 and a.terms == b.terms
    return bool(
        (ours & a.literals and theirs & b.literals)
        or (ours & a.names and theirs & b.names)
        or (a.years and b.years and a.years != b.years)
        or is_template
        or is_turned
        or compare(a.claim, b.claim).relation is Relation.CONFLICT
    )


def _subject(one: Gist) -> frozenset[str]:
    return one.terms - stems(phrasebook.INCIDENTAL)


def _clipped(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(term[:LONGEST_TERM] for term in terms))[:INDEXED]


def wordings_of(connection: Connection, insight_id: str) -> list[Wording]:
    known = connection.scalars(_WORDINGS, {"id": insight_id}).all()
    return list(dict.fromkeys(one.dated for one in msgspec.convert(known, list[Wording])))


def agree(ours: Iterable[Wording], theirs: Iterable[Wording]) -> bool:
    """Whether two sets of wordings may be one insight: a vague one must not bridge two others."""
    others = list(theirs)
    return not any(_rival(one, other) for one in ours for other in others)


def repeated(connection: Connection, space: str, wording: Wording, *also: str) -> list[str]:
    """Return the ids that `wording` repeats, of those in the space's index and those in `also`."""
    found, wording = [], wording.dated
    for candidate in dict.fromkeys((*also, *_candidates(connection, space, wording))):
        known = wordings_of(connection, candidate)
        if wording in known or (
            any(repeats(wording, one) for one in known) and agree([wording], known)
        ):
            found.append(candidate)
    return found


def echoed(connection: Connection, space: str, wording: Wording, at: datetime) -> list[str]:
    """Return the ids that were put the same way within days of `at`, whatever day that meant."""
    if wording.day is None:
        return []
    recent = _WORDINGS.where(_seen.at.between(at - SAME_SPELL, at + SAME_SPELL))
    found = []
    for candidate in _candidates(connection, space, wording.undated):
        known = msgspec.convert(connection.scalars(recent, {"id": candidate}).all(), list[Wording])
        if any(repeats(wording.undated, one.undated) for one in known):
            found.append(candidate)
    return found


def attic(space: str) -> str:
    """Where a space's withdrawn insights are indexed: no search looks there, but the door does."""
    return fingerprint(space, "withdrawn")


def index(connection: Connection, space: str, insight_id: str, terms: list[str]) -> None:
    known = set(connection.scalars(_TERMS, {"id": insight_id}))
    if new := [{"space": space, "term": term} for term in terms if term not in known]:
        connection.execute(tables.postings.insert(), [{**n, "insight_id": insight_id} for n in new])
        connection.execute(_COUNTING, new)


def unindex(connection: Connection, insight_id: str) -> list[str]:
    """Take an insight out of the index, and return the terms that it had there."""
    removal = delete(tables.postings).where(_posting.insight_id == insight_id)
    if not (rows := connection.execute(removal.returning(_posting.space, _posting.term)).all()):
        return []
    terms = [row.term for row in rows]
    ours = (_count.space == rows[0].space) & _count.term.in_(terms)
    connection.execute(update(tables.terms).where(ours).values(insights=_count.insights - 1))
    connection.execute(delete(tables.terms).where(ours, _count.insights <= 0))
    return terms


def _candidates(connection: Connection, space: str, wording: Wording) -> list[str]:
    terms = _clipped(sorted(wording.essence))
    counts = connection.execute(_COUNTS, {"space": space, "terms": terms}).all()
    # A repeat has every name and figure of the title, and all but a few of its other terms.
    title = gist(wording.title)
    required = set() if wording.is_vague else set(_clipped(title.terms))
    unknown = required - {term for _, term in counts}
    spare = 1 + len(required) // SHARED_PER_EXTRA - len(unknown)
    if spare < 0 or unknown & title.literals:
        return []
    weights: Counter[str] = Counter()
    held: Counter[str] = Counter()
    for insights, term in sorted(map(tuple, counts))[:RAREST]:
        holders = connection.scalars(_HOLDERS, {"space": space, "term": term}).all()
        weights.update(dict.fromkeys(holders, 1_000 + 1_000 // insights))
        if term in required and insights <= POSTINGS:  # else some of its holders were not read
            held.update(holders)
            spare -= 1
    likely = (one for one, _ in weights.most_common() if held[one] + spare >= 0)
    return list(islice(likely, CANDIDATES))
