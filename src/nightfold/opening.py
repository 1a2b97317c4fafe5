"""Open the store that a person or an agent names, which may have nothing in it yet."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from nightfold.errors import BadInput
from nightfold.memory.locating import places
from nightfold.memory.locating.discovery import awaits_lessons, first_stores
from nightfold.memory.store import Store, open_store, store_at
from nightfold.proposals.state import State


def opened_store(
    named: Path | str | None = None, layout: str | None = None, budget: str | None = None
) -> Store:
    """A store that Nightfold has worked on may have been emptied since, which is worth seeing."""
    return open_store(
        named,
        layout=layout,
        budget=budget,
        may_be_empty=lambda store: State(store).folder.exists() or awaits_lessons(store),
    )


def store_if_any(named: Path | None = None) -> Store | None:
    """For what works without a store too, as insights and notes do."""
    with suppress(BadInput):
        return opened_store(named)
    return None


def make_first_store(named: Path | None) -> None:
    """As a tick does, give a project with transcripts and no memory an empty folder for it.

    `named` is the project, by default the current one. If it is a store itself, nothing is made.
    """
    folder = places.absolute(named or ".")
    if named is None or (os.path.isdir(folder) and _is_no_store(folder)):
        first_stores(folder.resolve(), make=True)


def _is_no_store(folder: Path) -> bool:
    store = store_at(folder)
    return store is None or store.is_empty()
