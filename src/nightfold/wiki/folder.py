"""A folder, read as a wiki whatever it is called."""

from __future__ import annotations

from pathlib import Path

from nightfold.memory.locating.detection import Site
from nightfold.memory.store import Store
from nightfold.wiki import LAYOUT


def wiki_at(folder: Path) -> Store:
    root = folder.resolve()
    return Store(root, root, Site(root).folder_layout(LAYOUT))
