"""The wiki's lint."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from nightfold.memory.entries import Entry, Kind
from nightfold.memory.git import repository_root
from nightfold.memory.links import RELATIVE_FORMS, is_pointer, links_in, without_code_blocks
from nightfold.memory.snapshot import Snapshot
from nightfold.wiki import INDEX
from nightfold.wiki.index import drift
from nightfold.wiki.pages import Line, Page, pages_of

_NO_BODY = (Kind.COMMENT, Kind.DIVIDER)


class Fault(NamedTuple):
    path: str
    line: int
    message: str


def faults(snapshot: Snapshot, root: Path) -> list[Fault]:
    """Return what is wrong with the wiki that was read from the folder `root`, in order."""
    unread = [*snapshot.unopened, *(p for p in snapshot.paths if not snapshot.document(p))]
    found = [Fault(path, 1, "It cannot be read as UTF-8 text.") for path in unread]
    for page in pages_of(snapshot):
        problems = [*_opening(page), *_headings(page), *_conflicts(page), *_links(page, root)]
        problems += [(x.number, problem) for x in page.lines if (problem := _of_claim(x))]
        found += [Fault(page.path, *problem) for problem in problems]
    if line := drift(snapshot):
        state = "out of date" if INDEX in snapshot.files else "missing"
        found.append(Fault(INDEX, line, f"The index is {state}: run `nightfold wiki index`."))
    return sorted(found)


def _opening(page: Page) -> Iterator[tuple[int, str]]:
    if not page.title:
        yield 1, "The page has no H1."
    elif not page.summary:
        yield page.title.line, "The H1 is followed by no summary."


def _headings(page: Page) -> Iterator[tuple[int, str]]:
    blocks: list[Entry | None] = [b for b in page.document.blocks if b.kind not in _NO_BODY]
    for block, following in pairwise([*blocks, None]):
        is_section = block and block.level and block is not page.title
        if block and is_section and (not following or 0 < following.level <= block.level):
            yield block.line, f"The heading “{block.body}” has no body."


def _conflicts(page: Page) -> Iterator[tuple[int, str]]:
    """`=======` underlines a heading, so it counts only where there is nothing to underline."""
    text = "\n".join(line.rstrip() for line in page.document.lines)
    rows = without_code_blocks(text).split("\n")
    underlines = {block.end for block in page.document.blocks if block.kind is Kind.HEADING}
    for number, row in enumerate(rows, 1):
        is_divider = row == "=" * 7 and number not in underlines
        if is_divider or re.match(r"(?:<{7}|>{7}|\|{7})(?: |$)", row):
            yield number, "A conflict marker was left here."


def _links(page: Page, root: Path) -> Iterator[tuple[int, str]]:
    folder = (root / page.path).parent
    for block in page.document.blocks:
        links = [] if block.kind in (Kind.FRONTMATTER, Kind.CODE) else links_in(block.text)
        for link in (link for link in links if link.form in RELATIVE_FORMS):
            start = repository_root(root) or root if link.path.startswith("/") else folder
            if not os.path.exists(os.path.join(start, link.path.lstrip("/"))):
                line = block.line + block.text.count("\n", 0, link.start)
                yield line, f"The link to {link.path} is broken."


def _of_claim(line: Line) -> str | None:
    if line.is_struck:
        return None
    if not line.markers:
        return "The claim has no marker." if line.is_claim or _is_listed_as_claim(line) else None
    marker = line.markers[0]
    is_last = not line.prose[marker.end() :].strip(" \t\n|")
    if not (is_last and line.said) or line.entry.kind is Kind.HEADING:
        return "The marker is misplaced: one goes at the end of its claim."
    if marker[1].lower() not in ("defect", "other"):
        return "The marker names neither `defect` nor `other`."
    if marker[1].lower() == "defect" and not line.day:
        return "The defect claim is undated."
    if re.search(r"(?i)\bfalsify:\W*+$", line.prose[: marker.start()]):
        return "The falsifier is empty: say what would be seen if the claim were false."
    return None


def _is_listed_as_claim(line: Line) -> bool:
    entry = line.entry
    is_item = entry.kind is Kind.ITEM and line.number == entry.line and not is_pointer(entry)
    return is_item and entry.section is not None and entry.section.body.casefold() == "claims"
