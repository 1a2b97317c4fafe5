"""Split Markdown into entries. The only module that knows the Markdown library."""

from __future__ import annotations

import io
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import msgspec
import pyromark

from nightfold.memory.entries import BULLET, Document, Entry, Kind

# A list item or paragraph longer than this is a list of statements, not one statement.
LONGEST_STATEMENT = 20

SEPARATOR = "§"  # Hermes puts this line between its entries
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_NUMBER = re.compile(r"^\d{1,3}(?=[.)][ \t])")
_LABEL = re.compile(r"(\*\*|__)[^*_]+\1[:：]?\s*$|.*[:：](\*\*|__)?\s*$")
_FIELD = re.compile(r"[^\s:#][^:]*:(\s|$)")
_KINDS = {
    "Paragraph": Kind.PARAGRAPH,
    "BlockQuote": Kind.PARAGRAPH,
    "HtmlBlock": Kind.PARAGRAPH,
    "Heading": Kind.HEADING,
    "CodeBlock": Kind.CODE,
    "Item": Kind.ITEM,
    "TableHead": Kind.TABLE_HEAD,
    "TableRow": Kind.ROW,
}


class _Span(msgspec.Struct):
    kind: Kind
    start: int
    end: int
    level: int = 0
    reach: int = 0  # of a lead or table head: the line where what it introduces ends


def split_lines(text: str) -> list[str]:
    """Split at Markdown's three line ends, keeping them. `str.splitlines` knows eight more."""
    return io.StringIO(text, newline="").readlines()


def parse(path: str, source: bytes) -> Document:
    """Return a document that renders back to `source`. Raises `UnicodeDecodeError`."""
    text = source.decode()
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    lines = split_lines(text[len(bom) :])
    bare = [line.rstrip("\r\n") for line in lines]
    return Document(path, bom, tuple(lines), tuple(_entries(path, bare, _spans(bare))))


def _spans(lines: Sequence[str]) -> list[_Span]:
    head = _frontmatter(lines)
    body = head.end if head else 0
    if _has_separators(lines, body):
        found = list(_separated(lines, body))
    else:
        found = _attach(lines, list(_with_gaps(lines, body, _blocks(lines, body))))
    return [head, *found] if head else found


def _frontmatter(lines: Sequence[str]) -> _Span | None:
    start = next((n for n, line in enumerate(lines) if line.strip()), None)
    if start is None or lines[start].rstrip() != "---":
        return None
    for end in range(start + 1, len(lines)):
        if lines[end].rstrip() in ("---", "..."):
            first = next((x for x in lines[start + 1 : end] if x.strip() and x[0] != "#"), "")
            is_fields = _FIELD.match(first) and not BULLET.match(first)
            return _Span(Kind.FRONTMATTER, start, end + 1) if is_fields else None
    return None


def _has_separators(lines: Sequence[str], body: int) -> bool:
    """A note that only shows the separator, in a code block, is still Markdown."""
    if SEPARATOR not in lines:
        return False
    prose = (block for block in _blocks(lines, body) if block.kind is not Kind.CODE)
    return any(SEPARATOR in lines[block.start : block.end] for block in prose)


def _closes(line: str, mark: str) -> bool:
    return line.strip().startswith(mark) and not line.strip().strip(mark)


def _separated(lines: Sequence[str], body: int) -> Iterator[_Span]:
    start = body
    for end in [*(n for n in range(body, len(lines)) if lines[n] == SEPARATOR), len(lines)]:
        filled = [n for n in range(start, end) if lines[n].strip()]
        if filled:
            yield _Span(Kind.PARAGRAPH, filled[0], filled[-1] + 1)
        if end < len(lines):
            yield _Span(Kind.DIVIDER, end, end + 1)
        start = end + 1


def _as_meant(lines: Sequence[str], body: int) -> list[str]:
    """Respell the lines where strict CommonMark would not read what their writer meant."""
    meant = [""] * body
    for line in lines[body:]:
        if line[:1].isdigit():
            line = _NUMBER.sub("1", line)  # only a list that starts at 1 may follow a label
        elif line.startswith("• "):
            line = "-" + line[1:]
        elif line.startswith("**") and _LABEL.match(line):
            line = "\n" + line  # a label is no continuation of the item above it
        meant.append(line)
    return meant


class _Source:
    """The text that the library parses, and the way back from its byte ranges to our lines."""

    def __init__(self, lines: Sequence[str], body: int) -> None:
        self._lines = lines
        self._meant = _as_meant(lines, body)
        self._parse()
        while fences := self._unclosed_fences():
            for number in fences:
                self._meant[number] = ""  # it would swallow the rest of the file
            self._parse()

    def _parse(self) -> None:
        self._offsets = list(accumulate((len(x.encode()) + 1 for x in self._meant), initial=0))
        text, options = "\n".join([*self._meant, ""]), pyromark.Options.ENABLE_TABLES
        self.events: Any = list(pyromark.events_with_range(text, options=options))

    def _unclosed_fences(self) -> list[int]:
        """Return the lines that open code which runs to the end of the file."""
        if not self.events or self.events[-1][0] != {"End": "CodeBlock"}:
            return []
        code = self.span(Kind.CODE, self.events[-1][1])
        opening = _FENCE.match(self._meant[code.start])
        if not opening:
            return []
        mark = opening[1]
        if code.end - code.start > 1 and _closes(self._meant[code.end - 1], mark):
            return []
        return [n for n in range(code.start, code.end) if self._meant[n].lstrip().startswith(mark)]

    def span(self, kind: Kind, where: dict[str, int]) -> _Span:
        start = bisect_right(self._offsets, where["start"]) - 1
        end = bisect_right(self._offsets, where["end"] - 1)
        last = self._meant[end - 1]
        if where["end"] - self._offsets[end - 1] <= len(last) - len(last.lstrip()):
            end -= 1  # the range ran into the white space before the next block
        while end - start > 1 and not self._lines[end - 1].strip():
            end -= 1
        return _Span(kind, start, max(end, start + 1))


def _blocks(lines: Sequence[str], body: int) -> Iterator[_Span]:
    """Yield the top-level blocks, with lists opened into items and tables into rows."""
    source = _Source(lines, body)
    opened: list[_Span | None] = []  # each open element, if its children are blocks of ours
    for event, where in source.events:
        if event == "Rule" and not opened:
            yield source.span(Kind.DIVIDER, where)
        elif "End" in event:
            opened.pop()
        elif "Start" not in event:
            continue
        elif opened and not opened[-1]:
            opened.append(None)
        else:
            tag = event["Start"]
            name = tag if isinstance(tag, str) else next(iter(tag))
            block = source.span(_KINDS.get(name, Kind.OTHER), where)
            is_outline = name == "Item" and len(opened) == 1 and _is_outline(lines, block)
            if is_outline:
                yield _Span(Kind.LEAD, block.start, block.start + 1, reach=block.end)
            elif name == "TableHead" and (table := opened[-1]):
                yield _Span(block.kind, block.start, block.start + 2, reach=table.end)
            elif name in _KINDS:
                yield from _refined(lines, block, tag)
            opened.append(block if name in ("List", "Table") or is_outline else None)


def _refined(lines: Sequence[str], block: _Span, tag: Any) -> Iterator[_Span]:
    if block.kind is Kind.HEADING:
        block.level = int(tag["Heading"]["level"][1])
    elif tag == "HtmlBlock" and _is_comment(lines, block):
        block.kind = Kind.COMMENT
    elif tag == "Paragraph" and block.end - block.start > LONGEST_STATEMENT:
        starts = [n for n in range(block.start + 1, block.end) if _stands_alone(lines, n)]
        for start, end in zip([block.start, *starts], [*starts, block.end], strict=True):
            yield _Span(Kind.PARAGRAPH, start, end)
        return
    yield block


def _is_comment(lines: Sequence[str], block: _Span) -> bool:
    first, last = lines[block.start], lines[block.end - 1]
    return first.lstrip().startswith("<!--") and last.rstrip().endswith("-->")


def _stands_alone(lines: Sequence[str], number: int) -> bool:
    first = lines[number][0]
    return not (first.islower() or first.isspace() or lines[number - 1].endswith((",", ":")))


def _is_outline(lines: Sequence[str], item: _Span) -> bool:
    long = item.end - item.start > LONGEST_STATEMENT
    return long and BULLET.match(lines[item.start + 1]) is not None


def _with_gaps(lines: Sequence[str], body: int, blocks: Iterator[_Span]) -> Iterator[_Span]:
    """Make the blocks disjoint, and give each line that none covers a block of its own."""
    done = body
    for block in blocks:
        block.start = max(block.start, done)
        while block.start < block.end and not lines[block.start].strip():
            block.start += 1
        if block.start < block.end:
            if any(lines[done : block.start]):
                yield from _strays(lines, done, block.start)
            yield block
            done = block.end
    yield from _strays(lines, done, len(lines))


def _strays(lines: Sequence[str], start: int, end: int) -> Iterator[_Span]:
    return (_Span(Kind.OTHER, n, n + 1) for n in range(start, end) if lines[n].strip())


def _attach(lines: Sequence[str], blocks: list[_Span]) -> list[_Span]:
    """Join code to the text that introduces it, and mark the leads of lists and tables."""
    joined: list[_Span] = []
    lead: _Span | None = None
    for block in blocks:
        last = joined[-1] if joined else None
        if last and block.kind is Kind.CODE and _introduces_code(lines, last):
            last.end = block.end
            continue
        if block.kind not in (Kind.ITEM, Kind.TABLE_HEAD, Kind.ROW, Kind.LEAD):
            lead = None
        elif last and last.kind is Kind.PARAGRAPH and _is_label(lines, last):
            lead = last
            lead.kind = Kind.LEAD
        if lead:
            lead.reach = block.end
        joined.append(block)
    return joined


def _introduces_code(lines: Sequence[str], block: _Span) -> bool:
    if block.kind is Kind.ITEM:
        return lines[block.end - 1].rstrip().endswith((":", "："))
    return block.kind is Kind.PARAGRAPH


def _is_label(lines: Sequence[str], paragraph: _Span) -> bool:
    short = paragraph.end - paragraph.start <= 3
    return short and _LABEL.match(lines[paragraph.end - 1]) is not None


def _entries(path: str, lines: Sequence[str], spans: Sequence[_Span]) -> Iterator[Entry]:
    headings: list[Entry] = []
    leads: list[tuple[Entry, int]] = []
    parents: tuple[Entry, ...] = ()
    for span in spans:
        if span.kind is Kind.HEADING:
            headings = [heading for heading in headings if heading.level < span.level]
        if leads or span.kind is Kind.HEADING:
            leads = [(lead, reach) for lead, reach in leads if span.start < reach]
            parents = (*headings, *(lead for lead, _ in leads))
        text = "\n".join(lines[span.start : span.end])
        entry = Entry(path, span.kind, span.start, span.end, text, parents, span.level)
        yield entry
        if span.kind is Kind.HEADING:
            headings.append(entry)
            parents = tuple(headings)
        elif span.reach:
            leads.append((entry, span.reach))
