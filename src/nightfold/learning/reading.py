"""Send what is new in the day's records through the door. Cursors move over what is stored."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from nightfold import transcripts
from nightfold.insights.signals import ME, Provenance, Signal, read_signal
from nightfold.learning.instincts import fixes, signal_of
from nightfold.learning.picking import lessons_in
from nightfold.learning.records import read_records
from nightfold.learning.records.echoes import Echoes
from nightfold.learning.records.notes import read_notes
from nightfold.learning.records.record import Remark
from nightfold.memory.entries import fingerprint
from nightfold.memory.project import Project
from nightfold.memory.secrets import REDACTED, mask
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.state import State, load, save
from nightfold.transcripts.turns import Turn

if TYPE_CHECKING:
    from nightfold.insights.reconcile import Door
    from nightfold.learning.rewording import Heard

_AT_ONCE = 200  # signals in a transaction, for which other writers wait

Told = tuple[Signal, Provenance]
Progress = Callable[[int, int], None]


class Bookmarks(msgspec.Struct):
    cursors: dict[str, transcripts.Cursor] = {}
    records: dict[str, str] = {}
    # Where the transcripts that the user named for this store were made.
    projects: set[str] = set()


class Listener:
    """Sends the lessons in what was said through a door, by default that of the settings."""

    def __init__(self, now: datetime, door: Door | None = None) -> None:
        self._now, self._door = now, door
        self._heard: dict[str, Heard] = {}

    def hear(self, turns: Sequence[Turn], key: str) -> None:
        """File what the turns teach under the project `key`."""
        self._send(self._said_in(turns, key))

    def read_notes(self, snapshot: Snapshot, key: str) -> None:
        """File what a store's daily notes teach. Of its records, only they need no folder."""
        echoes = Echoes(snapshot)
        remarks = (x for record in read_notes(None, snapshot, {}) for x in record.remarks)
        self._send(self._lessons((x for x in remarks if x not in echoes), "agent", key))

    @cached_property
    def door(self) -> Door:
        from nightfold.insights.reconcile import Door

        return self._door or Door.open()

    def _send(self, told: Iterable[Told]) -> None:
        waiting = list(told)
        for start in range(0, len(waiting), _AT_ONCE):
            signals, provenances = zip(*waiting[start : start + _AT_ONCE], strict=True)
            self.door.reconcile_all(signals, provenances=provenances, now=self._now)

    def _said_in(self, turns: Sequence[Turn], key: str) -> Iterator[Told]:
        yield from self._lessons(_typed_remarks(turns), "person", key)
        for fix in fixes(turns):
            fields, provenance = signal_of(fix, key)
            yield read_signal(fields, self._now), provenance

    def _lessons(self, remarks: Iterable[Remark], speaker: str, key: str) -> Iterator[Told]:
        for remark in remarks:
            if REDACTED in remark.statement:
                continue  # its point was the secret
            title = self._heard_in(key).first_wording(remark.statement)
            fields = {
                "signal_id": fingerprint(remark.id, remark.statement, key),
                "source": remark.source,
                "actor": ME,
                "scope": "project",
                "project": key,
                "created_at": remark.at.isoformat(),
                "raw_context": {"kind": "lesson", "title": title, "score": remark.score},
            }
            provenance = Provenance(speaker, remark.conversation, mask(remark.quote))
            yield read_signal(fields, self._now), provenance

    def _heard_in(self, key: str) -> Heard:
        from nightfold.learning.lessons import statements
        from nightfold.learning.rewording import Heard

        if key not in self._heard:
            self._heard[key] = Heard(statements(self.door.ledger, key))
        return self._heard[key]


class Reader(Listener):
    def __init__(self, state: State, project: Project | None, now: datetime) -> None:
        super().__init__(now)
        self._state = state
        self._path = state.folder / "bookmarks.msgpack"
        self._project = project
        self.key = state.store.project_key(project)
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
                self._send(self._in_turns(batch.turns, is_named=bool(named)))
                cursors[batch.key] = batch.cursor
                self.problems += filter(None, [batch.problem])
        finally:
            if cursors != known:
                save(self._path, self.bookmarks)

    def read_records(self, snapshot: Snapshot) -> None:
        seen = dict(self.bookmarks.records)
        # A checkpoint and the transcript of its session are one conversation.
        origins = {a: c.conversation for c in self.bookmarks.cursors.values() for a in c.aliases}
        for record in read_records(self._state.store, snapshot, seen, origins):
            self._send(self._lessons(record.remarks, "agent", self.key))
            self._send(self._in_turns(record.turns, is_named=False))
            self.bookmarks.records[record.key] = record.mark
            self.problems += filter(None, [record.problem])
        if self.bookmarks.records != seen:
            save(self._path, self.bookmarks)

    def _in_turns(self, turns: Iterable[Turn], *, is_named: bool) -> Iterator[Told]:
        by_project: dict[str, list[Turn]] = {}
        for turn in turns:
            key = self._key_of(turn.project) if is_named else self.key
            by_project.setdefault(key, []).append(turn)
        for key, some in by_project.items():
            self.bookmarks.projects.add(key)
            yield from self._said_in(some, key)

    def _key_of(self, folder: str) -> str:
        """A named transcript may come from another project, whose lessons stay its own."""
        if not folder or (self._project and Path(folder).is_relative_to(self._project.root)):
            return self.key
        return _project_at(folder)


def _typed_remarks(turns: Iterable[Turn]) -> Iterator[Remark]:
    for turn in turns:
        for pick in lessons_in(mask(turn.text)) if turn.speaker == "person" else ():
            said = pick.statement, pick.quote, pick.score
            yield Remark(turn.id, *said, turn.at, turn.agent, turn.conversation)


@cache
def _project_at(folder: str) -> str:
    return Project(Path(folder), None).key if os.path.isdir(folder) else folder
