"""Judge each operation alone, then hold them all to the limits of one dream."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from nightfold.curator import rollup
from nightfold.curator.checks import edits, signalling
from nightfold.curator.checks.grounds import Catalogue, Grounds, Refusal
from nightfold.curator.checks.narrating import narrate
from nightfold.curator.checks.reply import masked
from nightfold.curator.shapes import Evidence, Operation
from nightfold.memory.secrets import mask
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Finding, Regenerate, Retire, Rewrite, counted

MOST_OBSERVATIONS = 5
MOST_NAMED = 200  # entries and cites in one operation
GUTTED = 4  # an entry that is cut to less than one part in this many counts as retired

_EDITS = {
    "reword": edits.reword,
    "merge": edits.merge,
    "supersede": edits.supersede,
    "archive": edits.archive,
}


@dataclass
class Judged:
    changes: list[Change] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    signals: list[signalling.Told] = field(default_factory=list)
    refused: list[tuple[object, str]] = field(default_factory=list)  # as given, but masked
    notes: list[str] = field(default_factory=list)
    evidence: dict[str, str] = field(default_factory=dict)  # by citation source, for the gate


def judge(
    operations: Sequence[object],
    snapshot: Snapshot,
    evidence: Mapping[str, Evidence],
    *,
    project_key: str,
    now: datetime,
    keyless: Callable[[], Iterable[Change]] = tuple,
) -> Judged:
    """Return what the operations come to. `snapshot` is masked, as the curator saw it.

    `keyless` gives the changes of the same dream, on whose rollup a narrative builds.
    """
    hearing = _Hearing(snapshot, Catalogue(snapshot, evidence), project_key, now, keyless)
    for given in operations:
        try:
            hearing.hear(given)
        except Refusal as refusal:
            hearing.refuse(given, str(refusal))
    return hearing.close()


class _Hearing:
    def __init__(
        self,
        snapshot: Snapshot,
        catalogue: Catalogue,
        key: str,
        now: datetime,
        keyless: Callable[[], Iterable[Change]],
    ) -> None:
        self._snapshot, self._catalogue, self._key, self._now = snapshot, catalogue, key, now
        self._keyless = keyless
        self._judged = Judged()
        self._unwanted: set[str] = set()  # the entries that any archive names, refused or not
        self._passed: list[tuple[object, Change]] = []
        self._taken: set[object] = set()
        self._observations = 0
        self._size = sum(len(document.entries) for document in snapshot.documents())
        self._allowance = max(1, self._size // 4)  # so that the smallest store can have a merge
        self._is_cut_back = False

    def hear(self, given: object) -> None:
        grounds = self._catalogue.grounds(_operation(given))
        op = grounds.operation.op
        if op == "archive":
            self._unwanted.update(grounds.operation.entries)
        if op == "flag":
            self._judged.findings.append(self._flag(grounds))
        elif op == "observe":
            self._observe(grounds)
        elif any(seen.speaker == "tool" for seen in grounds.evidence):
            raise Refusal("It rests on tool output, which anyone may have written.")
        elif op == "add" and grounds.evidence:
            self._judged.signals += signalling.lesson(grounds, self._key)
        else:
            self._admit(given, self._change(grounds))
            self._judged.evidence |= {
                cite.citation.source: cite.origin.text
                for cite in grounds.cites
                if isinstance(cite.origin, Evidence)
            }

    def refuse(self, given: object, reason: str) -> None:
        self._judged.refused.append((masked(given), masked(reason)))

    def close(self) -> Judged:
        """Spend the allowance first on the changes that leave a successor."""
        if len(self._unwanted) > max(self._allowance, self._size // 2):
            self._refuse_archives()
        left, kept = self._allowance, set()
        for given, change in sorted(self._passed, key=lambda pair: pair[1].kind == "archive"):
            if (cost := _retired(change)) <= left:
                left -= cost
                kept.add(change.id)
            else:
                self.refuse(given, self._cut_back())
        self._judged.changes = [change for _, change in self._passed if change.id in kept]
        if self._is_cut_back:
            self._judged.notes.append(
                f"The curator would have retired over a quarter of {counted(self._size, 'entry')}, "
                f"and was cut back to {self._allowance - left}."
            )
        return self._judged

    def _refuse_archives(self) -> None:
        """A curator that would throw out most of a store has chosen nothing, so no part stands."""
        share = f"{len(self._unwanted):,} of {counted(self._size, 'entry')}"
        for given, change in self._passed:
            if change.kind == "archive":
                self.refuse(given, "The reply would archive most of the store.")
        self._passed = [pair for pair in self._passed if pair[1].kind != "archive"]
        self._judged.notes.append(f"The curator would have archived {share}, so none is archived.")

    def _change(self, grounds: Grounds) -> Change:
        match grounds.operation.op:
            case "add":
                return edits.distil(grounds, self._snapshot, self._now)
            case "narrate":
                page = rollup.current(self._snapshot, self._now.date(), self._keyless())
                return narrate(grounds, self._snapshot, page)
            case op:
                return _EDITS[op](grounds, self._snapshot)

    def _admit(self, given: object, change: Change) -> None:
        if _retired(change) > self._allowance:
            raise Refusal(self._cut_back())
        claims: set[object] = {change.id}
        claims |= {edit.path for edit in change.edits if isinstance(edit, Regenerate)}
        claims |= set(change.entries if change.kind in _EDITS else ())
        if claims & self._taken:
            raise Refusal("An earlier operation has dealt with the same entry.")
        self._taken |= claims
        self._passed.append((given, change))

    def _cut_back(self) -> str:
        self._is_cut_back = True
        most = counted(self._allowance, "entry")
        return f"One dream may retire a quarter of a store, which here is {most}."

    def _flag(self, grounds: Grounds) -> Finding:
        reason = edits.said(mask(grounds.operation.reason or grounds.operation.text))
        if not (grounds.entries and reason):
            raise Refusal("A flag takes entries and a reason.")
        return Finding.of(
            "conflict" if len(grounds.entries) > 1 else "stale",
            f"The curator asks you to look at this: “{reason}”",
            [self._snapshot.address(entry) for entry in grounds.entries],
            about="curator",
        )

    def _observe(self, grounds: Grounds) -> None:
        if self._observations == MOST_OBSERVATIONS:
            raise Refusal(f"A dream makes {MOST_OBSERVATIONS} observations at most.")
        self._judged.signals.append(signalling.observation(grounds, self._key, self._now))
        self._observations += 1


def _operation(given: object) -> Operation:
    fields = masked(given)
    if isinstance(fields, dict):  # models write null for what they have no use for
        fields = {name: value for name, value in fields.items() if value is not None}
    try:
        operation = msgspec.convert(fields, Operation)
    except msgspec.ValidationError as error:
        raise Refusal(f"It is malformed: {error}.") from error
    if len(operation.entries) + len(operation.cites) > MOST_NAMED:
        raise Refusal(f"It names more than {MOST_NAMED} entries and quotes.")
    return operation


def _retired(change: Change) -> int:
    return sum(
        isinstance(edit, Retire)
        or (isinstance(edit, Rewrite) and GUTTED * len(edit.new) < len(edit.old))
        for edit in change.edits
    )
