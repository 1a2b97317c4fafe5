"""Turn new spellings for parts of an entry into rewrites that touch nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from nightfold.memory.entries import Address
from nightfold.proposals.changes import Rewrite


def respelled(entry: Address, text: str, spellings: Mapping[tuple[int, int], str]) -> list[Rewrite]:
    """Return the rewrites that put each spelling in place of its span of the entry's `text`."""
    alike = Counter((text[start:end], new) for (start, end), new in spellings.items())
    rewrites = []
    for (start, end), new in spellings.items():
        before, after = _margins(text, start, end, alike[text[start:end], new])
        rewrites.append(Rewrite(entry, before + text[start:end] + after, before + new + after))
    return list(dict.fromkeys(rewrites))


def _margins(text: str, start: int, end: int, alike: int) -> tuple[str, str]:
    """A rewrite replaces every occurrence, so take in the text around until no other matches."""
    widths = [(0, 0), (1, 0), *((2**n, 2**n) for n in range(len(text).bit_length() + 1))]
    for left, right in widths:
        before, after = text[max(start - left, 0) : start], text[end : end + right]
        matches = text.count(before + text[start:end] + after)
        if matches == 1 or (not right and matches == alike):
            break
    return before, after
