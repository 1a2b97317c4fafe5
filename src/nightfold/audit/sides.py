"""Read the two things that a person asks to compare: folders, files or git revisions."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from nightfold.audit.revisions import Revision
from nightfold.errors import BadInput
from nightfold.memory.budget import Budget
from nightfold.memory.git import repository_root
from nightfold.memory.layouts import Layout
from nightfold.memory.links import is_markdown
from nightfold.memory.locating import places
from nightfold.memory.locating.detection import Site, layout_named
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store, open_store, store_at

_REVISION = re.compile(r"((?:[^:{]|\{[^}]*\})++)(?::(.*))?")  # `main@{12:00}` has no path
_HINT = "Name a folder, a Markdown file, a git revision or REVISION:PATH."


@dataclass(frozen=True)
class _Side:
    path: Path  # where its bytes are
    home: Path  # what tells its layout: for a revision, the same place in the working tree


def read_sides(
    before: str,
    after: str,
    *,
    store: Path | None = None,
    layout: str | None = None,
    budget: str | Budget | None = None,
) -> tuple[Snapshot, Snapshot]:
    """Return both sides under one layout. Raises `BadInput`.

    A bare revision means `store`, else the path on the other side, else the current project's.
    A project's folder means its store. Two empty sides prove nothing, so they are an error.
    """
    given = places.absolute(store) if store else None
    named = _stores_named((before, after), given, layout)
    store = given or next(iter(named.values()), None)
    with TemporaryDirectory(prefix="nightfold-") as scratch:
        old, new = (
            _Side(named[name], named[name])
            if name in named
            else _at_revision(name, store, layout, Path(scratch).resolve() / role)
            for role, name in (("before", before), ("after", after))
        )
        if old.path.is_dir() != new.path.is_dir():
            message = f"Of {before} and {after}, one is a folder and the other a file."
            raise BadInput(message, hint="Name two folders or two files.")
        shared = _shared_layout(old, new, layout, budget)
        sides = _read(old.path, shared), _read(new.path, shared)
    if not any(source.strip() for side in sides for source in side.files.values()):
        message = f"Neither {before} nor {after} holds any memory, so there is nothing to compare."
        raise BadInput(message, hint="Name the store's own folder, or give --store.")
    return sides


def _stores_named(names: Iterable[str], given: Path | None, layout: str | None) -> dict[str, Path]:
    """Two copies of a project keep their store in the same place, even if one was emptied."""
    paths = {name: places.absolute(name) for name in names if os.path.exists(name)}
    inside = {name: _store_inside(path, given, layout) for name, path in paths.items()}
    shared = next(filter(None, inside.values()), None)
    return {
        name: path / shared if shared and (path / shared).exists() else path / (inside[name] or "")
        for name, path in paths.items()
    }


def _store_inside(folder: Path, given: Path | None, layout: str | None) -> Path | None:
    """Return the way from a project's folder to its store; `None` if it is to be read itself."""
    if not folder.is_dir():
        return None
    root, site = folder.resolve(), Site(folder)
    if given and (store := _store_extent(given)).is_relative_to(root):
        return store.relative_to(root) if store != root else None
    if site.known_layout() or layout == "openclaw":
        return None
    for path in places.of_project(root):
        if root in path.parents and (found := store_at(path)) and not found.is_empty():
            way = path.relative_to(root)
            # Reading a plain folder takes in its subfolders, but not the hidden ones.
            if site.is_project() or (way.parts[0].startswith(".") and not site.detected_layout()):
                return way
    index = site.index_file() if site.is_project() else None
    return index.relative_to(folder) if index else None


def _at_revision(name: str, store: Path | None, layout: str | None, scratch: Path) -> _Side:
    parts = _REVISION.fullmatch(name)
    here = places.absolute(".").resolve()
    if parts and parts[2] is None and store is None:
        store = _discovered(name)
    repository = (store and repository_root(store)) or repository_root(here)
    revision = parts and repository and Revision.named(parts[1], repository)
    if not (parts and repository and revision):
        raise BadInput(f"There is no folder, file or git revision {name}.", hint=_HINT)
    if parts[2] is None and store:
        return _export(revision, _store_extent(store), scratch, may_be_absent=True)
    start = here if parts[2].startswith(("./", "../")) else repository
    home = Path(os.path.normpath(start / parts[2]))
    return _export(revision, home / (_store_inside(home, store, layout) or ""), scratch)


def _discovered(name: str) -> Path:
    try:
        return open_store().path
    except BadInput as error:
        message = f"There is no folder or file {name}, and no store here to read at a revision."
        raise BadInput(message, hint=_HINT) from error


def _store_extent(store: Path) -> Path:
    if not os.path.exists(store):
        raise BadInput(f"There is no store at {store}.", hint=_HINT)
    return store.resolve() if store.is_dir() else store.parent.resolve() / store.name


def _export(revision: Revision, home: Path, scratch: Path, *, may_be_absent: bool = False) -> _Side:
    if not home.is_relative_to(revision.repository):
        raise BadInput(f"{home} is not in the repository {revision.repository}.", hint=_HINT)
    inside = home.relative_to(revision.repository)
    paths = [inside.as_posix()]
    if home.is_file():
        topics = layout_named("file").confined_to(home.name).topics
        paths.append((inside.parent / topics).as_posix())
    scratch.mkdir()
    revision.export(paths, scratch)
    copy = scratch / inside
    if not copy.exists():
        if not may_be_absent:
            raise BadInput(f"That revision has no {paths[0]}.", hint=_HINT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        (copy.mkdir if home.is_dir() else copy.touch)()
    return _Side(copy, home if home.exists() and home.is_dir() == copy.is_dir() else copy)


def _shared_layout(old: _Side, new: _Side, name: str | None, budget: str | Budget | None) -> Layout:
    """A side that stands where an agent keeps it tells more than a copy; else BEFORE decides."""
    homes = [old.home, new.home]
    homes.sort(key=lambda home: not Site(home if home.is_dir() else home.parent).known_layout())
    if old.path.is_dir():
        first, second = (_folder_layout(home, name, budget) for home in homes)
        return replace(first, index=first.index or second.index)
    home = next((home for home in homes if is_markdown(home.name)), homes[0])
    found = store_at(home, name, budget)
    assert found, "only a folder can be a project"
    own = found.layout.budget if budget else found.layout.other_budgets.get(home.name)
    return replace(found.layout, budget=own or found.layout.budget).confined_to(old.path.name)


def _folder_layout(folder: Path, name: str | None, budget: str | Budget | None) -> Layout:
    found = store_at(folder, name, budget)
    if found is None:
        message = f"{folder} is a project, not a store."
        raise BadInput(message, hint="Name the folder that holds only memory.")
    return found.layout


def _read(path: Path, layout: Layout) -> Snapshot:
    if path.is_dir():
        root = path.resolve()
        return Store(root, root, layout).snapshot()
    if not os.access(path, os.R_OK):
        raise BadInput(f"You may not read {path}.", hint="Check its permissions.")
    own, root = layout.confined_to(path.name), path.parent.resolve()
    read = Store(root / path.name, root, own).snapshot()
    files = {
        layout.topics + name.removeprefix(own.topics): source
        for name, source in read.files.items()
        if name != path.name
    }
    return Snapshot(layout, {**files, layout.index or path.name: read.files.get(path.name, b"")})
