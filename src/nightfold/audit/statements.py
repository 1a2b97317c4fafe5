"""Read one side of an audit as statements: what is said, and under which labels."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cached_property

import msgspec

from nightfold.audit.wording import Piece, pieces, spaced, words
from nightfold.memory.entries import Entry, Kind
from nightfold.memory.frontmatter import scalar
from nightfold.memory.snapshot import Snapshot

Spell = Callable[[str, str], str]  # a text and its file, to that text with its links spelled out
Place = tuple[str, tuple[str, ...]]

LABELS = (Kind.HEADING, Kind.LEAD)
_FIELD = re.compile(r"[ \t]*+([\w-]++):(?:[ \t]++|$)")


class Statement(msgspec.Struct, eq=False, dict=True):
    """An entry or a piece of one. Wordings are made on demand: most statements need none."""

    entry: Entry
    labels: tuple[str, ...]  # the headings, leads and outer pieces above it, outermost first
    follows: str  # the text of the block above
    spell: Spell
    piece: str | None = None  # its wording, unless it is the whole entry
    owner: str = ""  # the piece of the same entry that it hangs from

    @property
    def place(self) -> Place:
        return self.entry.path, self.labels

    @property
    def spot(self) -> tuple[Place, str]:
        return self.place, self.follows

    @property
    def name(self) -> str:
        """How it appears in the labels of what stands under it."""
        return spaced(self.entry.body) if self.entry.kind in LABELS else self.wording

    @cached_property
    def wording(self) -> str:
        if self.piece is not None:
            return self.piece
        return "\n".join(piece.wording for piece in self._pieces)

    @cached_property
    def literal(self) -> str:
        """The wording with links as written, and with dashes that wrapping turned into bullets."""
        if self.piece is not None:
            return self.piece
        code = [each.wording for each in pieces(self.entry.text, self.entry.kind) if each.is_code]
        return "\n".join([spaced(self.entry.body), *code])

    @cached_property
    def words(self) -> frozenset[str]:
        return words(self.wording)

    def parts(self) -> Iterator[Statement]:
        """Yield each piece as a statement, labelled by the pieces that it hangs from."""
        outer: list[tuple[int, str]] = []
        for piece in self._pieces:
            # What is not an item hangs from the text above it, even at the same indentation.
            depth = 2 * piece.indent + (piece.is_code or (bool(outer) and not piece.is_item))
            while outer and outer[-1][0] >= depth:
                outer.pop()
            above = tuple(wording for _, wording in outer)
            owner, wording = above[-1] if above else "", piece.wording
            yield Statement(self.entry, self.labels + above, "", self.spell, wording, owner)
            outer.append((depth, wording))

    @cached_property
    def _pieces(self) -> list[Piece]:
        entry = self.entry
        if entry.kind is Kind.FRONTMATTER:
            return [Piece([_unquoted(self.spell(entry.text, entry.path))])]
        if entry.kind is Kind.HEADING:
            return [Piece([self.spell(entry.body, entry.path)])]
        return pieces(self.spell(entry.text, entry.path), entry.kind) or [Piece([entry.text])]


def statements_in(snapshot: Snapshot, path: str, spell: Spell) -> Iterator[Statement]:
    document = snapshot.document(path)
    if document is None:
        if path in snapshot.files:
            yield Statement(_stand_in(path, snapshot.files[path]), (), "", spell)
        return
    names: dict[Entry, str] = {}
    follows = ""
    for block in document.blocks:
        if block.kind in (Kind.DIVIDER, Kind.TABLE_HEAD):
            continue
        labels = tuple(names[parent] for parent in block.parents if parent in names)
        for entry in _fields(block) if block.kind is Kind.FRONTMATTER else (block,):
            yield (statement := Statement(entry, labels, follows, spell))
            follows = entry.text
        if block.kind in LABELS:
            names[block] = statement.name


def _stand_in(path: str, source: bytes) -> Entry:
    digest = hashlib.sha256(source).hexdigest()
    return Entry(path, Kind.OTHER, 0, 1, f"(not UTF-8 text: SHA-256 {digest})")


def _fields(block: Entry) -> Iterator[Entry]:
    lines = block.text.split("\n")[:-1]
    starts = [1, *(n for n in range(2, len(lines)) if _FIELD.match(lines[n]))]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        if text := "\n".join(lines[start:end]).rstrip():
            first = block.start + start
            yield Entry(block.path, block.kind, first, first + text.count("\n") + 1, text, (block,))


def _unquoted(field: str) -> str:
    name = _FIELD.match(field)
    return f"{name[1]}: {scalar(field[name.end() :])}" if name else field
