"""What the page reviews: a store's proposal, the insights that wait, or both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from nightfold import proposals
from nightfold.insights import curation
from nightfold.insights.insight import Insight, listed
from nightfold.learning.lessons import note_promotions
from nightfold.ledger import Ledger
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.overnight import briefing
from nightfold.proposals import Adoption, Proposal
from nightfold.proposals.records import Event
from nightfold.proposals.state import State

WAITING_SHOWN = 200


class Memory(Protocol):
    """A store, wherever it is kept. Methods mean what those of `nightfold.proposals` do."""

    def latest(self) -> tuple[Proposal, Snapshot] | None: ...
    def proposal_id(self) -> str | None: ...
    def history(self) -> list[Event]: ...
    def accept(self, change_id: str) -> None: ...
    def reject(self, ids: Sequence[str]) -> None: ...
    def edit(self, change_id: str, text: str) -> None: ...
    def choose(self, finding_id: str, number: int) -> None: ...
    def adopt(self) -> Adoption: ...
    def undo(self, number: int) -> Adoption: ...


@dataclass(frozen=True, slots=True)
class Folder:
    """A store on this machine. With a `ledger`, adopted lessons are marked there."""

    store: Store
    ledger: Ledger | None = None

    def latest(self) -> tuple[Proposal, Snapshot] | None:
        return proposals.latest(self.store) if self.proposal_id() else None

    def proposal_id(self) -> str | None:
        return next(reversed(State(self.store).proposal_ids()), None)

    def history(self) -> list[Event]:
        return proposals.history(self.store)

    def accept(self, change_id: str) -> None:
        proposals.accept(self.store, change_id)

    def reject(self, ids: Sequence[str]) -> None:
        proposals.reject(self.store, ids)

    def edit(self, change_id: str, text: str) -> None:
        proposals.edit_change(self.store, change_id, text)

    def choose(self, finding_id: str, number: int) -> None:
        proposals.choose(self.store, finding_id, number)

    def adopt(self) -> Adoption:
        return self._noted(proposals.adopt(self.store))

    def undo(self, number: int) -> Adoption:
        return self._noted(proposals.undo(self.store, number))

    def _noted(self, adoption: Adoption) -> Adoption:
        if self.ledger:
            note_promotions(State(self.store), self.ledger)
        briefing.catch_up(self.store, datetime.now().astimezone())
        return adoption


@dataclass(frozen=True, slots=True)
class Inbox:
    """A team's insights that need review, and who rules on them."""

    ledger: Ledger
    actor: curation.Actor

    def waiting(self) -> list[Insight]:
        return listed(self.ledger, statuses=["needs_review"], limit=WAITING_SHOWN)

    def promote(self, insight_id: str) -> None:
        curation.promote(self.ledger, insight_id, self.actor)

    def reject(self, insight_id: str) -> None:
        curation.reject(self.ledger, insight_id, self.actor)


@dataclass(frozen=True, slots=True)
class Subject:
    """All that one request may see and change."""

    title: str
    memory: Memory | None = None
    inbox: Inbox | None = None
