"""Differences between two texts, word by word."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

# Scripts that are written without spaces differ by the character.
_TOKEN = r"(?s)[^\W\u0e00-\u0eff\u3040-\u9fff]+|\s+|."


class Span(NamedTuple):
    mark: Literal["same", "del", "ins"]
    text: str


def difference(old: str, new: str) -> list[Span]:
    """Return spans that spell `old` without the insertions, and `new` without the deletions."""
    before, after = re.findall(_TOKEN, old), re.findall(_TOKEN, new)
    spans: list[Span] = []
    gone = come = ""
    for step in Indel.opcodes(before, after):
        left = "".join(before[step.src_start : step.src_end])
        right = "".join(after[step.dest_start : step.dest_end])
        # A shared space between changed words would cut one phrase into confetti.
        if step.tag == "equal" and not (left.isspace() and (gone or come)):
            spans += [Span("del", gone), Span("ins", come), Span("same", left)]
            gone = come = ""
        else:
            gone, come = gone + left, come + right
    return [span for span in (*spans, Span("del", gone), Span("ins", come)) if span.text]
