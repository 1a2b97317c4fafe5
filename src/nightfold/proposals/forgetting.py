"""Forget: erase an entry from the store and from all that Nightfold keeps. There is no undo."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Collection, Iterator
from datetime import datetime

import msgspec
from msgspec.structs import replace

from nightfold import settings
from nightfold.errors import Refused
from nightfold.memory.entries import SOURCE, Entry, Kind, memory_of
from nightfold.memory.items import Items
from nightfold.memory.links import pointer_link
from nightfold.memory.masking import masked
from nightfold.memory.resolver import Resolver
from nightfold.memory.secrets import mask
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals import guard
from nightfold.proposals.adoption import adoption_of, live_snapshot
from nightfold.proposals.chronicle import chronicling
from nightfold.proposals.editor import without
from nightfold.proposals.journal import commit, working_on
from nightfold.proposals.records import SavedSnapshot
from nightfold.proposals.state import State


def forget(
    store: Store,
    entry: Entry,
    *,
    elsewhere: Callable[[Collection[str]], object] | None = None,
    now: datetime | None = None,
) -> list[str]:
    """Erase every copy of the entry, and its earlier wordings. Return the files that held one.

    `elsewhere` erases those wordings from records that this layer does not know. If it fails,
    nothing here has changed.
    """
    now = now or datetime.now().astimezone()
    with working_on(store) as state:
        live = live_snapshot(store, store.layout)
        with chronicling(state) as chronicle:
            eraser = _Eraser(entry, chronicle.story(entry.content_id)[1], masked(live))
        after = eraser.snapshot(live)
        if stuck := [path for path in live.changed_paths(after) if not live.is_writable(path)]:
            hint = "Remove it there by hand, then forget it again."
            raise Refused(f"{stuck[0]} holds that entry and is read-only.", hint=hint)
        if elsewhere:
            elsewhere(eraser.bodies)
        # The records go first: after a crash the entry is still there to be forgotten again.
        _purge(state, eraser)
        erasure = adoption_of(state.next_adoption_number(), now, "", [], [], live, after)
        return commit(state, replace(erasure, erases=True)).written


class _Eraser:
    def __init__(self, entry: Entry, earlier: Collection[str], live: Snapshot) -> None:
        documents = filter(None, map(live.document, live.files))
        versions = (e for d in documents for e in d.entries if e.content_id in earlier)
        self.bodies = {entry.body, *(version.body for version in versions)}
        self.bodies |= {SOURCE.sub("", body).strip() for body in self.bodies}
        self._sources = {source[0] for body in self.bodies for source in SOURCE.finditer(body)}
        self._memories = set(map(memory_of, self.bodies))
        self.bodies |= set(self._summaries(live))
        self._memories = set(map(memory_of, self.bodies))

    def is_forgotten(self, block: Entry) -> bool:
        if block.kind is Kind.COMMENT:  # a note in the archive quotes the successor
            return self.is_quoted_in(block.key)
        is_statement = block.kind not in (Kind.HEADING, Kind.DIVIDER, Kind.TABLE_HEAD)
        return is_statement and (
            block.body in self.bodies or memory_of(mask(block.body)) in self._memories
        )

    def _summaries(self, live: Snapshot) -> Iterator[str]:
        """A file that held nothing else goes too, with its frontmatter and its pointers."""
        emptied = {
            document.path: document
            for document in live.documents()
            if document is not live.index and document.entries
            if all(map(self.is_forgotten, document.entries))
        }
        yield from (head.body for document in emptied.values() if (head := document.frontmatter))
        resolver = Resolver(live)
        for entry in (e for document in live.documents() if emptied for e in document.entries):
            if (link := pointer_link(entry)) and len(
                paths := resolver.resolve(link, entry.path)
            ) == 1:
                yield from [entry.body] * (paths[0] in emptied)

    def is_quoted_in(self, value: object) -> bool:
        """Whether any string inside a record holds the entry, or is most of it."""
        if isinstance(value, msgspec.Struct):
            value = msgspec.structs.astuple(value)
        if isinstance(value, tuple | list):
            return any(map(self.is_quoted_in, value))
        text = " ".join(value.split()) if isinstance(value, str) else ""
        if self._names_source(text):
            return True
        return any(body[:60] in text or (len(text) > 20 and text in body) for body in self.bodies)

    def snapshot(self, snapshot: Snapshot) -> Snapshot:
        changed = without(snapshot, self.is_forgotten)
        after = snapshot.with_files(changed)
        blank = (path for path in changed if not (left := after.document(path)) or not left.entries)
        gone = {path: None for path in blank if path != snapshot.layout.index}
        return after.with_files({**gone, **self.instincts(snapshot)})

    def instincts(self, snapshot: Snapshot) -> dict[str, bytes]:
        """Return each list of instincts without those that say the entry, or share its source."""
        lists = filter(snapshot.layout.is_data, snapshot.files)
        return {path: self._without_items(snapshot.files[path]) for path in lists}

    def _without_items(self, source: bytes) -> bytes:
        listed = Items.read(source.decode(errors="surrogateescape"))
        for item in listed.items:
            action = item.get("action")
            if self._names_source(item.text) or (action and memory_of(action) in self._memories):
                item.text = ""
        return listed.render().encode(errors="surrogateescape")

    def _names_source(self, text: str) -> bool:
        return any(source in text for source in self._sources)


def _purge(state: State, eraser: _Eraser) -> None:
    for proposal in filter(None, map(state.proposal, state.proposal_ids())):
        snapshot = state.snapshot(proposal)
        if eraser.is_quoted_in(proposal) or snapshot.changed_paths(eraser.snapshot(snapshot)):
            shutil.rmtree(state.proposal_folder(proposal.id))
    for adoption in map(state.adoption, state.adoption_numbers()):
        before, after = (eraser.snapshot(s.restore()) for s in (adoption.before, adoption.after))
        state.save_adoption(
            replace(
                adoption,
                before=SavedSnapshot.of(before),
                after=SavedSnapshot.of(after),
                changes=tuple(c for c in adoption.changes if not eraser.is_quoted_in(c)),
                skipped=(),
            )
        )
    with chronicling(state) as chronicle:
        chronicle.steps = [step for step in chronicle.steps if not eraser.is_quoted_in(step)]
    shutil.rmtree(settings.home() / "vectors", ignore_errors=True)  # a cache, made again as needed
    # What a curator was shown may quote the entry in any form, and is only kept to be looked at.
    for folder in (state.folder / "packets", *state.folder.glob("proposals/*/curator")):
        shutil.rmtree(folder, ignore_errors=True)
    guard.erase(state, eraser.is_forgotten, eraser.instincts)
