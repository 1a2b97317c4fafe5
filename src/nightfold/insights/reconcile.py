"""The one door. Every signal comes through it, and nothing else makes an insight."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, select

from nightfold import settings
from nightfold.insights import filing
from nightfold.insights.erasing import FORGOTTEN, is_forgotten
from nightfold.insights.insight import Classification, Decision, Status
from nightfold.insights.noise import why_noise
from nightfold.insights.signals import DREAMING, Provenance, Signal, read_signal
from nightfold.insights.truth import Check, Source, consult, load_sources
from nightfold.ledger import Ledger, fields_of, open_ledger, tables
from nightfold.memory.entries import fingerprint
from nightfold.schedule.nights import night_of

Given = Signal | Mapping[str, Any] | bytes | str

_DECISION = select(tables.decisions).where(tables.decisions.c.id == bindparam("id"))


@dataclass(frozen=True)
class Door:
    ledger: Ledger
    sources: Sequence[Source] = ()
    hours: settings.Hours | None = None

    @classmethod
    def open(cls, ledger: Ledger | None = None, *, dry_run: bool = False) -> Door:
        """Return the door that the settings describe. For a dry run, no ledger is created."""
        chosen = settings.load()
        url = "sqlite://" if dry_run and not settings.has_ledger() else None
        return cls(ledger or open_ledger(url), load_sources(chosen.truth), chosen.hours)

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
        told = [provenance or Provenance()]
        return self.reconcile_all([signal], provenances=told, dry_run=dry_run, now=now)[0]

    def reconcile_all(
        self,
        signals: Sequence[Signal],
        *,
        provenances: Sequence[Provenance] = (),
        dry_run: bool = False,
        now: datetime | None = None,
    ) -> list[Decision]:
        """Decide on signals in one transaction. Other writers wait, so give hundreds at most."""
        now = now or datetime.now().astimezone()
        with self.ledger.reading() as connection:
            earlier = [_decided(connection, self._key(signal)) for signal in signals]
        if all(earlier):
            return list(filter(None, earlier))
        # Sources may be slow, so they are asked before the ledger is locked.
        judged = [e or self._judge(signal, now) for e, signal in zip(earlier, signals, strict=True)]
        told = provenances or [Provenance()] * len(signals)
        with self.ledger.writing() as connection:
            decisions = [
                self._record(connection, *each) for each in zip(signals, told, judged, strict=True)
            ]
            if dry_run:
                connection.rollback()
        return decisions

    def _key(self, signal: Signal) -> str:
        sent = self.ledger.team, signal.source, signal.actor, signal.signal_id
        is_for_another = signal.addressee not in ("", signal.actor)
        return fingerprint(*sent, signal.addressee) if is_for_another else fingerprint(*sent)

    def _judge(self, signal: Signal, now: datetime) -> Decision:
        noise = why_noise(signal)
        check = consult(self.sources, signal, skip=bool(noise))
        return _judged(self._key(signal), signal, noise, check, now)

    def _record(
        self, connection: Connection, signal: Signal, provenance: Provenance, decision: Decision
    ) -> Decision:
        if earlier := _decided(connection, decision.id):
            return earlier
        if is_forgotten(connection, self.ledger, signal):
            decision = replace(decision, **FORGOTTEN)
        elif decision.classification != "noise":
            night = night_of(signal.created_at, self.hours)
            arrival = filing.Arrival(signal, provenance, night, decision)
            decision = filing.file(connection, self.ledger, arrival)
        row = msgspec.structs.asdict(decision)
        connection.execute(tables.decisions.insert(), {**row, "team": self.ledger.team})
        return decision


def reconcile_signal(signal: Given, *, dry_run: bool = False) -> Decision:
    """Send one signal through the door of the settings. Raises `BadInput` if it is malformed."""
    return Door.open(dry_run=dry_run).reconcile(signal, dry_run=dry_run)


def _decided(connection: Connection, key: str) -> Decision | None:
    row = connection.execute(_DECISION, {"id": key}).mappings().first()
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
    return Decision(
        id=key,
        signal_id=signal.signal_id,
        source=signal.source,
        status=verdict[0],
        classification=verdict[1],
        reason=verdict[2],
        context=check.context,
        capabilities={**check.capabilities, "search": "disabled" if noise else "ok"},
        decided_at=now.astimezone(UTC),
    )
