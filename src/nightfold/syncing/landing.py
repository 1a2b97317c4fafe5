"""Which of a server's paths may be written to a folder. The server is not trusted."""

from __future__ import annotations

import os
import re
import unicodedata
from itertools import accumulate
from pathlib import Path

from nightfold.memory.layouts import Layout
from nightfold.memory.links import is_markdown
from nightfold.memory.snapshot import Snapshot

_LONGEST_NAME = 255  # bytes
_UNSAFE = r"[\x00-\x1f\\]|^\.?\.?$|^(\.git[. ]*(:.*)?|git~\d+)$"  # with Windows' names for .git
_UNSAFE_ON_WINDOWS = r'[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)'
_UNREAD_FOLDERS = ("node_modules", "__pycache__")


class Landing:
    """Remembers each path that it admits, so that a later one cannot collide with it."""

    def __init__(self, root: Path, live: Snapshot) -> None:
        self._root, self._live = root, live
        self._names: dict[str, dict[str, str]] = {}  # folder -> folded name -> name
        self._admitted: set[str] = set()

    def hindrance(self, path: str) -> str | None:
        """Return why the file may not be written or deleted, or admit it."""
        parts = path.split("/")
        if any(map(_is_unsafe, parts)):
            return "Its path is not safe to write."
        if not _is_memory(path, self._live.layout):
            return "This store would not read it as memory."
        if path in self._live.sealed:
            return "It is a link that leads out of the store."
        if path in self._live.files:
            return None
        steps = list(accumulate(parts, "{}/{}".format))
        if reason := self._obstacle(steps):
            return reason
        for step in steps:
            folder, _, name = step.rpartition("/")
            self._names_in(folder)[_folded(name)] = name
        self._admitted.add(path)
        return None

    def _obstacle(self, steps: list[str]) -> str | None:
        for step in steps:
            folder, _, name = step.rpartition("/")
            if (other := self._names_in(folder).get(_folded(name), name)) != name:
                return f"{name} differs from {other} only by letter case or Unicode form."
            place = os.path.join(self._root, step)
            if os.path.realpath(place) != os.path.normpath(place):
                return f"{step} is a link here."
            is_taken = step in self._admitted or os.path.lexists(place)
            if step == steps[-1]:
                is_taken = is_taken or step in self._names
            if is_taken and (step == steps[-1] or not os.path.isdir(place)):
                return f"{step} is something else here."
        return None

    def _names_in(self, folder: str) -> dict[str, str]:
        if folder not in self._names:
            place = self._root / folder
            names = os.listdir(place) if os.path.isdir(place) else []
            self._names[folder] = {_folded(name): name for name in names}
        return self._names[folder]


def _is_unsafe(name: str) -> bool:
    # macOS ignores format characters in a name, so one of them could disguise `.git`.
    if len(name.encode()) > _LONGEST_NAME or "Cf" in map(unicodedata.category, name):
        return True
    pattern = f"{_UNSAFE}|{_UNSAFE_ON_WINDOWS}" if os.name == "nt" else _UNSAFE
    return bool(re.search(pattern, name, re.IGNORECASE))


def _is_memory(path: str, layout: Layout) -> bool:
    """Only what a snapshot holds can be undone. It also keeps scripts and settings out."""
    if path == layout.index or layout.is_data(path):
        return True
    if layout.is_archived(path):
        path = path.removeprefix(f"{layout.archive}/")
    elif not layout.includes(path):
        return False
    parts = path.split("/")
    is_unread = any(part.startswith(".") or part in _UNREAD_FOLDERS for part in parts)
    return is_markdown(parts[-1]) and not is_unread


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
