"""Reduce Markdown to the plain clauses in which a rule could be worded."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nightfold.memory.entries import BULLET

OPAQUE = "X"  # stands for code or a quotation; every other letter is in lower case

_FENCE = re.compile(r"[ \t>]*(?:[-*+] )?(?:```[^`]*$|~~~)")
_SPAN = re.compile(r"``.{1,500}?``|`[^`]{1,500}`")
_UNSPOKEN = re.compile(r"\]\([^()\s]*\)|https?://\S+|~~[^~]+~~|<!--[^<>]*-->|\*+|[\[\]]|\b_+|_\b")
_QUOTATION = re.compile(r'"[^"\n]{1,300}"|「[^「」\n]{1,300}」|«[^«»\n]{1,300}»')
_PLAIN = str.maketrans("’‘“”„，、：？（）；\xa0", '\'\'""",,:?(); ')
_BREAK = re.compile(r'[.!;](?!\S)|(?<=[:?])(?:\s|(?![ -~]))|[。！|()"「」«»—–\n→]| --?>? ')
_PARENTHESIS = re.compile(r" ?\(([^()\n]*)\)")
_FIRST_WORD = re.compile(r"(?:\d{1,3}[.)] )?[^\W_]")


def without_code(text: str) -> str:
    """Drop fenced blocks, and leave one backtick where a code span stood."""
    if "```" in text or "~~~" in text:
        text = "\n".join(_unfenced(text))
    return _SPAN.sub("`", text)


def prose(text: str) -> str:
    """Return the result of `without_code` in lower case, with one line for each list item."""
    items = (" ".join(item.split()) for item in BULLET.split(text.replace("\n\n", "\n- ")))
    plain = "\n".join(items).lower()
    if not plain.isascii():
        plain = plain.translate(_PLAIN)
    return _UNSPOKEN.sub("", plain).replace("`", OPAQUE)


def without_quotations(text: str) -> str:
    return _QUOTATION.sub(OPAQUE, text)


def clauses(text: str) -> Iterator[str]:
    """Split prose at sentence marks. A label keeps its colon; questions are left out."""
    if "(" in text:  # read each parenthesis apart, so that the clause around it stays whole
        text = "\n".join([*_PARENTHESIS.findall(text), _PARENTHESIS.sub("", text)])
    for part in _BREAK.split(text):
        first = _FIRST_WORD.search(part)
        if first and not part.endswith("?"):
            yield part[first.end() - 1 :].rstrip()


def _unfenced(text: str) -> Iterator[str]:
    inside = False
    for line in text.split("\n"):
        if _FENCE.match(line):
            inside = not inside
            yield ""
        elif not inside:
            yield line
