"""Copy entries into another file, under the headings, lead and table head that they had."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from nightfold.memory.entries import Document, Entry, Kind, normalise
from nightfold.proposals.editor import Editor, Passage


def transfer(
    entries: Sequence[Entry],
    source: Document,
    target: Editor,
    text_of: Callable[[Entry], str],
    notes: dict[Entry, str] | None = None,
) -> None:
    """Append `entries` of `source` to `target`, each followed by its note, if it has one.

    An entry that the target already holds in the same context is not copied again.
    """
    document = target.document
    present = Counter((_keys(_context(document, e)), e.key) for e in document.entries)
    sections = [b for b in document.blocks if b.kind is Kind.HEADING and b is not document.title]
    top, rest = _Run(source, text_of, ()), _Run(source, text_of, _open_context(document))
    for entry in sorted(entries, key=lambda entry: entry.start):
        context = _context(source, entry)
        identity = (tuple(normalise(text_of(p)) for p in context), normalise(text_of(entry)))
        if present[identity] and not notes:
            present[identity] -= 1
            continue
        belongs_on_top = sections and not any(p.kind is Kind.HEADING for p in context)
        (top if belongs_on_top else rest).write(entry, (notes or {}).get(entry))
    if top.passages:
        position = document.blocks.index(sections[0])
        target.insert(document.blocks[position - 1] if position else None, top.passages)
    target.append(rest.passages)


class _Run:
    """Entries written one after another, with their context repeated only where it changes."""

    def __init__(
        self, source: Document, text_of: Callable[[Entry], str], opened: Sequence[Entry]
    ) -> None:
        self.passages: list[Passage] = []
        self._source = source
        self._text_of = text_of
        self._opened = tuple(opened)
        self._last: Entry | None = None

    def write(self, entry: Entry, note: str | None) -> None:
        context = _context(self._source, entry)
        for block in (*context[self._still_open(context) :], entry):
            self.passages.append(Passage(block.kind, self._text_of(block), self._is_spaced(block)))
            self._last = block
        self._opened = context
        if note:
            self.passages.append(Passage(Kind.COMMENT, note))
            self._opened = tuple(parent for parent in context if parent.kind is Kind.HEADING)
            self._last = None

    def _still_open(self, context: Sequence[Entry]) -> int:
        shared = 0
        for ours, theirs in zip(context, self._opened, strict=False):
            if ours is not theirs and (self._last or ours.key != theirs.key):
                break
            shared += 1
        # Nothing closes a deeper section or a lead, except a heading.
        leaves_deeper = shared == len(context) < len(self._opened)
        return max(shared - 1, 0) if leaves_deeper else shared

    def _is_spaced(self, block: Entry) -> bool:
        last = self._last
        if last is None or block.kind is Kind.HEADING:
            return True
        if block.kind is Kind.ROW:
            return False
        in_one_list = block.kind is Kind.ITEM and (last.kind is Kind.ITEM or last in block.parents)
        if in_one_list or last.end == block.start:
            return not self._source.lines[block.start - 1].strip()
        return True


def _context(document: Document, entry: Entry) -> tuple[Entry, ...]:
    return tuple(parent for parent in entry.parents if parent is not document.title)


def _open_context(document: Document) -> tuple[Entry, ...]:
    """The headings in force at the end of the document."""
    if not document.blocks:
        return ()
    last = document.blocks[-1]
    return tuple(
        block
        for block in (*last.parents, last)
        if block.kind is Kind.HEADING and block is not document.title
    )


def _keys(entries: Sequence[Entry]) -> tuple[str, ...]:
    return tuple(entry.key for entry in entries)
