"""A hosted store's proposal, from the same passes, curator and gate as a folder's.

Its context has no project, no git history and no neighbours, so it reads nothing of the server's.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import takewhile

from nightfold.curator import checks, news
from nightfold.curator.asking import Asking
from nightfold.curator.models import Consultation
from nightfold.curator.packet import Packer, View
from nightfold.curator.run import curation_of, sent
from nightfold.curator.shapes import Evidence
from nightfold.hosted import dreams, lessons, sessions
from nightfold.hosted.dreams import Dream
from nightfold.insights.reconcile import Door
from nightfold.learning import instincts
from nightfold.learning.day import taught
from nightfold.learning.lessons import standing
from nightfold.learning.reading import Listener
from nightfold.ledger import Ledger
from nightfold.memory.snapshot import Snapshot
from nightfold.planning import passes_for, propose
from nightfold.proposals.curation import Curation
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.wishes import Wishes
from nightfold.tidy.context import Context
from nightfold.transcripts import Turn


@dataclass(frozen=True)
class Thinking:
    ledger: Ledger
    dream: Dream
    snapshot: Snapshot  # masked
    now: datetime
    is_wanted: Callable[[], bool]  # False once the dream is canceled, or another worker's

    def proposal(self, consultation: Consultation | None) -> Proposal:
        self._learn()
        keyless = self._proposed(Curation())
        return self._proposed(self._curated(keyless, consultation)) if consultation else keyless

    @cached_property
    def _door(self) -> Door:
        return lessons.door_of(self.ledger, self.dream.store_id)

    def _turns(self, session_id: str) -> list[Turn]:
        with self.ledger.reading() as connection:
            return sessions.turns(connection, self.ledger.team, session_id)

    def _learn(self) -> None:
        listener, key = Listener(self.now, self._door), self.dream.store_id
        heard = (*reversed(self.dream.inherited), *self.dream.session_ids)
        for session_id in takewhile(lambda _: self.is_wanted(), heard):
            listener.hear([t for t in self._turns(session_id) if t.speaker != "agent"], key)
        listener.read_notes(self.snapshot, key)
        instincts.fade(self._door.ledger, self.now)

    def _proposed(self, curation: Curation) -> Proposal:
        snapshot, today = self.snapshot, self.now.date()
        day = taught(standing(self._door.ledger, today), snapshot, today)
        with self.ledger.reading() as connection:
            wishes = Wishes(dreams.declined_in(connection, self.ledger.team, self.dream.store_id))
        context = Context(today, kept=day.kept, records=day.evidence)
        passes = (*passes_for(snapshot), *day.passes)
        return propose(snapshot, context, self.now, wishes, passes, curation)

    def _curated(self, keyless: Proposal, consultation: Consultation) -> Curation:
        key, view = self.dream.store_id, View()
        known = news.in_ledger(self._door.ledger, [key])
        said = (news.evidence_in(turn) for s in self.dream.session_ids for turn in self._turns(s))
        known = replace(known, evidence=[*known.evidence, *said])
        packer = Packer(self.snapshot, self.now.date(), keyless, view, known)
        due = packer.unjudged(frozenset())

        def judge(operations: list[object], evidence: dict[str, Evidence]) -> Curation:
            verdict = checks.judge(
                operations,
                self.snapshot,
                evidence,
                project_key=key,
                now=self.now,
                keyless=lambda: keyless.changes,
            )
            signals = verdict.signals if self.is_wanted() else ()
            return curation_of(verdict, list(sent(signals, self._door, self.now)))

        packets = takewhile(lambda _: self.is_wanted(), packer.packets(due))
        asking = Asking((), view, self.dream.instructions or "")
        return asking.consult(consultation, packets, due, judge)
