"""List stores. To open the current project's, call `open_store()`.

A store that is unreadable or beyond the limits is listed, and its `snapshot()` says what is wrong.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from nightfold.errors import BadInput
from nightfold.memory import places
from nightfold.memory.store import Store, store_at


def all_stores() -> list[Store]:
    """Return the stores under each agent's home, and in the projects that those agents know."""
    return _stores(places.on_machine())


def stores_of(project_root: Path) -> list[Store]:
    """Return a project's stores, its main one first."""
    return _stores(places.of_project(project_root))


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
