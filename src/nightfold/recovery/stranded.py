"""Fold one store into another: add what the live one lacks, and leave the other as it is."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import partial
from itertools import count

from nightfold.memory.entries import Document, Entry
from nightfold.memory.frontmatter import fields
from nightfold.memory.links import links_in, pointer_link, quote_path, rebase, relative
from nightfold.memory.resolver import Resolver, fold
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Citation, counted
from nightfold.recovery.grafting import Graft, as_new_file, grafts


def folding(source: Snapshot, live: Snapshot, name: str) -> list[Change]:
    """Return the changes that give `live` all that `source` says. `name` is where `source` is."""
    plan = _Plan(source, live)
    return [
        Change.of(
            "add",
            f"Brings {counted(len(graft.entries), 'entry')} from {document.path} of {name}.",
            [graft.edit],
            safe=False,
            text=graft.edit.text or graft.edit.preamble,
            citations=[Citation(f"{name}/{document.path}", e.text) for e in graft.entries],
            brings_back=True,
        )
        for document in source.documents()
        for graft in plan.grafts(document)
    ]


class _Plan:
    def __init__(self, source: Snapshot, live: Snapshot) -> None:
        self._source, self._live, self._resolver = source, live, Resolver(source)
        self._taken = {fold(path): path for path in (*live.files, *live.others)}
        self._used = {*self._taken, *map(fold, source.files)}
        # What the live store has retired is not brought back.
        documents = list(filter(None, map(live.document, live.files)))
        self._said = {entry.body for document in documents for entry in document.entries}
        self._copies = {_statements(document): document.path for document in live.documents()}
        self._homes = {document.path: self._home(document) for document in source.documents()}
        resolver, entries = Resolver(live), live.index.entries if live.index else ()
        links = ((link, entry) for entry in entries if (link := pointer_link(entry)))
        self._indexed = {path for link, e in links for path in resolver.resolve(link, e.path)}

    def grafts(self, document: Document) -> Iterator[Graft]:
        path = self._homes[document.path]
        text_of, target = partial(self._text, path), self._live.document(path)
        if target is None:
            if wanted := set(document.entries or document.blocks):
                yield as_new_file(document, wanted, path, text_of)
        else:
            yield from grafts(
                document, set(filter(self._is_new, document.entries)), target, text_of
            )

    def _home(self, document: Document) -> str:
        """Return the live file that takes a document's entries, which may be a new one."""
        layout = self._live.layout
        if document.path == self._source.layout.index and layout.index:
            return layout.index
        path = document.path
        path = path if layout.includes(path) else posixpath.join(layout.topics, path)
        holder = self._taken.get(fold(path))
        if holder and (namesake := self._live.document(holder)) and _is_kin(document, namesake):
            return holder
        if document.entries and (copy := self._copies.get(_statements(document))):
            return copy
        return self._free(path) if holder else path

    def _free(self, path: str) -> str:
        stem, suffix = posixpath.splitext(path)
        names = (f"{stem}-{number}{suffix}" for number in count(2))
        name = next(name for name in names if fold(name) not in self._used)
        self._used.add(fold(name))
        return name

    def _is_new(self, entry: Entry) -> bool:
        link = pointer_link(entry) if entry.path == self._source.layout.index else None
        if link and (paths := self._resolver.resolve(link, entry.path)):
            return not self._indexed.issuperset(self._homes.get(path, path) for path in paths)
        return entry.body not in self._said

    def _text(self, path: str, entry: Entry) -> str:
        """Return the entry as it reads in `path`, its links following files that were renamed."""
        text = entry.text
        for link in sorted(links_in(text), key=lambda link: -link.path_start):
            found = self._resolver.resolve(link, entry.path)
            if len(found) == 1 and (home := self._homes.get(found[0], found[0])) != found[0]:
                way = quote_path(relative(home, entry.path))
                way = way if link.path.endswith(".md") else way.removesuffix(".md")
                text = text[: link.path_start] + way + text[link.path_end :]
        return rebase(text, entry.path, path)


def _statements(document: Document) -> frozenset[str]:
    return frozenset(entry.body for entry in document.entries)


def _is_kin(one: Document, other: Document) -> bool:
    """Whether two files of one name are versions of one note."""
    names = {fields(d).get("name") or (d.title and d.title.body) or d for d in (one, other)}
    return len(names) == 1 or not _statements(one).isdisjoint(_statements(other))
