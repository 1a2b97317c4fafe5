"""File a judged signal: as a new insight, or as a sighting of the one that it repeats.

The result does not depend on the order of arrival. The earliest signal gives an insight its words,
and a signal that repeats two insights shows that they are one.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, delete, select, update

from nightfold.insights import matching
from nightfold.insights.insight import OPEN, WITHDRAWN, Decision, Insight, Status, amend, of_team
from nightfold.insights.matching import Wording
from nightfold.insights.signals import DREAMING, Provenance, Signal
from nightfold.insights.tally import enrol, recounting
from nightfold.ledger import Ledger, fields_of, tables
from nightfold.memory.entries import fingerprint

_TAKEN = (
    select(tables.insights.c.id)
    .where(tables.insights.c.id == bindparam("id"))
    .union_all(select(tables.aliases.c.id).where(tables.aliases.c.id == bindparam("id")))
)
# What was said of an insight before it was withdrawn does not hold once it is saved again.
_AFRESH = {
    **dict.fromkeys(("superseded_by", "annotation", "outcome", "quiet_until", "promoted_at")),
    "vouched": False,
}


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
    key = wording.dated.key(space, signal.kind, str(is_own))
    is_taken = _is_taken(connection, key)
    known = _known(connection, ledger, arrival, [key] * is_taken)
    if not known and decision.classification == "already_true":
        return decision
    if known:
        insight = joined(connection, space, known)
        insight_id, status = insight.id, _update(connection, insight, arrival)
        decision = _as_repeat(decision, insight, status)
    else:
        # Different statements can have one essence: "Ana owes Ben" and "Ben owes Ana".
        insight_id = fingerprint(key, decision.id)[:12] if is_taken else key
        _create(connection, ledger, insight_id, arrival)
        decision, status = replace(decision, insight_id=insight_id), decision.status
    _sight(connection, decision, arrival, counts=not is_own)
    shelf = matching.attic(space) if status in WITHDRAWN else space
    matching.index(connection, shelf, insight_id, wording.terms)
    enrol(connection, ledger.team, signal.source)
    return decision


def is_unreviewed(insight: Insight) -> bool:
    """Whether it is an observation of Nightfold's own that no person has ruled on."""
    return insight.source == DREAMING and not insight.vouched and insight.outcome is None


def found(connection: Connection, ledger: Ledger, ids: Sequence[str], kind: str) -> list[Insight]:
    """Return those of `ids` that are of a kind, the oldest first and without their sightings."""
    if not ids:
        return []
    column = tables.insights.c
    rows = connection.execute(of_team(ledger).where(column.id.in_(ids))).mappings()
    insights = (msgspec.convert(fields_of(row), Insight) for row in rows)
    return sorted((x for x in insights if x.kind == kind), key=lambda x: (x.created_at, x.id))


def _is_taken(connection: Connection, key: str) -> bool:
    return connection.scalar(_TAKEN, {"id": key}) is not None


def _known(
    connection: Connection, ledger: Ledger, arrival: Arrival, keyed: list[str]
) -> list[Insight]:
    """Return the insights that a signal repeats: those that stand, or else a withdrawn one."""
    signal, replaced = arrival.signal, arrival.provenance.supersedes
    space, wording = signal.space(ledger.team), Wording.of(signal)

    def met(ids: list[str]) -> list[Insight]:
        insights = found(connection, ledger, ids, signal.kind)
        return [x for x in insights if x.id != replaced and _may_meet(signal, x)]

    known = met(matching.repeated(connection, space, wording, *keyed))
    if standing := [x for x in known if x.status not in WITHDRAWN]:
        return standing
    withdrawn = known + met(matching.repeated(connection, matching.attic(space), wording))
    if arrival.provenance.is_deliberate:  # in other words it is a new insight, and the old is kept
        return [x for x in withdrawn if Wording.of(x.signal) == wording][:1]
    if replaced:
        return []
    # "Call the bank today", sent daily, must not outlive its dismissal by naming another day.
    echoed = met(matching.echoed(connection, space, wording, signal.created_at))
    return (withdrawn or [x for x in echoed if x.outcome == "dismissed"])[:1]


def _may_meet(signal: Signal, insight: Insight) -> bool:
    """Nightfold's own observations meet only each other, and what a person has ruled on."""
    if insight.vouched or insight.outcome == "dismissed" or insight.status in WITHDRAWN:
        return True
    return (signal.source == DREAMING) == is_unreviewed(insight)


def joined(connection: Connection, space: str, known: Sequence[Insight]) -> Insight:
    """Fold the insights into the one that has got furthest, so that no outcome is lost."""
    kept, *others = sorted(known, key=_progress, reverse=True)
    for other in others:
        if matching.agree(*(matching.wordings_of(connection, x.id) for x in (kept, other))):
            kept = _folded(connection, space, kept, other)
    return kept


def _progress(insight: Insight) -> tuple[bool, ...]:
    return (
        insight.outcome == "dismissed",
        insight.status == "promoted",
        insight.outcome is not None,
        insight.status not in OPEN,
        insight.status == "surfaced",
        insight.status == "reconciled",
    )


def _folded(connection: Connection, space: str, kept: Insight, other: Insight) -> Insight:
    matching.index(connection, space, kept.id, matching.unindex(connection, other.id))
    for table in (tables.sightings, tables.decisions, tables.outcomes, tables.aliases):
        moving = update(table).where(table.c.insight_id == other.id)
        connection.execute(moving.values(insight_id=kept.id))
    connection.execute(tables.aliases.insert(), {"id": other.id, "insight_id": kept.id})
    changes = {
        **_absorbed(kept, other.signal, other.score, other.expires_at),
        "falsifier": max(kept.falsifier, other.falsifier),
        "topic": max(kept.topic, other.topic),
        "vouched": kept.vouched or other.vouched,
        "annotation": kept.annotation or other.annotation,
    }
    with recounting(connection, kept.id, other.id):
        connection.execute(delete(tables.insights).where(tables.insights.c.id == other.id))
        amend(connection, [kept.id], max(kept.updated_at, other.updated_at), **changes)
    return msgspec.convert({**msgspec.to_builtins(kept), **changes}, Insight)


def _update(connection: Connection, insight: Insight, arrival: Arrival) -> Status:
    """Let a repeat change an insight, and return the status that it has then."""
    if not (changes := _changes(insight, arrival)):
        return insight.status
    if insight.status in WITHDRAWN:  # it leaves the attic
        matching.unindex(connection, insight.id)
    with recounting(connection, insight.id) if insight.outcome else nullcontext():
        amend(connection, [insight.id], arrival.decision.decided_at, **changes)
    status: Status = changes.get("status", insight.status)
    return status


def _changes(insight: Insight, arrival: Arrival) -> dict[str, Any]:
    signal, decision = arrival.signal, arrival.decision
    verdict = {"status": decision.status, "classification": decision.classification}
    if insight.status in WITHDRAWN:
        return _words(signal) | _AFRESH | verdict if arrival.provenance.is_deliberate else {}
    if signal.source == DREAMING and not is_unreviewed(insight):
        return {}
    changes = _absorbed(insight, signal, signal.raw_context.score, signal.raw_context.expires_at)
    is_settled = insight.status in OPEN and decision.classification == "already_true"
    if is_settled or insight.status == "candidate" or _is_open_again(insight, arrival):
        changes |= verdict
    return changes


def _is_open_again(insight: Insight, arrival: Arrival) -> bool:
    """Whether the sources, asked the same again, no longer settle it: a booking was cancelled."""
    earlier, later = insight.signal, arrival.signal
    was_settled = insight.classification == "already_true" and insight.outcome is None
    is_same_question = (earlier.claims, earlier.extra) == (later.claims, later.extra)
    return was_settled and is_same_question and arrival.decision.status == "reconciled"


def _absorbed(
    insight: Insight, signal: Signal, score: float, expiry: datetime | None
) -> dict[str, Any]:
    changes = {
        "score": max(insight.score, score),
        "expires_at": max(filter(None, (insight.expires_at, expiry)), default=None),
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
    if decision.classification == "already_true" or status == "needs_review":
        return replace(decision, insight_id=insight.id, context=context)
    reason = f"It repeats an insight that is {insight.outcome or status}, and adds a sighting."
    if insight.status in WITHDRAWN and status not in WITHDRAWN:
        reason = f"It brings back an insight that was {insight.status}."
    if decision.source == DREAMING:
        reason = "It repeats an insight that a person has ruled on, and counts for nothing."
    return replace(decision, insight_id=insight.id, status=status, reason=reason, context=context)


def _create(connection: Connection, ledger: Ledger, insight_id: str, arrival: Arrival) -> None:
    signal, decision = arrival.signal, arrival.decision
    row = {
        **_words(signal),
        "id": insight_id,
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
