"""All that an installation will do, worked out before any of it is done."""

from __future__ import annotations

import json
import os
import stat
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nightfold import settings
from nightfold.errors import Refused, Unavailable
from nightfold.install import documents
from nightfold.proposals.state import write_durably

PATIENCE = 30  # seconds


@dataclass(frozen=True, slots=True)
class Edit:
    """A file's text before and after. None is no file."""

    path: Path
    before: str | None
    after: str | None
    what: str


@dataclass(frozen=True, slots=True)
class Call:
    words: tuple[str, ...]
    what: str = ""
    given: bytes = b""
    may_fail: bool = False

    def run(self) -> subprocess.CompletedProcess[bytes]:
        try:
            done = subprocess.run(
                self.words,
                input=self.given,
                capture_output=True,
                timeout=PATIENCE,
                env=os.environ | {"LC_ALL": "C"},
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            done = subprocess.CompletedProcess(self.words, 1, b"", str(error).encode())
        if done.returncode and not self.may_fail:
            raise self.failure(done)
        return done

    def failure(self, done: subprocess.CompletedProcess[bytes]) -> Unavailable:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0].rstrip(".")
        message = f"`{' '.join(self.words)}` failed: {reason or 'it gave no reason'}."
        return Unavailable(message, hint="Nothing was changed; --no-timer leaves the timer out.")


class Plan:
    """Steps, and notes for the user.

    The receipt lists the files, folders and tables that Nightfold made. Only those are removed
    once they are empty, so one that was there already stays.
    """

    def __init__(self) -> None:
        self.steps: list[Edit | Call] = []
        self.notes: list[str] = []
        self._receipt_file = settings.home() / "installed.json"
        self._receipt_text = documents.read(self._receipt_file)
        self.receipt = documents.parse(self._receipt_file, self._receipt_text)

    def text(self, path: Path) -> str | None:
        """Return what the file holds after the steps so far."""
        edits = [step for step in self.steps if isinstance(step, Edit) and _same(step.path, path)]
        return edits[-1].after if edits else documents.read(path)

    def write(self, path: Path, text: str | None, what: str) -> bool:
        """Plan for a file to hold `text`, and return whether that is a change."""
        if (before := self.text(path)) == text:
            return False
        if text is None:
            self.receipt.pop(str(path), None)
        elif before is None:
            self.receipt |= {str(p): "file" for p in [path] if not p.is_symlink()}
            self.receipt |= {str(p): "folder" for p in path.parents if not p.exists()}
        self.steps.append(Edit(path, before, text, what))
        return True

    @contextmanager
    def editing(self, path: Path, what: str) -> Iterator[dict[str, Any]]:
        """Yield a file's settings, and plan to save what is done to them."""
        text = self.text(path) or ""
        yield (document := documents.parse(path, text))
        if document != documents.parse(path, text):
            text = documents.rewrite(path, text, document)
            is_unused = text.strip() in ("", "{}") and str(path) in self.receipt
            self.write(path, None if is_unused else text, what)

    @contextmanager
    def inside(self, path: Path, parent: dict[str, Any], key: str, blank: Any) -> Iterator[Any]:
        """Yield `parent[key]`, which starts as `blank` if missing, and is dropped if unused."""
        mark = f"{path}#{key}"
        if key not in parent:
            parent[key], self.receipt[mark] = blank, "table"
        if not isinstance(parent[key], list if isinstance(blank, list) else dict):
            raise documents.unusable(path, f"{key!r} holds the wrong kind of value")
        yield parent[key]
        if not parent.get(key) and self.receipt.pop(mark, None):
            parent.pop(key, None)

    def carry_out(self) -> None:
        """Take every step. If one fails, the files are put back."""
        with ExitStack() as undoing:
            undoing.callback(self._remove_empty_folders)
            for step in self.steps:
                if isinstance(step, Call):
                    step.run()
                else:
                    _swap(step.path, step.before, step.after)
                    undoing.callback(_swap, step.path, step.after, step.before)
            self._remove_empty_folders()
            self._keep_receipt()
            undoing.pop_all()

    def _remove_empty_folders(self) -> None:
        folders = [name for name, kind in self.receipt.items() if kind == "folder"]
        for name in sorted(folders, reverse=True):
            with suppress(OSError):
                os.rmdir(name)
                del self.receipt[name]

    def _keep_receipt(self) -> None:
        text = json.dumps(self.receipt, indent=2, sort_keys=True) if self.receipt else None
        if text != self._receipt_text:
            _swap(self._receipt_file, self._receipt_text, text)


def _same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _swap(path: Path, before: str | None, after: str | None) -> None:
    """Replace a file in one step, through any symlink, and with the mode that it had."""
    if documents.read(path) != before:
        raise Refused(f"{path} was edited just now.", hint="Run the command again.")
    target = Path(os.path.realpath(path))
    try:
        if after is None:
            target.unlink()
        else:
            _replace(target, after.encode())
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}."
        raise Unavailable(message, hint="Make it writable; nothing was changed.") from error


def _replace(target: Path, content: bytes) -> None:
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    pending = target.with_name(f".{target.name}.nightfold")
    try:
        write_durably(pending, content, mode=0o600)
        pending.chmod(mode)
        pending.replace(target)
    finally:
        pending.unlink(missing_ok=True)
