"""Send what is new in the day's records through the door. Cursors move over what is stored."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from nightfold import transcripts
from nightfold.learning.instincts import fixes, signal_of
from nightfold.learning.picking import lessons_in
from nightfold.learning.records import read_records
from nightfold.memory.entries import fingerprint
from nightfold.memory.project import Project
from nightfold.memory.secrets import REDACTED, mask
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.state import State, load, save
from nightfold.transcripts.turns import Turn

if TYPE_CHECKING:
    from nightfold.insights.reconcile import Door

ME = "me"  # the owner of what is learned for a team of one

Progress = Callable[[int, int], None]


class Bookmarks(msgspec.Struct):
    cursors: dict[str, transcripts.Cursor] = {}
    records: dict[str, str] = {}
    # Where the transcripts that the user named for this store were made.
    projects: set[str] = set()


class Reader:
    def __init__(self, state: State, project: Project | None, now: datetime) -> None:
        self._state = state
        self._path = state.folder / "bookmarks.msgpack"
        self._now = now
        self._project = project
        self.key = project.key if project else str(state.store.path)
        self.bookmarks = load(self._path, Bookmarks) if self._path.exists() else Bookmarks()
        self.problems: list[str] = []

    def read_transcripts(self, named: Sequence[Path], progress: Progress | None) -> None:
        """Read those that are named, or else the project's own."""
        found = transcripts.find(self._project.root) if self._project and not named else []
        paths, cursors = [*found, *transcripts.expand(named)], self.bookmarks.cursors
        if named and not paths:
            self.problems.append(f"There is no transcript in {', '.join(map(str, named))}.")
        known = dict(cursors)
        try:
            for batch in transcripts.read_new(paths, known, progress=progress):
                self._hear(batch.turns, is_named=bool(named))
                cursors[batch.key] = batch.cursor
                self.problems += filter(None, [batch.problem])
        finally:
            if cursors != known:
                save(self._path, self.bookmarks)

    def read_records(self, snapshot: Snapshot) -> None:
        seen = dict(self.bookmarks.records)
        for record in read_records(self._state.store, snapshot, seen):
            for remark in record.remarks:
                self._learn(remark.id, remark, remark, "agent", self.key, remark.source)
            self._hear(record.turns, is_named=False)
            self.bookmarks.records[record.key] = record.mark
            self.problems += filter(None, [record.problem])
        if self.bookmarks.records != seen:
            save(self._path, self.bookmarks)

    @cached_property
    def door(self) -> Door:
        from nightfold.insights.reconcile import Door

        return Door.open()

    def _hear(self, turns: Iterable[Turn], *, is_named: bool) -> None:
        by_project: dict[str, list[Turn]] = {}
        for turn in turns:
            key = self._key_of(turn.project) if is_named else self.key
            by_project.setdefault(key, []).append(turn)
        for key, some in by_project.items():
            self.bookmarks.projects.add(key)
            for turn in (turn for turn in some if turn.speaker == "person"):
                for pick in lessons_in(mask(turn.text)):
                    self._learn(turn.id, pick, turn, "person", key, turn.agent)
            for fix in fixes(some):
                signal, provenance = signal_of(fix, key)
                self.door.reconcile(signal, provenance=provenance, now=self._now)

    def _learn(
        self, origin: str, said: Any, where: Any, speaker: str, key: str, source: str
    ) -> None:
        from nightfold.insights.signals import Provenance

        if REDACTED in said.statement:
            return  # its point was the secret
        signal = {
            "signal_id": fingerprint(origin, said.statement, key),
            "source": source,
            "actor": ME,
            "scope": "project",
            "project": key,
            "created_at": where.at.isoformat(),
            "raw_context": {"kind": "lesson", "title": said.statement, "score": said.score},
        }
        provenance = Provenance(speaker, where.conversation, mask(said.quote))
        self.door.reconcile(signal, provenance=provenance, now=self._now)

    def _key_of(self, folder: str) -> str:
        """A named transcript may come from another project, whose lessons stay its own."""
        if not folder or (self._project and Path(folder).is_relative_to(self._project.root)):
            return self.key
        return _project_at(folder)


@cache
def _project_at(folder: str) -> str:
    return Project(Path(folder), None).key if os.path.isdir(folder) else folder
