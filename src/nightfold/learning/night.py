"""All that a dream has read before it proposes anything."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from nightfold.learning.day import Day
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.state import State


@dataclass(frozen=True, slots=True)
class Night:
    state: State  # locked
    snapshot: Snapshot
    project: Project | None
    now: datetime
    day: Day
    transcripts: Sequence[Path] = ()  # those that the user named

    @property
    def project_key(self) -> str:
        return self.state.store.project_key(self.project)
