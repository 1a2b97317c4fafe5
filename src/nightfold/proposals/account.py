"""Hold the audit's differences against what the selected changes said they would do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from nightfold.audit import Difference, audit
from nightfold.memory.entries import Entry, Kind, normalise
from nightfold.memory.links import rebase
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import (
    Add,
    Change,
    Edit,
    Move,
    Regenerate,
    RetireFile,
    Rewrite,
    subjects,
)
from nightfold.proposals.draft import Draft, with_redactions
from nightfold.proposals.standing import holds


def objections(before: Snapshot, after: Draft) -> Iterator[str]:
    """Yield each difference that no applied change accounts for."""
    if not after.applied:
        return
    before = with_redactions(before, after.applied)
    account = _Account(before, after.applied)
    for difference in audit(before, after.snapshot).differences:
        if not account.covers(difference):
            entry = difference.entry
            what = "a rule" if difference.rule else "an entry"
            yield f"It would leave {what} {difference.kind}, at {entry.path}:{entry.line}."


class _Account:
    """What the changes declare: the lines they write, and the entries they take leave of."""

    def __init__(self, before: Snapshot, changes: Sequence[Change]) -> None:
        self._before = before
        self._is_archived = before.layout.is_archived
        self._written: set[str] = set()
        self._rewritten: dict[Entry, str] = {}
        self._released: set[Entry] = set()  # entries that a person has let go of
        self._copied: set[Entry] = set()  # moved to a file that has them already
        edits = [edit for change in changes for edit in change.edits]
        self._regenerated = {edit.path for edit in edits if isinstance(edit, Regenerate)}
        for edit in edits:
            if isinstance(edit, Add):
                self._declare(edit.preamble, edit.text, *edit.headings)
            elif isinstance(edit, Rewrite) and (entry := before.find(edit.entry)):
                self._rewrite(entry, edit)
        self._moves([edit for edit in edits if isinstance(edit, Move)])
        for change in changes:
            if not change.safe:
                self._released.update(*map(self._family, change.edits))

    def covers(self, difference: Difference) -> bool:
        entry = difference.entry
        if entry.path in self._regenerated:
            return True
        if entry in self._copied and difference.kind != "unloaded":
            return True
        match difference.kind:
            case "added":
                return self._is_archived(entry.path) or self._is_declared(entry)
            case "altered":
                became, whole = difference.became, {entry, *entry.parents[:1]}
                is_rewritten = not whole.isdisjoint(self._rewritten)  # a field, or its frontmatter
                return is_rewritten and (not became or self._is_declared(became))
            case "unloaded":
                return not difference.rule or entry in self._released
        return False

    def _family(self, edit: Edit) -> set[Entry]:
        if isinstance(edit, RetireFile) and (document := self._before.document(edit.path)):
            return set(document.blocks)
        entries = filter(None, map(self._before.find, subjects(edit)))
        return {block for entry in entries for block in (entry, *entry.parents)}

    def _moves(self, moves: Sequence[Move]) -> None:
        moved = {(entry, move.to) for move in moves for entry in self._family(move)}
        for path, to in {(entry.path, to) for entry, to in moved}:
            blocks = document.blocks if (document := self._before.document(path)) else ()
            # Link definitions travel with the text that uses them.
            self._declare(*(rebase(b.text, path, to) for b in blocks if b.kind is Kind.OTHER))
        self._declare(*{move.preamble for move in moves})
        for entry, to in moved:
            self._declare(text := rebase(self._rewritten.get(entry, entry.text), entry.path, to))
            if holds(self._before, to, normalise(text)):
                self._copied.add(entry)

    def _rewrite(self, entry: Entry, edit: Rewrite) -> None:
        self._rewritten[entry] = edit.applied_to(self._rewritten.get(entry, entry.text))
        self._declare(self._rewritten[entry])

    def _declare(self, *texts: str) -> None:
        self._written.update(normalise(line) for text in texts for line in text.split("\n"))

    def _is_declared(self, entry: Entry) -> bool:
        lines = [normalise(line) for line in entry.text.split("\n")]
        return self._written.issuperset(filter(None, lines))
