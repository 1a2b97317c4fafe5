"""The gate: what the audit finds must be exactly what the selected changes said they would do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from nightfold.audit import Difference, audit
from nightfold.memory.entries import Entry, normalise
from nightfold.memory.links import rebase
from nightfold.memory.rules import is_rule
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import (
    Add,
    Change,
    Move,
    Retire,
    Rewrite,
    Skipped,
    subjects,
    with_requirements,
)
from nightfold.proposals.draft import Draft, draft


@dataclass(frozen=True)
class Gate:
    live: Snapshot
    base: Snapshot  # what the changes were made for
    today: date
    evidence: Mapping[str, str] = field(default_factory=dict)  # citable text outside the store

    def admit(self, changes: Sequence[Change]) -> Draft:
        """Return the draft of the changes that pass. The others are in its `skipped`."""
        withheld = {c.id: reason for c in changes for reason in self._unfounded(c)}
        candidates = [
            change
            for change in changes
            if not change.requires
            or withheld.keys().isdisjoint(c.id for c in with_requirements([change], changes))
        ]
        candidates = [change for change in candidates if change.id not in withheld]
        result = self._narrow(self._draft([]), candidates, candidates, withheld)
        settled = {change.id for change in result.applied}
        withheld |= {skipped.change.id: skipped.reason for skipped in result.skipped}
        skipped = tuple(
            Skipped(change, withheld.get(change.id, "It needs a change that was withheld."))
            for change in changes
            if change.id not in settled
        )
        return Draft(result.snapshot, result.applied, skipped)

    def _narrow(
        self, passed: Draft, batch: list[Change], among: list[Change], withheld: dict[str, str]
    ) -> Draft:
        """Add to `passed` as much of `batch` as passes, finding each culprit by halves."""
        chosen = [*passed.applied, *(skipped.change for skipped in passed.skipped), *batch]
        trial = self._draft(with_requirements(chosen, among))
        objection = next(objections(self.live, trial), None)
        if objection is None:
            return trial
        if len(batch) == 1:
            withheld[batch[0].id] = objection
            return passed
        middle = len(batch) // 2
        passed = self._narrow(passed, batch[:middle], among, withheld)
        return self._narrow(passed, batch[middle:], among, withheld)

    def _draft(self, changes: Sequence[Change]) -> Draft:
        return draft(self.live, changes, self.today, base=self.base)

    def _unfounded(self, change: Change) -> Iterator[str]:
        """Yield what is wrong with a change, whatever else is selected."""
        if change.kind in ("add", "reword") and not change.citations:
            yield "It says something new and cites nothing."
        for citation in change.citations:
            document = self.base.document(citation.source)
            source = "".join(document.lines) if document else self.evidence.get(citation.source, "")
            quote = citation.quote.split()
            if not quote or " ".join(quote) not in " ".join(source.split()):
                yield f"Its quote does not occur in {citation.source}."
        if change.safe and self._takes_judgement(change):
            yield "It is marked safe, but retires or rewords what only a person may."

    def _takes_judgement(self, change: Change) -> bool:
        find = self.base.find
        for edit in change.edits:
            if isinstance(edit, Retire):
                entry, successor = find(edit.entry), edit.successor and find(edit.successor)
                if not (entry and successor and entry.key == successor.key):
                    return True
            if isinstance(edit, Rewrite) and change.kind not in ("relink", "repair"):
                if (entry := find(edit.entry)) and is_rule(self.base, entry):
                    return True
        return False


def objections(before: Snapshot, after: Draft) -> Iterator[str]:
    """Yield each difference that no applied change accounts for."""
    if not after.applied:
        return
    account = _Account(before, after.applied)
    for difference in audit(before, after.snapshot).differences:
        if not account.covers(difference):
            entry = difference.entry
            what = "a rule" if difference.rule else "an entry"
            yield f"It would leave {what} {difference.kind}, at {entry.path}:{entry.line}."


class _Account:
    """What the changes declare: the lines they write, and the entries they take leave of."""

    def __init__(self, before: Snapshot, changes: Sequence[Change]) -> None:
        self._written: set[str] = set()
        self._rewritten: dict[Entry, str] = {}
        self._released: set[Entry] = set()  # entries that a person has let go of
        moved: dict[Entry, str] = {}
        for change in changes:
            for edit in change.edits:
                entries = list(filter(None, map(before.find, subjects(edit))))
                family = {block for entry in entries for block in (entry, *entry.parents)}
                if not change.safe:
                    self._released |= family
                if isinstance(edit, Add | Move):
                    self._declare(edit.preamble)
                if isinstance(edit, Add):
                    self._declare(edit.text, *edit.headings)
                elif isinstance(edit, Move):
                    moved |= dict.fromkeys(family, edit.to)
                else:
                    self._declare(*(block.text for block in family))
                if isinstance(edit, Rewrite) and entries:
                    self._rewrite(entries[0], edit)
        for entry, to in moved.items():
            self._declare(rebase(self._rewritten.get(entry, entry.text), entry.path, to))

    def covers(self, difference: Difference) -> bool:
        entry = difference.entry
        match difference.kind:
            case "added":
                return self._is_declared(entry)
            case "altered":
                became = difference.became
                return entry in self._rewritten and (not became or self._is_declared(became))
            case "unloaded":
                return not difference.rule or entry in self._released
        return False

    def _rewrite(self, entry: Entry, edit: Rewrite) -> None:
        self._rewritten[entry] = edit.applied_to(self._rewritten.get(entry, entry.text))
        self._declare(self._rewritten[entry])

    def _declare(self, *texts: str) -> None:
        self._written.update(normalise(line) for text in texts for line in text.split("\n"))

    def _is_declared(self, entry: Entry) -> bool:
        lines = [normalise(line) for line in entry.text.split("\n")]
        return self._written.issuperset(filter(None, lines))
