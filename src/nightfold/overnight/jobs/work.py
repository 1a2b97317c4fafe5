"""The work that follows each event."""

from __future__ import annotations

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nightfold.errors import NightfoldError
from nightfold.memory.locating.discovery import first_stores
from nightfold.memory.store import Store
from nightfold.overnight import briefing
from nightfold.proposals import guard
from nightfold.proposals.journal import working_on


def handle(event: str, folder: Path, transcript: str) -> None:
    try:
        first_stores(folder, make=True)
        stores = briefing.stores_for(folder)
        if event == "session-start":  # the hook may be waiting, and a dream may hold the lock
            briefing.write(folder, stores, datetime.now().astimezone())
        _work(event, stores, transcript)
        briefing.write(folder, stores, datetime.now().astimezone())
    except Exception:
        briefing.write_nothing(folder)
        raise


def _work(event: str, stores: list[Store], transcript: str) -> None:
    for store in stores:
        with suppress(NightfoldError, OSError):  # the next dream does the same, or says why not
            if event == "session-start":
                _record(store)
            elif event != "stop":
                _read(store, transcript)
    if event in ("stop", "session-end"):
        from nightfold.overnight.tick import tick

        tick(stores)


def _record(store: Store) -> None:
    with working_on(store) as state:
        guard.take_record(state, store.snapshot(), datetime.now().astimezone())


def _read(store: Store, transcript: str) -> None:
    from nightfold.learning.reading import Reader

    named = [Path(transcript)] if os.path.isfile(transcript) else []
    with working_on(store) as state:
        Reader(state, store.project(), datetime.now().astimezone()).read_transcripts(named, None)
