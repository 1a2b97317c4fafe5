"""What a folder and a store on a server last agreed on, and so which side changed a file."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

import msgspec

from nightfold.errors import BadInput
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.state import State, load, save

PULL = "pull-"  # with its number, what an adoption has in place of a proposal's id

_FILE = "link.json"


class Outcome(msgspec.Struct):
    """What a push or a pull did, by path."""

    store_id: str
    written: list[str] = []
    deleted: list[str] = []
    conflicts: list[str] = []  # changed on both sides, and left alone on both
    held: dict[str, str] = {}  # why each was not copied
    waiting: list[str] = []  # changed only on the side that was written to

    @property
    def ok(self) -> bool:
        return not (self.conflicts or self.held)


class Link(msgspec.Struct):
    store_id: str
    hashes: dict[str, str] = {}  # of each file when both sides last had the same
    followed: int = 0  # the last adoption that `hashes` takes into account

    def agree(self, path: str, sha256: str | None) -> None:
        if sha256 is None:
            self.hashes.pop(path, None)
        else:
            self.hashes[path] = sha256

    def compare(
        self,
        source: Mapping[str, str],
        target: Mapping[str, str],
        overwrite: Collection[str] = (),
    ) -> tuple[list[str], Outcome]:
        """Return the paths to copy from `source` to `target`, and what stays as it is."""
        if unknown := set(overwrite) - source.keys() - target.keys() - self.hashes.keys():
            hint = "Give its path from the store's folder, as the conflict names it."
            raise BadInput(f"Neither side has {min(unknown)}.", hint=hint)
        due, outcome = [], Outcome(self.store_id)
        for path in sorted(source.keys() | target.keys() | self.hashes.keys()):
            new, old, agreed = source.get(path), target.get(path), self.hashes.get(path)
            if new == old:
                self.agree(path, new)
            elif old == agreed or path in overwrite:
                due.append(path)
            else:
                (outcome.waiting if new == agreed else outcome.conflicts).append(path)
        return due, outcome

    def hashes_here(self, state: State, live: Snapshot) -> dict[str, str]:
        """A file that exists but was not read counts as unchanged, never as deleted."""
        unread = (path for path in self.hashes if path not in live.files)
        there = {p: self.hashes[p] for p in unread if os.path.lexists(state.store.root / p)}
        return there | {path: sha256(source) for path, source in live.files.items()}


def sha256(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()


def linked(state: State) -> Link | None:
    path = state.folder / _FILE
    return load(path, Link) if path.exists() else None


@contextmanager
def linking(state: State, store_id: str) -> Iterator[Link]:
    """Yield the link to this store, and keep what was agreed even if the rest fails.

    A link to another store is replaced. Call this inside `working_on`.
    """
    link = linked(state)
    if link is None or link.store_id != store_id:
        link = Link(store_id, followed=max(state.adoption_numbers(), default=0))
    _follow_undos(state, link)
    try:
        yield link
    finally:
        save(state.folder / _FILE, link)


def _follow_undos(state: State, link: Link) -> None:
    """Undoing a pull leaves the folder behind the server. It is no edit for a push to send."""
    numbers = state.adoption_numbers()
    for adoption in map(state.adoption, [n for n in numbers if n > link.followed]):
        if adoption.reverses and adoption.proposal.startswith(PULL):
            number = int(adoption.proposal.removeprefix(PULL))
            before = state.adoption(number).before.files if number in numbers else {}
            for path in adoption.written:
                link.agree(path, sha256(before[path]) if path in before else None)
        link.followed = adoption.number
