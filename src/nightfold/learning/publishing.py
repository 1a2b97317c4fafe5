"""The team's lessons, on their way to its wiki."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nightfold.insights.insight import OPEN, Insight, load, of_team
from nightfold.learning.promotion import Promotion, cited, is_earned, is_outdated
from nightfold.ledger import Ledger, tables
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change
from nightfold.tidy.context import Context, Pass
from nightfold.wiki.claims import Candidate, Verdict
from nightfold.wiki.index import reindexed

_column = tables.insights.c


def candidates(ledger: Ledger) -> list[Candidate]:
    """Return the team's lessons that stand and are on no page yet, the oldest first."""
    ours = of_team(ledger).where(_column.scope == "team", _column.kind == "lesson")
    stands = _column.status.in_(OPEN) & _column.annotation.is_(None)
    replaced = _column.superseded_by.is_not(None) | _column.annotation.is_not(None)
    with ledger.reading() as connection:
        lessons = load(connection, ours.where(stands).order_by(_column.created_at, _column.id))
        forebears = _forebears(load(connection, ours.where(replaced)) if lessons else [])
    return [
        Candidate(lesson, is_earned(lesson), cited(lesson), _corrected(lesson, forebears))
        for lesson in lessons
        if not is_outdated(lesson, lessons)
    ]


def proposing(verdicts: Sequence[Verdict]) -> Pass:
    """Return the pass that writes these claims, and the index that goes with them."""

    def find(snapshot: Snapshot, context: Context) -> Iterator[Change]:
        changes = [verdict.change for verdict in verdicts if verdict.change]
        yield from changes
        yield from reindexed(snapshot, context, changes)

    return find


def evidence(verdicts: Sequence[Verdict]) -> dict[str, str]:
    return Promotion([verdict.candidate.lesson for verdict in verdicts]).evidence


def _forebears(replaced: Sequence[Insight]) -> dict[str, list[Insight]]:
    """An annotation ends with the id of the insight that another seat put in its place."""
    by_successor = defaultdict(list)
    for old in replaced:
        successor = old.superseded_by or (old.annotation or "").rstrip(".").rpartition(" ")[2]
        by_successor[successor].append(old)
    return by_successor


def _corrected(lesson: Insight, forebears: dict[str, list[Insight]]) -> list[str]:
    """A page may still have a claim from several corrections ago."""
    found, waiting = {lesson.id: lesson.title}, [lesson.id]
    while waiting:
        older = {x.id: x.title for x in forebears.get(waiting.pop(), ()) if x.id not in found}
        found |= older
        waiting += older
    return list(found.values())[1:]
