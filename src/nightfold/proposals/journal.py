"""The one module that writes to a store.

An adoption is first noted in the journal. Then each new file is staged beside its target, so a
full disk stops it before anything has changed. Only then is the journal committed and the files
swapped in. After a crash, the next command finishes a committed journal and clears away any other.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from nightfold.errors import Refused
from nightfold.memory.entries import fingerprint
from nightfold.memory.store import Store
from nightfold.proposals.aftermath import settle
from nightfold.proposals.merge import merge
from nightfold.proposals.records import Adoption
from nightfold.proposals.state import State, load, save, write_durably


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
    targets = {path: _target(store, path) for path in adoption.written}
    new_folders = {
        folder.relative_to(store.root).as_posix()
        for target in targets.values()
        for folder in target.parents
        if not folder.exists()
    }
    adoption = msgspec.structs.replace(adoption, new_folders=tuple(sorted(new_folders)))
    journal = _Journal(adoption, committed=False, vacated_folders=vacated_folders)
    save(state.journal, journal)
    try:
        for path, target in targets.items():
            _stage(store, target, adoption.after.files.get(path, b""))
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


def _staged(target: Path) -> Path:
    return target.with_name(f".{fingerprint(ascii(target.name))}.nightfold")


def _stage(store: Store, target: Path, content: bytes) -> None:
    """A new file is as private as the index that its text comes from."""
    model = target if target.exists() else store.root / (store.layout.index or "")
    target.parent.mkdir(parents=True, exist_ok=True)
    write_durably(_staged(target), content, mode=0o600 if model.is_file() else 0o666)
    if model.is_file():
        status = model.stat()
        _staged(target).chmod(stat.S_IMODE(status.st_mode))
        if hasattr(os, "chown"):
            with suppress(PermissionError):  # only root may, and only root needs to
                os.chown(_staged(target), status.st_uid, status.st_gid)


def _finish(state: State, journal: _Journal) -> None:
    adoption = journal.adoption
    before, after = adoption.before.files, adoption.after.files
    # Files that grow go first, so that moved text is always somewhere.
    for path in sorted(
        adoption.written, key=lambda p: len(before.get(p, "")) - len(after.get(p, ""))
    ):
        target = _target(state.store, path)
        if _staged(target).exists():
            _swap(state.store, target, before.get(path), after.get(path))
    _remove_if_empty(state.store, journal.vacated_folders)
    settle(state, adoption)
    state.journal.unlink()


def _swap(store: Store, target: Path, before: bytes | None, after: bytes | None) -> None:
    """Agents ignore locks, so whatever one wrote up to the last moment is merged in."""
    staged = after
    while True:
        live = _read(target)
        wanted = merge(before, after, live)
        if wanted is None or wanted == staged == _read(_staged(target)):
            break
        _stage(store, target, staged := wanted)
    with _watching(target) as reread:
        if wanted is None:
            target.unlink(missing_ok=True)
            _staged(target).unlink()
        else:
            _staged(target).replace(target)
        late = next(reread, live)
    if late != live:
        _stage(store, target, late or b"")
        _swap(store, target, live, late)


@contextmanager
def _watching(target: Path) -> Iterator[Iterator[bytes]]:
    """Keep a file open across its replacement, to see what was written to it meanwhile."""
    if os.name == "nt" or not target.exists():  # Windows replaces no file that is open
        yield iter(())
        return
    with target.open("rb") as file:
        yield iter(file.read, b"")


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _abandon(state: State, journal: _Journal) -> None:
    for path in journal.adoption.written:
        with suppress(FileNotFoundError, NotADirectoryError):
            _staged((state.store.root / path).resolve()).unlink()
    _remove_if_empty(state.store, journal.adoption.new_folders)
    state.journal.unlink()


def _remove_if_empty(store: Store, folders: tuple[str, ...]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            (store.root / folder).rmdir()
