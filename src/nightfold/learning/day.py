"""What the day's records add to tonight's dream."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from nightfold import settings, wiki
from nightfold.learning import rollups
from nightfold.learning.instincts.strength import is_active
from nightfold.learning.promotion import Promotion
from nightfold.learning.reading import Progress, Reader
from nightfold.learning.records import archive_checkpoints
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.state import State
from nightfold.tidy.context import Pass

if TYPE_CHECKING:
    from nightfold.insights.insight import Insight


@dataclass(frozen=True, slots=True)
class Day:
    passes: Sequence[Pass] = ()
    evidence: dict[str, str] = field(default_factory=dict)
    kept: frozenset[str] = frozenset()  # entries that the user had to say again
    notes: tuple[str, ...] = ()
    projects: frozenset[str] = frozenset()  # the keys under which the store's lessons are filed


def learn(
    state: State,
    snapshot: Snapshot,
    project: Project | None,
    now: datetime,
    transcripts: Sequence[Path] = (),
    progress: Progress | None = None,
) -> Day:
    """Read what is new, and return what follows from all that has been learned so far."""
    if snapshot.layout.name == wiki.LAYOUT:
        return _for_wiki(state, snapshot)
    reader = Reader(state, project, now)
    reader.read_transcripts(transcripts, progress)
    reader.read_records(snapshot)
    passes = [archive_checkpoints(reader.bookmarks.records), rollups.proposing(state, project)]
    projects = _projects(reader, project)
    if not settings.has_ledger():
        return Day(passes, notes=tuple(reader.problems), projects=projects)

    from nightfold.learning import instincts, lessons

    ledger = reader.door.ledger
    lessons.note_promotions(state, ledger)
    instincts.fade(ledger, now)
    known, waiting = lessons.of_store(state.store, ledger, projects, now.date())
    day = taught(known, snapshot, now.date())
    notes = (*reader.problems, *waiting)
    return replace(day, passes=[*passes, *day.passes], notes=notes, projects=projects)


def taught(known: Sequence[Insight], snapshot: Snapshot, today: date) -> Day:
    """Return what follows for a store from its lessons."""
    from nightfold.learning import instincts

    promotion = Promotion(known)
    passes = [promotion.find, instincts.keep_current([x for x in known if is_active(x, today)])]
    return Day(passes, promotion.evidence, promotion.insisted_on(snapshot))


def _for_wiki(state: State, snapshot: Snapshot) -> Day:
    """A wiki takes the team's claims, and nothing of one person's day."""
    from nightfold.wiki.index import reindexed

    if not settings.has_ledger():
        return Day([reindexed])

    from nightfold.learning import lessons, publishing
    from nightfold.ledger import open_ledger
    from nightfold.wiki.claims import Wiki
    from nightfold.wiki.witnesses import Witnesses

    ledger = open_ledger()
    lessons.note_promotions(state, ledger)
    pages = Wiki(snapshot, Witnesses(state.store.root, settings.load().hours))
    verdicts = list(map(pages.weigh, publishing.candidates(ledger)))
    notes = tuple(verdict.note for verdict in verdicts if verdict.lacks)
    return Day([publishing.proposing(verdicts)], publishing.evidence(verdicts), notes=notes)


def _projects(reader: Reader, project: Project | None) -> frozenset[str]:
    """Named transcripts count for the store, unless they are plainly another project's."""
    named = reader.bookmarks.projects
    if project is None:
        return frozenset({reader.key, *named})
    if reader.key in named:
        return frozenset({reader.key})
    return frozenset({reader.key, *(key for key in named if not os.path.isdir(key))})
