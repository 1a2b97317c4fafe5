"""Replace one file while an agent, which takes no lock, may be writing to it.

The file that is replaced keeps a hidden name until the adoption is over, so what reaches it late
is carried over, by the next command if this one is killed. Any step may be taken twice.
"""

from __future__ import annotations

import os
import signal
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from nightfold.memory.entries import fingerprint
from nightfold.proposals.merge import merge
from nightfold.proposals.state import State, load, save, write_durably

WRITER_WAIT = 1.0  # seconds for which a replaced file may stay open for writing
_LOOKS = 3  # at a file that keeps changing, before it is replaced all the same


class _Round(msgspec.Struct, frozen=True):
    """One replacement. If the file was edited just before it, that edit is the next round."""

    number: int
    base: bytes | None
    wanted: bytes | None
    seen: bytes  # as much of the replaced file as has been carried over
    tail: bytes = b""  # the end of `seen`, while it is being appended
    tail_from: int = 0  # the size of the file before that


class Swap:
    """Takes `target` from `before` to `after`. `None` is a missing file."""

    def __init__(
        self, state: State, target: Path, before: bytes | None, after: bytes | None
    ) -> None:
        self._store, self._target = state.store, target
        self._note = state.folder / f"swap-{fingerprint(ascii(str(target)))}.msgpack"
        self._round = _Round(0, before, after, before or b"")

    def stage(self) -> None:
        """Take up the disk space, and change nothing."""
        self.clear()
        self._stage(0, self._round.wanted or b"")

    def carry_out(self, *, wait: bool = False) -> None:
        """Put what was staged in place, and carry over what the old file has gained so far."""
        if self._note.exists():
            self._round = load(self._note, _Round)
        while True:
            if self._hidden("staged").exists() and not self._hidden("removed").exists():
                self._replace()
            self._append_tail()
            old = self._hidden("removed" if self._hidden("removed").exists() else "replaced")
            if wait:
                _await_writers(old)
            late = _read(old)
            if late is None or late == self._round.seen:
                return None
            if self._take_on(late):
                return self._append_tail()

    def clear(self) -> None:
        """Remove the hidden files. The note goes last, as it explains them."""
        for number in range(self._round.number + 2):
            for role in ("staged", "replaced", "removed"):
                if (path := self._hidden(role, number)).exists():
                    path.unlink()
        self._note.unlink(missing_ok=True)

    def _hidden(self, role: str, number: int | None = None) -> Path:
        number = self._round.number if number is None else number
        name = fingerprint(ascii(self._target.name))
        return self._target.with_name(f".{name}.{number}.{role}.nightfold")

    def _record(self, round: _Round) -> None:
        if round != self._round:
            save(self._note, round)
            self._round = round

    def _stage(self, number: int, content: bytes) -> None:
        """A new file is as private as the index that its text comes from."""
        target, staged = self._target, self._hidden("staged", number)
        model = target if target.exists() else self._store.root / (self._store.layout.index or "")
        target.parent.mkdir(parents=True, exist_ok=True)
        write_durably(staged, content, mode=0o600 if model.is_file() else 0o666)
        if model.is_file():
            status = model.stat()
            staged.chmod(stat.S_IMODE(status.st_mode) | (0 if model == target else stat.S_IWUSR))
            if hasattr(os, "chown"):
                with suppress(PermissionError):  # only root may, and only root needs to
                    os.chown(staged, status.st_uid, status.st_gid)

    def _replace(self) -> None:
        target, staged, replaced = self._target, self._hidden("staged"), self._hidden("replaced")
        for _ in range(_LOOKS):
            live = _read(target)
            wanted = merge(self._round.base, self._round.wanted, live)
            self._record(replace(self._round, seen=live or b""))
            if wanted is not None and wanted != staged.read_bytes():
                _write(staged, wanted, "wb")  # in place: were it missing, it would count as done
            if _read(target) == live:
                break
        replaced.unlink(missing_ok=True)
        if wanted is None:
            with suppress(FileNotFoundError):
                target.replace(self._hidden("removed"))
            staged.unlink()
            return
        if live is None:
            target.touch(0o600)  # so that an agent which creates it too writes where we look
        with suppress(OSError):  # some file systems have no hard links
            os.link(target, replaced)
        staged.replace(target)

    def _take_on(self, late: bytes) -> bool:
        """Note how `late` is to be carried over, and return whether by appending.

        Appending opens no new window, so a busy agent cannot keep the rounds going.
        """
        seen, live = self._round.seen, _read(self._target) or b""
        if late.startswith(seen) and seen[-1:] in (b"", b"\n") and live.endswith(b"\n"):
            tail = late[len(seen) :]
            self._record(replace(self._round, seen=late, tail=tail, tail_from=len(live)))
            return True
        self._stage(self._round.number + 1, late)
        self._record(_Round(self._round.number + 1, seen, late, live))
        return False

    def _append_tail(self) -> None:
        if tail := self._round.tail:
            if tail not in (_read(self._target) or b"")[self._round.tail_from :]:
                _write(self._target, tail, "ab")
            self._record(replace(self._round, tail=b""))


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _write(path: Path, content: bytes, mode: str) -> None:
    with path.open(mode) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _await_writers(path: Path) -> None:
    """Linux refuses a lease on a file that is open for writing. Other systems do not tell."""
    if sys.platform == "linux":
        import fcntl

        deadline = time.monotonic() + WRITER_WAIT
        with suppress(OSError), path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the usual signal would end us
            while time.monotonic() < deadline:
                with suppress(BlockingIOError):
                    fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                    return
                time.sleep(0.002)
