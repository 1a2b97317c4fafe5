"""What earlier decisions, and what was done about earlier adoptions, mean for tonight."""

from __future__ import annotations

from collections.abc import Iterator, Set

import msgspec

from nightfold.memory.resolver import Resolver
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.topics import pointers_to_topics
from nightfold.proposals.changes import counted
from nightfold.proposals.records import Decisions

PATIENCE = 2  # reverts by another tool, after which Nightfold stops trying


class Wishes(msgspec.Struct, frozen=True):
    declined: frozenset[str] = frozenset()  # ids of changes and findings
    reverted: frozenset[str] = frozenset()  # ids of changes that something keeps taking back
    kept: frozenset[str] = frozenset()  # content ids of entries that stay in the index
    moves_reverted: bool = False

    @classmethod
    def of(cls, snapshot: Snapshot, decisions: Decisions) -> Wishes:
        put_back, moves_reverted = _returns(snapshot, decisions)
        reverted = frozenset(id_ for id_, times in decisions.adopted.items() if times >= PATIENCE)
        kept = frozenset(decisions.kept | put_back)
        return cls(frozenset(decisions.declined), reverted, kept, moves_reverted)

    def notes(self, found: Set[str]) -> Iterator[str]:
        """Say what these wishes keep out of a proposal, given the ids of all that was found."""
        see = "see `nightfold reconsider`"
        if declined := len(found & self.declined):
            yield f"Left out {counted(declined, 'item')} that you declined; {see}."
        if reverted := len(found & self.reverted):
            yield f"Left out {counted(reverted, 'change')} that something reverted twice; {see}."
        if self.moves_reverted:
            yield f"Nothing is moved: something restored the old index twice; {see}."


def _returns(snapshot: Snapshot, decisions: Decisions) -> tuple[set[str], bool]:
    """Return what the owner put back in the index, and whether a tool keeps restoring it whole."""
    index = snapshot.index
    if not (index and decisions.moved):
        return set(), False
    pointed_at = pointers_to_topics(snapshot, Resolver(snapshot))
    by_content = {moved.content_id: moved for moved in decisions.moved.values()}
    topics = filter(None, map(snapshot.document, {moved.to for moved in by_content.values()}))
    still_there = {(entry.path, entry.content_id) for topic in topics for entry in topic.entries}
    put_back, reverts = set(), 0
    for entry in index.entries:
        if not (moved := by_content.get(entry.content_id)):
            continue
        is_back = entry.digest in decisions.moved
        if is_back and moved.to not in pointed_at and len(decisions.moved) > 1:
            reverts = max(reverts, moved.times)  # the pointer went too: an old index was restored
        elif is_back or (moved.to, moved.content_id_there) not in still_there:
            put_back.add(entry.content_id)
    return put_back, reverts >= PATIENCE
