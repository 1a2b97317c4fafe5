"""Changes and findings: what a dream has to say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from nightfold.memory.entries import Address, fingerprint

ChangeKind = Literal[
    "move", "index", "relink", "repair", "merge", "supersede", "archive", "date", "redact", "add",
    "reword", "rollup",
]  # fmt: skip
FindingKind = Literal[
    "overflow", "duplicate", "conflict", "dead-link", "dead-path", "stale", "secret", "unreadable",
    "repeated",
]  # fmt: skip


class Citation(msgspec.Struct, frozen=True):
    """`quote` occurs in `source`: a file of the store, or a piece of evidence."""

    source: str
    quote: str


class Add(msgspec.Struct, frozen=True, tag="add"):
    """Write `text` as a new entry, unless the file has it already.

    It goes after the entry `after` while that exists; else at the end of the section that
    `headings` (whole lines, outermost first) name, which is made if need be; else at the end.
    """

    path: str
    text: str
    after: Address | None = None
    headings: tuple[str, ...] = ()
    preamble: str = ""  # what the file starts with, if it has to be created


class Move(msgspec.Struct, frozen=True, tag="move"):
    """Take entries to another file, word for word, under copies of their headings."""

    entries: tuple[Address, ...]
    to: str
    preamble: str = ""


class Rewrite(msgspec.Struct, frozen=True, tag="rewrite"):
    """Replace each `old` in an entry by `new`, and keep the entry as it was in the archive.

    Rewrites of different parts of one entry compose.
    """

    entry: Address
    old: str
    new: str

    def applied_to(self, text: str) -> str:
        return text.replace(self.old, self.new)


class Retire(msgspec.Struct, frozen=True, tag="retire"):
    """Take an entry to the archive, with the change's reason and the entry that replaces it."""

    entry: Address
    successor: Address | None = None


class RetireFile(msgspec.Struct, frozen=True, tag="retire-file"):
    """Take a whole file to the archive, unless it was edited. `successor` is a file that stays."""

    path: str
    digest: str  # `Document.digest`
    successor: str | None = None


class Redact(msgspec.Struct, frozen=True, tag="redact"):
    """Erase one secret wherever it stands in a file. The edit knows only its fingerprint."""

    path: str
    secret: str


class Regenerate(msgspec.Struct, frozen=True, tag="regenerate"):
    """Write one of the layout's generated files whole, unless it was edited since the dream."""

    path: str
    was: str  # `Snapshot.fingerprint` of the file
    text: str


Edit = Add | Move | Rewrite | Retire | RetireFile | Redact | Regenerate


class Change(msgspec.Struct, frozen=True, kw_only=True):
    """One reviewable step. Its edits are applied together or not at all."""

    id: str
    kind: ChangeKind
    safe: bool
    reason: str
    entries: tuple[Address, ...]  # for a merge or a supersede, the survivor first
    text: str
    citations: tuple[Citation, ...]
    edits: tuple[Edit, ...]
    requires: tuple[str, ...] = ()  # the ids of changes that are adopted with this one
    by_itself: bool = False  # others will read it, so adopting everything leaves it out
    brings_back: bool = False  # what it writes is old text, from a record or another store

    @classmethod
    def of(
        cls,
        kind: ChangeKind,
        reason: str,
        edits: Iterable[Edit],
        *,
        safe: bool,
        entries: Iterable[Address] = (),
        text: str = "",
        citations: Iterable[Citation] = (),
        brings_back: bool = False,
    ) -> Change:
        """Make a change whose id depends on what it does, not on the day, machine or line."""
        edits = tuple(edits)
        return cls(
            id=fingerprint(kind, *(part for edit in edits for part in _identity(edit)))[:8],
            kind=kind,
            safe=safe,
            reason=reason,
            entries=tuple(entries) or tuple(a for edit in edits for a in subjects(edit)),
            text=text,
            citations=tuple(citations),
            edits=edits,
            brings_back=brings_back,
        )


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """Something that a person should know and that no change settles."""

    id: str
    kind: FindingKind
    severity: Literal["error", "warning"]  # `check` fails on errors
    message: str
    entries: tuple[Address, ...]
    is_choice: bool = False  # review can settle it by choosing the one entry that survives

    @classmethod
    def of(
        cls,
        kind: FindingKind,
        message: str,
        entries: Sequence[Address],
        *,
        severity: Literal["error", "warning"] = "warning",
        about: str = "",
        is_choice: bool = False,
    ) -> Finding:
        """Make a finding whose id lasts until its entries change.

        `about` tells apart findings of one kind on the same entries.
        """
        identity = fingerprint(kind, about, *map(_name, entries))[:8]
        return cls(
            id=identity,
            kind=kind,
            severity=severity,
            message=message,
            entries=tuple(entries),
            is_choice=is_choice,
        )


class Skipped(msgspec.Struct, frozen=True):
    change: Change
    reason: str


def subjects(edit: Edit) -> tuple[Address, ...]:
    """Return the existing entries that an edit alters."""
    match edit:
        case Move():
            return edit.entries
        case Rewrite() | Retire():
            return (edit.entry,)
        case _:
            return ()


def with_requirements(chosen: Iterable[Change], among: Sequence[Change]) -> list[Change]:
    """Return `chosen` and all that it requires, in the order of `among`."""
    by_id = {change.id: change for change in among}
    wanted: set[str] = set()
    waiting = [change.id for change in chosen]
    while waiting:
        if (next_id := waiting.pop()) in by_id and next_id not in wanted:
            wanted.add(next_id)
            waiting += by_id[next_id].requires
    return [change for change in among if change.id in wanted]


def tally(changes: Iterable[Change]) -> str:
    """Return a summary such as `4 changes (3 move, 1 relink)`."""
    kinds = Counter(change.kind for change in changes)
    parts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    return f"{counted(kinds.total(), 'change')} ({parts})" if kinds else "no changes"


def counted(count: int, noun: str) -> str:
    plural = noun.removesuffix("y") + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def _name(address: Address) -> str:
    return f"{address.path}:{address.digest}:{address.occurrence}"


def _identity(edit: Edit) -> list[str]:
    names = [_name(address) for address in subjects(edit)]
    match edit:
        case Add():
            return [edit.path, edit.text.lstrip("-*+• \t")]
        case Move():
            return [*names, edit.to]
        case Rewrite():
            return [*names, edit.new]
        case Retire():
            return names
        case RetireFile():
            return [edit.path, edit.digest]
        case Regenerate():
            return [edit.path, edit.text]
        case Redact():
            return [edit.path, edit.secret]
