"""What a pass may know besides the snapshot."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Finding


@dataclass(frozen=True, slots=True)
class Context:
    today: date
    project: Project | None = None
    kept: frozenset[str] = frozenset()  # the `content_id` of each entry that has to stay loaded


Pass = Callable[[Snapshot, Context], Iterable[Change | Finding]]
