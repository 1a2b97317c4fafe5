"""Entries, the statements of a store, and the documents that hold them."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from enum import StrEnum
from functools import cached_property

import msgspec

BULLET = re.compile(r"^[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+", re.MULTILINE)
SOURCE = re.compile(r"\[src: (\w{6,16})\]")  # names the insight that an entry was promoted from
_UNORDERED = re.compile(r"^[ \t]*[*+•](?=[ \t])", re.MULTILINE)


class Kind(StrEnum):
    ITEM = "item"
    PARAGRAPH = "paragraph"
    ROW = "row"
    CODE = "code"

    HEADING = "heading"
    LEAD = "lead"  # a line that introduces a list or table, such as `**Fixed:**`
    TABLE_HEAD = "table-head"

    FRONTMATTER = "frontmatter"
    COMMENT = "comment"
    DIVIDER = "divider"
    OTHER = "other"  # link definitions, a fence that is never closed


STATEMENTS = frozenset({Kind.ITEM, Kind.PARAGRAPH, Kind.ROW, Kind.CODE})


def normalise(text: str) -> str:
    """Return `text` without what editors vary: wrapping, indentation and the bullet mark."""
    if "\n" in text or text.lstrip().startswith(("*", "+", "•")):
        text = _UNORDERED.sub("-", text)
    return " ".join(text.split())


class Entry(msgspec.Struct, frozen=True, eq=False, dict=True):
    """Lines `start:end` (from 0) of one file, without the blank lines that follow.

    `parents` is what a reader needs to make sense of the entry, outermost first: its headings,
    then its lead, then its table head. Entries compare by identity; compare `key` for content.
    """

    path: str
    kind: Kind
    start: int
    end: int
    text: str
    parents: tuple[Entry, ...] = ()
    level: int = 0  # of a heading

    @property
    def line(self) -> int:
        return self.start + 1

    @cached_property
    def key(self) -> str:
        return normalise(self.text)

    @cached_property
    def body(self) -> str:
        """The statement on one line, without its own bullet or heading marks."""
        if self.kind is Kind.HEADING:
            return re.sub(r"^#+ | #+$| [=-]+$", "", self.key)
        bullet = BULLET.match(self.key)
        return self.key[bullet.end() :] if bullet else self.key

    @cached_property
    def headings(self) -> tuple[str, ...]:
        return tuple(parent.body for parent in self.parents if parent.kind is Kind.HEADING)

    @property
    def section(self) -> Entry | None:
        """The nearest heading above."""
        return next((p for p in reversed(self.parents) if p.kind is Kind.HEADING), None)

    @property
    def lead(self) -> Entry | None:
        return next((p for p in reversed(self.parents) if p.kind is Kind.LEAD), None)

    @cached_property
    def digest(self) -> str:
        """Names the entry by its headings and content, wherever it stands among them."""
        return fingerprint(*self.headings, self.key)

    @cached_property
    def content_id(self) -> str:
        """Names the entry by its content alone, so it lasts through a move."""
        return fingerprint(self.key)


def fingerprint(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def memory_of(text: str) -> str:
    """All that is kept of a forgotten statement: enough to know it again, not to read it."""
    return fingerprint(*("".join(c if c.isalnum() else " " for c in text.casefold()).split()))


class Address(msgspec.Struct, frozen=True):
    """Finds an entry again after the file around it has changed. `line` is only for people."""

    path: str
    line: int
    digest: str
    occurrence: int = 0


class Document(msgspec.Struct, frozen=True, eq=False, dict=True, weakref=True):
    """One Markdown file. Every line that is not blank lies in exactly one of `blocks`."""

    path: str
    bom: str
    lines: tuple[str, ...]  # each with its own line end
    blocks: tuple[Entry, ...]

    def render(self) -> bytes:
        return (self.bom + "".join(self.lines)).encode()

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """The blocks that state something, as opposed to headings and other structure."""
        return tuple(block for block in self.blocks if block.kind in STATEMENTS)

    @cached_property
    def digest(self) -> str:
        return fingerprint(*(block.key for block in self.blocks))

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(block.key for block in self.blocks)

    @property
    def newline(self) -> str:
        first = self.lines[0] if self.lines else ""
        return first[len(first.rstrip("\r\n")) :] or "\n"

    @property
    def frontmatter(self) -> Entry | None:
        return self.blocks[0] if self.blocks and self.blocks[0].kind is Kind.FRONTMATTER else None

    @cached_property
    def title(self) -> Entry | None:
        """The first heading, if it is the only one of level 1: it names the file, not a part."""
        headings = [block for block in self.blocks if block.kind is Kind.HEADING]
        top = [heading for heading in headings if heading.level == 1]
        return top[0] if len(top) == 1 and top[0] is headings[0] else None

    def address(self, entry: Entry) -> Address:
        return Address(self.path, entry.line, entry.digest, self._occurrences[entry])

    def find(self, address: Address) -> Entry | None:
        return self._by_address.get((address.digest, address.occurrence))

    @cached_property
    def _occurrences(self) -> dict[Entry, int]:
        seen: Counter[str] = Counter()
        occurrences = {}
        for block in self.blocks:
            occurrences[block] = seen[block.digest]
            seen[block.digest] += 1
        return occurrences

    @cached_property
    def _by_address(self) -> dict[tuple[str, int], Entry]:
        return {(block.digest, nth): block for block, nth in self._occurrences.items()}
