"""Give a pointer to each note that the agent cannot find from the index."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from itertools import count

from msgspec.structs import replace

from nightfold.memory.budget import Usage
from nightfold.memory.entries import Entry, Kind
from nightfold.memory.links import Form, Link, is_pointer, links_in
from nightfold.memory.resolver import fold
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.topics import is_topic
from nightfold.proposals.changes import Add, Change
from nightfold.tidy.context import Context
from nightfold.tidy.placement import Placement
from nightfold.tidy.pointers import SUB_INDEX, phrase
from nightfold.tidy.roles import is_note, is_sub_index
from nightfold.tidy.summaries import Summary, clipped
from nightfold.tidy.survey import Survey

MOST_IN_INDEX = 20  # new pointers; more would bury the owner's own
LONGEST_CUE = 110  # characters of titles, in the pointer to a sub-index


def find(snapshot: Snapshot, context: Context) -> Iterator[Change]:
    layout = snapshot.layout
    if not (layout.indexed and layout.may_move and context.may_move and layout.index):
        return
    if not snapshot.is_writable(layout.index):
        return
    survey = Survey(snapshot, context)
    reach = _Reach(snapshot, survey)
    topics = [path for path in snapshot.paths if is_topic(snapshot, path)]
    for path in (layout.index, *layout.other_budgets, *topics):
        reach.follow(path)
    indexed = frozenset(reach.files)
    if not (notes := _orphans(snapshot, reach)):
        return
    placement = Placement(snapshot, survey.resolver)
    adds = [placement.beside_kin(note) for note in notes] if len(notes) <= MOST_IN_INDEX else []
    shelves = _shelves(snapshot, indexed)
    # A new sub-index for one pointer would save nothing.
    if adds and (
        _has_room(snapshot, adds) or (len(adds) == 1 and not _has_shelf(snapshot, indexed))
    ):
        yield from map(_change, notes, adds)
        return
    while notes:
        path, space = next(shelves)
        yield from _shelved(notes[:space], path, placement, is_new=path not in indexed)
        notes = notes[space:]


class _Reach:
    """The files that an agent finds by following pointers."""

    def __init__(self, snapshot: Snapshot, survey: Survey) -> None:
        self.files: set[str] = set()
        self._snapshot = snapshot
        self._survey = survey

    def follow(self, listing: str) -> None:
        waiting = [listing]
        while waiting:
            document = self._snapshot.document(waiting.pop())
            blocks = document.blocks if document else ()
            pointed = {
                self._targets(link, block)
                for block in blocks
                if block.kind not in (Kind.FRONTMATTER, Kind.CODE)
                for link in links_in(block.text)
            }
            found = set().union(*pointed) - self.files
            self.files |= found
            waiting += filter(self.lists_files, found)

    def lists_files(self, path: str) -> bool:
        document = self._snapshot.document(path)
        return document is not None and is_sub_index(document)

    def _targets(self, link: Link, entry: Entry) -> tuple[str, ...]:
        if not link.path.strip("*/").removesuffix(".md") and not is_pointer(entry):
            return ()  # "lint `*.md`" speaks of a file type
        if found := self._survey.resolver.resolve(link, entry.path):
            return found
        is_name = "/" not in link.path and link.form in (Form.CODE, Form.BARE)
        if is_name or link in self._survey.broken(entry):
            home = self._survey.new_home(link, entry)
            return (home,) if home else ()
        return ()


def _orphans(snapshot: Snapshot, reach: _Reach) -> list[Summary]:
    """Sub-indexes come first, the outermost before the rest: one pointer covers all they list."""
    unreached = (path for path in snapshot.paths if path not in reach.files)
    lost = [path for path in unreached if is_note(snapshot, path) or is_topic(snapshot, path)]
    listings = set()
    for path in sorted(filter(reach.lists_files, lost), key=lambda path: path.count("/")):
        if path not in reach.files:
            listings.add(path)
            reach.files.add(path)
            reach.follow(path)
    paths = (path for path in lost if path in listings or path not in reach.files)
    return [Summary.of(document) for document in map(snapshot.document, paths) if document]


def _has_room(snapshot: Snapshot, adds: Sequence[Add]) -> bool:
    budget, index = snapshot.layout.budget, snapshot.index
    used = budget.usage(index, portable=True) if index else Usage(0, 0)
    headings = {heading for add in adds for heading in add.headings}
    text = "".join([*(f"\n{heading}\n" for heading in headings), *(a.text + "\n" for a in adds)])
    return budget.share(Usage(used.lines + text.count("\n"), used.size + budget.measure(text))) <= 1


def _has_shelf(snapshot: Snapshot, indexed: frozenset[str]) -> bool:
    return next(_shelves(snapshot, indexed))[0] in indexed


def _shelves(snapshot: Snapshot, indexed: frozenset[str]) -> Iterator[tuple[str, int]]:
    """Yield the sub-indexes that can take more pointers, and how many."""
    taken = set(map(fold, (*snapshot.files, *snapshot.others)))
    for number in count(1):
        name = "more-notes.md" if number == 1 else f"more-notes-{number}.md"
        path = posixpath.join(snapshot.layout.topics, name)
        document = snapshot.document(path)
        if fold(path) not in taken:
            yield path, SUB_INDEX
        elif document and path in indexed and snapshot.is_writable(path):
            space = SUB_INDEX - len(document.entries)
            if space > 0 and is_sub_index(document):
                yield path, space


def _shelved(
    notes: Sequence[Summary], path: str, placement: Placement, *, is_new: bool
) -> list[Change]:
    style = placement.style
    number = posixpath.basename(path).removeprefix("more-notes").strip("-.md")
    title = f"{phrase(style.language, 'more_notes')} {number}".strip()
    changes = []
    for note in notes:
        line = note.pointer(style, path)
        changes.append(_change(note, Add(path, line, preamble=f"# {title}\n")))
    if not is_new:
        return changes
    cue = f"{_subjects(notes)}; {phrase(style.language, 'open_index')}"
    add = placement.at_end(style.line(title, path, cue))
    reason = f"{path} lists the notes that the index has no room to name one by one."
    pointer = Change.of("index", reason, [add], safe=True, text=add.text)
    # Neither is of use alone: the pointer would be dead, or the sub-index an orphan.
    tied = [replace(change, requires=(pointer.id,)) for change in changes]
    return [replace(pointer, requires=(changes[0].id,)), *tied]


def _subjects(notes: Sequence[Summary]) -> str:
    """Name notes by their folders where those tell them apart, or else by their titles."""
    folders = {posixpath.dirname(note.path) for note in notes}
    names = ((len(folders) > 1 and posixpath.dirname(note.path)) or note.title for note in notes)
    return clipped(", ".join(dict.fromkeys(names)), LONGEST_CUE)


def _change(note: Summary, add: Add) -> Change:
    reason = f"Nothing in the index leads to {note.path}, so the agent would not find it."
    return Change.of("index", reason, [add], safe=True, text=add.text, citations=[note.citation])
