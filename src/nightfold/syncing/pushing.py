"""Push: send a folder's edits to its store on a server."""

from __future__ import annotations

from collections.abc import Collection

from nightfold.client import Client
from nightfold.errors import BadInput, Forbidden, NotFound, Refused
from nightfold.memory.secrets import mask, secrets_in
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.adoption import live_snapshot
from nightfold.proposals.journal import working_on
from nightfold.syncing.link import Link, Outcome, linked, linking, sha256
from nightfold.syncing.remote import MAX_BYTES, Memory, Remote, StoreClient


def push(
    store: Store, client: Client, to: str | None = None, *, overwrite: Collection[str] = ()
) -> Outcome:
    """Send what changed here to the store `to`; by default to the linked one, or else a new one.

    A file that changed on the server too stays as it is there, unless it is in `overwrite`.
    """
    with working_on(store) as state:
        live = live_snapshot(store, store.layout)
        if not live.files:
            hint = "Pull to fill it again; a push never empties the server's store."
            raise Refused(f"{store.path} has no memory to push.", hint=hint)
        remote = _remote(store, StoreClient.of(client), to, linked(state))
        there = remote.memories()
        with linking(state, remote.id) as link:
            theirs = {path: memory.content_sha256 for path, memory in there.items()}
            due, outcome = link.compare(link.hashes_here(state, live), theirs, overwrite)
            outcome.held |= dict.fromkeys(sorted(live.unopened), "It cannot be read.")
            # New files go first and deletions last, so that moved text is always somewhere.
            for path in sorted(due, key=lambda path: (path in there, path not in live.files)):
                if reason := _hindrance(path, live):
                    outcome.held[mask(path)] = reason
                else:
                    _send(remote, path, live.files.get(path), there.get(path), link, outcome)
        return outcome


def _remote(store: Store, client: Client, to: str | None, link: Link | None) -> Remote:
    if to is not None:
        return Remote(client, to)
    if link:
        return Remote(client, link.store_id)
    name = "".join(filter(str.isprintable, mask("/".join(store.path.parts[-2:]))))
    return Remote.created(client, name[-255:])


def _hindrance(path: str, live: Snapshot) -> str | None:
    source = live.files.get(path)
    if source is None:
        return "It is not read as memory here." if path in live.others else None
    if path in live.sealed:
        return "It is a link that leads out of the store."
    if len(source) > MAX_BYTES:
        return f"It has {len(source):,} bytes, and a memory holds {MAX_BYTES:,}."
    try:
        secrets = secrets_in(path) or secrets_in(source.decode())
    except UnicodeDecodeError:
        return "It is not UTF-8 text."
    return f"It holds a secret ({secrets[0].kind})." if secrets else None


def _send(
    remote: Remote,
    path: str,
    source: bytes | None,
    over: Memory | None,
    link: Link,
    outcome: Outcome,
) -> None:
    try:
        remote.write(path, None if source is None else source.decode(), over)
    except Forbidden:
        raise
    except (Refused, NotFound):  # someone wrote there after the listing
        outcome.conflicts.append(path)
    except BadInput as error:
        outcome.held[path] = error.message
    else:
        link.agree(path, None if source is None else sha256(source))
        (outcome.deleted if source is None else outcome.written).append(path)
