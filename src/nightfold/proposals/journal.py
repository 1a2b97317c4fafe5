"""The one way of writing to a store.

An adoption is first noted in the journal. Then each new file is staged beside its target, so a
full disk stops it before anything has changed. Only then is the journal committed and the files
swapped in. After a crash, the next command finishes a committed journal and clears away any other.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from nightfold.errors import Refused
from nightfold.memory.store import Store
from nightfold.proposals.aftermath import settle
from nightfold.proposals.records import Adoption
from nightfold.proposals.state import State, load, save
from nightfold.proposals.swap import Swap


class _Journal(msgspec.Struct, frozen=True):
    adoption: Adoption
    committed: bool
    vacated_folders: tuple[str, ...] = ()  # removed afterwards, if nothing else is in them


@contextmanager
def working_on(store: Store) -> Iterator[State]:
    """Lock the store, and deal with any adoption that was cut short."""
    state = State(store)
    try:
        with state.locked():
            if state.journal.exists():
                journal = load(state.journal, _Journal)
                (_finish if journal.committed else _abandon)(state, journal)
            yield state
    except OSError as error:
        message = f"Cannot write {error.filename or state.folder}: {error.strerror}."
        hint = "Free some space or check the permissions, then run the command again."
        raise Refused(message, hint=hint) from error


def recovered(store: Store) -> State:
    """Return the state for reading. This takes the lock only if there is a journal to deal with."""
    state = State(store)
    if state.journal.exists():
        with working_on(store):
            pass
    return state


def commit(state: State, adoption: Adoption, *, vacated_folders: tuple[str, ...] = ()) -> Adoption:
    """Write the adoption to the store, whole or not at all. Call this inside `working_on`."""
    store = state.store
    targets = [_target(store, path) for path in adoption.written]
    new_folders = {
        folder.relative_to(store.root).as_posix()
        for target in targets
        for folder in target.parents
        if not folder.exists()
    }
    adoption = msgspec.structs.replace(adoption, new_folders=tuple(sorted(new_folders)))
    journal = _Journal(adoption, committed=False, vacated_folders=vacated_folders)
    save(state.journal, journal)
    try:
        for swap in _swaps(state, adoption):
            swap.stage()
        save(state.journal, msgspec.structs.replace(journal, committed=True))
    except OSError as error:
        _abandon(state, journal)
        error.filename = error.filename or str(store.path)
        raise
    _finish(state, journal)
    return adoption


def _target(store: Store, path: str) -> Path:
    """The real file to replace, so that a link to it stays a link."""
    named = store.root / path
    target = named.resolve()
    is_the_store = named == store.path
    if not (target.is_relative_to(store.root) or is_the_store):
        hint = "Replace the link by the file or folder itself, then dream again."
        raise Refused(f"{named} leads out of the store, so it is read-only.", hint=hint)
    if target.exists() and not os.access(target, os.W_OK):
        raise Refused(f"{named} is not writable.", hint="Make it writable and try again.")
    return target


def _swaps(state: State, adoption: Adoption) -> list[Swap]:
    """Files that grow go first, so that moved text is always somewhere."""
    before, after = adoption.before.files, adoption.after.files
    paths = sorted(adoption.written, key=lambda p: len(before.get(p, "")) - len(after.get(p, "")))
    return [Swap(state, _target(state.store, p), before.get(p), after.get(p)) for p in paths]


def _finish(state: State, journal: _Journal) -> None:
    swaps = _swaps(state, journal.adoption)
    for swap in swaps:
        swap.carry_out()
    settle(state, journal.adoption)
    for swap in swaps:  # an agent that opened the old file has had time to write to it
        swap.carry_out(wait=True)
        swap.clear()
    _remove_if_empty(state.store, journal.vacated_folders)
    state.journal.unlink()


def _abandon(state: State, journal: _Journal) -> None:
    for path in journal.adoption.written:
        Swap(state, (state.store.root / path).resolve(), None, None).clear()
    _remove_if_empty(state.store, journal.adoption.new_folders)
    state.journal.unlink()


def _remove_if_empty(store: Store, folders: tuple[str, ...]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            (store.root / folder).rmdir()
