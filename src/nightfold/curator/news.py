"""What a packet tells of the days: the ledger's part, and on request the raw turns."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

import msgspec

from nightfold import settings, transcripts
from nightfold.curator.shapes import Evidence
from nightfold.insights.signals import ME
from nightfold.learning.instincts.fixes import SOURCE as INSTINCT
from nightfold.learning.night import Night
from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import mask
from nightfold.transcripts.turns import Speaker

if TYPE_CHECKING:
    from sqlalchemy import ColumnElement, Connection

    from nightfold.insights.insight import Insight, Sighting
    from nightfold.ledger import Ledger

RECENT = 20  # decisions, and outcomes


class Learned(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    kind: str
    status: str
    title: str
    nights: int
    at: datetime
    body: str = ""

    @property
    def mark(self) -> str:
        return fingerprint(self.id, self.title, self.body)


@dataclass(frozen=True, slots=True)
class News:
    evidence: Sequence[Evidence] = ()
    insights: Sequence[Learned] = ()
    decisions: Sequence[dict[str, Any]] = ()  # this and `outcomes`: the newest first
    outcomes: Sequence[dict[str, Any]] = ()
    profile: Sequence[str] = ()
    note: str = ""
    rejected: Sequence[dict[str, object]] = ()  # see `packet.rejections`


def gather(night: Night, *, include_transcripts: bool) -> News:
    """Return all there is. Raw turns are not yet masked, as few of them will be shown."""
    news = _from_ledger(night)
    turns = _turns(night) if include_transcripts else ()
    return replace(news, evidence=[*news.evidence, *turns], profile=_profile())


def ledger_marks(night: Night) -> set[str]:
    news = _from_ledger(night)
    return {*(each.id for each in news.evidence), *(each.mark for each in news.insights)}


def _from_ledger(night: Night) -> News:
    if not settings.has_ledger():
        return News()
    from nightfold.ledger import open_ledger

    return in_ledger(open_ledger(), night.day.projects)


def in_ledger(ledger: Ledger, projects: Collection[str]) -> News:
    from nightfold.insights.insight import STANDING, load, of_team
    from nightfold.insights.seats import read_note
    from nightfold.ledger import tables

    column = tables.insights.c
    here = (column.scope != "project") | column.project.in_(projects)
    ours = here & (column.team == ledger.team)
    with ledger.reading() as connection:
        live = load(connection, of_team(ledger).where(here, column.status.in_(STANDING)))
        decisions, outcomes = _recent(connection, ours)
    return News(
        evidence=[_evidence(insight, seen) for insight in live for seen in insight.sightings],
        insights=list(map(_learned, live)),
        decisions=decisions,
        outcomes=outcomes,
        note=read_note(ledger, ME),
    )


def _recent(connection: Connection, ours: ColumnElement[bool]) -> Iterator[list[dict[str, Any]]]:
    from sqlalchemy import select

    from nightfold.ledger import fields_of, tables

    insight, decision, outcome = tables.insights.c, tables.decisions.c, tables.outcomes.c
    for about, when, columns in (
        (decision.insight_id, decision.decided_at, (decision.status, decision.reason)),
        (outcome.insight_id, outcome.at, (outcome.outcome, outcome.note)),
    ):
        query = select(insight.title, insight.source, *columns).where(about == insight.id, ours)
        rows = connection.execute(query.order_by(when.desc(), insight.id).limit(RECENT))
        yield list(map(fields_of, rows.mappings()))


def _learned(insight: Insight) -> Learned:
    nights = len({seen.night for seen in insight.sightings})
    at = insight.sightings[-1].at if insight.sightings else insight.created_at
    body = "" if insight.body == insight.title else insight.body
    return Learned(insight.id, insight.kind, insight.status, insight.title, nights, at, body)


def _evidence(insight: Insight, seen: Sighting) -> Evidence:
    speaker: Speaker = "person" if seen.speaker == "person" else "agent"
    if seen.speaker == "tool" or seen.source == INSTINCT:
        speaker = "tool"
    text = seen.quote or insight.title
    name = _name(seen.source, seen.conversation, seen.at.isoformat(), text)
    return Evidence(name, text, speaker, seen.source, seen.conversation, seen.at)


def _turns(night: Night) -> Iterator[Evidence]:
    root = night.project.root if night.project else None
    named = transcripts.expand(night.transcripts)
    paths = transcripts.find(root) if root and not night.transcripts else named
    for batch in transcripts.read_new(paths, {}, speakers=("person", "agent", "tool")):
        yield from map(evidence_in, batch.turns)


def evidence_in(turn: transcripts.Turn) -> Evidence:
    text = "\n".join(filter(None, (turn.text, turn.error)))
    return Evidence(_name(turn.id), text, turn.speaker, turn.agent, turn.conversation, turn.at)


def _profile() -> list[str]:
    """The owner's part of each profile that is declared as a source of truth."""
    tables = (t for t in settings.load().truth if t.get("kind") == "profile")
    facts: list[str] = []
    for table in (table for table in tables if table.get("enabled", True)):
        from nightfold.insights.truth.profile import Profile
        from nightfold.insights.truth.source import Declaration

        options = {key: value for key, value in table.items() if key in ("path", "section")}
        facts += Profile(Declaration("profile", options, settings.home())).describe(ME)
    return list(map(mask, facts))


def _name(*parts: str) -> str:
    return "v" + fingerprint(*parts)[:9]
