"""Why an entry is there."""

from __future__ import annotations

from dataclasses import dataclass

from nightfold.errors import BadInput
from nightfold.memory.entries import Entry, Kind
from nightfold.memory.git.plumbing import Commit
from nightfold.memory.store import Store
from nightfold.memory.time.dating import Dating, Day, FirstSeen
from nightfold.proposals.chronicle import Step, read_chronicle
from nightfold.proposals.journal import recovered


@dataclass(frozen=True, slots=True)
class Story:
    entry: Entry
    written: Day | None
    first_seen: FirstSeen | None
    steps: list[Step]
    first_commit: Commit | None  # the oldest that holds some of it


def entry_at(store: Store, path: str, line: int) -> Entry:
    """Return the entry that covers a line of one of the store's files."""
    recovered(store)
    document = store.snapshot().document(path)
    if document is None:
        message = f"{path} is no readable file of {store.path}."
        raise BadInput(message, hint="Give the path as `nightfold check` prints it.")
    for block in document.blocks:
        if block.start < line <= block.end and (
            block in document.entries or block.kind is Kind.LEAD
        ):
            return block
    raise BadInput(f"There is no entry at {path}:{line}.", hint="Name a line of its text.")


def why(store: Store, entry: Entry) -> Story:
    chronicle, snapshot = read_chronicle(recovered(store)), store.snapshot()
    first_seen = chronicle.first_seen()
    document = snapshot.document(entry.path)
    same = next((b for b in document.blocks if b.start == entry.start), None) if document else None
    dating = Dating(first_seen, store.root)
    return Story(
        entry,
        written=dating.day(snapshot, same) if same else None,
        first_seen=first_seen.get(entry.content_id),
        steps=chronicle.story(entry.content_id)[0],
        first_commit=dating.first_commit(snapshot, same) if same else None,
    )
