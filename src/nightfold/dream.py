"""One night: read a snapshot, work out what should change, and leave a proposal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace as amended

from nightfold import settings
from nightfold.learning.day import Day, learn
from nightfold.learning.night import Night
from nightfold.learning.reading import Progress
from nightfold.memory.store import Store
from nightfold.memory.time.dating import FirstSeen
from nightfold.planning import Dream, context_of, passes_for, propose
from nightfold.proposals import guard
from nightfold.proposals.chronicle import chronicling
from nightfold.proposals.curation import Curation
from nightfold.proposals.journal import working_on
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Event
from nightfold.proposals.review import put_forward
from nightfold.proposals.wishes import Wishes
from nightfold.schedule.due import expiry
from nightfold.tidy.context import Pass


class Curator(Protocol):
    def curate(self, night: Night, keyless: Callable[[], Proposal]) -> Curation: ...

    def file(self, night: Night, proposal: Proposal) -> None:
        """Keep the records with the proposal. Only now does anything count as judged."""


def dream(
    store: Store,
    *,
    repo: Path | None = None,
    transcripts: Sequence[Path] = (),
    replace_pending: bool = False,
    curator: Curator | None = None,
    passes: Sequence[Pass] | None = None,
    evidence: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    now: datetime | None = None,
) -> Dream:
    """Make a proposal for the store, which is only read. A pending proposal is kept.

    Given `passes`, and the `evidence` that they cite, it runs those alone.
    """
    now = now or datetime.now().astimezone()
    with working_on(store) as state, state.dreaming(now):
        night = Night(state, store.snapshot(), store.project(repo), now, Day(), transcripts)
        if passes is None:
            night = _learned(night, progress)  # even while a proposal waits: transcripts expire
        else:
            night = replace(night, day=Day(passes, dict(evidence or {})))

        last = state.proposal()
        if last and _still_waits(last, now) and not replace_pending:
            last = amended(last, notes=(*last.notes, *night.day.notes))
            return Dream(last, state.snapshot(last), state.proposal_folder(last.id), True)

        with chronicling(state) as chronicle:
            chronicle.look(night.snapshot, now)
        seen = chronicle.first_seen()
        curation = curator.curate(night, partial(_proposed, night, seen)) if curator else Curation()
        if curation.has_signalled:
            night = _learned(night)
        proposal = _proposed(night, seen, curation.after(last, night.snapshot))
        proposal = put_forward(state, proposal, night.snapshot)
        if curator:
            curator.file(night, proposal)
        if proposal.failure:
            state.record(Event(now, "failed", proposal.id, proposal.failure))
        guard.take_record(state, night.snapshot, now)
        return Dream(proposal, night.snapshot, state.proposal_folder(proposal.id))


@contextmanager
def looking(
    store: Store, *, repo: Path | None = None, transcripts: Sequence[Path] = ()
) -> Iterator[tuple[Night, Proposal]]:
    """Yield what a curator would start from tonight, and put no proposal forward."""
    with working_on(store) as state:
        now = datetime.now().astimezone()
        night = _learned(
            Night(state, store.snapshot(), store.project(repo), now, Day(), transcripts)
        )
        yield night, _proposed(night, {})


def _still_waits(proposal: Proposal, now: datetime) -> bool:
    """What unattended adoption left over holds nothing back, nor does a proposal gone stale."""
    is_untouched = proposal.status == "pending" and not proposal.adopted
    return is_untouched and now < expiry(proposal.created, settings.load().schedule)


def _learned(night: Night, progress: Progress | None = None) -> Night:
    state, snapshot = night.state, night.snapshot
    day = learn(state, snapshot, night.project, night.now, night.transcripts, progress)
    passes = (lambda *_: guard.vanished(state, snapshot), *passes_for(snapshot), *day.passes)
    notes = tuple(dict.fromkeys((*night.day.notes, *day.notes)))
    return replace(night, day=replace(day, passes=passes, notes=notes))


def _proposed(
    night: Night, seen: Mapping[str, FirstSeen], curation: Curation | None = None
) -> Proposal:
    snapshot, day = night.snapshot, night.day
    context = context_of(night.state.store, night.project, night.now, seen)
    context = replace(context, kept=day.kept, records=day.evidence)
    wishes = Wishes.of(snapshot, night.state.decisions())
    proposal = propose(snapshot, context, night.now, wishes, day.passes, curation or Curation())
    return amended(proposal, notes=proposal.notes + day.notes)
