"""Find the two ends of a fold: the store that was left behind, and the one that inherits it."""

from __future__ import annotations

from pathlib import Path

from nightfold.errors import BadInput
from nightfold.memory.git import main_root
from nightfold.memory.locating import places
from nightfold.memory.locating.discovery import all_stores
from nightfold.memory.locating.stranding import stranded_among
from nightfold.memory.store import Store, open_store, store_at
from nightfold.proposals.changes import counted


def left_behind(into: Path | None) -> Store:
    """Return the one stranded store of this project or store, by default the current project."""
    here = places.absolute(into or ".").resolve()
    lineage = {here, main_root(here), *here.parents}
    found = [
        each.store
        for each in stranded_among(all_stores())
        if each.project and (each.project in lineage or (each.heir and each.heir.resolve() == here))
    ]
    if len(found) != 1:
        message = f"Found {counted(len(found), 'stranded store')} for this project."
        raise BadInput(message, hint="Name one of those that `nightfold stores` marks.")
    return found[0]


def heir(old: Store, into: Path | None) -> Store:
    """Return the store at `into`; by default the one that replaced `old`, or else the current."""
    if into is None:
        stranded = stranded_among([old])
        into = stranded[0].heir if stranded else None
    if into is None:
        return open_store()
    if places.is_under_agent_home(into := places.absolute(into)):
        into.mkdir(mode=0o700, parents=True, exist_ok=True)  # the agent has saved nothing yet
    return store_at(into) or open_store(into)
