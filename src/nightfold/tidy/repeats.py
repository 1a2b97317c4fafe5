"""Merge exact repeats. Under another heading, in a log or in a procedure, a repeat is right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.genre import Genre, explains, genres
from nightfold.memory.wording.rules import force
from nightfold.proposals.changes import Change, Retire, counted
from nightfold.tidy.context import Context

SHORTEST_PARAGRAPH = 20  # characters; anything shorter is a connective, such as "or"


def find(snapshot: Snapshot, context: Context) -> Iterator[Change]:
    for document in snapshot.documents():
        entries, path = document.entries, document.path
        if len({entry.key for entry in entries}) == len(entries):
            continue
        if snapshot.is_writable(path) and not snapshot.layout.is_log(path):
            for survivor, *repeats in _copies(document):
                # The first copy is the likeliest to load, but a pin on another must not be lost.
                if all(force(snapshot, r) <= force(snapshot, survivor) for r in repeats):
                    yield _merge(document, survivor, repeats)


def _copies(document: Document) -> Iterator[list[Entry]]:
    groups: defaultdict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for parents, run in groupby(document.entries, attrgetter("parents")):
        place = tuple(parent.key for parent in parents)
        for entry in run:
            groups[place, entry.key].append(entry)
    repeated = [group for group in groups.values() if len(group) > 1]
    pairs = pairwise(document.entries if repeated else ())
    bound = {entry for pair in pairs if explains(*pair[::-1]) for entry in pair}
    for group in repeated:
        copies = [e for e in group if e not in bound and _stands_alone(e, genres(document)[e])]
        if len(copies) > 1:
            yield copies


def _stands_alone(entry: Entry, genre: Genre) -> bool:
    """Whether the entry means the same without its neighbours, and records no event."""
    if genre <= Genre.HISTORY or genre is Genre.HELD:
        return False
    if entry.kind is Kind.PARAGRAPH:
        return len(entry.key) >= SHORTEST_PARAGRAPH and not entry.key.endswith((":", "："))
    is_step = entry.key[0].isdigit()
    return entry.kind is Kind.ROW or (entry.kind is Kind.ITEM and not is_step)


def _merge(document: Document, survivor: Entry, repeats: Sequence[Entry]) -> Change:
    first = document.address(survivor)
    return Change.of(
        "merge",
        f"The same entry stands {counted(len(repeats) + 1, 'time')} under one heading.",
        [Retire(document.address(repeat), first) for repeat in repeats],
        safe=True,
        entries=map(document.address, [survivor, *repeats]),
    )
