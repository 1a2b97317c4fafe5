"""Put entries of another version of a file into the live one, among their old neighbours."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nightfold.memory.entries import STATEMENTS, Document, Entry, Kind
from nightfold.proposals.changes import Add
from nightfold.proposals.editor import Editor

TextOf = Callable[[Entry], str]


@dataclass(frozen=True, slots=True)
class Graft:
    entries: tuple[Entry, ...]  # of the source
    edit: Add


def grafts(
    source: Document, wanted: Collection[Entry], target: Document, text_of: TextOf
) -> Iterator[Graft]:
    """Yield one graft for each entry, or for each run that needs a heading or lead brought too."""
    stock = _Stock(source, target)
    for previous, run in stock.runs(wanted):
        anchor = stock.anchor(run[0], previous)
        after = target.address(anchor) if anchor else None
        stands_alone = all(block.kind in STATEMENTS for block in run)
        for blocks in [[block] for block in run] if stands_alone else [run]:
            entries = tuple(block for block in blocks if block in wanted)
            yield Graft(entries, Add(target.path, _joined(blocks, text_of), after))


def as_new_file(source: Document, wanted: Collection[Entry], path: str, text_of: TextOf) -> Graft:
    """Return the file with its frontmatter and headings, and of its statements only `wanted`."""
    editor = Editor(source)
    for block in source.blocks:
        if block.kind in STATEMENTS and block not in wanted:
            editor.remove(block)
        elif (text := text_of(block)) != block.text:
            editor.rewrite(block, text)
    whole = editor.render().decode("utf-8-sig").replace("\r\n", "\n")
    return Graft(tuple(sorted(wanted, key=lambda e: e.start)), Add(path, "", preamble=whole))


class _Stock:
    """What the target still has of the source."""

    def __init__(self, source: Document, target: Document) -> None:
        self._source = source
        counts = Counter(block.key for block in (*source.blocks, *target.blocks))
        # A renamed heading changes the address of all that stands under it.
        by_key = {block.key: block for block in target.blocks if counts[block.key] == 2}
        self._twins = {
            block: twin
            for block in source.blocks
            if block.kind is not Kind.DIVIDER
            and (twin := target.find(source.address(block)) or by_key.get(block.key))
        }
        if source.title and target.title:
            self._twins[source.title] = target.title
        kept = [block for block in self._twins if block.kind is not Kind.HEADING]
        self._siblings = {block.parents: self._twins[block] for block in reversed(kept)}
        self._present = {*self._twins, *(p for block in self._twins for p in block.parents)}
        self._target = target

    def runs(self, wanted: Collection[Entry]) -> Iterator[tuple[Entry | None, list[Entry]]]:
        """Yield the blocks to write, each run with the last block before it that the target has."""
        needed = {*wanted, *(p for e in wanted for p in e.parents if p not in self._present)}
        previous: Entry | None = None
        run: list[Entry] = []
        for block in self._source.blocks:
            is_apart = block in needed and run and not _goes_on(run[0], block)
            if run and (is_apart or (block in self._twins and block not in needed)):
                yield previous, run
                run = []
            if block in needed:
                run.append(block)
            elif block in self._twins:
                previous = block
        if run:
            yield previous, run

    def anchor(self, first: Entry, previous: Entry | None) -> Entry | None:
        """Return the target's block that a run goes after. `None` is the end of the file."""
        twin = self._twins.get(previous) if previous else None
        if first.kind is Kind.HEADING:
            return self._section_end(twin, first.level) if twin else None
        follows_parent = previous in first.parents and first.kind is not Kind.ROW
        if previous and (previous.parents == first.parents or follows_parent):
            return twin
        return self._siblings.get(first.parents) or twin

    def _section_end(self, block: Entry, level: int) -> Entry | None:
        """A new heading must not take over what stands under another."""
        rest = self._target.blocks[self._target.blocks.index(block) :]
        ends = (a for a, b in pairwise(rest) if b.kind is Kind.HEADING and b.level <= level)
        return next(ends, None)


def _goes_on(first: Entry, block: Entry) -> bool:
    if first.kind in STATEMENTS:
        return block.kind in STATEMENTS and block.parents == first.parents
    return block.parents[: len(first.parents)] == first.parents


def _joined(blocks: Sequence[Entry], text_of: TextOf) -> str:
    parts = [text_of(blocks[0])]
    for above, block in pairwise(blocks):
        is_list = above.kind is block.kind is Kind.ITEM
        is_close = above.end == block.start or is_list or block.kind is Kind.ROW
        parts += ["\n" if is_close else "\n\n", text_of(block)]
    return "".join(parts)
