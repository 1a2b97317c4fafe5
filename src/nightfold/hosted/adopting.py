"""Writing a dream's changes to a hosted store, and taking them back. Each is one transaction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace
from sqlalchemy import Connection

from nightfold.errors import Refused
from nightfold.hosted import dreams, stores
from nightfold.hosted.dreams import Dream, Record
from nightfold.memory.entries import Entry
from nightfold.memory.masking import masked
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals.adoption import adoption_of, selection
from nightfold.proposals.changes import Change, Edit, Move, RetireFile, Skipped, subjects
from nightfold.proposals.draft import Draft
from nightfold.proposals.gate import Gate
from nightfold.proposals.reversal import reversal
from nightfold.proposals.standing import with_dependents

NEEDS_A_PERSON = "It retires, rewords or unloads a rule, so a person has to accept it in review."


def unattended(changes: Sequence[Change], snapshot: Snapshot) -> tuple[list[Change], list[Skipped]]:
    """Return the changes that a dream makes by itself, and those that wait for a person."""
    reasons = {
        change.id: NEEDS_A_PERSON
        for change in changes
        if not change.safe
        if any(is_rule(snapshot, e) for edit in change.edits for e in _let_go(edit, snapshot))
    }
    reasons = with_dependents(reasons, changes)
    waiting = [Skipped(change, reasons[change.id]) for change in changes if change.id in reasons]
    return [change for change in changes if change.id not in reasons], waiting


def _let_go(edit: Edit, snapshot: Snapshot) -> Iterator[Entry]:
    if isinstance(edit, RetireFile) and (document := snapshot.document(edit.path)):
        yield from document.entries
    for entry in filter(None, map(snapshot.find, subjects(edit))):
        if not isinstance(edit, Move):
            yield entry
        elif entry.path in (snapshot.layout.index, *snapshot.layout.other_budgets):
            yield from (entry, *entry.parents)


@dataclass(frozen=True, slots=True)
class Adopter:
    """Each method writes the store and the dream's record, and returns that record."""

    connection: Connection  # from `Ledger.writing`
    team: str
    dream: Dream
    actor: str
    now: datetime

    def conclude(self, record: Record, files: dict[str, bytes]) -> Record:
        """Make the dream's own adoption. `files` are all that the input held when it was read."""
        base = record.snapshot.restore()
        chosen, waiting = unattended(record.proposal.changes, base)
        if self.dream.in_place:
            return self._adopt(record, chosen, waiting)
        # The base is masked, so the secrets that these changes erase are not in it to be copied.
        result = self._gate(record, base).admit(chosen)
        rest = {path: source for path, source in files.items() if path not in base.files}
        whole = masked(Snapshot(base.layout, rest)).files
        self._write({**whole, **result.snapshot.files})
        return self._recorded(record, base, result, waiting)

    def adopt(self, record: Record) -> Record:
        """Apply the safe changes that are still open, and those accepted in review."""
        return self._adopt(record, *selection(record.proposal))

    def undo(self, record: Record, number: int) -> Record:
        """Take an adoption back, keeping what was written since. No secret comes back."""
        if not 1 <= number <= len(record.adoptions):
            raise Refused(f"The dream has no adoption {number}.", hint="Reload its changes.")
        last = record.adoptions[number - 1]
        if {change.id in record.proposal.adopted for change in last.changes} == {last.reverses}:
            # `reversal` refuses this too, but points to a command that knows only folders.
            hint = f"GET /v1/dreams/{self.dream.id}/changes lists what has happened since."
            raise Refused(f"Adoption {number} has been undone already.", hint=hint)
        live = self._live(record)
        result = reversal(last, record.adoptions[number:], live, self.now.date())
        return self._commit(record, live, result, reverses=not last.reverses)

    def _adopt(self, record: Record, chosen: list[Change], waiting: list[Skipped]) -> Record:
        live = self._live(record)
        return self._commit(record, live, self._gate(record, live).admit(chosen), waiting)

    def _gate(self, record: Record, live: Snapshot) -> Gate:
        return Gate(live, record.snapshot.restore(), self.now.date(), record.proposal.evidence.get)

    def _live(self, record: Record) -> Snapshot:
        found = stores.snapshot(self.connection, self.team, self._output)
        return Snapshot(record.snapshot.layout, found.files, found.others)

    def _commit(
        self,
        record: Record,
        live: Snapshot,
        result: Draft,
        waiting: Sequence[Skipped] = (),
        *,
        reverses: bool = False,
    ) -> Record:
        after = result.snapshot
        self._write({path: after.files.get(path) for path in live.changed_paths(after)})
        return self._recorded(record, live, result, waiting, reverses=reverses)

    def _write(self, changed: dict[str, bytes | None]) -> None:
        stores.write_files(self.connection, self.team, self._output, changed, self.actor, self.now)

    def _recorded(
        self,
        record: Record,
        before: Snapshot,
        result: Draft,
        waiting: Sequence[Skipped],
        *,
        reverses: bool = False,
    ) -> Record:
        proposal, ids = record.proposal, {change.id for change in result.applied}
        adoption = adoption_of(
            len(record.adoptions) + 1, self.now, proposal.id, result.applied,
            (*waiting, *result.skipped), before, result.snapshot, reverses=reverses,
        )  # fmt: skip
        old, new = (dict(masked(s.restore()).files) for s in (adoption.before, adoption.after))
        adoption = replace(
            adoption,
            before=replace(adoption.before, files=old),
            after=replace(adoption.after, files=new),
        )
        adopted = proposal.adopted - ids if reverses else proposal.adopted | ids
        proposal = replace(proposal, adopted=adopted, status="adopted" if ids else proposal.status)
        record = Record(proposal, record.snapshot, (*record.adoptions, adoption))
        dreams.keep(self.connection, self.dream.id, record)
        return record

    @property
    def _output(self) -> str:
        assert self.dream.output_id, "only a completed dream has a record"
        return self.dream.output_id
