"""Edit one document, entry by entry, leaving every other byte as it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.markdown import parse
from nightfold.memory.snapshot import Snapshot

_CONTEXT = (Kind.HEADING, Kind.LEAD, Kind.TABLE_HEAD)


class Passage(msgspec.Struct, frozen=True):
    """A block on its way into a file. `spaced` asks for a blank line before it."""

    kind: Kind
    text: str
    spaced: bool = False


class _Piece(msgspec.Struct, frozen=True):
    kind: Kind
    gap: str  # the blank lines before it
    text: str  # with line ends


class Editor:
    def __init__(
        self, document: Document, separator: str | None = None, newline: str = "\n"
    ) -> None:
        """`newline` is for a document that has no lines to learn it from."""
        self.document = document
        self._newline = document.newline if document.lines else newline
        self._separator = separator
        self._texts: dict[Entry, str] = {}
        self._removed: set[Entry] = set()
        self._held: set[Entry] = set()  # context of what was inserted
        self._inserted: defaultdict[Entry | None, list[Passage]] = defaultdict(list)
        self._keys = set(document.keys)
        self._new_headings: tuple[str, ...] = ()
        self._appended: list[Passage] = []

    def text(self, entry: Entry) -> str:
        """The entry as rewritten so far."""
        return self._texts.get(entry, entry.text)

    def rewrite(self, entry: Entry, text: str) -> None:
        self._texts[entry] = text

    def remove(self, entry: Entry) -> None:
        self._removed.add(entry)

    def insert(self, after: Entry | None, passages: Sequence[Passage]) -> None:
        """Put passages after a block, or for `None`, at the very top."""
        self._inserted[after] += passages
        if after:
            self._held.update(after.parents, [after] if after.kind in _CONTEXT else [])

    def append(self, passages: Sequence[Passage]) -> None:
        self._appended += passages

    def add(self, text: str, after: Entry | None, headings: tuple[str, ...]) -> None:
        """Write a new entry, as `changes.Add` describes."""
        blocks = parse("", text.encode()).blocks
        if not blocks or self._keys.issuperset(block.key for block in blocks):
            return
        self._keys.update(block.key for block in blocks)
        kind = Kind.ROW if after and after.kind is Kind.ROW and text[0] == "|" else blocks[0].kind
        if anchor := after or self._section_end(headings):
            self.insert(anchor, [self._beside(anchor.kind, kind, text)])
            return
        if headings != self._new_headings:
            self.append([Passage(Kind.HEADING, heading, spaced=True) for heading in headings])
            self._new_headings = headings
        last = self._appended[-1].kind if self._appended else self._last_kind()
        self.append([self._beside(last, kind, text)])

    def render(self) -> bytes:
        newline = self._newline
        out: list[str] = []
        for piece in self._pieces():
            if out and not out[-1].endswith(("\n", "\r")):
                out.append(newline)
            out.append(piece.gap + piece.text)
        end = self.document.blocks[-1].end if self.document.blocks else 0
        return (self.document.bom + "".join([*out, *self.document.lines[end:]])).encode()

    def _beside(self, previous: Kind | None, kind: Kind, text: str) -> Passage:
        follows_on = kind in (Kind.ITEM, Kind.ROW) and previous in (kind, *_CONTEXT)
        return Passage(kind, text, spaced=not follows_on)

    def _last_kind(self) -> Kind | None:
        return next((b.kind for b in self.document.blocks[::-1] if b not in self._removed), None)

    def _section_end(self, headings: tuple[str, ...]) -> Entry | None:
        if not headings:
            return None
        wanted = tuple(heading.lstrip("# ").strip() for heading in headings)
        for block in reversed(self.document.blocks):
            path = (*block.headings, block.body) if block.kind is Kind.HEADING else block.headings
            if path[-len(wanted) :] == wanted and block.kind is not Kind.DIVIDER:
                return block
        return None

    def _gone(self) -> set[Entry]:
        """The removed entries, and the headings and leads that now introduce nothing."""
        emptied = {parent for entry in self._removed for parent in entry.parents}
        emptied -= {self.document.title, *self._held}
        for block in self.document.blocks:
            if not (block in self._removed or block in emptied or block.kind is Kind.DIVIDER):
                emptied.difference_update(block.parents)
        return self._removed | emptied

    def _pieces(self) -> list[_Piece]:
        gone, lines = self._gone(), self.document.lines
        pieces = list(self._written(self._inserted.get(None, ()), after_something=False))
        vacated: str | None = None  # the gap before the run of blocks just left out
        end = 0
        for block in self.document.blocks:
            piece = _Piece(block.kind, "".join(lines[end : block.start]), self._source(block))
            end = block.end
            if block in gone or (vacated is not None and _is_stray(piece, pieces)):
                vacated = piece.gap if vacated is None else vacated
            else:
                pieces.append(piece if vacated is None else self._rejoined(piece, pieces, vacated))
                vacated = None
            if block in self._inserted:
                pieces += self._written(self._inserted[block], after_something=bool(pieces))
        if vacated is not None and pieces and pieces[-1].kind is Kind.DIVIDER:
            pieces.pop()
        return pieces + list(self._written(self._appended, after_something=bool(pieces)))

    def _rejoined(self, piece: _Piece, before: list[_Piece], vacated: str) -> _Piece:
        """Close up after a removal, without letting two blocks run into one."""
        if not before:
            return replace(piece, gap=vacated)
        gap = max(piece.gap, vacated, key=len)
        would_fuse = piece.kind in (Kind.PARAGRAPH, Kind.DIVIDER, Kind.TABLE_HEAD)
        if not gap and would_fuse and before[-1].kind is not piece.kind and not self._separator:
            gap = self._newline
        return replace(piece, gap=gap)

    def _source(self, block: Entry) -> str:
        lines = self.document.lines[block.start : block.end]
        if block not in self._texts:
            return "".join(lines)
        ends = [line[len(line.rstrip("\r\n")) :] for line in lines]
        rewritten = self._texts[block].split("\n")
        if len(rewritten) != len(ends):
            ends = [self._newline] * (len(rewritten) - 1) + ends[-1:]
        return "".join(line + end for line, end in zip(rewritten, ends, strict=True))

    def _written(self, passages: Sequence[Passage], *, after_something: bool) -> Iterator[_Piece]:
        newline = self._newline
        for passage in passages:
            gap = newline if passage.spaced else ""
            if self._separator:
                gap = self._separator + newline
            text = (passage.text + "\n").replace("\n", newline)
            yield _Piece(passage.kind, gap if after_something else "", text)
            after_something = True


def _is_stray(piece: _Piece, before: list[_Piece]) -> bool:
    divides_nothing = not before or before[-1].kind in (Kind.DIVIDER, Kind.FRONTMATTER)
    return piece.kind is Kind.DIVIDER and divides_nothing


def without(snapshot: Snapshot, is_unwanted: Callable[[Entry], bool]) -> dict[str, bytes]:
    """Return each file that has such blocks, the archive's too, as it reads without them."""
    changed = {}
    for document in filter(None, map(snapshot.document, snapshot.files)):
        if blocks := list(filter(is_unwanted, document.blocks)):
            editor = Editor(document, snapshot.layout.separator)
            for block in blocks:
                editor.remove(block)
            changed[document.path] = editor.render()
    return changed
