"""Promote the team's lessons to its wiki: one claim, one branch, one pull request."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePath

from sqlalchemy import select

from nightfold.errors import NightfoldError, Refused, Unavailable
from nightfold.fence import WIKI, Caller
from nightfold.insights.insight import OPEN, amend, one
from nightfold.insights.reconcile import Door
from nightfold.learning import publishing
from nightfold.ledger import tables
from nightfold.memory.secrets import mask
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.planning import propose
from nightfold.proposals.draft import draft
from nightfold.team import access
from nightfold.team.clone import Worktree, worktree
from nightfold.tidy.context import Context
from nightfold.wiki import INDEX
from nightfold.wiki.check import faults
from nightfold.wiki.claims import Verdict, Wiki
from nightfold.wiki.folder import wiki_at
from nightfold.wiki.pages import inert
from nightfold.wiki.witnesses import Witnesses


@dataclass(slots=True)
class Promoted:
    pages: list[str] = field(default_factory=list)  # from the top of the repository
    left: list[str] = field(default_factory=list)  # what stayed an insight, and why
    branch: str | None = None  # this and `url` are the last claim's
    url: str | None = None


def promote(door: Door, caller: Caller, *, now: datetime) -> Promoted:
    """Open a pull request for each claim that has earned one. Any failure is told in `left`."""
    promoted, team = Promoted(), tables.teams.c
    with door.ledger.reading() as connection:
        clone = connection.scalar(select(team.wiki).where(team.team == door.ledger.team))
    if not (clone and publishing.candidates(door.ledger)):
        return promoted
    try:
        with worktree(Path(clone)) as tree:
            _Promoter(door, caller, tree, now, promoted).run()
    except (NightfoldError, OSError) as error:
        promoted.left.append(mask(f"The wiki has to wait for another dream: {error}"))
    return promoted


@dataclass(frozen=True)
class _Promoter:
    door: Door
    caller: Caller
    tree: Worktree
    now: datetime
    promoted: Promoted

    @property
    def _store(self) -> Store:
        return wiki_at(self.tree.root / WIKI)

    def run(self) -> None:
        self._permit(INDEX)  # before reading, too: the folder may be a link to anywhere
        self._store.root.mkdir(parents=True, exist_ok=True)
        snapshot = self._store.snapshot()
        wiki = Wiki(snapshot, Witnesses(self._store.root, self.door.hours))
        # Read anew, since the seat that held the clone before may have promoted some.
        for verdict in list(map(wiki.weigh, publishing.candidates(self.door.ledger))):
            if verdict.lacks:
                self.promoted.left.append(verdict.note)
                continue
            try:
                self._promote(verdict, snapshot)
            except Refused as error:
                self.promoted.left.append(f"Insight {verdict.candidate.lesson.id}: {error}")

    def _promote(self, verdict: Verdict, snapshot: Snapshot) -> None:
        lesson_id = verdict.candidate.lesson.id
        if verdict.change:
            branch = f"nightfold/claim-{lesson_id}"
            is_ours = not self.tree.is_pushed(branch) and self._push(verdict, snapshot, branch)
            self.promoted.branch = branch
            try:
                self.promoted.url = self._request(verdict, branch, is_new=is_ours)
            except Unavailable as error:  # the insight stays open, so the next dream asks again
                self.promoted.url = None
                self.promoted.left.append(f"{branch} is pushed, but {error}")
                return
            if (page := _in_repository(verdict.path)) not in self.promoted.pages:
                self.promoted.pages.append(page)
        with self.door.ledger.writing() as connection:
            if (lesson := one(connection, self.door.ledger, lesson_id)).status in OPEN:
                amend(connection, [lesson.id], self.now, status="promoted", promoted_at=self.now)

    def _push(self, verdict: Verdict, snapshot: Snapshot, branch: str) -> bool:
        self.tree.start_over()
        root, files = self._store.root, self._files(verdict)
        known = {(fault.path, fault.message) for fault in faults(snapshot, root)}
        for path, content in files.items():
            self._permit(path)
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)
        # What was wrong on main already is not this claim's to mend.
        for path, line, message in faults(self._store.snapshot(), root):
            if (path, message) not in known:
                raise Refused(f"{path}:{line}: {message}", hint="Reword the insight.")
        paths = [_in_repository(path) for path in files]
        self.tree.commit(paths, "\n\n".join(_described(verdict)), self.caller.seat, self.now)
        return self.tree.push(branch)

    def _files(self, verdict: Verdict) -> dict[str, bytes]:
        """The archive stays behind: a struck claim is still on its page."""
        self._permit(verdict.path)
        self._store.root.mkdir(parents=True, exist_ok=True)
        before, today = self._store.snapshot(), self.now.date()
        context = Context(today, records=publishing.evidence([verdict]))
        proposal = propose(before, context, self.now, passes=[publishing.proposing([verdict])])
        if proposal.withheld or verdict.change not in proposal.changes:
            reason = next((x.reason for x in proposal.withheld), "The gate withheld it.")
            raise Refused(reason, hint="Run `nightfold dream docs/wiki` to see more.")
        after = draft(before, proposal.changes, today).snapshot
        paths = [path for path in after.changed_paths(before) if path in after.paths]
        if leaking := {exposure.path for exposure in before.exposures}.intersection(paths):
            raise Refused(f"{min(leaking)} holds a secret.", hint="Take it off the page first.")
        return {path: after.files[path] for path in paths}

    def _request(self, verdict: Verdict, branch: str, *, is_new: bool) -> str | None:
        """A branch that was there already may be from a dream that failed to open one."""
        known = None if is_new else self.tree.request_of(branch)
        return known or self.tree.open_request(branch, *_described(verdict))

    def _permit(self, path: str) -> None:
        ledger, root, target = self.door.ledger, self.tree.root, _in_repository(path)
        access.permit(ledger, self.caller, "write-file", target, root=str(root))
        # The fence holds only a dream, but no seat may write on the server through a link.
        if (root / target).resolve() != root / target:
            access.refuse(ledger, self.caller, "write-file", target, f"{target} is a link.")


def _in_repository(path: str) -> str:
    return PurePath(WIKI, path).as_posix()


def _described(verdict: Verdict) -> tuple[str, str]:
    """Return a subject and a body. A quote mentions nobody, since a dream wakes no one."""
    lesson, is_correction = (
        verdict.candidate.lesson,
        bool(verdict.change and verdict.change.entries),
    )
    subject = f"{'Correct' if is_correction else 'Add'} a claim in {verdict.path}"
    seen = (f"- {inert(c.source)}: {inert(c.quote[:300])}" for c in verdict.candidate.citations)
    body = f"{inert(lesson.title)}\n\nFalsify: {inert(lesson.falsifier)}\n\n" + "\n".join(seen)
    return subject, body.replace("@", "@\u200b")
