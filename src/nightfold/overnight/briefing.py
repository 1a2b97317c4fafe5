"""The few lines that `session-start` gives an agent, worked out beforehand for each folder."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice, zip_longest
from pathlib import Path

from nightfold import settings
from nightfold.display import one_line, shortened
from nightfold.errors import NightfoldError
from nightfold.hooks import board
from nightfold.memory.locating.discovery import first_stores, stores_of
from nightfold.memory.project import Project
from nightfold.memory.secrets import mask
from nightfold.memory.store import Store
from nightfold.overnight.facts import feeds, remembered_stores
from nightfold.proposals import guard
from nightfold.proposals.changes import counted
from nightfold.proposals.state import State
from nightfold.schedule.due import expiry

REMINDERS = 3
INSTINCTS = 3
LONGEST_QUOTE = 160  # characters

Line = tuple[str, str]  # a reminder's id, or nothing for a line that is always given; its text


def refresh(store: Store, now: datetime) -> None:
    """Rewrite the briefing of the store's project."""
    if project := store.project():
        write(project.root, stores_for(project.root), now)


def catch_up(store: Store, now: datetime) -> None:
    """Rewrite the briefings that a change to the store has put out of date, worktrees' too."""
    watched = {str(path) for path in (*_watched(store), settings.home() / "stores")}
    for path in Path(board.place("briefings")).glob("[!.]*"):
        found = board.read("briefings", path.name)
        stamps, folder = found.get("stamps", {}), Path(found.get("folder", ""))
        if not any(board.stamp(x) != stamps[x] for x in watched & stamps.keys()):
            continue
        with suppress(NightfoldError, OSError):  # the next session's start makes up for it
            if folder.is_absolute() and feeds(folder, store, store.project()):
                write(folder, stores_for(folder), now)


def stores_for(folder: Path) -> list[Store]:
    """Return the stores that conversations in `folder` are about."""
    stores = [*stores_of(folder), *first_stores(folder)]
    found = {store.path: store for store in stores}
    for store in remembered_stores():
        if store.path not in found and feeds(folder, store, store.project()):
            found[store.path] = store
    return list(found.values())


def write(folder: Path, stores: Sequence[Store], now: datetime) -> None:
    # Stamped first, so that a change made meanwhile leaves the briefing out of date.
    watched = [path for store in stores for path in _watched(store)] or [settings.home() / "stores"]
    stamps = {str(path): board.stamp(str(path)) for path in watched}
    in_turn = zip_longest(*(_reminders(store, now) for store in stores))
    reminders = islice((line for lines in in_turn for line in lines if line), REMINDERS)
    lines = [*reminders, *_instincts(folder, now)]
    briefing = {"folder": str(folder), "lines": lines, "stamps": stamps}
    board.write("briefings", board.key(str(folder)), briefing)


def write_nothing(folder: Path) -> None:
    """Spare `session-start` its wait for a briefing that cannot be made."""
    config = str(settings.home() / "config.toml")
    nothing = {"lines": [], "stamps": {config: board.stamp(config)}}
    board.write("briefings", board.key(str(folder)), nothing)


def _watched(store: Store) -> list[Path]:
    state = State(store)
    index = store.root / (store.layout.index or "") if store.path == store.root else store.path
    return [index, state.folder / "history.json", state.folder / "decisions.json"]


def _reminders(store: Store, now: datetime) -> list[Line]:
    state, named = State(store), shlex.quote(one_line(str(store.path)))
    try:
        found = [*_vanished(state), *_stalled(state), *_waiting(state, now)]
    except (NightfoldError, OSError):
        found = [("unreadable", "This project's memory or its records cannot be read.", "check")]
    return [
        (
            f"{state.folder.name}/{id}",
            f"Nightfold: {text} The user can run `nightfold {to} {named}`.",
        )
        for id, text, to in found
    ]


def _vanished(state: State) -> Iterator[tuple[str, str, str]]:
    live = state.store.snapshot()
    lately = (x.id for x in guard.losses(state, live).differences if x.kind != "unloaded")
    ids = {*lately, *guard.still_missing(state)}
    lost = [x for x in guard.restorable(state, live) if x.difference.rule and x.id in ids]
    if lost:
        more = f" (and {len(lost) - 1} more)." if len(lost) > 1 else ""
        text = f"A rule has vanished from memory: “{_quoted(lost[0].difference.entry.body)}”{more}"
        yield " ".join(sorted(loss.id for loss in lost)), text, "restore"


def _stalled(state: State) -> Iterator[tuple[str, str, str]]:
    runs = [event for event in state.history() if event.kind in ("dream", "failed")]
    if state.was_cut_short():
        yield "stopped", "The last dream was stopped before its end.", "dream"
    elif runs and runs[-1].kind == "failed":
        why = _quoted(runs[-1].summary)
        yield why, f"The last dream failed: “{why}”", "history"


def _waiting(state: State, now: datetime) -> Iterator[tuple[str, str, str]]:
    proposal = state.proposal()
    if proposal and proposal.status == "pending":
        changes = sorted(change.id for change in proposal.open_changes)
        is_old = now >= expiry(proposal.created, settings.load().schedule)
        since = f" since {proposal.created:%Y-%m-%d}, and no dream has replaced it" * is_old
        text = f"A proposal with {counted(len(changes), 'change')} is waiting for review{since}."
        # Named by its changes: a fresh proposal that says the same is the same reminder.
        yield board.key(" ".join(changes)), text, "review"


def _instincts(folder: Path, now: datetime) -> list[Line]:
    if not settings.has_ledger():
        return []
    from nightfold.learning.instincts.strength import top
    from nightfold.ledger import open_ledger

    try:
        best = top(open_ledger(), Project(folder, None).key, now.date(), INSTINCTS)
    except NightfoldError:
        return []  # the reminders do not need the ledger
    return [("", f"Nightfold, seen in earlier conversations: “{_quoted(x.title)}”") for x in best]


def _quoted(text: str) -> str:
    return shortened(one_line(mask(text)).replace("”", '"'), LONGEST_QUOTE)
