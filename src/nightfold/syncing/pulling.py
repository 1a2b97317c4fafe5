"""Pull: bring a server's edits into a folder, as one adoption that can be undone."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import datetime

from msgspec.structs import replace

from nightfold.client import Client
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.adoption import adoption_of, live_snapshot
from nightfold.proposals.journal import commit, working_on
from nightfold.proposals.state import State
from nightfold.syncing.landing import Landing
from nightfold.syncing.link import PULL, Link, Outcome, linking, sha256
from nightfold.syncing.remote import Remote, StoreClient


def pull(
    store: Store,
    client: Client,
    store_id: str,
    *,
    overwrite: Collection[str] = (),
    now: datetime | None = None,
) -> Outcome:
    """Write what changed in the server's store to the folder, and link the two.

    A file that changed here too stays as it is, unless it is in `overwrite`.
    """
    remote = Remote(StoreClient.of(client), store_id)
    with working_on(store) as state:
        there = remote.memories()
        live = live_snapshot(store, store.layout)
        with linking(state, store_id) as link:
            theirs = {path: memory.content_sha256 for path, memory in there.items()}
            due, outcome = link.compare(theirs, link.hashes_here(state, live), overwrite)
            landing = Landing(store.root, live)
            outcome.held |= {path: why for path in due if (why := landing.hindrance(path))}
            due = [path for path in due if path not in outcome.held]
            files: dict[str, bytes | None] = {path: None for path in due if path not in there}
            files |= remote.contents([path for path in due if path in there], there)
            _adopt(state, live, files, now or datetime.now().astimezone())
            _note(store.unmasked_snapshot() if files else live, live, files, link, outcome)
        return outcome


def _adopt(state: State, live: Snapshot, files: Mapping[str, bytes | None], now: datetime) -> None:
    adoption = adoption_of(
        state.next_adoption_number(), now, "", (), (), live, live.with_files(files)
    )
    if adoption.written:
        commit(state, replace(adoption, proposal=f"{PULL}{adoption.number}"))


def _note(
    after: Snapshot,
    before: Snapshot,
    files: Mapping[str, bytes | None],
    link: Link,
    outcome: Outcome,
) -> None:
    """Agree only on what reached the disk, or the next push would take the rest for an edit."""
    for path, source in sorted(files.items()):
        if after.files.get(path) == before.files.get(path) != source:
            outcome.held[path] = "It was not written; pull again."
        else:
            link.agree(path, None if source is None else sha256(source))
            (outcome.deleted if source is None else outcome.written).append(path)
