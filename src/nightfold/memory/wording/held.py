"""The entries that a program reads or writes in place, and that must therefore stay put."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.wording.cues import Cue, cues, words

_OPENS = frozenset({"begin", "start"})
_CLOSES = frozenset({"end", "stop"})


def held(document: Document) -> set[Entry]:
    """Return the entries between marker comments, or in a section that says a program reads it."""
    return {*_between_markers(document), *_in_read_sections(document)}


def _between_markers(document: Document) -> Iterator[Entry]:
    inside: list[Entry] = []
    depth = 0
    for block in document.blocks:
        if depth:
            inside.append(block)
        # A marker right under a line of text is parsed as part of that entry.
        for comment in re.findall(r"<!--([^<>]*)-->", "" if "```" in block.text else block.text):
            said = words(comment)
            edges = {*said[:2], *said[-1:]}
            if depth and (edges & _CLOSES or comment.lstrip().startswith("/")):
                depth -= 1
                yield from inside
                inside = []
            elif edges & _OPENS:
                depth += 1


def _in_read_sections(document: Document) -> Iterator[Entry]:
    sections = {
        block if block.kind is Kind.HEADING else block.section
        for block in document.blocks
        if _says_it_is_read(block)
    }
    with_subsections = sections - {document.title}
    for entry in document.entries:
        if entry.section in sections or not with_subsections.isdisjoint(entry.parents):
            yield entry


def _says_it_is_read(block: Entry) -> bool:
    if block.kind in (Kind.CODE, Kind.FRONTMATTER):
        return False
    said = cues(block.body)
    is_label = block.kind in (Kind.HEADING, Kind.COMMENT)
    return {Cue.READS, Cue.HERE} <= said or (Cue.MACHINE in said and (is_label or Cue.HERE in said))
