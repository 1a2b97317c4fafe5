"""File a judged signal: as a new insight, or as a sighting of the one that it repeats.

The result does not depend on the order of arrival. The earliest signal gives an insight its words,
and a signal that repeats two insights shows that they are one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, delete, update

from nightfold.insights import matching
from nightfold.insights.insight import OPEN, Decision, Insight, Status, amend, of_team
from nightfold.insights.matching import Wording
from nightfold.insights.signals import DREAMING, Provenance, Signal
from nightfold.ledger import Ledger, fields_of, tables, upsert
from nightfold.memory.entries import fingerprint


@dataclass(frozen=True, slots=True)
class Arrival:
    signal: Signal
    provenance: Provenance
    night: date
    decision: Decision


def file(connection: Connection, ledger: Ledger, arrival: Arrival) -> Decision:
    signal, decision = arrival.signal, arrival.decision
    space, wording = signal.space(ledger.team), Wording.of(signal)
    is_own = signal.source == DREAMING
    # An identical wording is found by its key, even where it has no terms to be looked up by.
    key = fingerprint(space, signal.kind, str(is_own), wording.title, wording.body)[:12]
    known = _known(
        connection, ledger, [key, *matching.repeated(connection, space, wording)], signal
    )
    if not known and decision.classification == "already_true":
        return decision
    if known:
        insight = _joined(connection, space, known)
        changes = _changes(insight, arrival) if not is_own else {}
        amend(connection, [insight.id], decision.decided_at, **changes)
        decision = _as_repeat(decision, insight, changes.get("status", insight.status))
    else:
        _create(connection, ledger, key, arrival)
        decision = replace(decision, insight_id=key)
    if not (is_own and known):
        _sight(connection, decision, arrival, counts=not is_own)
        matching.index(connection, space, decision.insight_id or key, wording.terms)
        producer = upsert(connection, tables.producers).on_conflict_do_nothing()
        connection.execute(producer, {"team": ledger.team, "source": signal.source})
    return decision


def _known(connection: Connection, ledger: Ledger, ids: list[str], signal: Signal) -> list[Insight]:
    """Until a person promotes one, Nightfold's own observations meet only each other."""
    column = tables.insights.c
    query = of_team(ledger).where(column.id.in_(ids), column.kind == signal.kind)
    rows = connection.execute(query.order_by(column.created_at, column.id)).mappings()
    found = [msgspec.convert(fields_of(row), Insight) for row in rows]
    is_own = signal.source == DREAMING
    return [x for x in found if x.id == ids[0] or is_own == (x.source == DREAMING) or x.vouched]


def _joined(connection: Connection, space: str, known: Sequence[Insight]) -> Insight:
    """Fold the insights into the one that has got furthest, so that no outcome is lost."""
    kept = max(known, key=lambda insight: (insight.outcome is not None, insight.status not in OPEN))
    for other in (insight for insight in known if insight is not kept):
        matching.index(connection, space, kept.id, matching.unindex(connection, space, other.id))
        for table in (tables.sightings, tables.decisions, tables.outcomes):
            connection.execute(
                update(table).where(table.c.insight_id == other.id).values(insight_id=kept.id)
            )
        connection.execute(delete(tables.insights).where(tables.insights.c.id == other.id))
        changes = _absorbed(kept, other.signal, other.score)
        amend(connection, [kept.id], kept.updated_at, **changes)
        kept = msgspec.convert({**msgspec.to_builtins(kept), **changes}, Insight)
    return kept


def _changes(insight: Insight, arrival: Arrival) -> dict[str, Any]:
    signal, status = arrival.signal, arrival.decision.status
    changes = _absorbed(insight, signal, signal.raw_context.score)
    is_settled = arrival.decision.classification == "already_true"
    if insight.status in OPEN and (is_settled or insight.status == "candidate"):
        changes |= {"status": status, "classification": arrival.decision.classification}
    return changes


def _absorbed(insight: Insight, signal: Signal, score: float) -> dict[str, Any]:
    expiries = [insight.expires_at, signal.raw_context.expires_at]
    changes = {
        "score": max(insight.score, score),
        "expires_at": max(filter(None, expiries), default=None),
        "falsifier": max(insight.falsifier, signal.falsifier),
        "topic": max(insight.topic, signal.topic),
    }
    is_earlier = _precedence(signal) < _precedence(insight.signal)
    return {**_words(signal), **changes} if is_earlier else changes


def _precedence(signal: Signal) -> tuple[object, ...]:
    return signal.created_at, signal.source, signal.signal_id


def _words(signal: Signal) -> dict[str, Any]:
    return {
        "title": signal.title,
        "body": signal.raw_context.summary,
        "action": signal.raw_context.suggested_action,
        "tags": signal.domain_hints,
        "topic": signal.topic,
        "falsifier": signal.falsifier,
        "claim": signal.claim,
        "source": signal.source,
        "author": signal.actor,
        "created_at": signal.created_at,
        "signal": msgspec.to_builtins(signal),
    }


def _as_repeat(decision: Decision, insight: Insight, status: Status) -> Decision:
    context = (*decision.context, f"search: it repeats insight {insight.id}")
    if decision.classification in ("already_true", "needs_review"):
        return replace(decision, insight_id=insight.id, context=context)
    reason = f"It repeats an insight that is {insight.outcome or status}, and adds a sighting."
    return replace(decision, insight_id=insight.id, status=status, reason=reason, context=context)


def _create(connection: Connection, ledger: Ledger, key: str, arrival: Arrival) -> None:
    signal, decision = arrival.signal, arrival.decision
    row = {
        **_words(signal),
        "id": key,
        "team": ledger.team,
        "space": signal.space(ledger.team),
        "scope": signal.scope,
        "project": signal.project if signal.scope == "project" else "",
        "owner": signal.owner,
        "kind": signal.kind,
        "status": decision.status,
        "classification": decision.classification,
        "score": signal.raw_context.score,
        "vouched": False,
        "updated_at": decision.decided_at,
        "expires_at": signal.raw_context.expires_at,
    }
    connection.execute(tables.insights.insert(), row)


def _sight(connection: Connection, decision: Decision, arrival: Arrival, *, counts: bool) -> None:
    signal, provenance = arrival.signal, arrival.provenance
    record = str(signal.source_refs[0]) if signal.source_refs else signal.signal_id
    row = {
        "id": decision.id,
        "insight_id": decision.insight_id,
        "night": arrival.night,
        "at": signal.created_at,
        "source": signal.source,
        "quote": provenance.quote or signal.raw_context.summary or signal.title,
        "speaker": provenance.speaker,
        "conversation": provenance.conversation or record,
        "counts": counts,
        "wording": msgspec.to_builtins(Wording.of(signal)),
    }
    connection.execute(tables.sightings.insert(), row)
