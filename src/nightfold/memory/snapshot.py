"""A store's bytes at one moment."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from nightfold.memory.budget import Budget
from nightfold.memory.entries import Address, Document, Entry
from nightfold.memory.layouts import Layout
from nightfold.memory.markdown import parse


@dataclass(frozen=True, slots=True)
class Exposure:
    """Where a secret stood before it was masked."""

    path: str
    line: int
    kind: str
    secret: str  # its fingerprint
    text: str = field(repr=False)  # its longest line, to look for in git; never saved or shown


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Paths are relative to the store, with forward slashes."""

    layout: Layout
    files: Mapping[str, bytes]  # every Markdown or data file, the archive's too
    others: frozenset[str] = frozenset()  # files that exist but are not read as memory
    sealed: frozenset[str] = frozenset()  # among `files`: links that lead out of the store
    unopened: frozenset[str] = frozenset()  # among `others`: Markdown that could not be read
    exposures: tuple[Exposure, ...] = ()
    _parsed: dict[tuple[str, bytes], Document | None] = field(default_factory=dict, repr=False)

    @cached_property
    def digest(self) -> str:
        total = hashlib.sha256()
        for path, source in sorted(self.files.items()):
            total.update(b"%d:%d:" % (len(path), len(source)) + path.encode() + source)
        return total.hexdigest()[:16]

    def document(self, path: str) -> Document | None:
        """Return `None` for a file that is missing, is data, or is not UTF-8 text."""
        source = self.files.get(path)
        if source is None:
            return None
        if (path, source) not in self._parsed:
            try:
                is_opaque = b"\0" in source or self.layout.is_data(path)
                self._parsed[path, source] = None if is_opaque else parse(path, source)
            except UnicodeDecodeError:
                self._parsed[path, source] = None
        return self._parsed[path, source]

    @property
    def index(self) -> Document | None:
        return self.document(self.layout.index) if self.layout.index else None

    def budgeted(self) -> Iterator[tuple[Document, Budget]]:
        """Yield each file that the agent always loads, with how much of it does."""
        layout = self.layout
        for path, budget in [(layout.index, layout.budget), *layout.other_budgets.items()]:
            if path and (document := self.document(path)):
                yield document, budget

    def fullness(self) -> float | None:
        """Return the largest share of its budget that a file uses, if any has one."""
        shares = (budget.share(budget.usage(document)) for document, budget in self.budgeted())
        return max((round(share, 3) for share in shares), default=None)

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """The files of live memory, in order: all but the archive and data."""
        live = (path for path in self.files if not self.layout.is_archived(path))
        return tuple(sorted(path for path in live if not self.layout.is_data(path)))

    def documents(self) -> Iterator[Document]:
        """Yield the readable files of live memory, except generated ones, which no pass tidies."""
        return filter(None, map(self.document, self._written_paths))

    @cached_property
    def _written_paths(self) -> list[str]:
        return [path for path in self.paths if not self.layout.is_generated(path)]

    def is_writable(self, path: str) -> bool:
        is_sealed = any(f"{path}/".startswith(f"{link}/") for link in self.sealed)
        if is_sealed or path in self.others or self.layout.is_read_only(path):
            return False
        return path not in self.files or self.layout.is_data(path) or bool(self.document(path))

    def address(self, entry: Entry) -> Address:
        document = self.document(entry.path)
        assert document, "the entry comes from another snapshot"
        return document.address(entry)

    def find(self, address: Address) -> Entry | None:
        document = self.document(address.path)
        return document.find(address) if document else None

    def with_files(self, changed: Mapping[str, bytes | None]) -> Snapshot:
        """Return a snapshot in which these files are replaced, or for `None`, gone."""
        merged = {**self.files, **changed}
        return replace(self, files={path: s for path, s in merged.items() if s is not None})

    def fingerprint(self, path: str) -> str:
        """Names a file's bytes. A missing file is an empty one."""
        return hashlib.sha256(self.files.get(path, b"")).hexdigest()[:16]

    def changed_paths(self, other: Snapshot) -> list[str]:
        paths = self.files.keys() | other.files.keys()
        return sorted(path for path in paths if self.files.get(path) != other.files.get(path))
