"""What is remembered between packets: what was shown, what was judged, and what it cost."""

from __future__ import annotations

from collections.abc import Set
from datetime import date

import msgspec

from nightfold.curator.related import marks
from nightfold.curator.shapes import Evidence, entry_id
from nightfold.learning.night import Night
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.state import State, load, save

CITABLE = 2_000  # pieces of evidence; the packets that showed older ones are long answered


class Desk(msgspec.Struct):
    judged: set[str] = set()  # marks of entries, evidence and insights
    shown: set[str] = set()  # marks that the next `submit` answers
    places: dict[str, str] = {}  # for the marks of entries that a change is about, their ids
    night: date | None = None
    spent: float = 0.0  # on that night

    @classmethod
    def of(cls, state: State) -> Desk:
        path = state.folder / "desk.msgpack"
        return load(path, cls) if path.exists() else cls()

    def save(self, state: State) -> None:
        save(state.folder / "desk.msgpack", self)

    def judged_in(self, snapshot: Snapshot) -> set[str]:
        """A move voids the changes to an entry, so such an entry is due again."""
        moved = (
            mark
            for entry, mark in (marks(snapshot) if self.places else {}).items()
            if mark in self.places and self.places[mark] != entry_id(snapshot.address(entry))
        )
        return self.judged.difference(moved)

    def settle(self, night: Night, answered: Set[str], proposal: Proposal) -> None:
        """Record what was answered, and which entries the answers would change."""
        snapshot, named = night.snapshot, marks(night.snapshot)
        changed = (a for c in proposal.changes if c.id in proposal.curated for a in c.entries)
        self.judged = self.judged_in(snapshot) | set(answered)
        self.places = {named[e]: entry_id(a) for a in changed if (e := snapshot.find(a)) in named}
        self.shown -= answered
        self.save(night.state)

    def spent_on(self, night: date) -> float:
        return self.spent if night == self.night else 0.0


def citable(state: State) -> dict[str, Evidence]:
    """Return the evidence that packets have shown, whose sources may have expired since."""
    path = state.folder / "packets" / "evidence.msgpack"
    return load(path, dict[str, Evidence]) if path.exists() else {}


def keep_citable(state: State, evidence: dict[str, Evidence]) -> None:
    if evidence:
        earlier = [item for item in citable(state).items() if item[0] not in evidence]
        kept = dict(earlier[-CITABLE:]) | evidence
        save(state.folder / "packets" / "evidence.msgpack", kept)
