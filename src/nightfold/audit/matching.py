"""Find where each statement went. Only equal words match."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from nightfold.audit.statements import Statement
from nightfold.audit.wording import spaced
from nightfold.memory.entries import Kind

Key = Callable[[Statement], Hashable]

# Nearest first, so that of several copies it is the missing one that is left over.
_NEARNESS: tuple[Key, ...] = (
    lambda s: (s.place, s.wording),
    lambda s: (s.place, s.literal),
    lambda s: (s.labels, s.wording),
    lambda s: (s.labels[-1:], s.wording),
    lambda s: (s.entry.path, s.entry.kind is Kind.HEADING, s.wording),
    lambda s: (s.entry.kind is Kind.HEADING, s.wording),
    lambda s: s.wording,
    lambda s: s.literal,
)
_SENTENCE_END = re.compile(r"[.!?:;。！？][*_`\"')\]]*+(?= )")
_RUN_OPENING = 12  # statements by which the start of a run is looked up


class Matching:
    """`old` and `new` hold the statements that have no counterpart yet, in order."""

    def __init__(self, old: Sequence[Statement], new: Sequence[Statement]) -> None:
        self.old, self.new = list(old), list(new)
        self.pairs: list[tuple[Statement, Statement]] = []

    def match_untouched(self) -> None:
        self._match(lambda s: (s.spot, s.entry.text))
        self._match(lambda s: (s.place, s.entry.text))

    def match_equal(self) -> None:
        for key in _NEARNESS:
            self._match(key)

    def match_recut(self) -> None:
        """Match statements that were joined or split. Each must be used whole, on both sides."""
        self._settle(list(_runs(self.old, self.new)))
        self._settle(list(_tilings(self.old, self.new)))
        self._settle([(old, new) for new, old in _tilings(self.new, self.old)])

    def _match(self, key: Key) -> None:
        if self.old and self.new:
            waiting = grouped(self.new, key)
            self._settle([(s, found.popleft()) for s in self.old if (found := waiting.get(key(s)))])

    def _settle(self, pairs: list[tuple[Statement, Statement]]) -> None:
        self.pairs += pairs
        settled = {statement for pair in pairs for statement in pair}
        self.old = [statement for statement in self.old if statement not in settled]
        self.new = [statement for statement in self.new if statement not in settled]


def grouped(statements: Sequence[Statement], key: Key) -> dict[Hashable, deque[Statement]]:
    groups: dict[Hashable, deque[Statement]] = defaultdict(deque)
    for statement in statements:
        groups[key(statement)].append(statement)
    return groups


def _runs(
    old: Sequence[Statement], new: Sequence[Statement]
) -> Iterator[tuple[Statement, Statement]]:
    """Pair the members of runs of neighbours that read the same from end to end."""
    # Sorted, the run that opens most like a given one lies beside where that one would go.
    openings = sorted((_opening(new, n), n) for n in range(len(new)))
    taken: set[Statement] = set()
    for start, first in enumerate(old):
        if first in taken:
            continue
        at = bisect_left(openings, (_opening(old, start), 0))
        for _, other in openings[max(at - 2, 0) : at + 3]:
            pairs = _aligned(_run(old, start), _run(new, other))
            members = {statement for pair in pairs for statement in pair}
            if pairs and taken.isdisjoint(members):
                taken |= members
                yield from pairs
                break


def _run(statements: Sequence[Statement], start: int) -> Iterator[Statement]:
    first = statements[start].entry
    for number in range(start, len(statements)):
        entry = statements[number].entry
        if (entry.path, entry.section) != (first.path, first.section):
            return
        yield statements[number]


def _opening(statements: Sequence[Statement], start: int) -> str:
    return " ".join(each.wording[:200] for each in statements[start : start + _RUN_OPENING])[:200]


def _aligned(
    olds: Iterator[Statement], news: Iterator[Statement]
) -> list[tuple[Statement, Statement]]:
    """Read both runs until they end a statement on the same word. Empty if they differ first."""
    pairs = []
    old, new, old_at, new_at = next(olds, None), next(news, None), 0, 0
    while old and new:
        old_left, new_left = len(old.wording) - old_at, len(new.wording) - new_at
        shared = min(old_left, new_left)
        # With the space that follows, so that "80" is not the start of "8080".
        old_text = old.wording[old_at : old_at + shared + 1]
        new_text = new.wording[new_at : new_at + shared + 1]
        if old_text.ljust(shared + 1) != new_text.ljust(shared + 1):
            break
        pairs.append((old, new))
        if old_left == new_left:
            return pairs
        if old_left < new_left:
            old, old_at, new_at = next(olds, None), 0, new_at + shared + 1
        else:
            new, new_at, old_at = next(news, None), 0, old_at + shared + 1
    return []


def _tilings(
    wholes: Sequence[Statement], parts: Sequence[Statement]
) -> Iterator[tuple[Statement, Statement]]:
    """Pair each whole with parts, from anywhere, that spell it when cut at lines or sentences."""
    unused = grouped(parts, lambda part: part.wording)
    lengths = {len(part.wording) for part in parts}
    for whole in wholes:
        text, start, tiles = whole.wording, 0, []
        for end in _cuts(whole):
            if end - start in lengths and (found := unused.get(text[start:end])):
                tiles.append(found.popleft())
                start = end + 1
        if start > len(text):
            yield from ((whole, tile) for tile in tiles)
        else:
            for tile in reversed(tiles):
                unused[tile.wording].appendleft(tile)


def _cuts(statement: Statement) -> list[int]:
    text, at = statement.wording, 0
    cuts = {len(text), *(match.end() for match in _SENTENCE_END.finditer(text))}
    for line in statement.spell(statement.entry.text, statement.entry.path).split("\n"):
        if text.startswith(wording := spaced(line), at):
            cuts.add(at + len(wording))
            at += len(wording) + 1
    return sorted(cuts)
