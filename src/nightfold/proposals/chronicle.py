"""Each entry's story: when it was first seen, and what adoptions did to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

import msgspec

from nightfold.memory.entries import fingerprint, normalise
from nightfold.memory.masking import masked
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dating import FirstSeen
from nightfold.proposals.changes import Add, Change, Citation, Move, Retire, Rewrite, subjects
from nightfold.proposals.records import Adoption, SavedSnapshot
from nightfold.proposals.standing import outcome
from nightfold.proposals.state import State, load, save


class Step(msgspec.Struct, frozen=True):
    """What one adopted change did. Each link runs from an entry's content id to what it became."""

    when: datetime
    adoption: int
    kind: str
    reason: str
    links: tuple[tuple[str, str], ...]  # from "" for a new entry
    replaced: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    undone: bool = False


class Chronicle(msgspec.Struct):
    looks: list[datetime] = []  # when each snapshot was taken
    seen: dict[str, int] = {}  # content id -> the first look that had it
    steps: list[Step] = []
    returned: dict[str, FirstSeen] = {}  # by content id: what Nightfold itself brought back

    def look(self, snapshot: Snapshot, now: datetime) -> None:
        number = len(self.looks)
        self.looks.append(now)
        for document in snapshot.documents():
            for entry in document.entries:
                self.seen.setdefault(entry.content_id, number)

    def first_seen(self) -> Mapping[str, FirstSeen]:
        spans = [FirstSeen(a, b) for a, b in zip([None, *self.looks], self.looks, strict=False)]
        return {
            content_id: spans[number] for content_id, number in self.seen.items()
        } | self.returned

    def note(self, adoption: Adoption) -> None:
        """Rewritten entries keep their date. Noting an adoption twice does no harm."""
        unchanged = masked((adoption.after if adoption.reverses else adoption.before).restore())
        self.steps = [step for step in self.steps if step.adoption != adoption.number]
        for change in adoption.changes:
            self.steps.append(step := _step(adoption, change, unchanged))
            if change.kind not in ("merge", "supersede") and not change.brings_back:
                for old, new in step.links:
                    self._hand_down(old, new)
        if adoption.reverses or any(change.brings_back for change in adoption.changes):
            self._note_returns(adoption)

    def story(self, content_id: str) -> tuple[list[Step], set[str]]:
        """Return the steps that led to an entry, oldest first, and the ids it had on the way."""
        names, steps = {content_id}, []
        for step in reversed(self.steps):
            if sources := {old for old, new in step.links if new in names or old == content_id}:
                steps.append(step)
                names |= sources - {""} if step.kind != "supersede" else set()
        return steps[::-1], names

    def _hand_down(self, old: str, new: str) -> None:
        if old in self.seen:
            self.seen[new] = min(self.seen[old], self.seen.get(new, self.seen[old]))
        if old in self.returned:
            self.returned.setdefault(new, self.returned[old])

    def _note_returns(self, adoption: Adoption) -> None:
        """What comes back is not newly written: it has its old date, or only an upper bound."""
        known, undated = self.first_seen(), FirstSeen(None, adoption.when)
        for content_id in _content_ids(adoption.after) - _content_ids(adoption.before):
            seen = known.get(content_id, undated)
            self.returned.setdefault(content_id, seen._replace(returned=adoption.when))


def read_chronicle(state: State) -> Chronicle:
    path = state.folder / "chronicle.msgpack"
    return load(path, Chronicle) if path.exists() else Chronicle()


@contextmanager
def chronicling(state: State) -> Iterator[Chronicle]:
    chronicle = read_chronicle(state)
    yield chronicle
    save(state.folder / "chronicle.msgpack", chronicle)


def _content_ids(saved: SavedSnapshot) -> set[str]:
    documents = masked(saved.restore()).documents()
    return {entry.content_id for document in documents for entry in document.entries}


def _step(adoption: Adoption, change: Change, snapshot: Snapshot) -> Step:
    links, replaced = [], []
    # A move's other edits concern its pointer, which has no part in the story of what moved.
    for edit in (e for e in change.edits if change.kind != "move" or isinstance(e, Move)):
        if isinstance(edit, Add):
            links.append(("", fingerprint(normalise(edit.text))))
        for address in subjects(edit):
            entry, result = snapshot.find(address), outcome(edit, address, snapshot)
            heir = (
                snapshot.find(edit.successor)
                if isinstance(edit, Retire) and edit.successor
                else entry
            )
            if entry and heir:
                links.append((entry.content_id, fingerprint(result[1] if result else heir.key)))
                replaced += [entry.key] if isinstance(edit, Retire | Rewrite) else []
    return Step(
        adoption.when, adoption.number, change.kind, change.reason, tuple(links), tuple(replaced),
        change.citations, adoption.reverses,
    )  # fmt: skip
