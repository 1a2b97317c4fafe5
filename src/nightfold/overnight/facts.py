"""Gather what decides whether a store is due: its history, its conversations and its edits."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from nightfold import settings, transcripts
from nightfold.errors import BadInput
from nightfold.hooks import board
from nightfold.memory import git
from nightfold.memory.locating import places
from nightfold.memory.masking import masked
from nightfold.memory.project import Project
from nightfold.memory.store import Store, store_at
from nightfold.proposals.state import State, load, save
from nightfold.schedule import activity
from nightfold.schedule.due import Facts, expiry
from nightfold.schedule.unattended import is_unattended


class _Census(msgspec.Struct):
    """How far transcripts were counted. It only saves reading them again."""

    cursors: dict[str, transcripts.Cursor] = {}
    spoke: dict[str, datetime] = {}  # the last turn of each conversation


def facts_of(store: Store, now: datetime, *, leased: bool = False) -> Facts:
    """Nothing is written, unless the caller holds the store's lease."""
    state, schedule = State(store), settings.load().schedule
    history = state.history()
    # A dream dated ahead, by a clock that was wrong, must not hold back every later one.
    past = (e.when for e in history if e.kind == "dream" and e.when < now + timedelta(days=1))
    last = max(past, default=None)
    runs = {event.when for event in history if event.kind in ("dream", "failed")}
    with suppress(FileNotFoundError):
        runs.add(load(state.folder / "dreaming.json", datetime))  # running, or killed

    spoke, stirred = _conversations(state, leased)
    fresh = [at for at in spoke if last is None or at > last]
    news = [*fresh, *(min(at, now) for at in _edits(state))]
    proposal = state.proposal()
    pending = proposal if proposal and proposal.status == "pending" else None
    if pending and (expired := expiry(pending.created, schedule)) <= now:
        news.append(expired)
    holds_back = pending and not pending.adopted and not is_unattended(store)
    return Facts(
        last_dream=last,
        conversations=len(fresh),
        new_since=min(news, default=None),
        live=sum(abs(now - at) < timedelta(minutes=schedule.live_minutes) for at in stirred),
        pending_since=pending.created if pending and holds_back else None,
        runs=sorted(runs),
    )


def remembered_stores() -> Iterator[Store]:
    """Yield the stores that the settings name or that were worked on, if they are still there."""
    for name in settings.load().stores:
        with suppress(BadInput):  # it may be on a disk that is not mounted
            yield from filter(None, [store_at(Path(name).expanduser())])
    known: list[State] = []
    with suppress(BadInput):  # a damaged record must not stop the stores that are discovered
        known = State.known()
    for state in known:
        with suppress(BadInput):
            if state.store.path.exists():
                yield store_at(state.store.path) or state.store


def feeds(folder: Path, store: Store, project: Project | None) -> bool:
    """Whether a conversation in `folder` is about the store."""
    if project and str(git.main_root(folder) or folder) == project.key:
        return True
    return any(os.path.realpath(place) == str(store.path) for place in places.of_project(folder))


def _conversations(state: State, leased: bool) -> tuple[list[datetime], list[datetime]]:
    """Return each conversation's last turn, and the last sign of each that may be under way."""
    project, noted = state.store.project(), activity.conversations()
    ours = {x for x in {c.folder for c in noted} if feeds(Path(x), state.store, project)}
    census = _census(state, project, leased)
    names = {alias: x.conversation for x in census.cursors.values() for alias in x.aliases}
    names |= {path: x.conversation for path, x in census.cursors.items()}
    spoke, stirred = dict(census.spoke), dict(census.spoke)
    for hooked in sorted((c for c in noted if c.folder in ours), key=lambda c: c.at):
        name = names.get(hooked.id) or names.get(hooked.transcript) or hooked.id
        if hooked.stopped:
            _advance(spoke, name, activity.moment(hooked.stopped))
        if hooked.is_open:
            _advance(stirred, name, activity.moment(hooked.at))
        else:
            stirred.pop(name, None)
    return list(spoke.values()), list(stirred.values())


def _census(state: State, project: Project | None, leased: bool) -> _Census:
    path, census = Path(board.place("census", f"{state.folder.name}.msgpack")), _Census()
    with suppress(FileNotFoundError, BadInput):
        census = load(path, _Census)
    known, found = dict(census.cursors), transcripts.find(project.root) if project else []
    for batch in transcripts.read_new(found, known, speakers=("person", "agent")):
        census.cursors[batch.key] = batch.cursor
        for turn in batch.turns:
            _advance(census.spoke, turn.conversation, turn.at)
    if leased and census.cursors != known:
        save(path, census)
    return census


def _advance(times: dict[str, datetime], name: str, at: datetime) -> None:
    times[name] = max(at, times.get(name, at))


def _edits(state: State) -> Iterator[datetime]:
    """Yield when each file changed that the last dream did not see, nor Nightfold write."""
    live, proposal = state.store.snapshot(), state.proposal()
    seen = dict(state.snapshot(proposal).files) if proposal else {}
    for adoption in map(state.adoption, state.adoption_numbers()):
        if proposal and adoption.proposal == proposal.id:
            seen = {path: seen[path] for path in seen.keys() - adoption.before.files.keys()}
            seen |= masked(adoption.after.restore()).files
    for path in seen.keys() | live.files.keys():
        if seen.get(path) != live.files.get(path):
            file = state.store.root / path
            yield activity.moment((file if file.exists() else state.store.root).stat().st_mtime)
