"""Describe a file in its own words, for a pointer to it."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable

import msgspec

from nightfold.memory.entries import Document, Kind
from nightfold.memory.frontmatter import fields
from nightfold.memory.links import Form
from nightfold.proposals.changes import Citation
from nightfold.tidy.pointers import PointerStyle

LONGEST_POINTER = 199  # characters
LONGEST_TITLE = 60
NAMED_SECTIONS = 4

_LINK = re.compile(r"!?\[([^\[\]]*+)\]\([^()]*+\)|\[\[(?:[^\[\]|]*+\|)?([^\[\]]++)\]\]")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?](?= [^a-z]|$)|[。！？]")
_BYLINE = re.compile(r"\W*(?:date|status|author|created|(?:last )?updated|tags)\W*:", re.IGNORECASE)


class Summary(msgspec.Struct, frozen=True):
    path: str
    title: str
    cue: str
    type: str
    is_described: bool  # the cue was written to stand alone
    citation: Citation

    @classmethod
    def of(cls, document: Document) -> Summary:
        said = fields(document)
        description = said.get("description") or said.get("summary", "")
        words = description or _first_sentence(document)
        sections = _sections(document)
        quote = words or (sections[0] if sections else document.entries[0].body)
        return cls(
            path=document.path,
            title=clipped(_plain(_title(document, said)), LONGEST_TITLE),
            cue=_plain(words or ", ".join(sections)),
            type=said.get("type", ""),
            is_described=bool(description),
            citation=Citation(document.path, _verbatim(quote, document)),
        )

    def pointer(self, style: PointerStyle, source: str | None = None) -> str:
        cue = self.cue
        if not (self.is_described or (style.form is Form.INLINE and style.label == "title")):
            cue = ": ".join(filter(None, [self.title, cue]))
        return within_limit(cue, lambda c: style.line(self.title, self.path, c, source=source))


def within_limit(cue: str, write: Callable[[str], str]) -> str:
    """Return `write(cue)` for as much of the cue as keeps the pointer short."""
    room = min(len(cue), LONGEST_POINTER)
    while len(line := write(clipped(cue, room))) > LONGEST_POINTER and room > 0:
        room -= min(len(line) - LONGEST_POINTER, 10)
    return line


def clipped(words: str, length: int) -> str:
    if len(words) <= length:
        return words
    if length < 10:
        return ""
    head = words[:length].rpartition(" ")[0]
    return (head if 2 * len(head) > length else words[: length - 1]).rstrip(" ,;:—–-(") + "…"


def _title(document: Document, said: dict[str, str]) -> str:
    name = said.get("title") or said.get("name", "")
    if re.fullmatch(r"[a-z0-9_.-]*", name) and document.title:
        return document.title.body
    return _spaced(name or posixpath.splitext(posixpath.basename(document.path))[0])


def _sections(document: Document) -> list[str]:
    headings = [block for block in document.blocks if block.level and block is not document.title]
    top = min((heading.level for heading in headings), default=0)
    return [heading.body for heading in headings if heading.level == top][:NAMED_SECTIONS]


def _first_sentence(document: Document) -> str:
    """Only an opening speaks for the whole file; what stands in one of many sections does not."""
    is_divided = sum(block.level > 0 for block in document.blocks) > 2
    opening = (e for e in document.entries if not is_divided or e.section in (None, document.title))
    prose = (entry for entry in opening if entry.kind in (Kind.PARAGRAPH, Kind.ITEM))
    body = next((e.body for e in prose if not _BYLINE.match(e.body)), "").lstrip("> ")
    body = body.partition("```")[0].strip()
    end = _SENTENCE_END.search(body)
    return body[: end.end()] if end else body


def _spaced(name: str) -> str:
    """Turn a file name such as `feedback_small-commits` into words."""
    if " " in name:
        return name
    words = re.sub(r"[_-]+", " ", re.sub(r"^(?:user|feedback|project|reference)_(?=\w)", "", name))
    return words[:1].upper() + words[1:]


def _plain(words: str) -> str:
    """A link copied into the index would be one more to keep alive there."""
    return _LINK.sub(lambda link: link[1] or link[2] or "", words).replace("**", "").strip()


def _verbatim(words: str, document: Document) -> str:
    """Return as much of `words` as the file has letter for letter, unwrapped and unescaped."""
    text = "".join(document.lines)
    lengths = range(1, min(len(words), LONGEST_POINTER) + 1)
    return words[: bisect_left(lengths, True, key=lambda n: words[:n] not in text)].strip()
