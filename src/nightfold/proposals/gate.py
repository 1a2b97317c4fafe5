"""The gate that every proposal and adoption passes. A change that fails is withheld and named."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date

import msgspec

from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals.account import objections
from nightfold.proposals.changes import (
    Change,
    Redact,
    Retire,
    RetireFile,
    Rewrite,
    Skipped,
    with_requirements,
)
from nightfold.proposals.draft import Draft, draft
from nightfold.proposals.standing import with_dependents


class Gate(msgspec.Struct, frozen=True):
    live: Snapshot
    base: Snapshot  # what the changes were made for
    today: date
    evidence: Callable[[str], str | None] = lambda source: None  # text outside the store

    def admit(self, changes: Sequence[Change]) -> Draft:
        """Return the draft of the changes that pass. The others are in its `skipped`."""
        withheld = {c.id: reason for c in changes for reason in self._unfounded(c)}
        withheld = with_dependents(withheld, changes)
        candidates = [change for change in changes if change.id not in withheld]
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
            source = "".join(document.lines) if document else self.evidence(citation.source) or ""
            quote = citation.quote.split()
            if not quote or " ".join(quote) not in " ".join(source.split()):
                yield f"Its quote does not occur in {citation.source}."
        if change.safe and self._takes_judgement(change):
            yield "It is marked safe, but retires or rewords what only a person may."

    def _takes_judgement(self, change: Change) -> bool:
        find = self.base.find
        for edit in change.edits:
            if isinstance(edit, RetireFile | Redact):
                return True
            if isinstance(edit, Retire):
                entry, successor = find(edit.entry), edit.successor and find(edit.successor)
                if not (entry and successor and entry.key == successor.key):
                    return True
            elif isinstance(edit, Rewrite) and change.kind not in ("relink", "repair"):
                entry = find(edit.entry)
                if entry and is_rule(self.base, entry):
                    return True
        return False


def quoted(changes: Sequence[Change], snapshot: Snapshot) -> dict[str, str]:
    """Keep the quotes that passed from outside the snapshot: their sources may expire."""
    quotes: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for citation in (citation for change in changes for citation in change.citations):
        if citation.source not in snapshot.files:
            quotes[citation.source][citation.quote] = None
    return {source: "\n".join(texts) for source, texts in quotes.items()}
