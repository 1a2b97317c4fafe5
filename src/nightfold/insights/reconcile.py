"""The one door. Every signal comes through it, and nothing else makes an insight."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from nightfold import settings
from nightfold.insights import filing
from nightfold.insights.insight import Classification, Decision, Status
from nightfold.insights.noise import why_noise
from nightfold.insights.signals import DREAMING, Provenance, Signal, read_signal
from nightfold.insights.truth import Check, Source, consult, load_sources
from nightfold.ledger import Ledger, fields_of, open_ledger, tables
from nightfold.memory.entries import fingerprint, memory_of
from nightfold.schedule.nights import night_of

Given = Signal | Mapping[str, Any] | bytes | str


@dataclass(frozen=True)
class Door:
    ledger: Ledger
    sources: Sequence[Source] = ()
    hours: settings.Hours | None = None

    @classmethod
    def open(cls, ledger: Ledger | None = None) -> Door:
        """Return the door that the settings describe."""
        chosen = settings.load()
        return cls(ledger or open_ledger(), load_sources(chosen.truth), chosen.hours)

    def reconcile(
        self,
        given: Given,
        *,
        provenance: Provenance | None = None,
        dry_run: bool = False,
        now: datetime | None = None,
    ) -> Decision:
        """Decide on a signal. One sent before gets the same decision, and changes nothing."""
        now = now or datetime.now().astimezone()
        signal = given if isinstance(given, Signal) else read_signal(given, now)
        key = fingerprint(self.ledger.team, signal.source, signal.actor, signal.signal_id)
        with self.ledger.reading() as connection:
            if earlier := _decided(connection, key):
                return earlier
            noise = why_noise(signal) or self._why_forgotten(connection, signal)
        # Sources may be slow, so they are asked before the ledger is locked.
        check = consult(self.sources, signal, skip=bool(noise))
        decision = _judged(key, signal, noise, check, now)
        with self.ledger.writing() as connection:
            if earlier := _decided(connection, key):
                return earlier
            if not noise:
                night = night_of(signal.created_at, self.hours)
                arrival = filing.Arrival(signal, provenance or Provenance(), night, decision)
                decision = filing.file(connection, self.ledger, arrival)
            row = msgspec.structs.asdict(decision)
            connection.execute(tables.decisions.insert(), {**row, "team": self.ledger.team})
            if dry_run:
                connection.rollback()
        return decision

    def _why_forgotten(self, connection: Connection, signal: Signal) -> str | None:
        column = tables.forgotten.c
        memories = {memory_of(signal.title), memory_of(signal.raw_context.summary or signal.title)}
        query = select(column.memory).where(
            column.team == self.ledger.team, column.memory.in_(memories)
        )
        return "A person had this forgotten." if connection.scalar(query) else None


def reconcile_signal(signal: Given, *, dry_run: bool = False) -> Decision:
    """Send one signal through the door of the settings. Raises `BadInput` if it is malformed."""
    return Door.open().reconcile(signal, dry_run=dry_run)


def _decided(connection: Connection, key: str) -> Decision | None:
    query = select(tables.decisions).where(tables.decisions.c.id == key)
    row = connection.execute(query).mappings().first()
    return msgspec.convert(fields_of(row), Decision) if row else None


def _judged(key: str, signal: Signal, noise: str | None, check: Check, now: datetime) -> Decision:
    verdict: tuple[Status, Classification, str]
    if noise:
        verdict = "suppressed", "noise", noise
    elif check.status:
        verdict = check.status, "already_true", check.reason
    elif signal.source == DREAMING:
        verdict = "needs_review", "needs_review", "Nightfold's own observations wait for a person."
    elif "unavailable" in check.capabilities.values():
        verdict = "candidate", "optional_residue", "A source of truth did not answer."
    else:
        verdict = "reconciled", "optional_residue", "Nothing that is known settles it."
    decision = Decision(
        id=key,
        signal_id=signal.signal_id,
        source=signal.source,
        status=verdict[0],
        classification=verdict[1],
        reason=verdict[2],
        context=check.context,
        decided_at=now.astimezone(UTC),
    )
    return replace(
        decision, capabilities={**check.capabilities, "search": "disabled" if noise else "ok"}
    )
