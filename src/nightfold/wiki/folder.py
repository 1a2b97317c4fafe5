"""A folder, read as a wiki whatever it is called."""

from __future__ import annotations

from pathlib import Path

from nightfold.errors import BadInput
from nightfold.memory.locating.detection import Site
from nightfold.memory.store import Store
from nightfold.wiki import INDEX, LAYOUT
from nightfold.wiki.index import drift, index_text


def wiki_at(folder: Path) -> Store:
    root = folder.resolve()
    return Store(root, root, Site(root).folder_layout(LAYOUT))


def write_index(folder: Path) -> bool:
    """Bring the wiki's index up to date, and return whether it had to be written."""
    snapshot, path = wiki_at(folder).snapshot(), folder / INDEX
    if not drift(snapshot):
        return False
    if path.is_symlink():
        raise BadInput(f"{path} is a link.", hint="Remove it, and run this again.")
    try:
        path.write_bytes(index_text(snapshot).encode())
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}."
        raise BadInput(message, hint="Check its permissions.") from error
    return True
