"""Carry a change over to a file that has been edited since, keeping all that was written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

_BOM = b"\xef\xbb\xbf"


def merge(base: bytes | None, wanted: bytes | None, live: bytes | None) -> bytes | None:
    """Return `live` with the step from `base` to `wanted` applied. `None` is a missing file.

    Lines that `live` added always stay, so there is no conflict to report.
    """
    if live in (base, wanted):
        return wanted
    if wanted == base:
        return live
    old, new, now = (_lines(source) for source in (base, wanted, live))
    where = {
        block.a + n: block.b + n for block in _matcher(old, now).get_matching_blocks()
        for n in range(block.size)
    }  # fmt: skip
    dropped: set[int] = set()
    inserted: defaultdict[int, list[bytes]] = defaultdict(list)
    for step, start, end, new_start, new_end in _matcher(old, new).get_opcodes():
        if step != "equal":
            dropped.update(where[n] for n in range(start, end) if n in where)
            lines = new[new_start:new_end]
            inserted[_position(lines, start, len(old), where)] += lines
    merged = []
    for number, line in enumerate(now):
        merged += inserted[number] if number in dropped else [*inserted[number], line]
    return _joined([*merged, *inserted[len(now)]], like=live or b"")


def _position(lines: Sequence[bytes], start: int, length: int, where: dict[int, int]) -> int:
    """Where lines that belong before line `start` of the base go in the live file."""
    opens_section = b"".join(lines).lstrip().startswith((b"#", b"---"))
    if opens_section:  # after what was written there since, which belongs to the section above
        following = next((where[n] for n in range(start, length) if n in where), None)
        if following is not None:
            return following
    return next((where[n] + 1 for n in reversed(range(start)) if n in where), 0)


def _lines(source: bytes | None) -> list[bytes]:
    return (source or b"").removeprefix(_BOM).splitlines(keepends=True)


def _matcher(old: Sequence[bytes], new: Sequence[bytes]) -> SequenceMatcher[bytes]:
    old, new = ([line.rstrip(b"\r\n") for line in lines] for lines in (old, new))
    return SequenceMatcher(lambda line: not line.strip(), old, new, autojunk=False)


def _joined(lines: Sequence[bytes], *, like: bytes) -> bytes:
    newline = b"\r\n" if b"\r\n" in like else b"\n"
    ended = [line if line.endswith((b"\n", b"\r")) else line + newline for line in lines[:-1]]
    return _BOM * like.startswith(_BOM) + b"".join([*ended, *lines[-1:]])
