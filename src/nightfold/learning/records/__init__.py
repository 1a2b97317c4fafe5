"""The day's records besides transcripts: checkpoints, hand-offs, logs and daily notes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from nightfold.learning.records.checkpoints import archive_checkpoints, read_checkpoints
from nightfold.learning.records.echoes import Echoes
from nightfold.learning.records.notes import read_notes
from nightfold.learning.records.observations import read_observations
from nightfold.learning.records.record import Record, Remark
from nightfold.learning.records.subagents import read_handoffs, read_subagent_log
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.transcripts.turns import Turn

__all__ = ["Record", "Remark", "archive_checkpoints", "read_records"]

Said = TypeVar("Said", Remark, Turn)

_READERS = (read_checkpoints, read_handoffs, read_subagent_log, read_observations, read_notes)


def read_records(
    store: Store,
    snapshot: Snapshot,
    seen: Mapping[str, str],
    origins: Mapping[str, str] | None = None,
) -> Iterator[Record]:
    """Yield each record whose mark is not `seen[key]`. A remark read again has the same id.

    Records know a conversation by its session id. `origins` gives the transcripts' name for it.
    """
    echoes, origins = Echoes(snapshot), origins or {}
    for read in _READERS:
        for record in read(store, snapshot, seen):
            fresh = {remark.id: remark for remark in record.remarks if remark not in echoes}
            remarks = [_joined(remark, origins) for remark in fresh.values()]
            turns = [_joined(turn, origins) for turn in record.turns]
            yield replace(record, remarks=remarks, turns=turns)


def _joined(said: Said, origins: Mapping[str, str]) -> Said:
    return replace(said, conversation=origins.get(said.conversation, said.conversation))
