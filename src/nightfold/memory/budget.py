"""How much of an index an agent loads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from nightfold.errors import BadInput
from nightfold.memory.entries import Document, Entry, Kind

# A comma groups thousands only before a unit: "12,000 bytes" is one limit, "120,500" is two.
_LIMIT = r"(\d{1,3}(?:,\d{3}){1,3}(?= ?[a-z])|\d{1,12}(?:\.\d+(?= ?k))?) ?(k?)([a-z]*)"
_LINES = ("line", "lines")
_BYTES = ("b", "byte", "bytes")
_CHARACTERS = ("char", "chars", "character", "characters")


class Usage(msgspec.Struct, frozen=True):
    lines: int
    size: int  # in the budget's unit


class Budget(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Loading stops before the first line that passes either limit. `None` is no limit."""

    lines: int | None = 200
    size: int | None = 25_000
    unit: Literal["bytes", "characters"] = "bytes"
    counts_metadata: bool = True  # False where the agent drops frontmatter and comments first

    def __str__(self) -> str:
        limits = [(self.lines, "lines"), (self.size, self.unit)]
        return " and ".join(f"{n:,} {unit}" for n, unit in limits if n is not None) or "no limit"

    def with_limits(self, text: str) -> Budget:
        """Return this budget with the limits that `text` gives, such as "120 lines, 12kb"."""
        limits = _limits(text)
        lines = [number for number, unit in limits if unit in _LINES]
        sizes = [(number, unit) for number, unit in limits if unit in _BYTES + _CHARACTERS]
        if not limits or len(lines[:1] + sizes[:1]) < len(limits) or min(limits)[0] < 1:
            hint = 'Give lines, a size or both: "120", "12kb", "2200 chars", "120 lines, 12kb".'
            raise BadInput(f"{text!r} is not a budget.", hint=hint)
        budget = msgspec.structs.replace(self, lines=lines[0]) if lines else self
        for size, unit in sizes:
            unit = "bytes" if unit in _BYTES else "characters"
            budget = msgspec.structs.replace(budget, size=size, unit=unit)
        return budget

    def measure(self, text: str) -> int:
        return len(text.encode()) if self.unit == "bytes" else len(text)

    def usage(self, document: Document, *, portable: bool = False) -> Usage:
        """With `portable`, count as if saved with plain line ends, so that all copies agree."""
        lines = [line for _, line in self._counted(document)]
        if portable:
            lines = [line.lstrip("\ufeff").rstrip("\r\n") + "\n" for line in lines]
        return Usage(len(lines), self.measure("".join(lines)))

    def share(self, usage: Usage) -> float:
        """How full the tighter limit is: above 1, something does not load."""
        limits = [(usage.lines, self.lines), (usage.size, self.size)]
        return max((used / max(n, 0.5) for used, n in limits if n is not None), default=0.0)

    def fits(self, document: Document) -> bool:
        return self.cut(document) == len(document.lines)

    def cut(self, document: Document) -> int:
        """Return how many of the document's lines come before the point where loading stops."""
        size = 0
        for count, (number, line) in enumerate(self._counted(document), start=1):
            size += self.measure(line)
            if (self.lines is not None and count > self.lines) or (
                self.size is not None and size > self.size
            ):
                return number
        return len(document.lines)

    def unloaded(self, document: Document) -> list[Entry]:
        """Return the entries that the agent does not see whole."""
        cut = self.cut(document)
        return [entry for entry in document.entries if entry.end > cut]

    def _counted(self, document: Document) -> Iterator[tuple[int, str]]:
        dropped = {
            number
            for block in (() if self.counts_metadata else document.blocks)
            if block.kind in (Kind.FRONTMATTER, Kind.COMMENT)
            for number in range(block.start, block.end)
        }
        end = document.blocks[-1].end if document.blocks else 0  # blank lines after it lose nothing
        for number, line in enumerate(document.lines[:end]):
            if number not in dropped:
                yield number, line if number else document.bom + line


def _limits(text: str) -> list[tuple[int, str]]:
    """Return each number with its unit. Bare numbers are lines, then bytes."""
    plain = " ".join(text.lower().replace(" and ", ",").split())
    match = re.fullmatch(f"{_LIMIT}(?:(?: ?, ?| ){_LIMIT})?", plain)
    parts = [(match.groups()[:3], "lines"), (match.groups()[3:], "bytes")] if match else []
    return [
        (round(float(n.replace(",", "")) * (1000 if k else 1)), unit or ("bytes" if k else bare))
        for (n, k, unit), bare in parts
        if n
    ]
