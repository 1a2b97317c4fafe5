"""A store's own folder under NIGHTFOLD_HOME: its lock, proposals, snapshots and history."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from nightfold import settings
from nightfold.errors import BadInput, Refused
from nightfold.memory.entries import fingerprint
from nightfold.memory.layouts import Layout
from nightfold.memory.secrets import mask
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Adoption, Decisions, Event, SavedSnapshot

DEMO_PREFIX = "nightfold-demo-"  # of the scratch folder that holds a demo's store
T = TypeVar("T")

FORMAT = 1
KEPT = 8  # proposals, and adoptions
LOCK_WAIT = 2.0  # seconds


class _Home(msgspec.Struct, frozen=True):
    """Which store a state folder belongs to. Paths are bytes, as not all are text."""

    path: bytes
    root: bytes
    layout: Layout


class State:
    """Reading needs no lock, since files are replaced whole. Write inside `locked()`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        name = re.sub(r"[^A-Za-z0-9]+", "-", "-".join(store.path.parts[-2:])).strip("-")[-40:]
        identity = fingerprint(ascii(os.path.normcase(store.path)))[:10]
        self.folder = settings.home() / "stores" / f"{name}-{identity}"
        self.journal = self.folder / "journal.msgpack"

    @classmethod
    def known(cls) -> list[State]:
        """Return the state of every store worked on but the demo's, though some may be gone."""
        homes = (load(path, _Home) for path in sorted(settings.home().glob("stores/*/store.json")))
        stores = (
            Store(Path(os.fsdecode(h.path)), Path(os.fsdecode(h.root)), h.layout) for h in homes
        )
        return [cls(x) for x in stores if not x.path.parent.name.startswith(DEMO_PREFIX)]

    @contextmanager
    def dreaming(self, now: datetime) -> Iterator[None]:
        """See to it that a dream that fails or is killed shows in the history."""
        marker = self.folder / "dreaming.json"
        if marker.exists():
            self.record(
                Event(load(marker, datetime), "failed", "", "It was stopped before its end.")
            )
        save(marker, now)
        try:
            yield
        except Exception as error:
            self.record(Event(now, "failed", "", mask(str(error) or type(error).__name__)))
            marker.unlink()
            raise
        marker.unlink()

    def was_cut_short(self) -> datetime | None:
        """Return when a dream began that neither ended nor still runs."""
        marker = self.folder / "dreaming.json"
        if marker.exists():
            with suppress(Refused), self.locked(wait=0):
                return load(marker, datetime) if marker.exists() else None
        return None

    @contextmanager
    def locked(self, *, wait: float | None = None) -> Iterator[None]:
        """Hold the store's lock, which the system releases if this process dies."""
        import filelock

        settings.home().mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(
                self.folder / "lock", timeout=LOCK_WAIT if wait is None else wait
            ).acquire()
        except filelock.Timeout:
            message = f"Another Nightfold command is working on {self.store.path}."
            raise Refused(message, hint="Try again when it has finished.") from None
        with held:
            self._claim_format()
            yield

    def proposal_folder(self, proposal_id: str) -> Path:
        return self.folder / "proposals" / proposal_id

    def proposal_ids(self) -> list[str]:
        """Oldest first. An id starts with a counter, so no clock decides the order."""
        folders = [path.parent for path in self.folder.glob("proposals/*/proposal.json")]
        return sorted((folder.name for folder in folders), key=lambda x: int(x.split("-")[0]))

    def next_proposal_id(self, snapshot: Snapshot) -> str:
        last = max((int(name.split("-")[0]) for name in self.proposal_ids()), default=0)
        return f"{last + 1}-{snapshot.digest[:6]}"

    def proposal(self, proposal_id: str | None = None) -> Proposal | None:
        """Return the proposal with this id, or by default the latest."""
        ids = self.proposal_ids()
        wanted = proposal_id or (ids[-1] if ids else None)
        if wanted not in ids:
            return None
        return load(self.proposal_folder(wanted) / "proposal.json", Proposal)

    def save_proposal(self, proposal: Proposal) -> None:
        save(self.proposal_folder(proposal.id) / "proposal.json", proposal)

    def snapshot(self, proposal: Proposal) -> Snapshot:
        return load(self.proposal_folder(proposal.id) / "snapshot.msgpack", SavedSnapshot).restore()

    def save_snapshot(self, proposal: Proposal, snapshot: Snapshot) -> None:
        save(self.proposal_folder(proposal.id) / "snapshot.msgpack", SavedSnapshot.of(snapshot))

    def adoption_numbers(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("adoptions/*.msgpack"))

    def next_adoption_number(self) -> int:
        return max(self.adoption_numbers(), default=0) + 1

    def adoption(self, number: int) -> Adoption:
        return load(self.folder / "adoptions" / f"{number}.msgpack", Adoption)

    def save_adoption(self, adoption: Adoption) -> None:
        save(self.folder / "adoptions" / f"{adoption.number}.msgpack", adoption)

    def decisions(self) -> Decisions:
        path = self.folder / "decisions.json"
        return load(path, Decisions) if path.exists() else Decisions()

    @contextmanager
    def deciding(self) -> Iterator[Decisions]:
        decisions = self.decisions()
        yield decisions
        save(self.folder / "decisions.json", decisions)

    def history(self) -> list[Event]:
        path = self.folder / "history.json"
        return load(path, list[Event]) if path.exists() else []

    def record(self, event: Event) -> None:
        history = self.history()
        if event not in history[-1:]:  # recovery may record an adoption again
            save(self.folder / "history.json", [*history, event])

    def prune(self) -> None:
        """Drop old proposals and adoptions. Undo needs only the adoption, never its proposal."""
        kept = self.proposal_ids()[-KEPT:]
        for folder in self.folder.glob("proposals/*"):
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)
        for number in self.adoption_numbers()[:-KEPT]:
            (self.folder / "adoptions" / f"{number}.msgpack").unlink()

    def _claim_format(self) -> None:
        path = self.folder / "format.json"
        if not path.exists():
            store = self.store
            home = _Home(os.fsencode(store.path), os.fsencode(store.root), store.layout)
            save(self.folder / "store.json", home)
            save(path, FORMAT)
        elif load(path, int) > FORMAT:
            message = f"{self.folder} was written by a newer Nightfold."
            raise Refused(message, hint="Upgrade Nightfold, or set another NIGHTFOLD_HOME.")


def load(path: Path, shape: type[T]) -> T:
    codec = msgspec.json if path.suffix == ".json" else msgspec.msgpack
    try:
        return codec.decode(path.read_bytes(), type=shape)  # type: ignore[no-any-return]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        hint = "Move that file away and run the command again; the store itself is not affected."
        raise BadInput(f"{path} is damaged ({error}).", hint=hint) from error


def save(path: Path, value: object) -> None:
    """Replace a file of the state in one step, so that a crash leaves the old one or the new."""
    if path.suffix == ".json":
        content = msgspec.json.format(msgspec.json.encode(value, order="deterministic"))
    else:
        content = msgspec.msgpack.encode(value)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    pending = path.with_name(path.name + ".new")
    try:
        write_durably(pending, content, mode=0o600)
        pending.replace(path)
    finally:
        pending.unlink(missing_ok=True)


def write_durably(path: Path, content: bytes, *, mode: int) -> None:
    path.unlink(missing_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
