"""What a text says, once all that a formatter may change is taken out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from textwrap import dedent

import msgspec

from nightfold.memory.entries import BULLET, Kind

_FENCE = re.compile(r"(`{3,}+(?=[^`]*$)|~{3,}+)")
_QUOTE = re.compile(r"^(?:[ \t]*+>)++ ?", re.MULTILINE)


class Piece(msgspec.Struct):
    """A part of an entry that could stand as one: a child item, a paragraph, a row or code."""

    lines: list[str]
    indent: int = 0
    is_item: bool = False
    is_code: bool = False

    @property
    def wording(self) -> str:
        text = "\n".join(self.lines)
        return dedent(text).strip("\n") if self.is_code else spaced(text)


def spaced(text: str) -> str:
    """Return prose with one space at each point where a line may be wrapped."""
    if not text.isascii():
        text = _unspaced_script().sub(r" \g<0> ", text)
    return " ".join(re.sub(r"-(?<=\w-)(?=\w)", "- ", text).split())


def words(wording: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", wording.casefold()))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of words that two sets have in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def pieces(text: str, kind: Kind) -> list[Piece]:
    if text.lstrip().startswith(">"):
        text = _QUOTE.sub("", text)
    found: list[Piece] = []
    current: Piece | None = None
    lines = (line.rstrip() for line in text.split("\n"))
    for line in lines:
        bullet = BULLET.match(line)
        content = line[bullet.end() :] if bullet else line.lstrip()
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        is_deep = indent >= 4 and kind in (Kind.CODE, Kind.PARAGRAPH)
        if current and current.is_code and (is_deep or not line):
            current.lines.append(line)
        elif not line:
            current = None
        elif fence := _FENCE.match(content):
            found.append(Piece(_fenced(content, fence[1], lines), indent, is_code=True))
            current = None
        elif is_deep and current is None and not bullet:
            found.append(current := Piece([line], indent, is_code=True))
        elif kind is Kind.ROW or (content.startswith("|") and content.endswith("|")):
            found += _row(content, indent)
            current = None
        elif bullet or current is None or current.is_code:
            found.append(current := Piece([content], indent, is_item=bool(bullet)))
        else:
            current.lines.append(content)
    return found


def _fenced(opening: str, mark: str, lines: Iterator[str]) -> list[str]:
    """Consume a fenced block, and return it under a fence of one spelling."""
    code = []
    for line in lines:
        if line.lstrip().startswith(mark) and not line.lstrip().strip(mark[0]):
            break
        code.append(line)
    return ["```" + opening[len(mark) :].strip(), dedent("\n".join(code))]


def _row(line: str, indent: int) -> list[Piece]:
    if "-" in line and not line.strip("|-: \t"):
        return []
    cells = re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
    return [Piece([" | ".join(cells)], indent)]


@cache
def _unspaced_script() -> re.Pattern[str]:
    """Chinese, Japanese and their punctuation, which wrap between any two characters."""
    return re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]")
