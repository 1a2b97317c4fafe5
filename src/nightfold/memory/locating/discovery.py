"""List stores. To open the current project's, call `open_store()`.

A store that is unreadable or beyond the limits is listed, and its `snapshot()` says what is wrong.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from nightfold.errors import BadInput
from nightfold.memory import git
from nightfold.memory.locating import places
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store, store_at


def all_stores() -> list[Store]:
    """Return the stores under each agent's home, and in the projects that those agents know."""
    return _stores(places.on_machine())


def stores_of(project_root: Path) -> list[Store]:
    """Return a project's stores, its main one first."""
    return _stores(places.of_project(project_root))


def first_stores(folder: Path | None = None, *, make: bool = False) -> list[Store]:
    """Return the empty stores that await lessons: of the project at `folder`, or else of all.

    With `make`, an empty folder is created for each that has none yet.
    """
    found = []
    for place in places.beside_transcripts(folder and (git.main_root(folder) or folder)):
        with suppress(BadInput, OSError):
            if make and not place.exists() and _lacks_memory(place):
                place.mkdir(mode=0o700, exist_ok=True)
            if place.is_dir() and (store := store_at(place)) and awaits_lessons(store):
                found.append(store)
    return found


def awaits_lessons(store: Store) -> bool:
    """Whether it is Claude Code's empty store for a project with transcripts and no memory."""
    place = store.reached_by or store.path
    return places.has_transcripts(place) and store.is_empty() and _lacks_memory(place)


def _lacks_memory(place: Path) -> bool:
    root = places.project_of(place)
    if root is None or not places.is_remembered_at(root, place):
        return False
    return all(store.layout.name == "decisions" for store in stores_of(root))


def neighbours(store: Store, project: Project | None) -> dict[str, Snapshot]:
    """Return the project's instruction files and other stores, each by a path a person can open.

    One that cannot be read is left out, and so is one that overlaps `store`.
    """
    if project is None:
        return {}
    root, seen, found = project.root, {store.path.resolve()}, {}
    for path in filter(os.path.exists, (*places.instructions(root), *places.of_project(root))):
        # CLAUDE.md is often a link to AGENTS.md.
        if (real := path.resolve()) in seen:
            continue
        seen.add(real)
        with suppress(BadInput):
            other = store_at(path, None if path.is_dir() else "instructions")
            if other and not (_holds(store, other) or _holds(other, store)):
                found[_familiar(other.reached_by or path, root)] = other.snapshot()
    return {name: snapshot for name, snapshot in found.items() if snapshot.files}


def _holds(outer: Store, inner: Store) -> bool:
    real = inner.path.resolve()
    if real == outer.path or not real.is_relative_to(outer.root):
        return real == outer.path
    way = real.relative_to(outer.root)
    is_hidden = any(part.startswith(".") for part in way.parts)
    return not is_hidden and outer.layout.includes(way.as_posix() + "/" * real.is_dir())


def _familiar(path: Path, root: Path) -> str:
    for base, prefix in ((root, ""), (places.absolute("~"), "~/")):
        if path.is_relative_to(base):
            return prefix + path.relative_to(base).as_posix()
    return path.as_posix()


def _stores(paths: Iterable[Path]) -> list[Store]:
    found: dict[Path, Store] = {}
    for store in filter(None, map(store_at, filter(os.path.isdir, dict.fromkeys(paths)))):
        found.setdefault(store.path, store)
    return list(filter(_is_worth_listing, found.values()))


def _is_worth_listing(store: Store) -> bool:
    try:
        return not store.is_empty()
    except BadInput:
        return True
