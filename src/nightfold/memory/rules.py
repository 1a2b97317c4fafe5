"""Which entries bind the agent, and how firmly."""

from __future__ import annotations

import re
from enum import IntEnum

from nightfold.memory.entries import Entry
from nightfold.memory.snapshot import Snapshot


class Force(IntEnum):
    NONE = 0
    GUIDANCE = 1  # probably advice, not surely a rule
    RULE = 2
    PINNED = 3  # marked by the owner


def force(snapshot: Snapshot, entry: Entry) -> Force:
    """Return how firmly a block binds the agent."""
    if any(re.search(pattern, entry.text) for pattern in snapshot.layout.rule_patterns):
        return Force.PINNED
    return force_of_text(entry.text)


def is_rule(snapshot: Snapshot, entry: Entry) -> bool:
    return force(snapshot, entry) >= Force.RULE


def force_of_text(text: str) -> Force:
    """Return the force of the words alone, with no headings or file around them."""
    if "🚨" in text or "<!-- pin -->" in text:
        return Force.PINNED
    binds = re.search(r"(?i)\b(?:never|always|must|do not|don't|prefers?|avoid)\b", text)
    return Force.RULE if binds else Force.NONE
