"""What a pass may know besides the snapshot."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dating import Dating
from nightfold.proposals.changes import Change, Finding


@dataclass(frozen=True, slots=True)
class Context:
    today: date
    project: Project | None = None
    kept: frozenset[str] = frozenset()  # the `content_id` of each entry that has to stay loaded
    may_move: bool = True  # False once another tool has kept reverting the moves
    dating: Dating = field(default_factory=Dating)
    # The project's instruction files and other agents' stores, by a name that a person can find.
    neighbours: Mapping[str, Snapshot] = field(default_factory=dict)
    records: Mapping[str, str] = field(default_factory=dict)  # other citable text, by source

    def evidence(self, source: str) -> str | None:
        """Return all that is known of something outside the store that a change may cite."""
        of_project = self.project.evidence(source) if self.project else None
        known = (self.records.get(source), self.dating.evidence(source), of_project)
        return "\n".join(filter(None, known)) or None


Pass = Callable[[Snapshot, Context], Iterable[Change | Finding]]
