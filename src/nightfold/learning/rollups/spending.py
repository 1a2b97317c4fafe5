"""Tokens by day. Agents delete transcripts after a month, so a quarter needs its own tally."""

from __future__ import annotations

import os
from collections import defaultdict
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from nightfold import transcripts
from nightfold.memory.project import Project
from nightfold.proposals.state import State, load, save


class Spent(NamedTuple):
    day: date
    model: str
    subagent: str  # empty for the main agent
    read: int
    written: int


class _Tally(msgspec.Struct, frozen=True):
    settled: date = date.min  # the days before it are counted for good
    rows: list[Spent] = []


def spending(state: State, project: Project | None, today: date, *, keep: bool) -> list[Spent]:
    """With `keep`, which needs the store's lock, the tally is saved for the next time."""
    path = state.folder / "spending.msgpack"
    tally = load(path, _Tally) if path.exists() else _Tally()
    found = transcripts.find(project.root) if project else []
    rows = [row for row in tally.rows if row.day < tally.settled]
    rows += _counted([p for p in found if _may_reach(p, tally.settled)], tally.settled)
    if keep and rows:
        save(path, _Tally(max(tally.settled, today - timedelta(1)), rows))
    return rows


def _may_reach(transcript: Path, day: date) -> bool:
    """A database's own time says nothing: it grows in a file beside it."""
    with suppress(OSError):
        if transcript.suffix == ".jsonl":
            return date.fromtimestamp(os.path.getmtime(transcript)) >= day
    return True


def _counted(paths: list[Path], since: date) -> list[Spent]:
    sums: defaultdict[tuple[date, str, str], list[int]] = defaultdict(lambda: [0, 0])
    for reply in transcripts.usage(paths):
        if (day := reply.at.astimezone().date()) >= since:
            total = sums[day, reply.model or "unknown model", reply.subagent]
            total[0] += reply.input_tokens
            total[1] += reply.output_tokens
    return [Spent(*key, read, written) for key, (read, written) in sorted(sums.items())]
