"""Choose where in the index a new pointer goes: beside its kin, and written as they are."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from nightfold.memory.entries import Entry, Kind
from nightfold.memory.frontmatter import fields
from nightfold.memory.links import pointer_link
from nightfold.memory.resolver import Resolver
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Add
from nightfold.tidy.pointers import PointerStyle, as_text, phrase
from nightfold.tidy.summaries import Summary, within_limit

_CELL_END = re.compile(r"(?<!\\)\|")


class _Pointer(msgspec.Struct, frozen=True):
    entry: Entry
    path: str
    type: str


class Placement:
    def __init__(self, snapshot: Snapshot, resolver: Resolver) -> None:
        self.style = PointerStyle.of(snapshot)
        self._snapshot = snapshot
        self._lists = dict(_lists_of_pointers(snapshot, resolver))

    def beside_kin(self, note: Summary) -> Add:
        kin = self._kin(note)
        if kin is None:
            return self.at_end(note.pointer(self.style))
        style = PointerStyle.of(self._snapshot, [p.entry for p in self._lists[kin.entry.parents]])
        if kin.entry.kind is Kind.ROW:
            text = within_limit(note.cue or note.title, lambda cue: _row(kin, note, style, cue))
        else:
            text = note.pointer(style)
        return Add(style.index, text, after=self._snapshot.address(kin.entry))

    def at_end(self, text: str) -> Add:
        """Under a heading of its own, unless the index is a bare list."""
        index = self._snapshot.index
        has_sections = index is not None and any(
            block.kind is Kind.HEADING and block is not index.title for block in index.blocks
        )
        heading = f"## {phrase(self.style.language, 'more')}"
        return Add(self.style.index, text, headings=(heading,) if has_sections else ())

    def _kin(self, note: Summary) -> _Pointer | None:
        """The last of the closest. A note without kin joins a list only if there is no other."""
        pointers = [pointer for some in self._lists.values() for pointer in some]
        closest = max(pointers, key=lambda p: (_kinship(note, p), p.entry.start), default=None)
        return closest if closest and (len(self._lists) == 1 or _kinship(note, closest)) else None


def _lists_of_pointers(
    snapshot: Snapshot, resolver: Resolver
) -> Iterator[tuple[tuple[Entry, ...], list[_Pointer]]]:
    """A pointer among statements belongs to their subject, and is no place for another."""
    groups: defaultdict[tuple[Entry, ...], list[Entry]] = defaultdict(list)
    for entry in snapshot.index.entries if snapshot.index else ():
        if entry.kind in (Kind.ITEM, Kind.ROW):
            groups[entry.parents].append(entry)
    for parents, entries in groups.items():
        pointers = []
        for entry in entries:
            link = pointer_link(entry)
            if link and len(paths := resolver.resolve(link, entry.path)) == 1:
                document = snapshot.document(paths[0])
                said = fields(document) if document else {}
                pointers.append(_Pointer(entry, paths[0], said.get("type", "")))
        if 2 * len(pointers) > len(entries):
            yield parents, pointers


def _kinship(note: Summary, pointer: _Pointer) -> int:
    folder, sort = posixpath.dirname(note.path), note.type or _prefix(note.path)
    heading = pointer.entry.section.body.lower() if pointer.entry.section else ""
    return (
        4 * (bool(folder) and folder == posixpath.dirname(pointer.path))
        + 2 * (bool(sort) and sort == (pointer.type or _prefix(pointer.path)))
        + (bool(sort) and (sort == _prefix(pointer.path) or sort in heading))
    )


def _prefix(path: str) -> str:
    match = re.match(r"[^\W\d_]+(?=[_-])", posixpath.basename(path))
    return match[0].lower() if match else ""


def _row(kin: _Pointer, note: Summary, style: PointerStyle, cue: str) -> str:
    """Fill each column as the kin's row does: the link, the type, the cue, then the title."""
    cells = [cell.strip() for cell in _CELL_END.split(kin.entry.text.strip().strip("|"))]
    link = pointer_link(kin.entry)
    linked = next(n for n, cell in enumerate(cells) if not link or link.written in cell)
    filled = {linked: style.link(note.title, note.path)}
    filled |= {n: as_text(note.type) for n, cell in enumerate(cells) if cell and cell == kin.type}
    wordy = [n for n, cell in enumerate(cells) if n not in filled and not cell[:1].isdigit()]
    wordy.sort(key=lambda n: -len(cells[n]))
    filled |= dict.fromkeys(wordy[:1], as_text(cue))
    filled.setdefault(0, as_text(note.title))
    return (
        "| " + " | ".join(filled.get(n, "").replace("|", "\\|") for n in range(len(cells))) + " |"
    )
