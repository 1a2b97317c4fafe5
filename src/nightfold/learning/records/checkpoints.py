"""Checkpoints: the brief that an agent leaves itself before its context is compacted."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

from nightfold.learning.records.prose import remarks_in
from nightfold.learning.records.record import Occasion, Record, modified, unreadable
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.changes import Change, RetireFile
from nightfold.tidy.context import Context, Pass


def read_checkpoints(store: Store, snapshot: Snapshot, seen: Mapping[str, str]) -> Iterator[Record]:
    for path in _checkpoints(snapshot):
        if seen.get(path) != (mark := snapshot.fingerprint(path)):
            try:
                yield _read(store, snapshot, path, mark)
            except OSError as error:
                yield unreadable(path, mark, error)


def archive_checkpoints(processed: Collection[str]) -> Pass:
    """Return a pass that proposes the checkpoints among the keys `processed` for the archive."""

    def find(snapshot: Snapshot, _: Context) -> Iterator[Change]:
        for path in _checkpoints(snapshot):
            if path in processed and (document := snapshot.document(path)):
                reason = f"The checkpoint {PurePosixPath(path).name} has been read for lessons."
                yield Change.of("archive", reason, [RetireFile(path, document.digest)], safe=False)

    return find


def _checkpoints(snapshot: Snapshot) -> list[str]:
    return sorted(filter(snapshot.layout.is_checkpoint, snapshot.files))


def _read(store: Store, snapshot: Snapshot, path: str, mark: str) -> Record:
    if not (document := snapshot.document(path)):
        return Record(path, mark, problem=f"The checkpoint {path} is not UTF-8 text.")
    # It is named for its conversation, so it and the transcript make one sighting.
    occasion = Occasion("checkpoint", PurePosixPath(path).stem, modified(store.root / path))
    return Record(path, mark, list(remarks_in(document, occasion)))
