"""Undo: take an adoption back, as a new one, keeping what was written since."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from msgspec.structs import replace

from nightfold.audit import audit
from nightfold.errors import Refused
from nightfold.memory.entries import Document, normalise
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.adoption import adoption_of, live_snapshot
from nightfold.proposals.changes import (
    Add,
    Change,
    Move,
    RetireFile,
    Skipped,
    subjects,
    with_requirements,
)
from nightfold.proposals.draft import Draft, draft
from nightfold.proposals.editor import Editor
from nightfold.proposals.gate import Gate, quoted
from nightfold.proposals.journal import commit, working_on
from nightfold.proposals.merge import merge
from nightfold.proposals.records import Adoption
from nightfold.proposals.standing import holds, outcome
from nightfold.proposals.state import State

SECRET_STAYS_OUT = "Undo brings a secret back only with --with-secrets."


def undo(
    store: Store,
    number: int | None = None,
    *,
    with_secrets: bool = False,
    now: datetime | None = None,
) -> Adoption:
    """Revert the last adoption, or the one with this number. Undoing an undo adopts again.

    A change whose result was edited since stays as it is, and is named in `skipped`. So does a
    redaction, unless `with_secrets`.
    """
    now = now or datetime.now().astimezone()
    with working_on(store) as state:
        last = _adoption(state, number)
        later = [state.adoption(n) for n in state.adoption_numbers() if n > last.number]
        live = live_snapshot(store, last.before.layout)
        result = reversal(last, later, live, now.date(), with_secrets=with_secrets)
        adoption = adoption_of(
            state.next_adoption_number(), now, last.proposal, result.applied, result.skipped,
            live, result.snapshot, reverses=not last.reverses,
        )  # fmt: skip
        if not adoption.written:
            return adoption
        return commit(state, adoption, vacated_folders=last.new_folders)


def reversal(
    last: Adoption,
    later: Sequence[Adoption],
    live: Snapshot,
    today: date,
    *,
    with_secrets: bool = False,
) -> Draft:
    """Return `live` with an adoption turned round, given those that came after it."""
    before, after = last.before.restore(), last.after.restore()
    if (changes := _in_effect(last, later)) != last.changes:
        last = replace(last, changes=changes)
        after = draft(before, changes, last.when.date()).snapshot
    redactions = [c for c in last.changes if c.kind == "redact" and not with_secrets]
    kept = {c.id: SECRET_STAYS_OUT for c in redactions if not last.reverses}
    if not kept and all(live.files.get(path) == after.files.get(path) for path in last.written):
        restored = live.with_files({path: before.files.get(path) for path in last.written})
        return Draft(restored, last.changes, ())
    if last.reverses:
        return Gate(live, after, today, quoted(last.changes, after).get).admit(last.changes)
    return _take_back(last.changes, kept, before, after, live, last.when.date())


def _adoption(state: State, number: int | None) -> Adoption:
    numbers = state.adoption_numbers()
    if not numbers:
        message = f"Nothing has been adopted in {state.store.path}."
        raise Refused(message, hint="`nightfold history` shows what has happened there.")
    if number is not None and number not in numbers:
        hint = f"Those that can are {', '.join(map(str, numbers))}."
        raise Refused(f"Adoption {number} cannot be undone.", hint=hint)
    return state.adoption(number or numbers[-1])


def _in_effect(adoption: Adoption, since: Sequence[Adoption]) -> tuple[Change, ...]:
    """Return the adoption's changes, less those that a later one has turned round."""
    turned: set[str] = set()
    for later in since:
        ids = {change.id for change in later.changes}
        turned = turned - ids if later.reverses == adoption.reverses else turned | ids
    changes = tuple(change for change in adoption.changes if change.id not in turned)
    if turned and not changes:
        hint = "`nightfold history` shows what has happened since."
        raise Refused(f"Adoption {adoption.number} has been undone already.", hint=hint)
    return changes


def _take_back(
    changes: Sequence[Change],
    kept: dict[str, str],
    before: Snapshot,
    after: Snapshot,
    live: Snapshot,
    day: date,
) -> Draft:
    reasons = {c.id: reason for c in changes for reason in _disturbances(c, before, after, live)}
    reasons |= kept
    staying = with_requirements([change for change in changes if change.id in reasons], changes)
    wanted = draft(before, staying, day).snapshot
    result = live.with_files(
        {path: _merged(path, after, wanted, live) for path in after.changed_paths(wanted)}
    )
    _check_nothing_else_goes(live, result, before, after)
    skipped = {
        change.id: Skipped(change, reasons.get(change.id, "A change that stays needs it."))
        for change in staying
    }
    return Draft(result, tuple(c for c in changes if c.id not in skipped), (*skipped.values(),))


def _disturbances(
    change: Change, before: Snapshot, after: Snapshot, live: Snapshot
) -> Iterator[str]:
    for edit in change.edits:
        if isinstance(edit, RetireFile) and edit.path in live.files:
            yield f"There is a new {edit.path}."
        results = [outcome(edit, address, before) for address in subjects(edit)]
        if isinstance(edit, Add) and change.kind != "move":
            results.append((edit.path, normalise(edit.text)))
        elif change.kind == "move" and not isinstance(edit, Move):
            continue  # a pointer that was reworded is no reason to keep the move
        for path, key in filter(None, results):
            if holds(after, path, key) and not holds(live, path, key):
                yield f"What it wrote in {path} was edited or removed after the adoption."
        for path in {address.path for address in subjects(edit)}:
            if path in after.files and not (live.document(path) and live.is_writable(path)):
                yield f"{path} is gone, or can no longer be written."


def _merged(path: str, after: Snapshot, wanted: Snapshot, live: Snapshot) -> bytes | None:
    ours, theirs = after.document(path), live.document(path)
    if path not in wanted.files and ours and theirs and ours.lines != theirs.lines:
        return _without(ours, theirs)
    if path in after.files and path not in live.files:
        return None
    return merge(after.files.get(path), wanted.files.get(path), live.files.get(path))


def _without(ours: Document, theirs: Document) -> bytes:
    """A file that the adoption made and an agent then wrote in stays, with only what they wrote."""
    editor = Editor(theirs)
    left = Counter(entry.key for entry in ours.entries)
    for entry in theirs.entries:
        if left[entry.key] > 0:
            left[entry.key] -= 1
            editor.remove(entry)
    return editor.render()


def _check_nothing_else_goes(
    live: Snapshot, result: Snapshot, before: Snapshot, after: Snapshot
) -> None:
    written = _lines(after) - _lines(before)
    remaining = _lines(result)
    for difference in audit(live, result).differences:
        lines = {normalise(line) for line in difference.entry.text.split("\n")}
        if difference.kind in ("dropped", "altered") and lines - {""} - written - remaining:
            place = f"{difference.entry.path}:{difference.entry.line}"
            hint = "Copy that entry to another file, then undo again."
            raise Refused(f"Undoing would lose {place}.", hint=hint)


def _lines(snapshot: Snapshot) -> set[str]:
    documents = filter(None, map(snapshot.document, snapshot.files))
    return {normalise(line) for document in documents for line in document.lines}
