"""Sort the files under a store's folder into memory and the rest, without opening any."""

from __future__ import annotations

import os
import stat
from collections import deque
from collections.abc import Hashable
from operator import attrgetter
from pathlib import Path

import msgspec

from nightfold.errors import BadInput
from nightfold.memory.layouts import Layout
from nightfold.memory.links import is_markdown

MAX_FILE_BYTES = 10_000_000
MAX_TOTAL_BYTES = 200_000_000
MAX_FILES = 100_000

_SKIPPED = ("node_modules", "__pycache__")
_CACHE = ".cache"


class _File(msgspec.Struct, frozen=True):
    path: str
    identity: Hashable
    size: int
    linked: bool  # reached through a link


class Listing:
    """`memory`, `others` and `sealed` hold paths as a snapshot does. Raises `BadInput`."""

    def __init__(self, root: Path, layout: Layout, *, named_file: bool) -> None:
        """With `named_file`, the index is the store, so it is ours wherever a link leads."""
        self.memory: list[str] = []
        self.others: set[str] = set()
        self.sealed: set[str] = set()
        self._root, self._layout, self._named_file = root, layout, named_file
        self._files: list[_File] = []
        self.walk()
        self._choose_names()

    def walk(self) -> None:
        """Meet every file. Override this for files that are on no disk.

        Links wait until last, so that a folder is first met under its real name.
        """
        waiting = deque([("", str(self._root), False)])
        seen: dict[str, str] = {}
        while waiting:
            prefix, real, linked = waiting.popleft()
            if real in seen:
                self._alias(seen[real], prefix)
                continue
            seen[real] = prefix
            for entry in self._entries(real):
                path = prefix + entry.name
                if not _is_folder(entry):
                    self._add(path, entry, linked)
                elif self.enters(path, entry.name):
                    target = os.path.realpath(entry.path)  # also sees Windows' junctions
                    if target == entry.path:
                        waiting.appendleft((path + "/", target, linked))
                        continue
                    self.sealed.add(_printable(path))
                    if not self._root.is_relative_to(target):
                        waiting.append((path + "/", target, True))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                found = sorted(entries, key=attrgetter("name"))
        except OSError as error:
            message = f"Cannot read {_printable(folder)}: {error.strerror}."
            raise BadInput(
                message, hint="Check that it exists and that you may read it."
            ) from error
        if len(found) + len(self._files) + len(self.others) > MAX_FILES:
            message = f"{self._root} has more than the limit of {MAX_FILES:,} files."
            raise BadInput(message, hint="Name the folder that holds only memory.")
        return found

    def enters(self, path: str, name: str) -> bool:
        """Whether the folder at `path`, whose last part is `name`, is looked into."""
        if f"{self._layout.archive}/".startswith(path + "/"):
            return True
        hidden = name.startswith(".") and name != _CACHE
        return not hidden and name not in _SKIPPED and self._layout.includes(path + "/")

    def _alias(self, prefix: str, alias: str) -> None:
        paths = [*(file.path for file in self._files), *self.others]
        self.others.update(
            _printable(alias + p[len(prefix) :]) for p in paths if p.startswith(prefix)
        )

    def _add(self, path: str, entry: os.DirEntry[str], linked: bool) -> None:
        status = _status(entry) if self.is_memory(path, entry.name) else None
        if status is None or not stat.S_ISREG(status.st_mode):
            self.others.add(_printable(path))
            return
        if status.st_size > MAX_FILE_BYTES:
            message = f"{self._root / path} is larger than the limit of {_mb(MAX_FILE_BYTES)}."
            raise BadInput(message, hint="Split it, or move it out of the store.")
        real = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
        identity = (status.st_dev, status.st_ino) if status.st_nlink > 1 else real
        self._files.append(_File(path, identity, status.st_size, linked or entry.is_symlink()))

    def is_memory(self, path: str, name: str) -> bool:
        """Whether the file at `path`, in a folder that is entered, is read as memory."""
        if path != _printable(path):
            return False
        if path == self._layout.index or self._layout.is_data(path):
            return True
        if self._layout.is_archived(path):
            return is_markdown(name) or name == self._layout.index
        hidden = name.startswith(".") or f"/{_CACHE}/" in f"/{path}"
        return is_markdown(name) and not hidden and self._layout.includes(path)

    def _choose_names(self) -> None:
        """Of a file's names keep the index's, else the real one."""
        names: dict[Hashable, list[_File]] = {}
        for file in self._files:
            names.setdefault(file.identity, []).append(file)
        if sum(files[0].size for files in names.values()) > MAX_TOTAL_BYTES:
            message = f"{self._root} has more than the limit of {_mb(MAX_TOTAL_BYTES)} of Markdown."
            raise BadInput(message, hint="Name the folder that holds only memory.")
        for files in names.values():
            files.sort(key=lambda file: (file.path != self._layout.index, file.linked, file.path))
            self.memory.append(files[0].path)
            self.others.update(alias.path for alias in files[1:])
            if files[0].linked and not self._is_ours(files):
                self.sealed.add(files[0].path)
        self.memory.sort()

    def _is_ours(self, names: list[_File]) -> bool:
        """Whether a write through the link `names[0]` lands on a file that may be written."""
        if self._named_file and names[0].path == self._layout.index:
            return True
        return any(not (file.linked or self._layout.is_read_only(file.path)) for file in names)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _status(entry: os.DirEntry[str]) -> os.stat_result | None:
    try:
        return os.stat(entry.path)  # on Windows, `entry.stat()` leaves the identity blank
    except OSError:
        return None


def _printable(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


def _mb(size: int) -> str:
    return f"{size / 1_000_000:g} MB"
