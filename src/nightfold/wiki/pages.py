"""Read a page as its title, summary and lines, and spell the lines that Nightfold writes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from nightfold.display import one_line
from nightfold.memory.entries import BULLET, Document, Entry, Kind
from nightfold.memory.links import without_code_blocks
from nightfold.memory.snapshot import Snapshot
from nightfold.wiki import INDEX

LOCAL_DATES = "The dates on this page are local dates."
MARKER = r"(?i)<!--\s*+claim\s*+:\s*+([^\s<>-]*+)\s*+-->"
_DATE = r"(?<!\\)\((\d{4}-\d\d-\d\d) ?(?:[;,]|\)\.? ?(?=<!--|~~|$))"
_LITERAL = r"\\[<`]|(?<!`)(`{1,3}+)(?!`)(?s:.{1,500}?)(?<!`)\1(?!`)"
_STRUCK = r"~~.+?~~"
_OPENS_STRUCK = rf"(?s)(?:{_STRUCK}\s*)++"


@dataclass(frozen=True, eq=False)
class Line:
    """One statement, however it is wrapped. A nested item is a line of its own."""

    entry: Entry
    number: int
    written: str  # as in the entry, without its bullet
    prose: str  # the same characters, with code blanked out

    @cached_property
    def markers(self) -> list[re.Match[str]]:
        return list(re.finditer(MARKER, self.prose))

    @cached_property
    def _stamp(self) -> re.Match[str] | None:
        stamps = list(re.finditer(_DATE, self.prose))
        return stamps[-1] if stamps else None

    @property
    def day(self) -> date | None:
        try:
            return date.fromisoformat(self._stamp[1]) if self._stamp else None
        except ValueError:
            return None

    @property
    def is_claim(self) -> bool:
        return bool(self.markers or re.search(r"(?i)[(;,]\s*+falsify:", self.prose))

    @property
    def is_struck(self) -> bool:
        """Whether it opens struck out, and no dated correction follows on the same line."""
        struck = re.match(_OPENS_STRUCK, self.prose)
        if not struck:
            return False
        rest = self.prose[struck.end() : self._stamp.start()] if self._stamp else ""
        return not re.search(r"\w", rest)

    @cached_property
    def said(self) -> str:
        """The statement alone, without its date, falsifier, marker and escapes."""
        ends = [found.start() for found in (self._stamp, *self.markers) if found]
        text = " ".join(self.written[: min(ends, default=None)].split())
        text = text.replace("~~", "") if self.is_struck else re.sub(_STRUCK, "", text)
        return re.sub(r"\\([^\w\s]|_)", r"\1", text).strip()

    def struck(self) -> str:
        """Return `written` with all but its marker struck out."""
        end = self.markers[0].start() if self.markers else len(self.written)
        text = self.written[:end].rstrip()
        earlier = re.match(_OPENS_STRUCK, text)
        kept = earlier.end() if earlier else 0
        return f"{text[:kept]}~~{text[kept:]}~~{self.written[len(text) :]}"


@dataclass(frozen=True, eq=False)
class Page:
    document: Document

    @property
    def path(self) -> str:
        return self.document.path

    @cached_property
    def title(self) -> Entry | None:
        return next((b for b in self.document.blocks if b.level == 1 and b.body.strip("#")), None)

    @property
    def name(self) -> str:
        return self.title.body if self.title else posixpath.splitext(self.path)[0]

    @cached_property
    def summary(self) -> Line | None:
        """The paragraph that follows the title, past any comment or badge."""
        for line in self.lines:
            is_below = self.title and line.entry.start > self.title.start
            if is_below and line.entry.kind is not Kind.COMMENT and not _is_picture(line):
                is_prose = line.entry.kind in (Kind.PARAGRAPH, Kind.LEAD)
                return line if is_prose and not line.is_claim else None
        return None

    @cached_property
    def lines(self) -> list[Line]:
        unread = (Kind.FRONTMATTER, Kind.CODE, Kind.DIVIDER)
        return [x for b in self.document.blocks if b.kind not in unread for x in _lines(b)]

    @cached_property
    def claims(self) -> list[Line]:
        return [x for x in self.lines if x.is_claim and x.entry.kind is not Kind.COMMENT]


def pages_of(snapshot: Snapshot) -> list[Page]:
    """Return the readable pages. The index is none, nor are instructions to an agent."""
    is_instruction = snapshot.layout.is_read_only
    return [Page(d) for d in snapshot.documents() if d.path != INDEX and not is_instruction(d.path)]


def claim_line(said: str, day: date, falsifier: str, kind: str) -> str:
    return f"- {inert(said)} ({day}; falsify: {inert(falsifier)}) <!-- claim: {kind} -->"


def opening(topic: str) -> str:
    """Return what a new page starts with."""
    name = inert(topic)
    return f"# {name}\n\nWhat the team has seen of {name}, and what would prove each claim false.\n"


def inert(text: str) -> str:
    """Return words that stay words: on one line, with no link, tag, comment, strike or stamp."""
    special = r"(`[^`]+`(?!`))|[\\`<\[\]~]|\((?=\d{4}-)|^[#>+*=_|-]"
    text = re.sub(special, lambda found: found[1] or "\\" + found[0], one_line(text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)


def prose_of(text: str) -> str:
    """Blank out code and escaped brackets, keeping every other character where it is."""
    return re.sub(_LITERAL, _blanked, without_code_blocks(text))


def _blanked(literal: re.Match[str]) -> str:
    return re.sub(r"[^\n]", "x", literal[0])


def _is_picture(line: Line) -> bool:
    return line.written.startswith(("![", "[![", "<img"))


def _lines(entry: Entry) -> Iterator[Line]:
    """A line ends before a bullet or a gap, and after a marker that ends a row of text."""
    rows, prose = entry.text.split("\n"), prose_of(entry.text).split("\n")
    filled = [n for n, row in enumerate(prose) if row.strip()]
    starts = [n for n in filled if n == 0 or BULLET.match(prose[n]) or _ends_line(prose[n - 1])]
    for start, limit in zip(starts, [*starts[1:], len(rows)], strict=False):
        end = next((n for n in range(start, limit) if not prose[n].strip()), limit)
        bullet = BULLET.match(prose[start])
        skipped = bullet.end() if bullet else len(prose[start]) - len(prose[start].lstrip())
        written, seen = ("\n".join(each[start:end])[skipped:] for each in (rows, prose))
        yield Line(entry, entry.line + start, written, seen)


def _ends_line(row: str) -> bool:
    row = row.rstrip()
    return not row or (row.endswith("-->") and re.search(MARKER, row) is not None)
