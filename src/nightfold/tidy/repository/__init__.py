"""Check memory against the project's repository. Only what git can show is raised."""

from __future__ import annotations

from collections.abc import Iterator

from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Finding
from nightfold.tidy.context import Context
from nightfold.tidy.repository import claims, commands, paths


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    project = context.project
    if project and project.repository.is_present:
        yield from paths.find(snapshot, context)
        yield from commands.find(snapshot, project)
        yield from claims.find(snapshot, project)
