"""The memory stores: what the agents have written down already."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from nightfold.insights.signals import Signal
from nightfold.insights.truth.fresh import Fresh, stamp_of
from nightfold.insights.truth.repository import is_about
from nightfold.insights.truth.source import Answer, Declaration, settled
from nightfold.memory.compare import Claim, Relation, Verdict, compare, lexicon
from nightfold.memory.compare.words import stems
from nightfold.memory.entries import Entry, Kind
from nightfold.memory.locating.listing import Listing
from nightfold.memory.store import Store, open_store

RAREST = 6  # terms that are looked up
POSTINGS = 200  # for each of them
CANDIDATES = 20


class _Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    stores: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]


class Memory:
    def __init__(self, declaration: Declaration) -> None:
        self.name = declaration.name
        self._stores = [_fresh(declaration.path(p)) for p in declaration.read(_Options).stores]

    def ask(self, signal: Signal) -> Answer | None:
        stores = [read() for read in self._stores]
        stores = [s for s in stores if not s.project or is_about(signal, s.project.root)]
        if signal.kind == "suggestion":
            return _answer(stores, signal.title)
        # A lesson that goes against memory is news: it may supersede what memory says.
        # Its headline may be known while its body is not.
        texts = filter(None, (signal.title, signal.raw_context.summary.strip()))
        answer = settled(_answer(stores, text) for text in texts)
        return answer if answer and answer.confirms else None


class _Statements:
    """A store's entries, by their terms."""

    def __init__(self, store: Store) -> None:
        self.project = store.project()
        self._entries = [(entry, Claim(entry.body)) for entry in _stated(store)]
        self._postings: defaultdict[str, list[int]] = defaultdict(list)
        for number, (_, claim) in enumerate(self._entries):
            for term in claim.terms:
                self._postings[term].append(number)

    def verdicts(self, claim: Claim) -> Iterator[tuple[Entry, Verdict]]:
        lists = [self._postings[term] for term in sorted(claim.terms) if term in self._postings]
        near = Counter(n for found in sorted(lists, key=len)[:RAREST] for n in found[:POSTINGS])
        for number, _ in near.most_common(CANDIDATES):
            entry, known = self._entries[number]
            # A signal has no headings, so only those count that narrow an entry, as "Staging" does.
            if Claim.of(entry).scope & stems(lexicon.SCOPES) <= claim.terms:
                yield entry, compare(known, claim)


def _answer(stores: list[_Statements], text: str) -> Answer | None:
    claim = Claim.of_text(text)
    contradiction = None
    for entry, verdict in (found for store in stores for found in store.verdicts(claim)):
        detail = f"{entry.path}:{entry.line}: {entry.body}"
        if verdict.relation in (Relation.SAME, Relation.CONTAINS):
            return Answer(True, detail)
        if verdict.relation is Relation.CONFLICT and verdict.sure:
            contradiction = contradiction or Answer(False, detail)
    return contradiction


def _stated(store: Store) -> Iterator[Entry]:
    """Logs, code, open to-dos and what is struck out say nothing of how things are."""
    for document in store.snapshot().documents():
        if not store.layout.is_log(document.path):
            for entry in document.entries:
                if entry.kind is not Kind.CODE and not re.match(r"(?:- )?(?:\[ \]|~~)", entry.key):
                    yield entry


def _fresh(path: Path) -> Fresh[_Statements]:
    store = Fresh(lambda: stamp_of(path), lambda: open_store(path, may_be_empty=lambda _: True))
    return Fresh(lambda: _stamp(store()), lambda: _Statements(store()))


def _stamp(store: Store) -> object:
    listing = Listing(store.root, store.layout, named_file=store.path != store.root)
    return {path: stamp_of(os.path.join(store.root, path)) for path in listing.memory}
