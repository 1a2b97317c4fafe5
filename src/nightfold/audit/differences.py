"""What an audit reports."""

from __future__ import annotations

from typing import Any, Literal

import msgspec

from nightfold.memory.entries import Entry, fingerprint

DifferenceKind = Literal["dropped", "altered", "unloaded", "added"]


class Difference(msgspec.Struct, frozen=True):
    """`entry` is a block of BEFORE, or of AFTER for "added".

    Two kinds of entry are no block, and so have no address: one field of a frontmatter, whose
    only parent is that block, and the stand-in for a file that is not text.
    """

    kind: DifferenceKind
    entry: Entry
    rule: bool
    became: Entry | None = None  # for "altered": the entry in AFTER

    @property
    def id(self) -> str:
        """Names the entry, whatever has become of it."""
        return fingerprint(self.entry.path, self.entry.digest)[:8]

    @property
    def is_loss(self) -> bool:
        return self.kind in ("dropped", "altered") or (self.kind == "unloaded" and self.rule)

    def as_json(self) -> dict[str, Any]:
        became = {"became": _located(self.became)} if self.became else {}
        return {"kind": self.kind, "rule": self.rule, **_located(self.entry), **became}


class Audit(msgspec.Struct, frozen=True):
    differences: tuple[Difference, ...]  # rules first; within each half, losses first

    @property
    def ok(self) -> bool:
        return not any(difference.is_loss for difference in self.differences)

    def as_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "differences": [each.as_json() for each in self.differences]}


def _located(entry: Entry) -> dict[str, Any]:
    return {"path": entry.path, "line": entry.line, "text": entry.text}
