"""Rollups: a page for each week, month and quarter, made from records and never by a model."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from nightfold import settings
from nightfold.memory.layouts import Layout
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change
from nightfold.proposals.state import State
from nightfold.tidy.context import Context, Pass


def proposing(state: State, project: Project | None, *, backfill: bool = False) -> Pass:
    """Return a pass that keeps a store's rollups current, if it has any or asks for them.

    With `backfill`, it writes those of every period on record, for any store that can hold them.
    """

    def find(snapshot: Snapshot, context: Context) -> Iterator[Change]:
        store, folder = state.store, folder_of(snapshot.layout)
        if folder and (
            backfill
            or (store.root / folder).is_dir()
            or settings.load().of_store(store.path).rollups
        ):
            from nightfold.learning.rollups.shelf import Shelf

            yield from Shelf(state, project, snapshot, context.today).changes(backfill=backfill)

    return find


def folder_of(layout: Layout) -> str | None:
    """Return where a layout keeps rollups. A store that is one file has no place for them."""
    folders = (posixpath.dirname(pattern) for pattern in layout.generated)
    return next((f for f in folders if f.endswith("rollups") and layout.includes(f"{f}/")), None)
