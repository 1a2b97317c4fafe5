"""Fit any packet to a limit in bytes. What a packet holds, and what goes first, is its own."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

import msgspec

from nightfold.errors import BadInput

T = TypeVar("T")

LIMIT = 48_000  # bytes
_BETWEEN = len(",\n")


def encoded(value: object) -> bytes:
    """Return compact JSON, with a line for each item so that a pager or an agent can read it."""
    return msgspec.json.encode(value).replace(b'},{"id":', b'},\n{"id":')


def size(item: object) -> int:
    """Return the most bytes that an item adds to a list."""
    return len(encoded(item)) + _BETWEEN


def clipped(text: str, most: int) -> str:
    """Return the start of a text that takes at most `most` bytes as JSON, and shows any cut."""
    if len(text) <= most and len(msgspec.json.encode(text)) <= most:
        return text
    kept = text[:most]
    while kept and (excess := len(msgspec.json.encode(kept + "…")) - most) > 0:
        kept = kept[: -max(1, excess // 6)]  # no character takes more than six
    return kept + "…"


def own_size(rest: int) -> int:
    """Return the size of a document that states it, given its size without that number."""
    return next(rest + n for n in range(1, 20) if len(str(rest + n)) == n)


class Room:
    """The bytes that a packet has left. Whatever is put in first is the last to be dropped."""

    def __init__(self, limit: int, frame: object) -> None:
        """`frame` is the packet with what is never cut, and with its counts at their widest."""
        self.left = self.whole = limit - (needed := len(encoded(frame)))
        if self.left < 0:
            message = f"What a packet never drops takes {needed:,} bytes, over {limit:,}."
            raise BadInput(message, hint="Raise --limit.")

    def take(self, items: Iterable[T], *, at_most: int | None = None) -> list[T]:
        """Return the first items that fit, each whole. One that never could blocks no other."""
        taken, left = [], self.left if at_most is None else min(self.left, at_most)
        for item in items:
            if (needed := size(item)) <= left:
                taken.append(item)
                left -= needed
                self.left -= needed
            elif needed <= self.whole:
                break
        return taken
