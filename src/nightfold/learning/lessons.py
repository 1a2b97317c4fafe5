"""A store's lessons, as the ledger has them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import date

from sqlalchemy import ColumnElement

from nightfold.insights.insight import STANDING, Insight, amend, load, of_team
from nightfold.learning.everywhere import global_lessons, is_global
from nightfold.learning.instincts import strength
from nightfold.learning.instincts.fixes import SOURCE as INSTINCT
from nightfold.ledger import Ledger, tables
from nightfold.memory.entries import SOURCE
from nightfold.memory.store import Store
from nightfold.proposals.changes import counted
from nightfold.proposals.records import Adoption
from nightfold.proposals.state import State

_column = tables.insights.c
_STANDS = _column.status.in_(STANDING) & _column.annotation.is_(None)
_LIVE = (_column.kind == "lesson") & _STANDS


def of_store(
    store: Store, ledger: Ledger, projects: Collection[str], today: date
) -> tuple[list[Insight], list[str]]:
    """Return the lessons that belong in a store, and a note on any for the global one."""
    everywhere = global_lessons(ledger, today)
    if is_global(store):
        return [*standing(ledger, today, _column.scope == "user"), *everywhere], []
    ours = standing(ledger, today, _column.project.in_(projects))
    waiting = sum(lesson.status != "promoted" for lesson in everywhere)
    note = (
        f"{counted(waiting, 'lesson')} held in two projects. To have that proposed for all of "
        "them, dream on your global memory: `nightfold dream ~/.claude/CLAUDE.md`."
    )
    return ours, [note] if waiting else []


def standing(ledger: Ledger, today: date, *scope: ColumnElement[bool]) -> list[Insight]:
    """Return the lessons that still count: all of the team's, or those in `scope`."""
    with ledger.reading() as connection:
        found = load(connection, of_team(ledger).where(_LIVE, *scope).order_by(_column.id))
    return [x for x in found if x.source != INSTINCT or strength.is_active(x, today)]


def statements(ledger: Ledger, project: str) -> list[str]:
    """Return the words of a project's lessons, the oldest first, whatever became of them."""
    ours = of_team(ledger).where(_column.kind == "lesson", _column.project == project)
    titles = ours.with_only_columns(_column.title).order_by(_column.created_at, _column.id)
    with ledger.reading() as connection:
        return list(connection.scalars(titles))


def note_promotions(state: State, ledger: Ledger) -> None:
    """Mark the lessons that the kept adoptions wrote into memory, or that an undo took out."""
    mark_promoted(map(state.adoption, state.adoption_numbers()), ledger)


def mark_promoted(adoptions: Iterable[Adoption], ledger: Ledger) -> None:
    latest = {
        insight_id: adoption
        for adoption in adoptions
        for change in adoption.changes
        if change.kind in ("add", "supersede")
        for insight_id in SOURCE.findall(change.text)
    }
    if not latest:
        return
    with ledger.writing() as connection:
        for lesson in load(connection, of_team(ledger).where(_LIVE, _column.id.in_(latest))):
            adoption = latest[lesson.id]
            when, status = (
                (None, "reconciled") if adoption.reverses else (adoption.when, "promoted")
            )
            if lesson.status != status:
                amend(connection, [lesson.id], adoption.when, status=status, promoted_at=when)


def with_id(ledger: Ledger, insight_id: str) -> Insight | None:
    with ledger.reading() as connection:
        found = load(connection, of_team(ledger).where(_column.id == insight_id))
    return found[0] if found else None
