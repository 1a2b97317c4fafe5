"""A completed dream under review: the `Memory` that the review page works on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from nightfold.audit import Audit, audit
from nightfold.hosted import dreams, lessons
from nightfold.hosted.adopting import Adopter
from nightfold.hosted.dreams import Dream, Record
from nightfold.learning.lessons import mark_promoted
from nightfold.ledger import Ledger
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals import review
from nightfold.proposals.changes import tally
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Adoption, Event, index_usage


@dataclass(frozen=True)
class Review:
    """Adoptions go to the store that the dream wrote, whether new or not."""

    ledger: Ledger
    dream_id: str
    actor: str

    def record(self) -> Record:
        with self.ledger.reading() as connection:
            return dreams.record_of(connection, self.ledger.team, self.dream_id)

    def audit(self) -> Audit:
        """Compare the store just before the dream's own adoption with the store just after."""
        record = self.record()
        own, base = record.adoptions[0], record.snapshot.restore()
        concerned = own.before.files.keys() | own.after.files.keys()
        before, after = (
            base.with_files({path: side.files.get(path) for path in concerned})
            for side in (own.before, own.after)
        )
        return audit(before, after)

    def latest(self) -> tuple[Proposal, Snapshot]:
        record = self.record()
        return record.proposal, record.snapshot.restore()

    def proposal_id(self) -> str:
        return self.dream_id

    def history(self) -> list[Event]:
        record = self.record()
        proposal, size = record.proposal, index_usage(record.snapshot.restore())
        dreamt = Event(proposal.created, "dream", proposal.id, tally(proposal.changes), size)
        return [dreamt, *(_event(adoption) for adoption in record.adoptions if adoption.written)]

    def accept(self, change_id: str) -> None:
        def accepted(proposal: Proposal, _: Snapshot) -> Proposal:
            ids = {proposal.change(change_id).id}
            return replace(
                proposal, accepted=proposal.accepted | ids, rejected=proposal.rejected - ids
            )

        self._decide(accepted)

    def reject(self, ids: Sequence[str]) -> None:
        def rejected(proposal: Proposal, _: Snapshot) -> Proposal:
            findings = {finding.id for finding in proposal.findings}
            known = {each if each in findings else proposal.change(each).id for each in ids}
            return replace(
                proposal, accepted=proposal.accepted - known, rejected=proposal.rejected | known
            )

        self._decide(rejected)

    def edit(self, change_id: str, text: str) -> None:
        self._decide(lambda proposal, base: review.with_wording(proposal, base, change_id, text))

    def choose(self, finding_id: str, number: int) -> None:
        self._decide(lambda proposal, _: review.with_choice(proposal, finding_id, number))

    def adopt(self) -> Adoption:
        return self._write(Adopter.adopt)

    def undo(self, number: int) -> Adoption:
        return self._write(lambda adopter, record: adopter.undo(record, number))

    def _decide(self, decide: Callable[[Proposal, Snapshot], Proposal]) -> None:
        with self.ledger.writing() as connection:
            record = dreams.record_of(connection, self.ledger.team, self.dream_id)
            proposal = decide(record.proposal, record.snapshot.restore())
            dreams.keep(connection, self.dream_id, replace(record, proposal=proposal))

    def _write(self, write: Callable[[Adopter, Record], Record]) -> Adoption:
        team, now = self.ledger.team, datetime.now().astimezone()
        with self.ledger.writing() as connection:
            dream = dreams.get(connection, team, self.dream_id)
            record = dreams.record_of(connection, team, self.dream_id)
            record = write(Adopter(connection, team, dream, self.actor, now), record)
        note_lessons(self.ledger, dream, record)
        return record.adoptions[-1]


def note_lessons(ledger: Ledger, dream: Dream, record: Record) -> None:
    """What a dream wrote to a new store is still unwritten in its input."""
    if dream.in_place:
        mark_promoted(record.adoptions, lessons.door_of(ledger, dream.store_id).ledger)


def _event(adoption: Adoption) -> Event:
    number, size = str(adoption.number), index_usage(adoption.after.restore())
    summary = tally(adoption.changes)
    return Event(adoption.when, "undo" if adoption.reverses else "adopt", number, summary, size)
