"""The day's records besides transcripts: checkpoints, hand-offs, logs and daily notes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from nightfold.learning.records.checkpoints import archive_checkpoints, read_checkpoints
from nightfold.learning.records.echoes import Echoes
from nightfold.learning.records.notes import read_notes
from nightfold.learning.records.observations import read_observations
from nightfold.learning.records.record import Record, Remark
from nightfold.learning.records.subagents import read_handoffs, read_subagent_log
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store

__all__ = ["Record", "Remark", "archive_checkpoints", "read_records"]

_READERS = (read_checkpoints, read_handoffs, read_subagent_log, read_observations, read_notes)


def read_records(store: Store, snapshot: Snapshot, seen: Mapping[str, str]) -> Iterator[Record]:
    """Yield each record whose mark is not `seen[key]`. A remark read again has the same id."""
    echoes = Echoes(snapshot)
    for read in _READERS:
        for record in read(store, snapshot, seen):
            fresh = {remark.id: remark for remark in record.remarks if remark not in echoes}
            yield replace(record, remarks=list(fresh.values()))
