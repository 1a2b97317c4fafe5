"""A store's rollups: those that are written, and those that are due."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from nightfold.learning.rollups import folder_of, page, periods
from nightfold.learning.rollups.facts import Facts, gather
from nightfold.learning.rollups.periods import Period
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Regenerate
from nightfold.proposals.state import State

EVER = date(1971, 1, 1)


@dataclass(frozen=True)
class Shelf:
    state: State
    project: Project | None
    snapshot: Snapshot
    today: date

    def path(self, period: Period) -> str:
        return f"{folder_of(self.snapshot.layout) or 'rollups'}/{period.name}.md"

    def written(self, period: Period) -> str:
        return self.snapshot.files.get(self.path(period), b"").decode(errors="replace")

    def text(self, period: Period) -> str:
        """Return a rollup as a dream would leave it; empty if there is nothing to tell."""
        if not self._is_due(period):
            return self.written(period)
        facts = gather(self.state, self.project, period.first, self.today, keep=False)
        return self._refreshed(period, facts)

    def changes(self, *, backfill: bool) -> Iterator[Change]:
        names = (periods.named(PurePosixPath(path).stem) for path in self.snapshot.paths)
        unfinished = (period for period in names if period and self.written(period))
        due = set(filter(self._is_due, (*periods.recent(self.today), *unfinished)))
        if not (due or backfill):
            return
        since = EVER if backfill else min(period.first for period in due)
        facts = gather(self.state, self.project, since, self.today, keep=True)
        if backfill:
            due.update(filter(self._is_due, {p for d in facts.days() for p in periods.around(d)}))
        for period in sorted(due):
            if (text := self._refreshed(period, facts)) != self.written(period):
                yield self._change(period, text)

    def _is_due(self, period: Period) -> bool:
        path, snapshot = self.path(period), self.snapshot
        # Its narrative is known only as masked, and would be written back so.
        is_masked = any(exposure.path == path for exposure in snapshot.exposures)
        if period.first > self.today or is_masked or not snapshot.is_writable(path):
            return False
        return path not in snapshot.files or page.standing(self.written(period)) == "open"

    def _refreshed(self, period: Period, facts: Facts) -> str:
        facts, written = facts.of(period), self.written(period)
        if not (written or facts.days()):
            return ""
        narrative = page.narrative_of(written)
        text = page.render(period, facts, narrative, is_finished=period.last < self.today)
        if text is None:
            return written
        return text.replace("\n", "\r\n") if "\r\n" in written else text

    def _change(self, period: Period, text: str) -> Change:
        path = self.path(period)
        reason = f"{path} sums up {period.first} to {period.last}"
        reason += "." if period.last < self.today else ", so far."
        edit = Regenerate(path, self.snapshot.fingerprint(path), text)
        return Change.of("rollup", reason, [edit], safe=True)
