"""The harness's log of tool calls, from which instincts are learned."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta

import msgspec

from nightfold.insights.signals import moment
from nightfold.learning.records.record import (
    Record,
    mark_of,
    rows,
    unreadable,
    unrecognised,
)
from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import mask
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.transcripts.turns import Turn

LOG = ".cache/instincts/observations.jsonl"
PAUSE = timedelta(hours=2)  # ends a conversation, where the log names none


class _Observation(msgspec.Struct, frozen=True):
    ts: str
    tool: str
    cmd: str | None = None
    exit: int | str | None = None
    err: str | None = None
    session_id: str | None = None

    @property
    def error(self) -> str | None:
        if self.exit in (0, "0"):
            return None  # what it wrote to stderr was a warning
        if self.exit in (None, ""):
            return self.err or None
        return self.err or f"Exit code {self.exit}"


def read_observations(
    store: Store, snapshot: Snapshot, seen: Mapping[str, str]
) -> Iterator[Record]:
    """The log is cut at its head now and then, so the mark names the last call, not an offset."""
    was, _, last = seen.get(LOG, "").partition("@")
    if LOG not in snapshot.others or not (mark := mark_of(store.root / LOG)) or mark == was:
        return
    try:
        observations = list(rows(store.root / LOG, _Observation))
    except OSError as error:
        yield unreadable(LOG, mark, error)
        return
    if not observations and not mark.startswith("0-"):
        yield unrecognised(LOG, mark)
        return
    turns = list(_turns(observations))
    start = next((number + 1 for number, turn in enumerate(turns) if turn.id == last), 0)
    # Whole conversations, since the failure may have been read last night and its fix not.
    touched = {turn.conversation for turn in turns[start:]}
    new = [turn for turn in turns if turn.conversation in touched]
    yield Record(LOG, f"{mark}@{turns[-1].id if turns else ''}", turns=new)


def _turns(observations: Iterable[_Observation]) -> Iterator[Turn]:
    sitting = ""
    previous: datetime | None = None
    for seen in observations:
        if not (at := moment(seen.ts)):
            continue
        if previous is None or at - previous > PAUSE:
            sitting = f"observations-{seen.ts}"
        previous = at
        if seen.cmd:
            identity = fingerprint(seen.ts, seen.cmd, str(seen.exit))
            conversation, error = seen.session_id or sitting, seen.error and mask(seen.error)
            yield Turn(
                identity, "tool", mask(seen.cmd), at, conversation, "", "observations", error
            )
