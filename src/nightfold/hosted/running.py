"""A worker's part: claim a dream, keep the claim alive, and end the dream in one transaction."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from threading import Event, Thread

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, func, select, update

from nightfold.curator.models import Consultation
from nightfold.errors import BadInput, Refused, Unavailable
from nightfold.hosted import dreams, folders, sessions, stores
from nightfold.hosted.adopting import Adopter
from nightfold.hosted.dreams import Dream, Record
from nightfold.hosted.history import new_id
from nightfold.hosted.reviewing import note_lessons
from nightfold.hosted.thinking import Thinking
from nightfold.ledger import Ledger, tables
from nightfold.memory.masking import masked
from nightfold.memory.secrets import mask
from nightfold.proposals.records import SavedSnapshot

HEARTBEAT = 10  # seconds
CLAIM = timedelta(seconds=60)  # without a heartbeat, after which another worker starts again
STARTS = 3  # a dream that outlives this many workers may be what kills them

_dream = tables.dreams.c
_log = logging.getLogger(__name__)


class _Failed(Exception):
    """Its arguments are the dream's error: a type and a message."""


def due(ledger: Ledger, now: datetime) -> list[tuple[str, str]]:
    """Return the team and id of each dream that no living worker has, in all teams."""
    query = select(_dream.team, _dream.id).where(_is_due(now)).order_by(_dream.serial)
    with ledger.reading() as connection:
        return [(team, dream_id) for team, dream_id in connection.execute(query)]


def run(ledger: Ledger, dream_id: str, now: datetime) -> None:
    """Dream, unless another worker is at it. Nothing is written to a store before the very end."""
    if not (claim := _claim(ledger, dream_id, now)):
        return
    try:
        with claim.kept_alive():
            _dream_on(claim, now)
    except _Failed as failure:
        claim.fail(*failure.args)
    except Unavailable:
        raise  # the claim lapses, and the dream is tried again
    except Exception:
        claim.fail("internal_error", "The dream failed; the server's log has the cause.")
        raise


@dataclass(frozen=True, slots=True)
class _Claim:
    ledger: Ledger
    dream: Dream
    holder: str

    @property
    def ours(self) -> ColumnElement[bool]:
        return (_dream.id == self.dream.id) & (_dream.holder == self.holder)

    def is_held(self) -> bool:
        with self.ledger.reading() as connection:
            return bool(connection.scalar(select(_dream.id).where(self.ours)))

    def end(self, connection: Connection, status: str, **values: object) -> bool:
        """Return False, having changed nothing, if the claim was lost."""
        ending = update(tables.dreams).where(self.ours)
        ending = ending.values(status=status, ended_at=datetime.now(UTC), holder=None, **values)
        return bool(connection.execute(ending).rowcount)

    def fail(self, kind: str, message: str) -> None:
        with self.ledger.writing() as connection:
            self.end(connection, "failed", error_type=kind, error_message=mask(message))

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        done = Event()
        thread = Thread(target=self._beat, args=(done,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _beat(self, done: Event) -> None:
        while not done.wait(HEARTBEAT):
            with suppress(Unavailable), self.ledger.writing() as connection:
                renewal = update(tables.dreams).where(self.ours)
                connection.execute(renewal.values(held_until=datetime.now(UTC) + CLAIM))


def _is_due(now: datetime) -> ColumnElement[bool]:
    is_free = _dream.held_until.is_(None) | (_dream.held_until < now)
    return _dream.status.in_(dreams.UNFINISHED) & is_free


def _claim(ledger: Ledger, dream_id: str, now: datetime) -> _Claim | None:
    query = select(_dream.starts).filter_by(team=ledger.team, id=dream_id).where(_is_due(now))
    with ledger.writing() as connection:
        if (starts := connection.scalar(query)) is None:
            return None
        claim = _Claim(ledger, dreams.get(connection, ledger.team, dream_id), new_id("worker"))
        held = {"holder": claim.holder, "held_until": now + CLAIM, "starts": starts + 1}
        dreams.amend(connection, dream_id, status="running", **held)
        if starts < STARTS:
            return claim
        message = f"{STARTS} workers stopped before they could finish it."
        claim.end(connection, "failed", error_type="timeout", error_message=message)
    return None


def _dream_on(claim: _Claim, now: datetime) -> None:
    ledger, dream = claim.ledger, claim.dream
    with ledger.reading() as connection:
        with _failing_as("input_session_unavailable"):
            for session_id in dream.session_ids:
                sessions.get(connection, ledger.team, session_id)
        with _failing_as("input_memory_store_unavailable"):
            source = stores.writable(connection, ledger.team, dream.store_id)
            files = stores.files(connection, ledger.team, dream.store_id)
    snapshot = masked(folders.snapshot_of(files))
    with _consulting(ledger, dream, now) as consultation:
        proposal = Thinking(ledger, dream, snapshot, now, claim.is_held).proposal(consultation)
    if proposal.failure:
        outcomes = ", ".join(dict.fromkeys(attempt["outcome"] for attempt in proposal.attempts))
        _log.warning("Dream %s: %s %s", dream.id, proposal.failure, proposal.attempts)
        raise _Failed("model_error", f"The model gave no usable reply ({outcomes}).")
    record = Record(replace(proposal, id=dream.id, attempts=()), SavedSnapshot.of(snapshot))
    _complete(claim, source, record, files)


def _complete(claim: _Claim, source: stores.Store, record: Record, files: dict[str, bytes]) -> None:
    ledger, team, now = claim.ledger, claim.ledger.team, datetime.now().astimezone()
    with ledger.writing() as connection:
        if not claim.end(connection, "completed"):
            return
        with _failing_as("input_memory_store_unavailable"):
            output = stores.writable(connection, team, source.id)
        if not claim.dream.in_place:
            about, pairs = output.description, output.metadata
            output = stores.create(
                connection, team, output.name, now, description=about, metadata=pairs
            )
        dream = replace(claim.dream, output_id=output.id)
        dreams.amend(connection, dream.id, output_id=output.id)
        with _failing_as("output_memory_store_invalid"):
            record = Adopter(connection, team, dream, dream.id, now).conclude(record, files)
    note_lessons(ledger, dream, record)


@contextmanager
def _consulting(ledger: Ledger, dream: Dream, now: datetime) -> Iterator[Consultation | None]:
    """Tokens and money count whatever becomes of the dream. The cap is a team's, for 24 hours."""
    lately = (_dream.team == ledger.team) & (_dream.created_at > now - timedelta(days=1))
    with ledger.reading() as connection, _failing_as("model_error"):
        spent = connection.scalar(select(func.sum(_dream.dollars)).where(lately)) or 0.0
        models = dreams.models_for(dream.model)
        consultation = Consultation(models, spent_tonight=spent) if models else None
    try:
        yield consultation
    finally:
        if consultation:
            _charge(ledger, dream, consultation)


def _charge(ledger: Ledger, dream: Dream, consultation: Consultation) -> None:
    attempts = consultation.attempts
    with ledger.writing() as connection:
        dreams.amend(
            connection,
            dream.id,
            input_tokens=_dream.input_tokens + sum(each.input_tokens for each in attempts),
            output_tokens=_dream.output_tokens + sum(each.output_tokens for each in attempts),
            dollars=_dream.dollars + consultation.spent,
        )


@contextmanager
def _failing_as(kind: str) -> Iterator[None]:
    try:
        yield
    except (BadInput, Refused) as error:
        raise _Failed(kind, error.message) from error
