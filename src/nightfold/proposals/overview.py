"""A proposal at a glance, for any screen: its changes in groups, and what of the index loads."""

from __future__ import annotations

from collections import defaultdict

import msgspec

from nightfold.memory.budget import Usage
from nightfold.memory.entries import Document, Entry
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals.changes import Change, Move
from nightfold.proposals.draft import draft
from nightfold.proposals.proposal import Proposal

_TITLES = {
    "index": "Point to files that the index misses",
    "relink": "Repoint links",
    "repair": "Mend frontmatter",
    "merge": "Merge repeats",
    "supersede": "Retire outdated values",
    "archive": "Archive what is over",
    "date": "Make dates absolute",
    "redact": "Redact secrets",
    "add": "Add",
    "reword": "Reword",
    "rollup": "Write rollups",
}


class Group(msgspec.Struct, frozen=True):
    title: str
    needs_review: bool
    changes: list[Change]


class Loading(msgspec.Struct, frozen=True):
    """What an agent sees of an index."""

    index: Document
    usage: Usage
    cut: int  # how many lines come before the point where loading stops
    loaded: list[Entry]
    rules: list[Entry]

    @classmethod
    def of(cls, snapshot: Snapshot) -> Loading | None:
        if not (index := snapshot.index):
            return None
        budget = snapshot.layout.budget
        cut = budget.cut(index)
        loaded = [entry for entry in index.entries if entry.end <= cut]
        rules = [entry for entry in index.entries if is_rule(snapshot, entry)]
        return cls(index, budget.usage(index), cut, loaded, rules)

    @property
    def loaded_rules(self) -> int:
        return sum(rule.end <= self.cut for rule in self.rules)


def grouped(changes: list[Change]) -> list[Group]:
    """Group changes by what they do, the safe groups first."""
    groups: defaultdict[tuple[bool, str], list[Change]] = defaultdict(list)
    for change in changes:
        to = next((f"Move to {e.to}" for e in change.edits if isinstance(e, Move)), None)
        groups[not change.safe, to or _TITLES[change.kind]].append(change)
    found = [Group(title, unsafe, group) for (unsafe, title), group in groups.items()]
    return sorted(found, key=lambda group: group.needs_review)


def after_adoption(proposal: Proposal, snapshot: Snapshot) -> Snapshot:
    """Return the store as a plain adoption would leave it, given the decisions so far."""
    chosen = proposal.accepted | proposal.adopted
    standing = (change for change in proposal.changes if change.id not in proposal.rejected)
    plain = [change for change in standing if change.safe or change.id in chosen]
    return draft(snapshot, plain, proposal.created.date()).snapshot


def entries_of(change: Change, snapshot: Snapshot) -> list[Entry]:
    return list(filter(None, map(snapshot.find, change.entries)))
