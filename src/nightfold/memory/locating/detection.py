"""Choose a store's layout, by the signs in layouts.toml."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from glob import escape
from pathlib import Path, PurePath
from typing import Any

import msgspec
from msgspec.structs import replace

from nightfold.errors import BadInput
from nightfold.memory.layouts import Layout
from nightfold.memory.links import is_markdown
from nightfold.memory.locating import places

_SAMPLE = 40  # files whose start is searched for one sign
HEAD_LENGTH = 4096  # of the start that is searched
_SINGLE_FILE = ("file", "instructions")


class Says(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The start of one of `files`, or of the store that is a file, matches `pattern`."""

    pattern: str
    files: tuple[str, ...] = msgspec.field(default=(), name="in")


class Sign(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Points to a layout if all that it gives is true. Names match in any letter case."""

    layout: str
    at: tuple[str, ...] = ()  # the path is one of these
    holds: tuple[tuple[str, ...], ...] = ()  # it has something of each group
    lacks: tuple[str, ...] = ()
    mostly: str | None = None  # half of its Markdown files or more have such a name
    says: Says | None = None
    certain: bool | None = None  # that an agent owns the folder; by default, where `at` is given
    adjust: dict[str, Any] = {}  # fields that differ from the layout's

    @property
    def is_certain(self) -> bool:
        return bool(self.at) if self.certain is None else self.certain


class _Catalogue(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    instruction_files: tuple[str, ...]
    project_files: tuple[str, ...]
    index_names: dict[str, tuple[str, ...]]
    layouts: dict[str, dict[str, Any]]
    folders: tuple[Sign, ...]
    files: tuple[Sign, ...]


@cache
def _catalogue() -> _Catalogue:
    text = Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8")
    return msgspec.convert(_with_nulls(tomllib.loads(text)), _Catalogue)


def _with_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_nulls(item) for item in value]
    return None if value == "none" else value


def layout_names() -> list[str]:
    return list(_catalogue().layouts)


def layout_named(name: str, **adjusted: Any) -> Layout:
    """Return a layout as the catalogue has it, not yet fitted to a store."""
    if name not in layout_names():
        hint = f"Choose from {', '.join(layout_names())}."
        raise BadInput(f"There is no layout called {name!r}.", hint=hint)
    return msgspec.convert({"name": name, **_catalogue().layouts[name], **adjusted}, Layout)


class Site:
    """A folder or file that may be a store, with what has been seen of it so far.

    A folder's signs are read through `is_at`, `names_in` and `head`. Override them for files that
    are on no disk.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._names: dict[Path, list[str]] = {}

    def known_layout(self) -> Layout | None:
        """Return the folder's layout if its place, or a sign as sure, shows an agent's store."""
        return self._first([sign for sign in _catalogue().folders if sign.is_certain])

    def is_project(self) -> bool:
        """Whether the folder is a software project's root, which is no store as a whole."""
        return bool(self._find(_catalogue().project_files)) and not self.known_layout()

    def detected_layout(self) -> Layout | None:
        return self._first(_catalogue().folders)

    def index_file(self) -> Path | None:
        return next((path for path in self._find(["MEMORY.md"]) if os.path.isfile(path)), None)

    def folder_layout(self, name: str | None) -> Layout:
        """Return the layout `name`, or else the one detected, fitted to this folder."""
        layout = layout_named(name) if name else self.detected_layout() or layout_named("folder")
        if layout.name in _SINGLE_FILE:
            message = f"The layout {name!r} is for one file, and {self.path} is a folder."
            raise BadInput(message, hint="Name the file instead.")
        names = [layout.index, *_catalogue().index_names.get(layout.name, ())]
        found = self._find([name for name in names if name])
        index = next((path.name for path in found if not os.path.isdir(path)), None)
        guarded = () if layout.name == "rules" else _catalogue().instruction_files
        read_only = (*layout.read_only, *guarded, *(f"*/{name}" for name in guarded))
        return replace(layout, index=index, read_only=read_only)

    def file_layout(self, name: str | None) -> Layout:
        """Return the layout `name`, or else the one detected, confined to this file."""
        layout = self._first(_catalogue().files) or layout_named("file")
        if name and name != layout.name:
            layout = layout_named(name)
        layout = replace(layout, budget=layout.other_budgets.get(self.path.name, layout.budget))
        return replace(layout.confined_to(self.path.name), read_only=self._regenerated())

    def _regenerated(self) -> tuple[str, ...]:
        """Naming a file that its agent rewrites does not make it ours to edit."""
        real = Path(os.path.realpath(self.path))
        for folder in real.parents[:4]:
            owner = Site(folder).known_layout()
            if owner and owner.is_read_only(real.relative_to(folder).as_posix()):
                return ("*",)
        return ()

    def _first(self, signs: Sequence[Sign]) -> Layout | None:
        sign = next(filter(self._shows, signs), None)
        return layout_named(sign.layout, **sign.adjust) if sign else None

    def _shows(self, sign: Sign) -> bool:
        return (
            (not sign.at or any(map(self.is_at, sign.at)))
            and all(map(self._find, sign.holds))
            and not self._find(sign.lacks)
            and (not sign.mostly or self._is_mostly(sign.mostly))
            and (not sign.says or self._says(sign.says))
        )

    @cached_property
    def _spellings(self) -> set[PurePath]:
        return _spellings(self.path)

    @cached_property
    def _homes(self) -> dict[str, list[Path]]:
        return places.homes()

    def is_at(self, pattern: str) -> bool:
        """Whether the path is a place that a sign's `at` names."""
        start, _, rest = pattern.lower().partition("/")
        if start == "*":
            return any(path.match(rest) for path in self._spellings)
        homes = [home for path in self._homes[start.strip("{}")] for home in _spellings(path)]
        wanted = [os.path.join(escape(str(home)), rest) for home in homes]
        return any(path.match(place) for path in self._spellings for place in wanted)

    def _is_mostly(self, pattern: str) -> bool:
        names = [name.lower() for name in self.names_in(self.path) if is_markdown(name)]
        return 2 * sum(bool(re.match(pattern, name)) for name in names) >= max(len(names), 1)

    def _says(self, says: Says) -> bool:
        paths = self._find(says.files)[:_SAMPLE] if says.files else [self.path]
        return any(re.search(says.pattern, self.head(path), re.MULTILINE) for path in paths)

    def head(self, path: Path) -> str:
        """Return the start of a file's text, or nothing if it cannot be read."""
        return places.head(path, HEAD_LENGTH)

    def _find(self, patterns: Sequence[str]) -> list[Path]:
        found = []
        for pattern in patterns:
            paths = [self.path]
            for part in pattern.split("/"):
                paths = [path / name for path in paths for name in self._named(path, part)]
            found += paths
        return found

    def _named(self, folder: Path, pattern: str) -> list[str]:
        names, lower = self.names_in(folder), pattern.lower()
        if "*" in pattern:
            return [name for name in names if fnmatchcase(name.lower(), lower)]
        return [pattern] if pattern in names else [name for name in names if name.lower() == lower]

    def names_in(self, folder: Path) -> list[str]:
        """Return the folder's names in order, or none if it cannot be read."""
        if folder not in self._names:
            try:
                self._names[folder] = sorted(os.listdir(folder))
            except OSError:
                self._names[folder] = []  # reading the store says why
        return self._names[folder]


def _spellings(path: Path) -> set[PurePath]:
    """A store is often reached through a link, and either name may be the telling one."""
    return {PurePath(name.lower()) for name in (str(path), os.path.realpath(path))}
