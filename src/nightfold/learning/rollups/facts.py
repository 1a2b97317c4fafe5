"""What the records say happened, day by day. Nothing that a rollup itself caused is among it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from nightfold import settings
from nightfold.errors import BadInput
from nightfold.insights.signals import moment
from nightfold.learning.records.subagents import FAILURES, SUCCESSES, runs
from nightfold.learning.rollups import folder_of
from nightfold.learning.rollups.periods import Period
from nightfold.learning.rollups.spending import Spent, spending
from nightfold.learning.rollups.tasks import Task, tasks_of
from nightfold.memory import git
from nightfold.memory.git import plumbing
from nightfold.memory.git.plumbing import Commit
from nightfold.memory.project import Project
from nightfold.memory.store import Store
from nightfold.proposals.state import State

_DEEDS = {"adopt": "Changes adopted", "undo": "Changes undone"}


class Deed(NamedTuple):
    """One thing that happened to memory. It has no text: a rollup is adopted without review."""

    day: date
    what: str
    kind: str


class Outcome(NamedTuple):
    day: date
    subagent: str
    model: str  # empty if the records leave a doubt
    result: str


class Facts(NamedTuple):
    commits: list[Commit]
    tasks: list[Task]
    deeds: list[Deed]
    spending: list[Spent]
    outcomes: list[Outcome]

    def of(self, period: Period) -> Facts:
        return Facts(
            [commit for commit in self.commits if period.holds(commit.written.date())],
            [task for task in self.tasks if period.holds(task.day)],
            [deed for deed in self.deeds if period.holds(deed.day)],
            [spent for spent in self.spending if period.holds(spent.day)],
            [outcome for outcome in self.outcomes if period.holds(outcome.day)],
        )

    def days(self) -> set[date]:
        days = {commit.written.date() for commit in self.commits}
        days.update(task.day for task in self.tasks)
        days.update(deed.day for deed in self.deeds)
        days.update(spent.day for spent in self.spending)
        return days | {outcome.day for outcome in self.outcomes}


def gather(state: State, project: Project | None, since: date, today: date, *, keep: bool) -> Facts:
    """Return at least all that happened from `since` on. `keep` is as for `spending`."""
    # A day early, to cover every time zone.
    start = datetime.combine(since - timedelta(1), time.min, UTC)
    spent = spending(state, project, today, keep=keep)
    key = state.store.project_key(project)
    # Today's would include the adoption of this very dream, and make its rollups stale at once.
    deeds = [deed for deed in (*_adoptions(state), *_insights(key, start)) if deed.day < today]
    try:
        tasks = list(tasks_of(project.root)) if project else []
        outcomes = list(_outcomes(state.store, spent))
    except OSError as error:
        message = f"Cannot read {error.filename} for a rollup: {error.strerror}."
        raise BadInput(message, hint="Check its permissions.") from error
    commits = _commits(state.store, project, start) if project else []
    return Facts(commits, tasks, deeds, spent, outcomes)


def _commits(store: Store, project: Project, start: datetime) -> list[Commit]:
    if not project.repository.is_present:
        return []
    options = ("--no-merges", f"--since={start:%Y-%m-%dT%H:%M:%SZ}", "HEAD")
    commits = plumbing.log(project.root, *options)
    if project.store_prefix is None:
        return commits
    # A commit of rollups, with or without the rest of an adoption, is no news for the next one.
    rollups = f"{folder_of(store.layout) or 'rollups'}/"
    memory = git.prefix_of(store.root) + ("" if project.store_prefix else rollups)
    touching = plumbing.log(store.root, "--raw", "--full-diff", *options, paths=[rollups])
    ours = {c.sha for c in touching if all(touch.path.startswith(memory) for touch in c.touches)}
    return [commit for commit in commits if commit.sha not in ours]


def _adoptions(state: State) -> Iterator[Deed]:
    """Read from the history's tallies, since only the last few adoptions are kept whole."""
    for event in state.history():
        counts = re.findall(r"(\d+) ([a-z]+)(?=[,)])", event.summary)
        for count, kind in counts if event.kind in _DEEDS else ():
            if kind != "rollup":
                yield from [Deed(event.when.date(), _DEEDS[event.kind], kind)] * int(count)


def _insights(project: str, start: datetime) -> Iterator[Deed]:
    if not settings.has_ledger():
        return
    from sqlalchemy import or_, select

    from nightfold.ledger import open_ledger, tables

    ledger, column = open_ledger(), tables.insights.c
    query = select(column.kind, column.created_at, column.promoted_at).where(
        column.team == ledger.team,
        column.project == project,
        or_(column.created_at >= start, column.promoted_at >= start),
    )
    with ledger.reading() as connection:
        for kind, created, promoted in connection.execute(query).all():
            yield Deed(created.astimezone().date(), "Insights noticed", kind)
            if promoted:
                yield Deed(promoted.astimezone().date(), "Insights promoted", kind)


def _outcomes(store: Store, spent: list[Spent]) -> Iterator[Outcome]:
    """The log seldom names the model. The day's transcripts do, if the subagent used only one."""
    models = defaultdict(list)
    for row in spent:
        models[row.day, row.subagent].append(row.model)
    for run in runs(store):
        if at := moment(run.ts):
            day, status = at.astimezone().date(), (run.status or "").casefold()
            used = models[day, run.agent_type]
            result = (
                "succeeded" if status in SUCCESSES else "failed" if status in FAILURES else "other"
            )
            yield Outcome(
                day, run.agent_type, run.model or (used[0] if len(used) == 1 else ""), result
            )
