"""Decide which changes still hold for a store that may have been edited since its snapshot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from nightfold.memory.entries import Address, normalise
from nightfold.memory.links import rebase
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import (
    Add,
    Change,
    Edit,
    Move,
    Redact,
    Regenerate,
    Retire,
    RetireFile,
    Rewrite,
    Skipped,
    subjects,
)


def sort_out(
    changes: Sequence[Change], base: Snapshot, live: Snapshot
) -> tuple[list[Change], list[Skipped]]:
    """Return the changes that can be applied to `live` or are in place already, and the rest."""
    reasons = {
        change.id: reason
        for change in changes
        for edit in change.edits
        for reason in _obstacles(edit, base, live)
    }
    reasons = with_dependents(reasons, changes)
    standing = [change for change in changes if change.id not in reasons]
    return standing, [Skipped(c, reasons[c.id]) for c in changes if c.id in reasons]


def with_dependents(reasons: dict[str, str], changes: Sequence[Change]) -> dict[str, str]:
    """Extend the reasons for leaving changes out, by id, to the changes that need them."""
    while blocked := {
        change.id: f"It needs change {needed}, which was left out."
        for change in changes
        for needed in change.requires
        if needed in reasons and change.id not in reasons
    }:
        reasons = reasons | blocked
    return reasons


def outcome(edit: Edit, address: Address, base: Snapshot) -> tuple[str, str] | None:
    """Return the file in which the edit leaves one of its entries, and the entry's key there."""
    entry = base.find(address)
    match edit:
        case Move() if entry:
            return edit.to, normalise(rebase(entry.text, entry.path, edit.to))
        case Rewrite() if entry:
            return entry.path, normalise(edit.applied_to(entry.text))
    return None


def holds(snapshot: Snapshot, path: str, key: str) -> bool:
    document = snapshot.document(path)
    return document is not None and key in document.keys


def _obstacles(edit: Edit, base: Snapshot, live: Snapshot) -> Iterator[str]:
    yield from (
        f"{path} is read-only." for path in _paths(edit, live) if not live.is_writable(path)
    )
    for address in subjects(edit):
        if not live.find(address) and not _is_in_place(edit, address, base, live):
            yield _edited(address)
    match edit:
        case Retire(entry, Address() as successor) if live.find(entry) and not live.find(successor):
            yield _edited(successor)
        case Rewrite(entry, old) if (found := live.find(entry)) and old not in found.text:
            yield _edited(entry)  # only rewrapped, but across the words to replace
        case Regenerate() | RetireFile():
            yield from _file_obstacles(edit, live)


def _file_obstacles(edit: Regenerate | RetireFile, live: Snapshot) -> Iterator[str]:
    match edit:
        case Regenerate(path, was, text) if live.files.get(path) != text.encode():
            if not live.layout.is_generated(path):
                yield f"{path} is not a generated file."
            elif live.fingerprint(path) != was:
                yield f"{path} was edited after the dream."
        case RetireFile(path, digest, heir) if document := live.document(path):
            if document.digest != digest:
                yield f"{path} was edited after the dream."
            if heir and heir not in live.files:
                yield f"{heir}, which was to replace it, is gone."


def _paths(edit: Edit, live: Snapshot) -> list[str]:
    paths = {address.path for address in subjects(edit)}
    if isinstance(edit, Move):
        paths.add(edit.to)
    if isinstance(edit, Add | Redact | Regenerate | RetireFile):
        paths.add(edit.path)
    if isinstance(edit, Retire | RetireFile | Rewrite):
        paths.add(live.layout.archive)
    return sorted(paths)


def _is_in_place(edit: Edit, address: Address, base: Snapshot, live: Snapshot) -> bool:
    if result := outcome(edit, address, base):
        return holds(live, *result)
    entry = base.find(address)
    archive = [path for path in live.files if live.layout.is_archived(path)]
    return entry is not None and any(holds(live, path, entry.key) for path in archive)


def _edited(address: Address) -> str:
    return f"{address.path}:{address.line} was edited or moved after the dream."
